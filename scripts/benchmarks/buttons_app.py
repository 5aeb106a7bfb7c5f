"""A GTK window that reports where its buttons are, and each click once it is painted."""

import json
from typing import Any

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402

window, grid = Gtk.Window(title="Buttons"), Gtk.Grid(row_spacing=8, column_spacing=8, margin=8)
buttons = [Gtk.Button(label=f"Button {number}") for number in range(4)]
swatch, style = Gtk.Label(name="swatch", height_request=60), Gtk.CssProvider()
unpainted: list[int] = []
clicks = 0


def on_click(button: Any) -> None:
    global clicks
    clicks += 1
    style.load_from_data(f"#swatch {{ background: rgb({clicks % 256}, 160, 200); }}".encode())
    unpainted.append(buttons.index(button))


def on_paint(_: Any) -> None:
    while unpainted:
        window.get_display().sync()
        print(json.dumps({"button": unpainted.pop(0), "red": clicks % 256}), flush=True)


def centre(widget: Any) -> list[int]:
    _, left, top = window.get_window().get_origin()
    area = widget.get_allocation()
    return [left + area.x + area.width // 2, top + area.y + area.height // 2]


def on_request(*_: Any) -> None:
    print(json.dumps({"buttons": [centre(button) for button in buttons], "swatch": centre(swatch)}), flush=True)


for column, button in enumerate(buttons):
    button.connect("clicked", on_click)
    grid.attach(button, column, 0, 1, 1)
grid.attach(swatch, 0, 1, len(buttons), 1)
swatch.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
window.add(grid)
window.move(120, 860)
window.show_all()
window.get_frame_clock().connect("after-paint", on_paint)
GLib.io_add_watch(0, GLib.PRIORITY_DEFAULT, GLib.IO_IN, on_request)
Gtk.main()

"""A GTK 3 application that writes what it receives to a file, a JSON object a line. It runs on the desktop.

Usage: probe_app.py LOG TITLE [self-decorated] [class=CLASS] [left=X] [enter=COMMAND]. The command is run at each Enter.
SIGUSR1 makes it read all pending input and then write its state.
"""

import json
import os
import signal
import sys

import gi

gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
from gi.repository import Gdk, GLib, Gtk  # noqa: E402

LOG, TITLE, *OPTIONS = sys.argv[1:]
VALUES = dict(option.split("=", 1) for option in OPTIONS if "=" in option)
STYLE = b"""
#pad { background: #0000ff; }
#button { background: #00ff00; border: none; border-radius: 0; box-shadow: none; transition: none; }
#lamp { background: #000000; }
#lamp.lit { background: #ff0000; }
"""
Mask, Type = Gdk.ModifierType, Gdk.EventType
MASKS = {
    "shift": Mask.SHIFT_MASK,
    "caps": Mask.LOCK_MASK,
    "ctrl": Mask.CONTROL_MASK,
    "alt": Mask.MOD1_MASK,
    "super": Mask.MOD4_MASK,
    "button1": Mask.BUTTON1_MASK,
    "button2": Mask.BUTTON2_MASK,
    "button3": Mask.BUTTON3_MASK,
}
KEYS = {Type.KEY_PRESS: "key_down", Type.KEY_RELEASE: "key_up"}
BUTTONS = {
    Type.BUTTON_PRESS: "press",
    Type.DOUBLE_BUTTON_PRESS: "double",
    Type.TRIPLE_BUTTON_PRESS: "triple",
    Type.BUTTON_RELEASE: "release",
}


def write(kind, **fields):
    with open(LOG, "a") as log:
        log.write(json.dumps({"kind": kind, **fields}) + "\n")


def held(state):
    return [name for name, mask in MASKS.items() if state & mask]


def record(event):
    common = {"held": held(event.get_state()[1]), "time": event.get_time()}
    at = [round(each) for each in event.get_root_coords()[1:]]
    if event.type in KEYS:
        write(KEYS[event.type], key=Gdk.keyval_name(event.get_keyval()[1]), **common)
        if "enter" in VALUES and (event.type, event.get_keyval()[1]) == (Type.KEY_PRESS, Gdk.KEY_Return):
            os.system(VALUES["enter"])
    elif event.type in BUTTONS:
        write(BUTTONS[event.type], button=event.get_button()[1], at=at, **common)
    elif event.type == Type.MOTION_NOTIFY:
        write("motion", at=at, **common)
    elif event.type == Type.SCROLL and event.get_scroll_direction()[0]:
        write("scroll", direction=event.get_scroll_direction()[1].value_nick, at=at, **common)
    Gtk.main_do_event(event)


def bounds(widget):
    origin, size = window.get_window().get_origin(), widget.get_allocation()
    x, y = widget.translate_coordinates(window, 0, 0)
    return {"x": origin.x + x, "y": origin.y + y, "width": size.width, "height": size.height}


def write_state():
    pointer = window.get_display().get_default_seat().get_pointer()
    write(
        "state",
        text=editor.get_buffer().props.text,
        held=held(Gdk.get_default_root_window().get_device_position(pointer).mask),
        scrolled=[pane.get_hadjustment().get_value(), pane.get_vadjustment().get_value()],
        active=window.is_active(),
        widgets={widget.get_name(): bounds(widget) for widget in widgets},
    )


def catch_up():
    window.get_display().sync()
    GLib.idle_add(write_state, priority=GLib.PRIORITY_LOW)
    return True


def toggle_lamp():
    style = lamp.get_style_context()
    (style.remove_class if style.has_class("lit") else style.add_class)("lit")
    return True


def open_dialog(_):
    dialog = Gtk.Dialog(title="Question", transient_for=window, modal=True)
    dialog.show_all()


def button(name, *handlers):
    made = Gtk.Button(name=name, can_focus=False)
    for handler in handlers:
        made.connect("clicked", handler)
    return made


GLib.set_prgname("probe")
Gdk.set_program_class(VALUES.get("class", "Probe"))
style = Gtk.CssProvider()
style.load_from_data(STYLE)
Gtk.StyleContext.add_provider_for_screen(Gdk.Screen.get_default(), style, Gtk.STYLE_PROVIDER_PRIORITY_USER)

window = Gtk.Window(title=TITLE, default_width=800, default_height=500)
if "self-decorated" in OPTIONS:
    window.set_titlebar(Gtk.HeaderBar(title=TITLE, show_close_button=True))
pad, lamp, editor = Gtk.EventBox(name="pad"), Gtk.EventBox(name="lamp"), Gtk.TextView(name="editor")
pad.add_events(Gdk.EventMask.POINTER_MOTION_MASK | Gdk.EventMask.SCROLL_MASK)
editor.set_wrap_mode(Gtk.WrapMode.CHAR)
page, pane = Gtk.ScrolledWindow(name="editor"), Gtk.ScrolledWindow(name="pane")
page.add(editor)
pane.add(Gtk.Label(width_request=5000, height_request=5000))
places = [
    (pad, 0, 0, 4, 4),
    (page, 4, 0, 4, 2),
    (pane, 4, 2, 4, 2),
    (button("button", lambda _: write("clicked"), lambda _: toggle_lamp()), 0, 4, 1, 1),
    (lamp, 1, 4, 1, 1),
    (button("blink", lambda _: GLib.timeout_add(5, toggle_lamp), lambda _: toggle_lamp()), 2, 4, 1, 1),
    (button("ask", open_dialog), 3, 4, 1, 1),
    (button("minimize", lambda _: window.iconify()), 4, 4, 1, 1),
    (button("shift", lambda _: window.move(*(each + 40 for each in window.get_position()))), 5, 4, 1, 1),
]
widgets = [place[0] for place in places]
grid = Gtk.Grid(row_homogeneous=True, column_homogeneous=True)
for place in places:
    grid.attach(*place)
window.add(grid)
window.connect("destroy", Gtk.main_quit)
window.move(int(VALUES.get("left", 200)), 150)
window.show_all()
editor.grab_focus()
Gdk.event_handler_set(record)
GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGUSR1, catch_up)
write("started", pid=os.getpid())
Gtk.main()

"""A generated form in GTK 3 or 4, as the first argument says."""

import os
import sys
from typing import Any

import gi
from window import WIDGETS, Application, Widget

IS_GTK4 = sys.argv[1] == "4"
gi.require_version("Gtk", f"{sys.argv[1]}.0")
from gi.repository import GLib, Gtk  # noqa: E402

application = Application(GLib.timeout_add)


def button(widget: Widget) -> Any:
    made = Gtk.Button(label=widget["name"], width_request=240)
    made.connect("clicked", lambda _: application.count(widget["name"]))
    if widget["hazard"] not in ("overlay", "half overlay"):
        return made
    decoy = Gtk.Button(label="Decoy", margin_start=0 if widget["hazard"] == "overlay" else 90)
    decoy.connect("clicked", lambda _: application.count("Decoy"))
    box = Gtk.Overlay(child=made)
    box.add_overlay(decoy)
    return box


def drop_down(options: list[str]) -> Any:
    if IS_GTK4:
        return Gtk.DropDown.new_from_strings(options)
    made = Gtk.ComboBoxText()
    for option in options:
        made.append_text(option)
    made.set_active(0)
    return made


def field(widget: Widget) -> Any:
    options, kind = widget["options"], widget["kind"]
    match kind:
        case "checkbox":
            made = source = Gtk.CheckButton(label=widget["name"])
            name = "active"
        case "slider" | "number":
            source, name = Gtk.Adjustment(upper=100, step_increment=1), "value"
            made = (Gtk.Scale if kind == "slider" else Gtk.SpinButton)(adjustment=source, digits=0)
        case "select":
            made = source = drop_down(options)
            name = "selected" if IS_GTK4 else "active"
        case _:
            is_password = kind == "password"
            made = source = Gtk.Entry(visibility=not is_password, max_length=4 if widget["hazard"] == "short" else 0)
            name = "text"

    def show(value: Any) -> None:
        source.set_property(name, options.index(value) if options else value)

    def changed(*_: object) -> None:
        value = source.get_property(name)
        application.store(widget, options[value] if options else value, show)

    show(application.first_value(widget))
    source.connect(f"notify::{name}", changed)
    if IS_GTK4:
        focus = Gtk.EventControllerFocus()
        focus.connect("enter", lambda _: application.on_focus(widget, thief.grab_focus))
        made.add_controller(focus)
    else:
        made.connect("focus-in-event", lambda *_: application.on_focus(widget, thief.grab_focus))
    return made


def add_row(grid: Any, row: int, name: str | None, control: Any, gap: int = 0) -> None:
    control.props.margin_top, control.props.hexpand = gap, True
    if name:
        grid.attach(Gtk.Label(label=name, mnemonic_widget=control, margin_top=gap), 0, row, 1, 1)
    grid.attach(control, 1, row, 1, 1)


def answer(*_: object) -> bool:
    if not os.read(0, 1):
        sys.exit()
    application.answer()
    return True


Gtk.init()
outer, form, thief = Gtk.Grid(row_spacing=8), Gtk.Grid(row_spacing=8, column_spacing=8), Gtk.Entry()
thief.connect("changed", lambda _: application.state.update(Thief=thief.get_text()))
add_row(outer, 0, "Spare list", drop_down(["One"]))
add_row(outer, 1, "Thief", thief)
for index, each in enumerate(WIDGETS):
    label = None if each["kind"] in ("button", "checkbox") else each["name"]
    add_row(form, index, label, (button if each["kind"] == "button" else field)(each), each["gap"])
outer.attach(Gtk.ScrolledWindow(child=form, vexpand=True, margin_top=40), 0, 2, 2, 1)
window = Gtk.Window(title="Fidelity", child=outer, default_width=600, default_height=700)
window.present() if IS_GTK4 else window.show_all()
GLib.io_add_watch(0, GLib.PRIORITY_LOW, GLib.IO_IN, answer)
GLib.MainLoop().run()

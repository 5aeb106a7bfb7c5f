"""One form in GTK 3 or 4. It prints each change that it sees as a line of JSON."""

import json
import signal
import sys
from pathlib import Path

import gi

VERSION, TITLE = sys.argv[1:3]
gi.require_version("Gtk", f"{VERSION}.0")
from gi.repository import GLib, Gtk  # noqa: E402

OLD = VERSION == "3"
STALL = Path(__file__).with_name(TITLE)
F9 = 0xFFC6


def report(name, value=True):
    print(json.dumps([name, value]), flush=True)
    if STALL.exists():
        STALL.unlink()
        signal.raise_signal(signal.SIGSTOP)


def box(*children, vertical=False):
    box = Gtk.Box(orientation=int(vertical), spacing=6)
    for child in children:
        (box.add if OLD else box.append)(child)
    return box


def holding(container, child):
    (container.add if OLD else container.set_child)(child)
    return container


def show(window):
    (window.show_all if OLD else window.present)()


def button(label, clicked=None, **properties):
    button = Gtk.Button(label=label, **properties)
    button.connect("clicked", lambda _: (report(label), clicked and clicked()))
    return button


def field(label, widget, watched, read=lambda value: value):
    """The label is only beside the widget, with no relation to it."""
    widget.connect(f"notify::{watched}", lambda *_: report(label, read(widget.get_property(watched))))
    return box(Gtk.Label(label=label), widget)


def ranged(label, kind):
    adjustment = Gtk.Adjustment(lower=0, upper=100, step_increment=1)
    adjustment.connect("value-changed", lambda _: report(label, adjustment.get_value()))
    return box(Gtk.Label(label=label), kind(adjustment=adjustment, hexpand=True))


def ask():
    dialog = Gtk.MessageDialog(transient_for=window, modal=True, title="Sure?", buttons=Gtk.ButtonsType.YES_NO)
    dialog.connect("response", lambda _, answer: (report("Answer", answer == Gtk.ResponseType.YES), dialog.destroy()))
    (dialog.run if OLD else dialog.present)()


def recycle():
    for label in items:
        label.set_text(f"Item {int(label.get_text()[5:]) + 3}")


def insert():
    (top.add if OLD else top.append)(button("Inserted", visible=True))


def open_twin():
    show(holding(Gtk.Window(title=TITLE, default_width=300), button("Only in the twin")))


FRUITS = ["Apple", "Pear", "Plum"]
combo = Gtk.ComboBoxText() if OLD else Gtk.DropDown.new_from_strings(FRUITS)
fruits = Gtk.ListBox(selection_mode=Gtk.SelectionMode.MULTIPLE, activate_on_single_click=False)
for fruit in FRUITS:
    if OLD:
        combo.append_text(fruit)
    fruits.insert(Gtk.Label(label=fruit), -1)
chosen = "active" if OLD else "selected"
combo.set_property(chosen, 0)
fruits.connect(
    "selected-rows-changed", lambda _: report("Basket", sorted(row.get_index() for row in fruits.get_selected_rows()))
)
check = Gtk.CheckButton(label="Agree")
check.connect("toggled", lambda _: report("Agree", check.get_active()))
items = [Gtk.Label(label=f"Item {number}") for number in range(3)]
deep = Gtk.Label(label="deep.txt")
for _ in range(23):
    deep = box(deep)
top = box()
far = box(*(button(f"Row {number}") for number in range(60)), vertical=True)

form = box(
    top,
    field("Name:", Gtk.Entry(), "text"),
    field("Short:", Gtk.Entry(max_length=3), "text"),
    field("Password:", Gtk.Entry(visibility=False) if OLD else Gtk.PasswordEntry(), "text"),
    field("Power", Gtk.Switch(), "active"),
    field("Fruit", combo, chosen, FRUITS.__getitem__),
    ranged("Volume", Gtk.Scale),
    ranged("Count", Gtk.SpinButton),
    check,
    fruits,
    box(button("Go"), button("Locked", sensitive=False), button("Ask…", ask), button("Twin", open_twin)),
    box(button("Recycle", recycle), button("Insert", insert), deep),
    *(box(label, button("Delete", lambda label=label: report("Deleted", label.get_text()))) for label in items),
    holding(Gtk.ScrolledWindow(height_request=120), far),
    vertical=True,
)
window = holding(Gtk.Window(title=TITLE), form)
keys = Gtk.EventControllerKey.new(window) if OLD else Gtk.EventControllerKey()
keys.set_propagation_phase(Gtk.PropagationPhase.CAPTURE)
keys.connect("key-pressed", lambda _, key, *rest: key == F9 and report("marker"))
if not OLD:
    window.add_controller(keys)
show(window)
GLib.MainLoop().run()

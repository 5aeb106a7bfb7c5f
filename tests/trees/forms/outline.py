"""A GTK 3 tree with a checkbox in the column of its expanders, and a modal dialog that has no parent."""

import json
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402


def report(name, value=True):
    print(json.dumps([name, value]), flush=True)


def toggled(_, path):
    store[path][0] = not store[path][0]
    report(store[path][1], store[path][0])


def ask(_):
    dialog = Gtk.MessageDialog(modal=True, title="Orphan", buttons=Gtk.ButtonsType.OK)
    dialog.connect("response", lambda *_: dialog.destroy())
    dialog.show()


store = Gtk.TreeStore(bool, str)
store.append(store.append(None, [False, "Fruit"]), [False, "Pear"])
check, view = Gtk.CellRendererToggle(), Gtk.TreeView(model=store)
check.connect("toggled", toggled)
view.append_column(Gtk.TreeViewColumn("On", check, active=0))
view.append_column(Gtk.TreeViewColumn("Name", Gtk.CellRendererText(), text=1))
view.expand_all()
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
box.add(view)
for label, clicked in [("Ask", ask), ("Go", lambda _: report("Go"))]:
    button = Gtk.Button(label=label)
    button.connect("clicked", clicked)
    box.add(button)
window = Gtk.Window(title=sys.argv[2], default_width=900, default_height=700)
window.add(box)
window.show_all()
Gtk.main()

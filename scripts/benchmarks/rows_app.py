"""A GTK window with a form of as many rows as its argument says, and a text of 500 characters for each."""

import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402

count = int(sys.argv[1])
window, sides = Gtk.Window(title="Rows", default_width=900, default_height=700), Gtk.Box(homogeneous=True)
form, text = Gtk.Box(orientation=Gtk.Orientation.VERTICAL), Gtk.TextView()
for number in range(count):
    row = Gtk.Box()
    for widget in (Gtk.Label(label=f"Item {number}"), Gtk.Entry(), Gtk.Button(label=f"Order {number}")):
        row.add(widget)
    form.add(row)
text.get_buffer().set_text(("word " * 9 + "line\n") * 10 * count + "The end")
for side in (form, text):
    scroller = Gtk.ScrolledWindow()
    scroller.add(side)
    sides.add(scroller)
window.add(sides)
window.show_all()
GLib.idle_add(lambda: print("idle", flush=True), priority=GLib.PRIORITY_LOW)
Gtk.main()

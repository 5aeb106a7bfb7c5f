"""A Tk program, which has no accessibility tree. It prints what it was given, as JSON lines."""

import json
import sys
import tkinter as tk


def report(name, value=True):
    print(json.dumps([name, value]), flush=True)


def confirm():
    def answer(is_sure):
        dialog.destroy()
        if is_sure:
            report("booked", {"to": name.get(), "city": cities.get("active"), "insured": insured.get()})
            status["text"] = "Booking 4172 is confirmed"

    dialog = tk.Toplevel(root, padx=30, pady=20)
    dialog.title("Sure?")
    dialog.transient(root)
    dialog.wait_visibility()
    dialog.grab_set()
    tk.Label(dialog, text=f"Send one parcel to {name.get()}?").pack(pady=10)
    tk.Button(dialog, text="Go ahead", command=lambda: answer(True)).pack(side="right")
    tk.Button(dialog, text="Cancel", command=lambda: answer(False)).pack(side="right", padx=8)


root = tk.Tk(className=sys.argv[2])
root.title(sys.argv[1])
root.geometry("640x420+300+200")
name, insured = tk.StringVar(), tk.BooleanVar()

bar = tk.Menu(root)
menu = tk.Menu(bar, tearoff=False)
menu.add_command(label="Print label", command=lambda: report("printed"))
menu.add_command(label="Export all", command=lambda: report("exported"))
bar.add_cascade(label="Parcel", menu=menu)
root["menu"] = bar

status = tk.Label(root, text="Nothing booked yet", anchor="w", bg="#fff3c4", pady=6)
status.pack(side="bottom", fill="x")
side = tk.Frame(root, bg="#1f2a38", width=150)
side.pack(side="left", fill="y")
for row, text in enumerate(["Inbox", "Archive", "Help"]):
    link = tk.Label(side, text=text, bg="#1f2a38", fg="#dde6f0")
    link.place(x=16, y=20 + 36 * row)
    link.bind("<Button-1>", lambda _, text=text: report("side", text))

tk.Label(root, text="Recipient:").place(x=180, y=24)
tk.Entry(root, textvariable=name).place(x=280, y=22)
cities = tk.Listbox(root, height=4, exportselection=False)
cities.insert(0, "Lisbon", "Oslo", "Tallinn", "Zagreb")
cities.place(x=280, y=64)
tk.Checkbutton(root, text="Insure it", variable=insured).place(x=280, y=170)
tk.Button(root, text="Book", command=confirm).place(x=280, y=220)
tk.Button(root, text="Book later", command=lambda: report("later")).place(x=370, y=220)
tk.Button(root, text="Help", command=lambda: report("help")).place(x=500, y=220)
tk.Label(root, text="Größe ändern").place(x=280, y=290)
root.bind("<F9>", lambda _: report("marker"))
root.mainloop()

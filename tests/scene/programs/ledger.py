"""A Tk program with so much small print that OCR takes many seconds. It prints what it gets, as JSON lines."""

import json
import random
import sys
import tkinter as tk


def report(name):
    print(json.dumps([name, True]), flush=True)


root = tk.Tk(className=sys.argv[2])
root.title(sys.argv[1])
root.geometry("1800x900+0+40")
tk.Button(root, text="Settle up", command=lambda: report("settled")).pack()
page, numbers = tk.Canvas(root, bg="white"), random.Random(sys.argv[1])
for row in range(42):
    for column in range(12):
        text = f"Entry {numbers.randrange(10**9)}"
        page.create_text(10 + 148 * column, 12 + 20 * row, text=text, anchor="w", font=("sans-serif", -12))
page.pack(fill="both", expand=True)
root.bind("<Key>", lambda event: report(event.keysym))
root.bind("<F9>", lambda _: report("marker"))
root.mainloop()

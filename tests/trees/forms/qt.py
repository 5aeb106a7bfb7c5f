"""The form of gtk.py, in Qt."""

import json
import sys

from PyQt6 import QtWidgets as Qt
from PyQt6.QtCore import Qt as Enums
from PyQt6.QtGui import QKeySequence, QShortcut


def report(name, value=True):
    print(json.dumps([name, value]), flush=True)


def button(label, clicked=None, **properties):
    button = Qt.QPushButton(label, **properties)
    button.clicked.connect(lambda: (report(label), clicked and clicked()))
    return button


def field(label, widget, signal):
    getattr(widget, signal).connect(lambda value: report(label, value))
    form.addRow(label, widget)
    return widget


def ask():
    report("Answer", Qt.QMessageBox.question(window, "Sure?", "Really?") == Qt.QMessageBox.StandardButton.Yes)


app = Qt.QApplication([])
window = Qt.QWidget(windowTitle=sys.argv[2])
form = Qt.QFormLayout(window)
field("Name:", Qt.QLineEdit(), "textChanged")
field("Short:", Qt.QLineEdit(maxLength=3), "textChanged")
field("Password:", Qt.QLineEdit(echoMode=Qt.QLineEdit.EchoMode.Password), "textChanged")
field("Fruit", Qt.QComboBox(), "currentTextChanged").addItems(["Apple", "Pear", "Plum"])
field("Volume", Qt.QSlider(Enums.Orientation.Horizontal, maximum=100), "valueChanged")
field("Count", Qt.QSpinBox(maximum=100), "valueChanged")
check = Qt.QCheckBox("Agree")
check.toggled.connect(lambda value: report("Agree", value))
fruits = Qt.QListWidget(selectionMode=Qt.QListWidget.SelectionMode.ExtendedSelection)
fruits.addItems(["Apple", "Pear", "Plum"])
fruits.itemSelectionChanged.connect(lambda: report("Basket", sorted(index.row() for index in fruits.selectedIndexes())))
far, scroller = Qt.QWidget(), Qt.QScrollArea(maximumHeight=120)
rows = Qt.QVBoxLayout(far)
for number in range(60):
    rows.addWidget(button(f"Row {number}"))
scroller.setWidget(far)
for widget in [check, fruits, button("Go"), button("Locked", enabled=False), button("Ask…", ask), scroller]:
    form.addRow(widget)
QShortcut(QKeySequence("F9"), window).activated.connect(lambda: report("marker"))
window.show()
app.exec()

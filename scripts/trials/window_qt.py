"""A generated form in Qt."""

import os
from typing import Any

from PyQt6 import QtWidgets as Qt
from PyQt6.QtCore import QSocketNotifier, QTimer
from PyQt6.QtCore import Qt as Enums
from window import WIDGETS, Application, Widget

app = Qt.QApplication([])
application = Application(QTimer.singleShot)


def button(widget: Widget) -> Any:
    made = Qt.QPushButton(widget["name"])
    made.setFixedSize(240, 40)
    made.clicked.connect(lambda: application.count(widget["name"]))
    if widget["hazard"] not in ("overlay", "half overlay"):
        return made
    box = Qt.QWidget()
    box.setFixedSize(240, 40)
    made.setParent(box)
    decoy = Qt.QPushButton("Decoy", box)
    decoy.setGeometry(0 if widget["hazard"] == "overlay" else 90, 0, 240, 40)
    decoy.clicked.connect(lambda: application.count("Decoy"))
    return box


def field(widget: Widget) -> Any:
    made: Any
    match widget["kind"]:
        case "checkbox":
            made = Qt.QCheckBox(widget["name"])
            signal, show = made.toggled, made.setChecked
        case "slider" | "number":
            made = Qt.QSlider(Enums.Orientation.Horizontal) if widget["kind"] == "slider" else Qt.QSpinBox()
            made.setMaximum(100)
            signal, show = made.valueChanged, made.setValue
        case "select":
            made = Qt.QComboBox()
            made.addItems(widget["options"])
            signal, show = made.currentTextChanged, made.setCurrentText
        case kind:
            made = Qt.QLineEdit(maxLength=4 if widget["hazard"] == "short" else 999)
            made.setEchoMode(Qt.QLineEdit.EchoMode.Password if kind == "password" else Qt.QLineEdit.EchoMode.Normal)
            signal, show = made.textChanged, made.setText
    show(application.first_value(widget))
    signal.connect(lambda value: application.store(widget, value, show))
    app.focusChanged.connect(lambda _, new: new is made and application.on_focus(widget, thief.setFocus))
    return made


window, contents = Qt.QWidget(windowTitle="Fidelity"), Qt.QWidget()
outer, form = Qt.QFormLayout(window), Qt.QFormLayout(contents)
thief, spare = Qt.QLineEdit(), Qt.QComboBox()
thief.textChanged.connect(lambda text: application.state.update(Thief=text))
spare.addItems(["One"])
outer.addRow("Spare list", spare)
outer.addRow("Thief", thief)
for each in WIDGETS:
    form.addRow(Qt.QWidget(minimumHeight=each["gap"]))
    has_own_label = each["kind"] in ("button", "checkbox")
    form.addRow("" if has_own_label else each["name"], (button if each["kind"] == "button" else field)(each))
scroller = Qt.QScrollArea(widgetResizable=True)
scroller.setWidget(contents)
outer.addRow(scroller)
window.resize(600, 700)
window.show()
requests = QSocketNotifier(0, QSocketNotifier.Type.Read)
requests.activated.connect(lambda: application.answer() if os.read(0, 1) else app.quit())
app.exec()

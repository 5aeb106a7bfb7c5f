"""Small applications that a test writes itself, and Firefox."""

import contextlib
import shlex

from harness.trees import named
from harness.waiting import eventually, eventually_equal

QT = """from PyQt6.QtWidgets import *; from PyQt6.QtGui import *; from PyQt6.QtCore import *
app = QApplication([]); window = QWidget(windowTitle="Sample"); form = QFormLayout(window)
{}
form.addRow(QPushButton("Ready")); window.show(); app.exec()"""
GTK = """import gi; gi.require_version("Gtk", "3.0"); from gi.repository import Gtk
grid = Gtk.Grid(); grid.attach(Gtk.Button(label="Ready"), 0, -1, 1, 1)
window = Gtk.Window(title="Sample", child=Gtk.ScrolledWindow(child=grid), default_width=400, default_height=300)
{}
window.show_all(); Gtk.main()"""


@contextlib.contextmanager
def running(desktop, command, ready):
    """Gives a function for the lines that the command has printed."""
    earlier = [window["id"] for window in desktop.windows()]
    job = "/v1/exec/" + desktop.exec(f"exec {command}", background=True, timeoutMs=600_000)["id"]
    try:
        eventually(lambda: desktop.send("find", target="desktop", element=ready).get("nodes"), 90)
        yield lambda: desktop.json("GET", job)["stdout"].splitlines()
    finally:
        desktop.json("DELETE", job)
        eventually_equal(lambda: [window for window in desktop.windows() if window["id"] not in earlier], [])


def sample(desktop, frame, widgets):
    return running(desktop, "/usr/bin/python3 -uc " + shlex.quote(frame.format(widgets)), named("button", "Ready"))


# All of its own traffic goes to a port on loopback where nothing listens.
FIREFOX_SETTINGS = {
    "network.proxy.type": 1,
    **{f"network.proxy.{scheme}": '"127.0.0.1"' for scheme in ("http", "ssl")},
    **{f"network.proxy.{scheme}_port": 9 for scheme in ("http", "ssl")},
    "network.proxy.failover_direct": "false",
    "network.dns.disabled": "true",
    "datareporting.policy.dataSubmissionEnabled": "false",
    "termsofuse.bypassNotification": "true",
    "browser.aboutwelcome.enabled": "false",
    "browser.shell.checkDefaultBrowser": "false",
    "signon.rememberSignons": "false",
}


def firefox(desktop, url, ready):
    settings = "".join(f'user_pref("{name}", {value});\n' for name, value in FIREFOX_SETTINGS.items())
    profile = desktop.put(".firefox/user.js", settings).removesuffix("/user.js")
    return running(desktop, f"firefox-esr --profile {profile} {url}", ready)

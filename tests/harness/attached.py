"""An X server that the test owns, for `--display`."""

import os
import signal
import subprocess

import pytest

from harness.waiting import eventually


def cookie_file(path):
    """One entry for any display: the family, then four counted strings."""
    fields = [b"", b"", b"MIT-MAGIC-COOKIE-1", os.urandom(16)]
    path.write_bytes(b"\xff\xff" + b"".join(len(field).to_bytes(2, "big") + field for field in fields))
    return str(path)


@pytest.fixture
def display(tmp_path):
    cookie = cookie_file(tmp_path / "cookie")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1280x800x24",
        "-nolisten",
        "tcp",
        "-noreset",
        "-auth",
        cookie,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield {"DISPLAY": ":" + server.stdout.readline().strip(), "XAUTHORITY": cookie}
        server.terminate()


@pytest.fixture
def session(display, tmp_path):
    """The display's variables, once it also has a session bus and a window manager."""
    variables = display | {"XDG_RUNTIME_DIR": str(tmp_path)}
    # Its compositor would otherwise start an emulated GPU, which takes seconds.
    command = ["dbus-run-session", "--", "sh", "-c", "echo $DBUS_SESSION_BUS_ADDRESS; exec xfwm4 --vblank=off"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True, "process_group": 0}
    with subprocess.Popen(command, env=variables | {"PATH": os.defpath, "HOME": str(tmp_path)}, **options) as leader:
        try:
            eventually(lambda: subprocess.run(["wmctrl", "-m"], env=display, capture_output=True).returncode == 0)
            yield variables | {"DBUS_SESSION_BUS_ADDRESS": leader.stdout.readline().strip()}
        finally:
            os.killpg(leader.pid, signal.SIGTERM)


def attach(make_service, display):
    return make_service("--display", display["DISPLAY"], environment=display, USER=None)

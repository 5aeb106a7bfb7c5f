"""Runs the real `deskhand serve`. Under root its desktop gets a separate user, as in the image."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from harness.client import Client
from harness.contract import ROOT
from harness.processes import descendants, signal_all
from harness.waiting import eventually

BINARY = Path(os.environ.get("TEST_BINARY", ROOT / "target/debug/deskhand"))
TOKENS = {"TOKEN": "admin-secret-4f1c", "DRIVE_TOKEN": "drive-secret-9b2e", "READ_TOKEN": "read-secret-77d0"}
DESKTOP_USER = "nobody" if os.geteuid() == 0 else None

# Whatever a page or the browser asks for, only loopback resolves.
LOOPBACK_ONLY = "'--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1'"


class Service:
    """`settings` are DESKHAND_* variables without the prefix; None leaves one out."""

    def __init__(self, *flags, environment=None, **settings):
        self.folder = Path(tempfile.mkdtemp(prefix="deskhand-test-", dir="/tmp"))
        self.folder.chmod(0o755)
        self.home, self.data, self.log_file = self.folder / "home", self.folder / "data", self.folder / "log"
        self.home.mkdir()
        if DESKTOP_USER:
            shutil.chown(self.home, DESKTOP_USER)
        usual = {"LISTEN": "127.0.0.1:0", "DATA": self.data, "HOME": self.home, "USER": DESKTOP_USER}
        settings = usual | TOKENS | {"CHROMIUM_FLAGS": LOOPBACK_ONLY} | settings
        self.environment = {"PATH": "/usr/local/bin:/usr/bin:/bin"} | (environment or {})
        self.environment |= {f"DESKHAND_{name}": str(value) for name, value in settings.items() if value is not None}
        self.flags = flags
        self.process = None

    def start(self):
        with self.log_file.open("w") as log:
            command = [BINARY, "serve", *self.flags]
            self.process = subprocess.Popen(command, env=self.environment, stdin=subprocess.DEVNULL, stderr=log)
        eventually(lambda: self.process.poll() is not None or self.logged("ready"), limit=100)
        assert self.process.poll() is None, self.log_file.read_text()
        self.url = "http://" + self.logged("listening")[0]["address"]
        return self

    def logged(self, message):
        lines = self.log_file.read_text().split("\n")[:-1]
        return [entry for line in lines if line.startswith("{") and (entry := json.loads(line))["message"] == message]

    @contextlib.contextmanager
    def running(self):
        try:
            yield self.start()
        finally:
            self.remove()

    def client(self, token="TOKEN"):
        return Client(self.url, self.environment[f"DESKHAND_{token}"])

    def stop(self):
        """Returns the exit code."""
        self.process.terminate()
        try:
            return self.process.wait(30)
        finally:
            self.process.kill()

    def kill(self):
        """As a crash would. What the service had started is ended too, as with its container."""
        started = descendants(self.process.pid)
        self.process.kill()
        self.process.wait(30)
        signal_all(started, signal.SIGKILL)

    def remove(self):
        if self.process:
            self.stop()
        shutil.rmtree(self.folder)

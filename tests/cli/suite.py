"""A user's test suite, which a real pytest runs with the plugin."""

import contextlib
import os
import signal
import subprocess
import sys
import textwrap
import uuid

from harness.contract import ROOT

HEAD = """\
import os
import pathlib
import pytest
import deskhand
from harness.waiting import eventually

WORKER = os.environ.get("PYTEST_XDIST_WORKER")

def log_in(desktop, name="ada"):
    desktop.add_storage_state({"cookies": [{"name": name, "value": "1", "domain": "shop.test", "path": "/"}]})

def logins(desktop):
    return sorted(cookie["name"] for cookie in desktop.storage_state()["cookies"])

def meet(count):
    pathlib.Path(f"{WORKER}.here").touch()
    eventually(lambda: len(list(pathlib.Path().glob("*.here"))) == count)

"""


class Suite:
    """`variables` are those of pytest's process; None leaves one out."""

    def __init__(self, folder, service, **variables):
        self.folder, self.admin = folder, service.client()
        self.name = uuid.uuid4().hex
        self.variables = {
            "PATH": "/usr/bin:/bin",
            "PYTHONPATH": f"{ROOT / 'clients/python/src'}:{ROOT / 'tests'}",
            # The other plugins that are installed here take seconds to load.
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "DESKHAND_URL": service.url,
            "DESKHAND_TOKEN": self.admin.token,
        } | variables

    def write(self, source, file="test_it.py"):
        (self.folder / file).write_text(HEAD + textwrap.dedent(source))

    @contextlib.contextmanager
    def started(self, *options, is_named=True, **variables):
        command = [sys.executable, "-m", "pytest", "-p", "deskhand.pytest_plugin", "-p", "xdist", *options]
        command += [f"--deskhand-run={self.name}"] * is_named
        environment = {name: value for name, value in (self.variables | variables).items() if value is not None}
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
        # A run that was started in the background passes on that Ctrl+C is ignored.
        command = ["env", "--default-signal=INT", *command]
        with subprocess.Popen(command, cwd=self.folder, env=environment, process_group=0, **output) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def run(self, *options, expect, **variables):
        """`expect` is how pytest's last line counts the tests. Returns all that it printed."""
        with self.started(*options, **variables) as process:
            printed = process.communicate(timeout=200)[0]
        assert f"= {expect} in " in printed.splitlines()[-1], printed
        return printed

    def sessions(self):
        """Those of its named runs, by the tests' names."""
        listed = self.admin.json("GET", "/v1/sessions", params={"run": self.name})["sessions"]
        return {session["task"].rpartition("::")[2]: session for session in listed}

    def steps(self, session):
        return self.admin.json("GET", f"/v1/sessions/{session['id']}/steps")["steps"]

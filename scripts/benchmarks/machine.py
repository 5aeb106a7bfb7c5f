"""The service under test, and a client that adds as little time as it can."""

import base64
import json
import os
import pwd
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

from benchmarks.measure import require, wait_until

Json = dict[str, Any]

# Under root the desktop gets a separate user, as in the image.
DESKTOP_USER = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
LOOPBACK_ONLY = "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1'"


class Reply:
    """An envelope, parsed only when it is looked at, and so after the clock has stopped."""

    def __init__(self, body: bytes) -> None:
        self.body = body

    def __getitem__(self, field: str) -> Any:
        return json.loads(self.body)["structuredContent"].get(field)

    @property
    def text(self) -> str:
        return str(json.loads(self.body)["content"][0]["text"])

    @property
    def picture(self) -> bytes:
        return base64.b64decode(json.loads(self.body)["content"][-1]["data"])


class Api:
    """It sends nothing until it is asked to."""

    def __init__(self, address: str, token: str) -> None:
        self.address = address
        self.headers = {"Authorization": f"Bearer {token}"}
        self.connection = HTTPConnection(address, timeout=120)

    def close(self) -> None:
        self.connection.close()

    def request(self, method: str, path: str, body: Json | None = None) -> bytes:
        self.connection.request(method, path, json.dumps(body).encode() if body else None, self.headers)
        response = self.connection.getresponse()
        answer = response.read()
        if response.status not in (200, 201):
            raise RuntimeError(f"{path}: {json.loads(answer)['error']['message']}")
        return answer

    def health(self) -> Any:
        return json.loads(self.request("GET", "/v1/health"))

    def act(self, action: str, **fields: object) -> Reply:
        return Reply(self.request("POST", "/v1/actions", {"action": action, **fields}))

    def evaluate(self, expression: str) -> Any:
        return self.act("evaluate", expression=expression, settleMs=0)["value"]

    def shell(self, command: str) -> str:
        return str(Reply(self.request("POST", "/v1/exec", {"command": command}))["stdout"])


class Machine(Api):
    def __init__(self, address: str, token: str, home: Path, pid: int) -> None:
        super().__init__(address, token)
        self.home, self.pid = home, pid
        variables = self.shell("env -0").split("\0")
        # What the desktop's own programs get.
        self.environment: dict[str, str] = dict(variable.split("=", 1) for variable in variables if variable)

    def write(self, name: str, text: str) -> Path:
        path = self.home / name
        path.write_text(text)
        give_to_desktop(path)
        return path

    def run(self, *command: str) -> bytes:
        """An X client. It keeps our user, since a switch would make Python start it more slowly."""
        return subprocess.check_output(command, env=self.environment, timeout=120)

    @contextmanager
    def running(self, *command: str | Path, **variables: str) -> Iterator[subprocess.Popen[Any]]:
        """A program of the desktop's user, whom alone the buses let in."""
        options: Json = {"cwd": self.home, "stdin": PIPE, "stdout": PIPE, "stderr": DEVNULL}
        if DESKTOP_USER:
            options |= {"user": DESKTOP_USER.pw_uid, "group": DESKTOP_USER.pw_gid, "extra_groups": []}
        with subprocess.Popen(command, env=self.environment | variables, **options) as process:
            try:
                yield process
            finally:
                process.kill()

    def window_of(self, process: subprocess.Popen[bytes]) -> Json:
        def find() -> Json | None:
            require(process.poll() is None, f"{process.args!r} exited")
            return next((it for it in self.act("windows")["windows"] if it["pid"] == process.pid), None)

        window = wait_until(find, f"the window of {process.args!r}")
        self.act("focus_window", window=window["id"])
        return window


def give_to_desktop(path: Path) -> None:
    if DESKTOP_USER:
        shutil.chown(path, DESKTOP_USER.pw_uid)


@contextmanager
def serving(binary: Path) -> Iterator[Machine]:
    with tempfile.TemporaryDirectory(prefix="deskhand-bench-", dir="/tmp") as name:
        folder, token = Path(name), secrets.token_hex(16)
        home, log = folder / "home", folder / "log"
        folder.chmod(0o755)
        home.mkdir()
        give_to_desktop(home)
        command = [str(binary.resolve()), "serve", "--cdp", "--listen=127.0.0.1:0", f"--data={folder}/data"]
        command += [f"--home={home}", f"--chromium-flags={LOOPBACK_ONLY}"]
        command += [f"--user={DESKTOP_USER.pw_name}"] if DESKTOP_USER else []
        environment = {"PATH": "/usr/local/bin:/usr/bin:/bin", "DESKHAND_TOKEN": token}

        def logged(message: str) -> Json | None:
            require(service.poll() is None, f"deskhand exited: {log.read_text()}")
            entries = (json.loads(line) for line in log.read_text().split("\n")[:-1] if line.startswith("{"))
            return next((entry for entry in entries if entry["message"] == message), None)

        with log.open("w") as stderr, subprocess.Popen(command, env=environment, stderr=stderr) as service:
            try:
                wait_until(lambda: logged("ready"), "the desktop")
                address = wait_until(lambda: logged("listening"), "the address")["address"]
                yield Machine(address, token, home, service.pid)
            finally:
                service.terminate()

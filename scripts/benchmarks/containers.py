"""Containers of the image that IMAGE names (deskhand), which scripts/up --build-only makes."""

import os
import re
import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from benchmarks.machine import Machine
from benchmarks.measure import require, wait_until

IMAGE = os.environ.get("IMAGE", "deskhand")
AS_IN_COMPOSE = ["--shm-size=1g", "--cap-drop=ALL", "--cap-add=SETUID", "--cap-add=SETGID", "--cap-add=KILL"]
IDLE_SECONDS = 20
POLL_SECONDS = 0.01
QUIET_CORES = 0.1
ROWS = 300
PAGE = "data:text/html," + "<p>A row with <a href=x>a link</a> <input> <button>Send</button>" * ROWS


def docker(*arguments: str) -> str:
    return subprocess.check_output(["docker", *arguments], text=True, timeout=120).strip()


class Container:
    def __init__(self) -> None:
        self.token = secrets.token_hex(16)
        self.create()

    def create(self) -> None:
        options = ["--detach", "--pull=never", "--publish=127.0.0.1::8722", f"--env=DESKHAND_TOKEN={self.token}"]
        self.id = docker("run", *options, *AS_IN_COMPOSE, IMAGE)
        self.address = docker("port", self.id, "8722")

    def remove(self) -> None:
        docker("rm", "--force", "--volumes", self.id)

    def get(self, path: str) -> bytes | None:
        connection = HTTPConnection(self.address, timeout=60)
        try:
            connection.request("GET", path, headers={"Authorization": f"Bearer {self.token}"})
            response = connection.getresponse()
            return response.read() if response.status == 200 else None
        except (OSError, HTTPException):
            return None
        finally:
            connection.close()

    def is_ready(self) -> bool:
        return self.get("/readyz") is not None

    def screenshot(self) -> bytes | None:
        return self.get("/v1/screenshot")

    def client(self) -> Machine:
        wait_until(self.screenshot, "the container's desktop")
        return Machine(self.address, self.token, Path("/home/desktop"), 0)

    def use(self) -> Machine:
        """As an episode would leave it."""
        machine = self.client()
        machine.act("launch_app", app="mousepad", timeoutMs=100_000)
        machine.act("navigate", url=PAGE, timeoutMs=100_000)
        machine.act("screenshot")
        return machine


def memory(container: str) -> str:
    """The working set, which is also what Kubernetes goes by."""
    return docker("stats", "--no-stream", "--format={{.MemUsage}}", container).split()[0]


def mebibytes(containers: list[str]) -> list[float]:
    """The working set of each."""
    usage = docker("stats", "--no-stream", "--format={{.MemUsage}}", *containers)
    each = re.findall(r"^([\d.]+)([MG])iB", usage, re.MULTILINE)
    require(len(each) == len(containers), f"docker stats gave {usage!r}")
    return [float(number) * (1024 if unit == "G" else 1) for number, unit in each]


def cpu_seconds(container: str) -> float:
    """Of its processes, and of those that they have reaped."""
    lines = docker("exec", container, "sh", "-c", "cat /proc/[0-9]*/stat 2>/dev/null; true").splitlines()
    ticks = sum(int(field) for line in lines for field in line.rpartition(")")[2].split()[11:15])
    return ticks / os.sysconf("SC_CLK_TCK")


def wait_until_quiet(container: str) -> None:
    """A browser goes on starting for a while after it first answers."""

    def is_quiet() -> bool:
        before, started = cpu_seconds(container), time.monotonic()
        time.sleep(0.5)
        return cpu_seconds(container) - before < QUIET_CORES * (time.monotonic() - started)

    wait_until(is_quiet, "the container to be idle")


@contextmanager
def running_container() -> Iterator[Container]:
    container = Container()
    try:
        yield container
    finally:
        container.remove()

"""Small episodes on compose.cluster.yaml: how many a core gets through, and the memory that a desktop takes.

An episode takes a lease, starts a session without video, sends a form in the browser, saves a file in Mousepad, checks
both, scores the session and releases the lease. Each of its eight acts returns a picture.
"""

import json
import os
import secrets
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.containers import IMAGE, cpu_seconds, mebibytes, wait_until_quiet
from benchmarks.leases import WAIT_MS, leased, wait_until_free
from benchmarks.machine import Api, Machine
from benchmarks.measure import require
from benchmarks.report import Row

COMPOSE = Path(__file__).parents[1] / "compose"
CORES = len(os.sched_getaffinity(0))
# One more, so that no core rests while a desktop waits for its screen to settle.
DESKTOPS = CORES + 1
FORM = "data:text/html,<label>Name <input id=who></label><button onclick='document.title = who.value'>Send</button>"


@dataclass
class Cluster:
    address: str
    lease_token: str
    desktops: list[str]

    def maker(self) -> closing[Api]:
        return closing(Api(self.address, self.lease_token))

    def wait_until_free(self) -> None:
        with self.maker() as maker:
            wait_until_free(maker, len(self.desktops))

    def rest(self) -> None:
        self.wait_until_free()
        for desktop in self.desktops:
            wait_until_quiet(desktop)

    def cpu_seconds(self) -> float:
        return sum(map(cpu_seconds, self.desktops))

    def memory(self) -> str:
        each = mebibytes(self.desktops)
        return f"{min(each):.0f} to {max(each):.0f} MiB"


@contextmanager
def running_cluster() -> Iterator[Cluster]:
    lease_token = secrets.token_hex(16)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DESKHAND_")} | {
        "COMPOSE_PROJECT_NAME": f"deskhand-bench-{secrets.token_hex(4)}",
        "COMPOSE_FILE": str(COMPOSE.parents[1] / "compose.cluster.yaml"),
        "IMAGE": IMAGE,
        "PORT": "0",
        "DESKHAND_TOKEN": secrets.token_hex(16),
        "DESKHAND_LEASE_TOKEN": lease_token,
    }

    def compose(*arguments: str) -> str:
        done = subprocess.run([COMPOSE, *arguments], env=environment, capture_output=True, text=True, timeout=300)
        require(done.returncode == 0, f"compose {arguments[0]} failed\n{done.stderr}")
        return done.stdout.strip()

    try:
        compose("up", "--detach", "--no-build", "--pull=never", "--wait", f"--scale=desktop={DESKTOPS}")
        yield Cluster(compose("port", "gateway", "8722"), lease_token, compose("ps", "--quiet", "desktop").split())
    finally:
        compose("down", "--volumes", "--timeout=0")


def work(holder: Api) -> None:
    def act(action: str, **fields: object) -> None:
        require(holder.act(action, capture=True, timeoutMs=WAIT_MS, **fields).picture, f"{action} gave no picture")

    name = secrets.token_hex(4)
    session = json.loads(holder.request("POST", "/v1/sessions", {"task": "benchmark"}))["id"]
    holder.headers["X-Deskhand-Session"] = session
    require(not holder.shell("find ~ -maxdepth 1 -name note.txt"), "the last episode's file is still there")
    act("navigate", url=FORM)
    act("fill", element={"role": "textbox", "name": "Name"}, value=name)
    act("click", element={"role": "button", "name": "Send"})
    require(holder.evaluate("document.title") == name, "the form was not sent")
    act("launch_app", app="mousepad", target="desktop")
    act("type", text=name, target="desktop")
    act("key", key="ctrl+s", target="desktop")
    act("fill", element={"role": "textbox", "name": "Name"}, value="note.txt", waitMs=10_000, target="desktop")
    act("click", element={"role": "button", "name": "Save"}, target="desktop")
    holder.act("wait", until={"title": "note.txt"}, durationMs=10_000, target="desktop")
    require(holder.shell("cat ~/note.txt") == name, "the file was not saved")
    del holder.headers["X-Deskhand-Session"]
    holder.request("POST", f"/v1/sessions/{session}/end", {"score": 1})


def on_a_cluster(_: Machine, runs: int) -> list[Row]:
    def episode(_: int) -> None:
        with cluster.maker() as maker, leased(maker) as holder:
            work(holder)

    def memory_in_an_episode() -> str:
        """Holds every desktop at the end of one, with all of its windows open."""
        with ExitStack() as stack:
            holders = [stack.enter_context(leased(stack.enter_context(cluster.maker()))) for _ in range(DESKTOPS)]
            list(pool.map(work, holders))
            return cluster.memory()

    with running_cluster() as cluster, ThreadPoolExecutor(DESKTOPS) as pool:
        # A round that isn't timed: it reads the programs from disk, and leaves each desktop warm.
        cluster.wait_until_free()
        list(pool.map(episode, range(DESKTOPS)))
        cluster.rest()

        count, cpu_before, started = runs * DESKTOPS, cluster.cpu_seconds(), time.monotonic()
        list(pool.map(episode, range(count)))
        # From clean machines to clean machines, so that each episode pays for one cleaning.
        cluster.wait_until_free()
        minutes = (time.monotonic() - started) / 60
        cluster.rest()
        job = f"Episodes a minute for each core ({count} episodes, {DESKTOPS} desktops, {CORES} cores)"
        figures = {
            job: f"{count / minutes / CORES:.1f}",
            "CPU for an episode, with its cleaning": f"{(cluster.cpu_seconds() - cpu_before) / count:.1f} s",
            "A desktop's memory with cached files, idle and warm": cluster.memory(),
            "The same at the end of an episode": memory_in_an_episode(),
        }
    return [Row(job, figure, "", "", "") for job, figure in figures.items()]

"""What a gateway adds to a click."""

import itertools
import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.desktop import our_click
from benchmarks.machine import Machine
from benchmarks.measure import Run, Samples, interleave, wait_until
from benchmarks.report import Row, speed
from benchmarks.scene import busy_screen

GOAL_MS = 2


@contextmanager
def gateway_before(machine: Machine) -> Iterator[Machine]:
    token = machine.headers["Authorization"].split()[1]
    command = [f"/proc/{machine.pid}/exe", "gateway", "--listen=127.0.0.1:0", f"--machines={machine.address}"]
    log = machine.home.parent / "gateway-log"
    with log.open("w") as stderr, subprocess.Popen(command, env={"DESKHAND_TOKEN": token}, stderr=stderr) as gateway:
        try:
            wait_until(lambda: '"ready"' in log.read_text(), "the gateway")
            address = json.loads(log.read_text().partition("\n")[0])["address"]
            yield Machine(address, token, machine.home, gateway.pid)
        finally:
            gateway.terminate()


def added_to_a_click(machine: Machine, runs: int) -> list[Row]:
    order = itertools.cycle(range(4))

    def click(through: Machine) -> Run:
        def run(samples: Samples) -> None:
            button = next(order)
            with samples.timing():
                our_click(through, buttons.points[button], settleMs=0)
            buttons.confirm_click(button)

        return run

    def row(job: str, ours: Samples) -> Row:
        added, result = ours.median - direct.median, speed(job, ours, "no gateway", direct, goal=None)
        result.ratio, result.goal, result.is_met = f"{added:+.2f} ms", f"under {GOAL_MS} ms more", added < GOAL_MS
        return result

    with busy_screen(machine) as buttons, gateway_before(machine) as gateway:
        naming = Machine(gateway.address, machine.headers["Authorization"].split()[1], machine.home, gateway.pid)
        naming.headers["X-Deskhand-Machine"] = machine.health()["name"]
        direct, named, unnamed = interleave(runs, click(machine), click(naming), click(gateway))
    return [row("Click through a gateway, to a named machine", named), row("The same, to the first free one", unnamed)]

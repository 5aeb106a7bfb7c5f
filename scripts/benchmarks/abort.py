"""How soon an abort has stopped an act, and let go of what it held."""

import json
import random
import time
from contextlib import closing
from functools import partial
from http.client import HTTPConnection

from benchmarks import pages
from benchmarks.machine import Json, Machine
from benchmarks.measure import Samples, interleave, require
from benchmarks.report import Row

GOAL_MS = 100
DOUBLE_CLICK_SECONDS = 0.55
FIELD = "<textarea autofocus style='width: 100%; height: 90vh'></textarea>"
TEXT = (" ".join(pages.PROSE.split()) * 10)[:20_000]
START, END = ({"x": x, "y": 300, "frame": "screen"} for x in (500, 700))
ACTS: dict[str, Json] = {
    "a long `type`": {"action": "type", "text": TEXT},
    "a drag": {"action": "drag", "from": START, "to": END, "holdMs": 100, "waypoints": [END, START] * 5},
    "a batch that waits with a key down": {
        "action": "batch",
        "steps": [{"action": "key_down", "key": "shift"}, {"action": "wait", "durationMs": 10_000}],
    },
}


def timed(machine: Machine, runs: int, target: str) -> list[Row]:
    """The clock runs until the abort's answer and the act's own have both come."""
    moments, rows = random.Random(1), []

    def abort(name: str, samples: Samples) -> None:
        for key in ("ctrl+a", "Delete"):
            machine.act("key", target=target, key=key, settleMs=2000)
        # A press at the place of the last one would first wait out the double-click time.
        time.sleep(DOUBLE_CLICK_SECONDS)
        with closing(HTTPConnection(machine.address, timeout=60)) as other:
            other.request("POST", "/v1/actions", json.dumps(ACTS[name] | {"target": target}), machine.headers)
            time.sleep(moments.uniform(0.2, 0.3))
            with samples.timing():
                stopped = machine.request("POST", "/v1/abort")
                answer = other.getresponse().read()
        require(json.loads(answer).get("error", {}).get("code") == "aborted", f"{name} was not aborted")
        require([it["sent"] for it in json.loads(stopped)["aborted"]] == [True], f"{name} had not begun")
        require(not machine.act("release_all", settleMs=0)["released"], f"{name} left something down")

    for name in ACTS:
        (times,) = interleave(runs, partial(abort, name))
        ours = f"{times.median:.1f} ms ({times.p95:.1f})"
        rows.append(
            Row(f"Abort of {name}, on {target}", ours, "", "", "", f"within {GOAL_MS} ms", times.p95 <= GOAL_MS)
        )
    return rows


def latency(machine: Machine, runs: int) -> list[Row]:
    with machine.running("mousepad", "--disable-server") as mousepad:
        machine.act("maximize_window", window=machine.window_of(mousepad)["id"])
        rows = timed(machine, runs, "desktop")
    with pages.showing(machine, FIELD):
        return rows + timed(machine, runs, "chromium")

"""The table, and the hardware and versions that it holds for."""

import os
import platform
import re
import subprocess
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from benchmarks.machine import Machine
from benchmarks.measure import Samples

HEADINGS = ("Job", "deskhand, median (p95)", "Peer", "Peer, median (p95)", "Ratio", "Goal", "Result")
PACKAGES = ("chromium", "ffmpeg", "maim", "xdotool", "xvfb")


@dataclass
class Row:
    job: str
    ours: str
    peer_name: str
    peer: str
    ratio: str
    goal: str = ""
    is_met: bool | None = None


def speed(job: str, ours: Samples, peer_name: str, peer: Samples, goal: float | None) -> Row:
    """`goal` is how many times as fast ours must be."""
    ratio = peer.median / ours.median
    ours_ms, peer_ms = (f"{samples.median:.1f} ms ({samples.p95:.1f})" for samples in (ours, peer))
    row = Row(job, ours_ms, peer_name, peer_ms, f"{ratio:.2f}x as fast")
    if goal is not None:
        row.goal, row.is_met = f"at least {goal:g}x", ratio >= goal
    return row


def size(job: str, ours: Samples, peer_name: str, peer: Samples, goal: float | None) -> Row:
    """`goal` is how many times as large ours may be."""
    ratio = ours.size / peer.size
    row = Row(job, f"{ours.size:,.0f} bytes", peer_name, f"{peer.size:,.0f} bytes", f"{ratio:.2f}x the size")
    if goal is not None:
        row.goal, row.is_met = f"at most {goal:g}x", ratio <= goal
    return row


def table(rows: list[Row]) -> str:
    results = {True: "met", False: "**missed**", None: ""}
    cells = [(it.job, it.ours, it.peer_name, it.peer, it.ratio, it.goal, results[it.is_met]) for it in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in [HEADINGS, ["---"] * len(HEADINGS), *cells])


def setting(machine: Machine, runs: int) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    query = ["dpkg-query", "--show", "--showformat=${Package} ${source:Upstream-Version}\n"]
    packages = subprocess.check_output([*query, *PACKAGES], text=True).splitlines()
    peers = [f"{name} {version(name)}" for name in ("cua-driver", "playwright")]
    health = machine.health()
    return (
        f"{runs} runs each. {model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory:.0f} GiB, load {os.getloadavg()[0]:.1f} at the start; "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}. "
        f"deskhand {health['version']} ({health['isolation']}), {', '.join(packages + peers)}."
    )

"""The CPU that filming a still desktop takes, beside ffmpeg's x11grab."""

import json
import subprocess
import time
from pathlib import Path

from benchmarks.machine import Machine
from benchmarks.measure import require
from benchmarks.report import Row
from benchmarks.scene import busy_screen

FPS = 8
# As in service/media/src/encoder.rs.
VP8 = "-c:v libvpx -deadline realtime -cpu-used -12 -lag-in-frames 0 -static-thresh 100 -qmin 16 -qmax 16 -b:v 50M"
ENCODING = f"{VP8} -g 64 -threads 1 -pix_fmt yuv420p".split()
WARM_UP_SECONDS = 3
SECONDS_PER_RUN = 2
GOAL = 0.1


def cpu_seconds(pid: int) -> float:
    """By the clock that clock_getcpuclockid would name. /proc counts only in steps of 10 ms."""
    return time.clock_gettime(~pid << 3 | 2)


def cpu_ms_a_second(pids: list[int], seconds: int) -> float:
    time.sleep(WARM_UP_SECONDS)
    started, before = time.monotonic(), sum(map(cpu_seconds, pids))
    time.sleep(seconds)
    return (sum(map(cpu_seconds, pids)) - before) * 1000 / (time.monotonic() - started)


def children_of(machine: Machine, program: str) -> list[int]:
    found = subprocess.check_output(["pgrep", "--parent", str(machine.pid), "--exact", program], timeout=20)
    return [int(pid) for pid in found.split()]


def frame_times(video: Path) -> list[float]:
    command = ["ffprobe", "-v", "error", "-show_entries", "packet=pts_time", "-of", "json", str(video)]
    return [float(packet["pts_time"]) for packet in json.loads(subprocess.check_output(command, timeout=60))["packets"]]


def by_deskhand(machine: Machine, seconds: int) -> float:
    session = f"/v1/sessions/{json.loads(machine.request('POST', '/v1/sessions', {'record': True}))['id']}"
    try:
        pids = [machine.pid, *children_of(machine, "deskhand-media"), *children_of(machine, "Xvfb")]
        cost = cpu_ms_a_second(pids, seconds)
    finally:
        machine.request("POST", f"{session}/end", {"outcome": "measured"})
    (video,) = json.loads(machine.request("GET", session))["videos"]
    file = machine.home / "ours.webm"
    file.write_bytes(machine.request("GET", f"/v1/recordings/{video['name']}"))
    require(frame_times(file)[-1] >= WARM_UP_SECONDS + seconds, "our video ends early")
    return cost


def by_ffmpeg(machine: Machine, seconds: int) -> float:
    file = machine.home / "peer.webm"
    grab = ["-f", "x11grab", "-framerate", str(FPS), "-i", machine.environment["DISPLAY"]]
    with machine.running("ffmpeg", "-y", *grab, *ENCODING, file) as ffmpeg:
        cost = cpu_ms_a_second([ffmpeg.pid, *children_of(machine, "Xvfb")], seconds)
        ffmpeg.communicate(b"q", timeout=60)
    require(len(frame_times(file)) >= FPS * seconds, "ffmpeg didn't keep up")
    return cost


def still_desktop(machine: Machine, runs: int) -> list[Row]:
    """Each is charged with all its processes and the X server, over one unbroken stretch."""
    seconds = runs * SECONDS_PER_RUN
    with busy_screen(machine):
        ours, peer = by_deskhand(machine, seconds), by_ffmpeg(machine, seconds)
    job = f"CPU to film a still desktop, VP8 at {FPS} fps (mean of {seconds} s)"
    costs = f"{ours:.1f} ms a second", "ffmpeg -f x11grab", f"{peer:.1f} ms a second"
    return [Row(job, *costs, f"{ours / peer:.3f}x the CPU", f"at most {GOAL:g}x", ours / peer <= GOAL)]

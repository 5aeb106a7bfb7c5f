"""How soon the image starts and resets, and what it uses."""

import io
import os
import time
from pathlib import Path

from PIL import Image, ImageChops

from benchmarks import leftovers
from benchmarks.containers import (
    IDLE_SECONDS,
    IMAGE,
    PAGE,
    POLL_SECONDS,
    Container,
    cpu_seconds,
    docker,
    memory,
    running_container,
)
from benchmarks.machine import Machine
from benchmarks.measure import Run, Samples, interleave, require, wait_until
from benchmarks.report import Row, speed
from benchmarks.stock_xfce import stock_xfce

# The clock and the pointer may differ.
MOST_DIFFERING = 0.002
MOST_GB = 1.2


def differing(one: bytes, other: bytes) -> float:
    difference = ImageChops.difference(*(Image.open(io.BytesIO(it)).convert("L") for it in (one, other)))
    return 1 - difference.histogram()[0] / (difference.width * difference.height)


def clean_desktop(container: Container) -> bytes:
    container.client()
    # Long enough for the panel and the icons to be drawn.
    time.sleep(5)
    return container.screenshot() or b""


def ms_to_a_good_screenshot(container: Container, clean: bytes, started: float) -> float:
    def taken_at() -> float | None:
        picture, now = container.screenshot(), time.perf_counter()
        return now if picture and differing(picture, clean) < MOST_DIFFERING else None

    return (wait_until(taken_at, "a clean desktop", pause=POLL_SECONDS) - started) * 1000


def start(_: Machine, runs: int) -> list[Row]:
    def ours(samples: Samples) -> None:
        started = time.perf_counter()
        with running_container() as container:
            samples.milliseconds.append(ms_to_a_good_screenshot(container, clean, started))

    with running_container() as container:
        clean = clean_desktop(container)
    with stock_xfce() as peer:
        our_times, peer_times = interleave(runs, ours, peer)
    unpacked = int(docker("image", "inspect", "--format={{.Size}}", IMAGE)) / 1e9
    return [
        speed("`docker run` to the first good screenshot", our_times, "Xvfb and `xfce4-session`", peer_times, goal=1),
        Row("The image, unpacked", f"{unpacked:.3f} GB", "", "", "", f"at most {MOST_GB} GB", unpacked <= MOST_GB),
    ]


def reset(_: Machine, runs: int) -> list[Row]:
    def used() -> Machine:
        machine = container.client()
        leftovers.leave(machine)
        machine.act("navigate", url=PAGE, timeoutMs=100_000)
        require(differing(container.screenshot() or b"", clean) > MOST_DIFFERING, "a used desktop looks clean")
        return machine

    def by_reset(samples: Samples) -> None:
        machine, started = used(), time.perf_counter()
        machine.request("POST", "/v1/reset")
        samples.milliseconds.append(ms_to_a_good_screenshot(container, clean, started))
        leftovers.require_none(machine)

    def by_recreating(samples: Samples) -> None:
        used()
        started = time.perf_counter()
        container.remove()
        container.create()
        samples.milliseconds.append(ms_to_a_good_screenshot(container, clean, started))

    with running_container() as container:
        clean = clean_desktop(container)
        ours, peer = interleave(runs, by_reset, by_recreating)
    return [speed("Reset to the first good screenshot", ours, "`docker rm --force`, `docker run`", peer, goal=2)]


def idle_service(container: Container) -> list[Row]:
    """The process alone. Its CPU includes answering the image's health check."""
    processes = [line.split() for line in docker("top", container.id, "-o", "pid,comm").splitlines()]
    folder = next(Path("/proc", pid) for pid, name, *_ in processes if name == "deskhand")

    def seconds() -> float:
        return sum(map(int, (folder / "stat").read_text().rpartition(")")[2].split()[11:13])) / os.sysconf("SC_CLK_TCK")

    before = seconds()
    time.sleep(IDLE_SECONDS)
    share = (seconds() - before) / IDLE_SECONDS
    status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
    resident, own = (int(status[name].split()[0]) * 1024 / 1e6 for name in ("VmRSS", "RssAnon"))
    return [
        Row("The idle service's CPU", f"{share:.2%} of a core", "", "", "", "under 1%", share < 0.01),
        Row("Its resident memory", f"{resident:.1f} MB", "", "", "", "under 50 MB", resident < 50),
        Row("Of that, not pages of its program and libraries", f"{own:.1f} MB", "", "", ""),
    ]


def footprint(_: Machine, runs: int) -> list[Row]:
    def idle_millicores() -> float:
        before = cpu_seconds(container.id)
        time.sleep(IDLE_SECONDS)
        return (cpu_seconds(container.id) - before) / IDLE_SECONDS * 1000

    def cpu_of(work: Run) -> float:
        before = cpu_seconds(container.id)
        for _ in range(runs):
            work(Samples())
        return (cpu_seconds(container.id) - before) / runs

    def step(_: Samples) -> None:
        machine.act("scroll", x=300, y=300, frame="screen", direction="down", amount=1, capture=True)

    def episode(_: Samples) -> None:
        container.use().request("POST", "/v1/reset")

    with running_container() as container:
        container.client()
        time.sleep(5)
        service = idle_service(container)
        figures = {"A desktop's container, idle": f"{idle_millicores():.0f} millicores, {memory(container.id)}"}
        machine = container.use()
        figures["CPU of a scroll with a picture"] = f"{cpu_of(step) * 1000:.0f} ms"
        figures["Idle with a page and an editor"] = f"{idle_millicores():.0f} millicores, {memory(container.id)}"
        machine.request("POST", "/v1/reset")
        figures["CPU of opening both, and a reset"] = f"{cpu_of(episode):.1f} s"
    return service + [Row(job, figure, "", "", "") for job, figure in figures.items()]

"""What recording a session costs, in time and on the disk, and how long cleaning between two tests takes."""

import io
import itertools
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageOps

from benchmarks import pages
from benchmarks.desktop import timed_clicks
from benchmarks.machine import Machine, give_to_desktop
from benchmarks.measure import Run, Samples, interleave, require, take_turns
from benchmarks.report import Row
from benchmarks.scene import busy_screen

GOAL_SHARE_OF_TIME = 0.2
GOAL_STEP_BYTES = 250_000
GOAL_CLEAN_MS = 1000
# From Debian's mate-backgrounds.
PHOTOGRAPHS = Path("/usr/share/backgrounds/mate/nature")
GALLERY = """<!doctype html><title>Gallery</title>
<style>body {{ margin: 24px 160px; font: 14px sans-serif }}
main {{ display: grid; grid: auto / 1fr 1fr 1fr; gap: 24px }} img {{ display: block; width: 100% }}</style>
<h1>Gallery</h1><button id=next>Next</button> <span id=page>0</span><p><main>{figures}</main>
<script>next.onclick = () => {{
  page.textContent++;
  document.querySelector('main').append(...[...document.querySelector('main').children].slice(0, 5));
}}</script>"""


@contextmanager
def recorded(machine: Machine) -> Iterator[str]:
    """Calls go to a recorded session meanwhile. Gives its path."""
    session = json.loads(machine.request("POST", "/v1/sessions", {"record": True}))["id"]
    machine.headers["X-Deskhand-Session"] = session
    try:
        yield f"/v1/sessions/{session}"
    finally:
        del machine.headers["X-Deskhand-Session"]
        machine.request("POST", f"/v1/sessions/{session}/end")


def open_gallery(machine: Machine) -> None:
    figures = ""
    for number, path in enumerate(sorted(PHOTOGRAPHS.glob("*.jpg"))):
        ImageOps.fit(Image.open(path), (520, 320)).save(copy := machine.home / f"photo{number}.jpg", quality=90)
        give_to_desktop(copy)
        figures += f"<div><img src={copy.name}><b>{path.stem}</b><br>Print, 30 x 20 cm, from 12.50 with delivery</div>"
    machine.act("navigate", url=machine.write("gallery.html", GALLERY.format(figures=figures)).as_uri())


def in_a_page(machine: Machine, *selectors: str) -> Run:
    order = itertools.cycle(selectors)

    def click(samples: Samples) -> None:
        with samples.timing():
            reply = machine.act("click", selector=next(order))
        require(reply["confirmed"] and reply["after"]["changed"], f"the click did nothing: {reply.text}")

    return click


def added_time(machine: Machine, runs: int, job: str, click: Run) -> Row:
    @contextmanager
    def while_recorded() -> Iterator[Run]:
        with recorded(machine):
            yield click

    plain, ours = take_turns(runs, click, while_recorded)
    ours_ms, plain_ms = (f"{samples.median:.1f} ms ({samples.p95:.1f})" for samples in (ours, plain))
    share = ours.median / plain.median - 1
    goal = f"at most {GOAL_SHARE_OF_TIME:.0%} more"
    return Row(job, ours_ms, "deskhand, not recording", plain_ms, f"{share:+.0%}", goal, share <= GOAL_SHARE_OF_TIME)


def step_size(machine: Machine, runs: int, job: str, goal: int | None, **fields: object) -> Row:
    with recorded(machine) as session:
        for _ in range(runs):
            machine.act("click", selector="#next", **fields)
    with zipfile.ZipFile(io.BytesIO(machine.request("GET", f"{session}/export"))) as export:
        sizes = [
            sum(file.file_size for file in export.infolist() if file.filename.startswith(part)) / runs
            for part in ("pictures/", "videos/", "steps.jsonl")
        ]
    ours = f"{sum(sizes) / 1000:.0f} kB ({sizes[0] / 1000:.0f} of pictures, {sizes[1] / 1000:.0f} of video)"
    row = Row(job, ours, "", "", "")
    if goal is not None:
        row.goal, row.is_met = f"at most {goal // 1000} kB", sum(sizes) <= goal
    return row


def cost(machine: Machine, runs: int) -> list[Row]:
    with pages.showing(machine, pages.CATALOGUE):
        click = in_a_page(machine, "#order0", "#order1")
        rows = [added_time(machine, runs, "A recorded click in a page of text", click)]
    with busy_screen(machine) as buttons:
        click = timed_clicks(machine, buttons, range(4))
        rows.append(added_time(machine, runs, "A recorded click on the desktop", click))
    open_gallery(machine)
    return [
        *rows,
        added_time(machine, runs, "A recorded click that changes a page of photographs", in_a_page(machine, "#next")),
        step_size(machine, runs, "That step on the disk", GOAL_STEP_BYTES),
        step_size(machine, runs, "The same, with a screenshot in its reply", None, capture=True),
    ]


def cleaning(machine: Machine, runs: int) -> list[Row]:
    url = machine.write("login.html", "<script>before = localStorage.login; localStorage.login = 1</script>").as_uri()

    def clean_after(has_a_window: bool) -> Run:
        def run(samples: Samples) -> None:
            machine.act("navigate", url=url, timeoutMs=60_000)
            require(machine.evaluate("before") is None, "the login was still there")
            if has_a_window:
                machine.act("launch_app", app="mousepad")
                machine.act("type", target="desktop", text="unsaved")
            with samples.timing():
                machine.request("POST", "/v1/clean")

        return run

    machine.request("POST", "/v1/clean")
    rows = []
    for job, has_a_window in [
        ("Clean, after a test in the browser", False),
        ("Clean, with unsaved work in an editor", True),
    ]:
        (took,) = interleave(runs, clean_after(has_a_window))
        ours = f"{took.median:.0f} ms ({took.p95:.0f})"
        rows.append(Row(job, ours, "", "", "", f"under {GOAL_CLEAN_MS:,} ms", took.p95 < GOAL_CLEAN_MS))
    return rows

"""Pictures, clicks and typing on the desktop, beside maim, cua-driver and xdotool."""

import base64
import io
import itertools
from collections.abc import Callable, Iterable
from contextlib import suppress
from subprocess import CalledProcessError

from PIL import Image

from benchmarks import pages
from benchmarks.machine import Json, Machine, Reply
from benchmarks.measure import Run, Samples, interleave, require, wait_until
from benchmarks.peers import cua_driver
from benchmarks.report import Row, size, speed
from benchmarks.scene import Buttons, busy_screen, red_at

MAIM = ("maim", "--hidecursor", "--format=png")


def our_click(machine: Machine, point: list[int], **options: object) -> Reply:
    return machine.act("click", target="desktop", frame="screen", x=point[0], y=point[1], **options)


def timed_clicks(machine: Machine, buttons: Buttons, order: Iterable[int], **options: object) -> Run:
    """Each run clicks the next button of `order`, which repeats."""
    turns = itertools.cycle(order)

    def run(samples: Samples) -> None:
        button = next(turns)
        with samples.timing():
            our_click(machine, buttons.points[button], **options)
        buttons.confirm_click(button)

    return run


def xdotool_click(machine: Machine, point: list[int]) -> None:
    machine.run("xdotool", "mousemove", *map(str, point), "click", "--delay", "0", "1")


def screenshot(machine: Machine, runs: int) -> list[Row]:
    def as_bytes(samples: Samples) -> bytes:
        with samples.timing():
            return machine.request("GET", "/v1/screenshot?scale=1")

    def as_action(samples: Samples) -> bytes:
        with samples.timing():
            reply = machine.act("screenshot", target="desktop", scale=1)
        return reply.picture

    def by_maim(samples: Samples) -> bytes:
        with samples.timing():
            return machine.run(*MAIM)

    def by_cua(samples: Samples) -> bytes:
        content = cua.call(samples, "get_desktop_state")
        return base64.b64decode(next(block["data"] for block in content if block["type"] == "image"))

    def after_a_change(shoot: Callable[[Samples], bytes]) -> Run:
        def run(samples: Samples) -> None:
            step = next(steps)
            machine.act("evaluate", expression=f"scrollTo(0, {step * 37 % 2000})")
            our_click(machine, buttons.points[step % 4])
            red = buttons.confirm_click(step % 4)
            picture = shoot(samples)
            samples.sizes.append(len(picture))
            image = Image.open(io.BytesIO(picture))
            require((image.format, image.size) == ("PNG", (1920, 1080)), f"{shoot.__name__}: {image}")
            require(red_at(picture, buttons.swatch) == red, f"{shoot.__name__}: the picture is out of date")

        return run

    steps = itertools.count(1)
    with busy_screen(machine) as buttons, cua_driver(machine) as cua:
        ours, action, maim, by_driver = interleave(runs, *map(after_a_change, (as_bytes, as_action, by_maim, by_cua)))
    faster, slower = sorted([("maim", maim), ("cua-driver", by_driver)], key=lambda peer: peer[1].median)
    return [
        speed("1920x1080 PNG, `GET /v1/screenshot`", ours, *faster, goal=10),
        speed("The same, beside the slower peer", ours, *slower, goal=None),
        speed("The same as an action, in base64", action, *faster, goal=10),
        size("Its size", ours, "maim", maim, goal=1.5),
    ]


def click(machine: Machine, runs: int) -> list[Row]:
    # Two buttons each: a second click on one point would wait out the double-click time.
    our_buttons, peer_buttons = [0, 2], itertools.cycle([1, 3])

    def peer(samples: Samples) -> None:
        button = next(peer_buttons)
        with samples.timing():
            xdotool_click(machine, buttons.points[button])
        buttons.confirm_click(button)

    with busy_screen(machine) as buttons:
        our_times, peer_times = interleave(runs, timed_clicks(machine, buttons, our_buttons, settleMs=0), peer)
    return [speed("Click, `settleMs: 0`", our_times, "xdotool, no delay", peer_times, goal=2)]


def click_with_picture(machine: Machine, runs: int) -> list[Row]:
    our_buttons, peer_buttons = itertools.cycle([0, 2]), itertools.cycle([1, 3])

    def ours(samples: Samples) -> None:
        button = next(our_buttons)
        with samples.timing():
            reply = our_click(machine, buttons.points[button], capture={"scale": 1})
        red = buttons.confirm_click(button)
        require(red_at(reply.picture, buttons.swatch) == red, "the settled picture doesn't show the click")

    def peer(samples: Samples) -> None:
        button = next(peer_buttons)
        with samples.timing():
            xdotool_click(machine, buttons.points[button])
            machine.run(*MAIM)
        # With no wait its picture may be too early, which isn't held against it.
        buttons.confirm_click(button)

    with busy_screen(machine) as buttons:
        our_times, peer_times = interleave(runs, ours, peer)
    return [speed("Click with its settled 1920x1080 PNG", our_times, "xdotool, then maim", peer_times, goal=6)]


def typing(machine: Machine, runs: int) -> list[Row]:
    """A driver may return before Mousepad has read its keys, so the clock runs until Ctrl+S has saved them."""
    prose, starts, file = " ".join(pages.PROSE.split()), itertools.count(), machine.write("typed.txt", "")

    def ours(text: str) -> None:
        machine.act("type", target="desktop", text=text, settleMs=0)
        machine.act("key", target="desktop", key="ctrl+s", settleMs=0)

    def peer(text: str) -> None:
        machine.run("xdotool", "type", "--delay", "0", "--args", "1", "--", text, "key", "--delay", "0", "ctrl+s")

    def until_saved(type_and_save: Callable[[str], None]) -> Run:
        def run(samples: Samples) -> None:
            text = prose[next(starts) % 5000 :][:999] + "."
            for key in ("ctrl+a", "Delete"):
                machine.act("key", target="desktop", key=key)
            with samples.timing():
                type_and_save(text)
                wait_until(lambda: file.read_text() == text, f"the text of {type_and_save.__name__}", pause=0.001)

        return run

    with machine.running("mousepad", "--disable-server", file) as mousepad:
        machine.window_of(mousepad)
        our_times, peer_times = interleave(runs, until_saved(ours), until_saved(peer))
    return [speed("1,000 characters typed and saved in Mousepad", our_times, "xdotool, no delay", peer_times, goal=1)]


def saving_a_note(machine: Machine, runs: int) -> list[Row]:
    """Five inputs with default settings, each followed by a picture, as for an agent that works from pictures."""
    numbers = itertools.count()

    def ours(text: str, name: str) -> None:
        options: Json = {"target": "desktop", "capture": {"scale": 1}}
        machine.act("key", key="ctrl+a", **options)
        machine.act("type", text=text, **options)
        machine.act("key", key="ctrl+shift+s", **options)
        machine.act("wait", target="desktop", until={"title": "Save As"}, durationMs=10_000)
        machine.act("type", text=name, **options)
        machine.act("key", key="enter", **options)

    def peer(text: str, name: str) -> None:
        def send(*command: str) -> None:
            machine.run("xdotool", *command)
            machine.run(*MAIM)

        def has_the_dialog() -> bool:
            with suppress(CalledProcessError):
                return machine.run("xdotool", "getwindowfocus", "getwindowname") == b"Save As\n"
            return False

        send("key", "--delay", "0", "ctrl+a")
        send("type", "--delay", "0", text)
        send("key", "--delay", "0", "ctrl+shift+s")
        wait_until(has_the_dialog, "the dialog")
        send("type", "--delay", "0", name)
        send("key", "--delay", "0", "Return")

    def until_saved(write_and_save: Callable[[str, str], None]) -> Run:
        def run(samples: Samples) -> None:
            name = f"note-{next(numbers)}"
            text, file = f"This is {name}.", machine.home / f"{name}.txt"
            with samples.timing():
                write_and_save(text, name)
                wait_until(lambda: file.exists() and file.read_text() == text, f"the file {file.name}", pause=0.001)
            machine.act("wait", target="desktop", until={"title": file.name}, durationMs=10_000)

        return run

    with busy_screen(machine), machine.running("mousepad", "--disable-server", machine.write("note.txt", "")) as editor:
        machine.window_of(editor)
        our_times, peer_times = interleave(runs, until_saved(ours), until_saved(peer))
    job = "Write a note in Mousepad and save it as a new file (5 inputs, 5 pictures)"
    return [speed(job, our_times, "xdotool, then maim", peer_times, goal=1)]

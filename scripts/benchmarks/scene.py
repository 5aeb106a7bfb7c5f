"""What is on the screen during the desktop's benchmarks."""

import io
import json
import select
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from PIL import Image

from benchmarks import pages
from benchmarks.machine import Json, Machine
from benchmarks.measure import require

SOURCES = Path(__file__).parent


def red_at(picture: bytes, point: tuple[int, int]) -> int:
    """The fixtures count their changes in the red of a swatch."""
    return Image.open(io.BytesIO(picture)).convert("RGB").crop((*point, point[0] + 1, point[1] + 1)).tobytes()[0]


class Buttons:
    """The running buttons_app."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self.reports = process.stdout
        process.stdin.write(b"\n")
        process.stdin.flush()
        places = self.next_report()
        self.points: list[list[int]] = places["buttons"]
        self.swatch: tuple[int, int] = tuple(places["swatch"])

    def next_report(self) -> Any:
        require(select.select([self.reports], [], [], 20)[0], "the application got no click")
        return json.loads(self.reports.readline())

    def confirm_click(self, button: int) -> int:
        """Returns the swatch's new red."""
        report = self.next_report()
        require(report["button"] == button, f"button {report['button']} got the click for button {button}")
        return int(report["red"])


@contextmanager
def busy_screen(machine: Machine) -> Iterator[Buttons]:
    """Chromium with an article, under Mousepad with source code, a terminal with a listing, Thunar and the buttons."""
    code = machine.write("machine.py", (SOURCES / "machine.py").read_text())
    listing = ["xfce4-terminal", "--disable-server", "-x", "sh", "-c", "ls -l --color /etc; cat"]

    def place(window: Json, x: int, y: int, width: int, height: int) -> None:
        size, move = ["windowsize", window["id"], width, height], ["windowmove", window["id"], x, y]
        machine.run("xdotool", *map(str, size + move))

    with ExitStack() as stack:
        stack.enter_context(pages.showing(machine, pages.ARTICLE))
        editor = stack.enter_context(machine.running("mousepad", "--disable-server", code))
        place(machine.window_of(editor), 1080, 130, 820, 520)
        place(machine.window_of(stack.enter_context(machine.running(*listing))), 1080, 700, 820, 340)
        place(machine.act("launch_app", app="thunar")["window"], 560, 640, 500, 400)
        app = stack.enter_context(machine.running("/usr/bin/python3", "-c", (SOURCES / "buttons_app.py").read_text()))
        machine.window_of(app)
        yield Buttons(app)

"""Pictures and a form in Chromium, beside Playwright."""

import itertools
from urllib.parse import parse_qsl

from playwright.sync_api import Page

from benchmarks import pages
from benchmarks.machine import Machine
from benchmarks.measure import Samples, require
from benchmarks.peers import beside_playwright
from benchmarks.report import Row, size, speed
from benchmarks.scene import red_at


def viewport_after_a_click(machine: Machine, runs: int, **settling: int) -> list[Samples]:
    clicks = itertools.count(1)

    def change() -> int:
        count = next(clicks)
        machine.act("click", selector=f"#order{count % 2}", **settling)
        return count % 256

    def check(samples: Samples, picture: bytes, red: int, whose: str) -> None:
        samples.sizes.append(len(picture))
        require(red_at(picture, pages.SWATCH) == red, f"{whose} picture is out of date")

    def ours(samples: Samples) -> None:
        red = change()
        with samples.timing():
            reply = machine.act("screenshot", target="chromium")
        check(samples, reply.picture, red, "our")

    def peer(page: Page, samples: Samples) -> None:
        red = change()
        with samples.timing():
            picture = page.screenshot()
        check(samples, picture, red, "Playwright's")

    with pages.showing(machine, pages.CATALOGUE):
        return beside_playwright(machine, runs, ours, peer)


def viewport(machine: Machine, runs: int) -> list[Row]:
    ours, peer = viewport_after_a_click(machine, runs)
    ours_unsettled, peer_unsettled = viewport_after_a_click(machine, runs, settleMs=0)
    return [
        speed("Viewport PNG after a settled click", ours, "Playwright", peer, goal=5),
        size("Its size", ours, "Playwright", peer, goal=None),
        speed(
            "Viewport PNG straight after an unsettled click", ours_unsettled, "Playwright", peer_unsettled, goal=None
        ),
    ]


def form(machine: Machine, runs: int) -> list[Row]:
    """The clock runs until the driver has returned and the server has the form."""
    entries = ({name: f"{name} {number}" for name in pages.FIELDS} for number in itertools.count())

    def ours(samples: Samples) -> None:
        values = next(entries)
        fills = [{"action": "fill", "selector": f"#{name}", "value": value} for name, value in values.items()]
        with samples.timing():
            machine.act("batch", settleMs=0, steps=[*fills, {"action": "click", "selector": "#send"}])
            posted = posts.get(timeout=20)
        require(dict(parse_qsl(posted)) == values, f"we posted {posted}")

    def peer(page: Page, samples: Samples) -> None:
        values = next(entries)
        with samples.timing():
            for name, value in values.items():
                page.fill(f"#{name}", value)
            page.click("#send")
            posted = posts.get(timeout=20)
        require(dict(parse_qsl(posted)) == values, f"Playwright posted {posted}")

    with pages.showing(machine, pages.FORM) as posts:
        our_times, peer_times = beside_playwright(machine, runs, ours, peer)
    return [speed("Five fields filled and submitted, one batch", our_times, "Playwright", peer_times, goal=1)]

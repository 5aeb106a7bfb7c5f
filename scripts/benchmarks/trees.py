"""Accessibility trees and clicks by name, beside cua-driver and Playwright."""

import itertools
from collections.abc import Iterable

from playwright.sync_api import Page

from benchmarks import pages
from benchmarks.machine import Machine, Reply
from benchmarks.measure import Samples, interleave, require, wait_until
from benchmarks.peers import beside_playwright, cua_driver
from benchmarks.report import Row, size, speed

# From each part of the widget factory's first page.
FACTORY_CONTROLS = ("Page 1", "Page 3", "checkbutton", "radiobutton", "togglebutton", "link button", "Andrea", "page 3")
CONTROLS_IN_VIEW = """[...document.querySelectorAll("a, button, input")]
  .filter((control) => control.getBoundingClientRect().bottom <= innerHeight)
  .map((control) => control.ariaLabel ?? control.textContent)"""


def check_outline(samples: Samples, reply: Reply, newest: str, controls: Iterable[str]) -> None:
    outline = reply.text
    samples.sizes.append(len(outline.encode()))
    require(newest in outline, f"the outline is out of date: it lacks {newest!r}")
    missing = [name for name in controls if f'"{name}"' not in outline]
    require(not missing and not reply["truncated"], f"the outline is cut, or lacks visible controls: {missing[:10]}")


def app_tree(machine: Machine, runs: int) -> list[Row]:
    texts = (f"change {number}." for number in itertools.count())

    def change() -> str:
        """An entry has the focus from the start."""
        text = next(texts)
        machine.act("key", window=window["id"], key="ctrl+a", settleMs=0)
        machine.act("type", window=window["id"], text=text)
        return text

    def ours(samples: Samples) -> None:
        text = change()
        with samples.timing():
            reply = machine.act("read_a11y", window=window["id"])
        check_outline(samples, reply, text, FACTORY_CONTROLS)

    def peer(samples: Samples) -> None:
        change()
        # No picture, and the time to finish, so that it does the same job.
        options = {"include_screenshot": False, "timeout_ms": 30_000}
        content = cua.call(samples, "get_window_state", pid=factory.pid, window_id=int(window["id"]), **options)
        outline = "".join(block["text"] for block in content)
        samples.sizes.append(len(outline.encode()))
        require("togglebutton" in outline, f"cua-driver read no tree: {outline[:300]!r}")

    with machine.running("gtk3-widget-factory") as factory, cua_driver(machine) as cua:
        window = machine.window_of(factory)
        peer_times, our_times = interleave(runs, peer, ours)
    return [
        speed("Tree of gtk3-widget-factory, after a change", our_times, "cua-driver", peer_times, goal=8),
        size("Its outline", our_times, "cua-driver", peer_times, goal=1),
    ]


def page_click(machine: Machine, runs: int) -> list[Row]:
    items, sent = itertools.cycle([5, 31]), []

    def confirm(item: int) -> None:
        sent.append(f"order{item}")
        wait_until(lambda: machine.evaluate("clicks") == sent, f"the page to have the click on Order {item}")

    def ours(samples: Samples) -> None:
        item = next(items)
        with samples.timing():
            machine.act("click", element={"role": "button", "name": f"Order {item}"}, settleMs=0)
        confirm(item)

    def peer(page: Page, samples: Samples) -> None:
        item = next(items)
        with samples.timing():
            page.get_by_role("button", name=f"Order {item}", exact=True).click()
        confirm(item)

    with pages.showing(machine, pages.CATALOGUE):
        our_times, peer_times = beside_playwright(machine, runs, ours, peer)
    return [speed("Click by role and name among 2,000 elements", our_times, "Playwright", peer_times, goal=1)]


def page_tree(machine: Machine, runs: int) -> list[Row]:
    clicks = itertools.count(1)

    def change() -> str:
        count = next(clicks)
        machine.act("click", selector=f"#order{count % 2}")
        return f"{count} orders placed"

    def ours(samples: Samples) -> None:
        text = change()
        with samples.timing():
            reply = machine.act("read_a11y", target="chromium")
        check_outline(samples, reply, text, controls)

    def peer(page: Page, samples: Samples) -> None:
        text = change()
        with samples.timing():
            outline = page.locator("body").aria_snapshot()
        samples.sizes.append(len(outline.encode()))
        require(text in outline, "Playwright's snapshot is out of date")

    with pages.showing(machine, pages.CATALOGUE):
        controls = machine.evaluate(CONTROLS_IN_VIEW)
        our_times, peer_times = beside_playwright(machine, runs, ours, peer)
    return [
        speed("`read_a11y` of a page of 2,000 elements", our_times, "Playwright's ARIA snapshot", peer_times, goal=1),
        size("Its outline", our_times, "Playwright's ARIA snapshot", peer_times, goal=1),
    ]

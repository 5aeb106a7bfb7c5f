"""Whole web tasks with default settings, beside Playwright: their time, and the text that a model reads for them."""

import itertools

from playwright.sync_api import Page

from benchmarks.machine import Machine
from benchmarks.measure import Samples, total
from benchmarks.peers import beside_playwright
from benchmarks.report import Row, speed
from benchmarks.web_tasks import TASKS, Task

NUMBERS = itertools.count()


def race(machine: Machine, runs: int, task: Task, as_batch: bool) -> list[Samples]:
    def ours(samples: Samples) -> None:
        number = next(NUMBERS)
        actions = task.actions(number)
        with samples.timing():
            for action in [{"action": "batch", "steps": actions}] if as_batch else actions:
                machine.act(**action)
        task.check(number, "our")

    def peer(page: Page, samples: Samples) -> None:
        number = next(NUMBERS)
        with samples.timing():
            page.goto(task.url)
            for step in task.steps(number):
                step.play(page)
            page.get_by_text(task.last_text).wait_for()
        task.check(number, "Playwright's")

    return beside_playwright(machine, runs, ours, peer)


def on_pages(machine: Machine, runs: int) -> list[Row]:
    rows, by_calls, by_batches = [], [], []
    for name, opened in TASKS.items():
        with opened(machine) as task:
            ours, peer = race(machine, runs, task, as_batch=False)
            by_batches.append(race(machine, runs, task, as_batch=True))
        by_calls.append((ours, peer))
        rows.append(speed(name, ours, "Playwright", peer, goal=None))
    for job, races in (("a call for each action", by_calls), ("a batch for each task", by_batches)):
        ours, peer = map(total, zip(*races, strict=True))
        rows.append(speed(f"All four web tasks, {job}", ours, "Playwright", peer, goal=1))
    return rows


def characters(machine: Machine, task: Task) -> tuple[int, int, int]:
    """Ours, Playwright's with a snapshot of each page, and Playwright's with one after each action."""

    def ours(samples: Samples) -> None:
        number, texts = next(NUMBERS), []
        for action in task.actions(number):
            reply = machine.act(**action)
            texts.append(reply.text)
            if reply["navigated"]:
                texts.append(machine.act("read_a11y").text)
        task.check(number, "our")
        samples.sizes.append(sum(map(len, texts)))

    def peer(page: Page, samples: Samples) -> None:
        def snapshot() -> tuple[float, int]:
            page.wait_for_load_state()
            return page.evaluate("performance.timeOrigin"), len(page.aria_snapshot(mode="ai"))

        number = next(NUMBERS)
        page.goto(task.url)
        snapshots = [snapshot()]
        for step in task.steps(number):
            step.play(page)
            snapshots.append(snapshot())
        task.check(number, "Playwright's")
        first_of_each_page = dict(reversed(snapshots))
        samples.sizes += [sum(first_of_each_page.values()), sum(size for _, size in snapshots)]

    our_text, peer_text = beside_playwright(machine, 1, ours, peer)
    return our_text.sizes[0], peer_text.sizes[0], peer_text.sizes[1]


def text_to_read(machine: Machine, runs: int) -> list[Row]:
    counts = []
    for opened in TASKS.values():
        with opened(machine) as task:
            counts.append(characters(machine, task))
    ours, *peers = map(sum, zip(*counts, strict=True))
    names = ("Playwright, a snapshot of each page", "Playwright, a snapshot after each action")
    return [
        Row("Text that a model reads for all four", f"{ours:,} characters", name, f"{peer:,}", f"{ours / peer:.2f}x")
        for name, peer in zip(names, peers, strict=True)
    ]

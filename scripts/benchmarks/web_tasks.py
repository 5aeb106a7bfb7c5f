"""Small tasks in web applications, as steps that deskhand and Playwright can both take."""

import json
import queue
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from playwright.sync_api import Page

from benchmarks import pages
from benchmarks.machine import Json, Machine
from benchmarks.measure import require
from harness.applications import DJANGO_LOGIN, django_admin, serving

BACK_OFFICE = Path(__file__).parents[2] / "examples/suite/image/programs"
# NiceGUI's package has Quasar and Vue, as their makers built them.
LIBRARIES = Path(str(distribution("nicegui").locate_file("nicegui/static")))
SIGN_UP = Path(__file__).with_name("sign_up.html").read_text()


@dataclass
class Step:
    """A click, or with a value a fill."""

    role: Any
    name: str
    value: str | bool | None = None

    def action(self) -> Json:
        element = {"role": self.role, "name": self.name}
        if self.value is None:
            return {"action": "click", "element": element}
        return {"action": "fill", "element": element, "value": self.value}

    def play(self, page: Page) -> None:
        element = page.get_by_role(self.role, name=self.name, exact=True)
        if self.value is None:
            element.click()
        elif isinstance(self.value, bool):
            element.set_checked(self.value)
        elif self.role == "combobox":
            element.select_option(label=self.value)
        else:
            element.fill(self.value)


@dataclass
class Task:
    url: str
    # Each run gets a number, which it enters somewhere.
    steps: Callable[[int], list[Step]]
    last_text: str
    # Asks the application.
    is_done: Callable[[int], bool]

    def actions(self, number: int) -> list[Json]:
        steps = [step.action() for step in self.steps(number)]
        return [{"action": "navigate", "url": self.url}, *steps, {"action": "wait_for_text", "text": self.last_text}]

    def check(self, number: int, whose: str) -> None:
        require(self.is_done(number), f"the application lacks {whose} change at {self.url}")


def has_posted(posts: queue.Queue[str], text: str) -> bool:
    return text in dict(parse_qsl(posts.get(timeout=20))).values()


@contextmanager
def plain_form(machine: Machine) -> Iterator[Task]:
    def steps(number: int) -> list[Step]:
        return [*(Step("textbox", name, f"{name} {number}") for name in pages.FIELDS), Step("button", "Send")]

    with pages.showing(machine, pages.FORM) as posts:
        yield Task(machine.evaluate("location.href"), steps, "Sent.", lambda it: has_posted(posts, f"phone {it}"))


@contextmanager
def quasar_form(machine: Machine) -> Iterator[Task]:
    def steps(number: int) -> list[Step]:
        return [
            Step("textbox", "Company", f"Alder Bakery {number}"),
            Step("textbox", "Email", "orders@alder.test"),
            Step("checkbox", "Accept the terms", True),
            Step("button", "Sign up"),
        ]

    with pages.showing(machine, SIGN_UP, LIBRARIES) as posts:
        url = machine.evaluate("location.href")
        yield Task(url, steps, "Welcome", lambda it: has_posted(posts, f"Alder Bakery {it}"))


@contextmanager
def back_office(machine: Machine) -> Iterator[Task]:
    def steps(number: int) -> list[Step]:
        return [
            Step("link", "Customers"),
            Step("textbox", "Search", "Whitby"),
            Step("combobox", "Region", "North"),
            Step("button", "Apply"),
            Step("link", "C-112"),
            Step("textbox", "Street", f"{number} Church Street"),
            Step("textbox", "Postcode", "YO22 4AE"),
            Step("button", "Save"),
        ]

    def is_done(number: int) -> bool:
        changes = json.loads((folder / "back-office.json").read_text())
        return bool(changes == {"C-112": {"street": f"{number} Church Street", "postcode": "YO22 4AE"}})

    code = "from back_office import *; ThreadingHTTPServer(('127.0.0.1', {port}), Handler).serve_forever()"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with serving(["-B", "-c", code], folder, {"HOME": name, "PYTHONPATH": str(BACK_OFFICE)}) as url:
            yield Task(url, steps, "Saved.", is_done)


@contextmanager
def django(machine: Machine) -> Iterator[Task]:
    def steps(number: int) -> list[Step]:
        return [
            Step("link", "Users"),
            Step("link", "admin"),
            Step("textbox", "First name:", "Site"),
            Step("textbox", "Last name:", f"Owner {number}"),
            Step("textbox", "Email address:", "owner@site.test"),
            Step("button", "Save"),
        ]

    def is_done(number: int) -> bool:
        with closing(sqlite3.connect(Path(folder, "db.sqlite3"))) as database:
            return database.execute("SELECT last_name FROM auth_user").fetchall() == [(f"Owner {number}",)]

    with tempfile.TemporaryDirectory() as folder, django_admin(Path(folder)) as url:
        machine.act("navigate", url=url, timeoutMs=60_000)
        for field, value in DJANGO_LOGIN.items():
            machine.act("fill", selector=f"#id_{field}", value=value)
        machine.act("click", selector="[type=submit]")
        machine.act("wait_for_selector", selector="#user-tools")
        yield Task(url, steps, "was changed successfully", is_done)


TASKS = {
    "Send a plain form (6 inputs)": plain_form,
    "Sign up in a Vue and Quasar form (4 inputs)": quasar_form,
    "Change an address in the back office (8 inputs, 5 pages)": back_office,
    "Edit a user in Django's admin (6 inputs, 4 pages)": django,
}

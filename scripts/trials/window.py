"""What the windows of all toolkits share: the state that their handlers store, and the hazards that act on it."""

import json
import re
import sys
import time
from collections.abc import Callable
from typing import Any

Widget = dict[str, Any]
WIDGETS: list[Widget] = json.loads(sys.argv[2])
FIRST_VALUES = {"button": 0, "checkbox": False, "slider": 50, "number": 5, "select": "Item 0"}
# A hazard that never stops would defeat a person too.
THEFT_INTERVAL_SECONDS = 1.5


class Application:
    def __init__(self, schedule: Callable[[int, Callable[[], None]], object]) -> None:
        self.schedule = schedule
        self.state: dict[str, Any] = {"Thief": "", "Decoy": 0}
        self.state |= {widget["name"]: self.first_value(widget) for widget in WIDGETS}
        self.timers = 0
        self.last_theft = 0.0

    @staticmethod
    def first_value(widget: Widget) -> Any:
        return FIRST_VALUES.get(widget["kind"], "")

    def later(self, delay: int, work: Callable[[], object]) -> None:
        def run() -> None:
            work()
            self.timers -= 1

        self.timers += 1
        self.schedule(delay, run)

    def count(self, name: str) -> None:
        self.state[name] += 1

    def store(self, widget: Widget, value: Any, show: Callable[[Any], object]) -> None:
        """Stores the value, unless a hazard has the application put another in its place."""
        name, hazard = widget["name"], widget["hazard"]
        self.state[name] = value
        if hazard == "revert" and value != self.first_value(widget):
            self.later(widget["delay"], lambda: show(self.first_value(widget)))
        if hazard == "clamp" and value > 60:
            self.later(widget["delay"], lambda: show(min(self.state[name], 60)))
        if hazard == "digits only" and re.search(r"\D", value):
            self.later(0, lambda: show(re.sub(r"\D", "", self.state[name])))

    def on_focus(self, widget: Widget, steal: Callable[[], object]) -> None:
        if widget["hazard"] == "theft on focus" and time.monotonic() - self.last_theft > THEFT_INTERVAL_SECONDS:
            self.last_theft = time.monotonic()
            self.later(0, steal)

    def answer(self) -> None:
        """Prints the state once no timer is pending, for each line on standard input."""
        if self.timers:
            self.schedule(10, self.answer)
        else:
            print(json.dumps(self.state), flush=True)

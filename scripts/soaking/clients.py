"""The mix of actions, and the clients that send it."""

import random
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from soaking.calls import LONGEST_WAIT, Call, Json, Session
from soaking.container import STREAM_PORT

TERMINAL, PAGE = "Soak terminal", "Soak page"
TIMEOUTS_MS = [300, 2000, 5000, 5000, 5000]
AFTER_A_FAILURE = 0.1

READS: list[Json] = [
    {"action": "screenshot", "target": "desktop", "scale": 0.25},
    {"action": "screenshot", "target": "chromium", "selector": "#pad"},
    {"action": "windows"},
    {"action": "screens"},
    {"action": "cursor_position"},
    {"action": "tabs"},
    {"action": "read_text", "target": "chromium"},
    {"action": "read_a11y", "target": "chromium"},
    {"action": "find", "selector": "#line"},
    {"action": "read_a11y", "window": TERMINAL},
]


@dataclass(frozen=True)
class Act:
    weight: int
    body: Json
    mark: str | None = None


def acts(name: str, button: str) -> list[Act]:
    text, on_pad = f"{name};", {"selector": "#pad"}

    def with_shift_held(place: Json) -> Json:
        pause = {"action": "wait", "durationMs": 60}
        return {"action": "batch", **place, "steps": [{"action": "key_down", "key": "shift"}, pause]}

    return [
        Act(8, {"action": "type", "window": TERMINAL, "text": text}, name),
        Act(1, {"action": "type", "window": TERMINAL, "text": f"é漢 {text}", "delayMs": 5}, name),
        Act(8, {"action": "type", "selector": "#line", "text": text}, name),
        Act(8, {"action": "click", "selector": f"#{button}"}, button),
        Act(4, {"action": "evaluate", "expression": f"report('{text}')"}, name),
        Act(4, {"command": f"printf '{text}' >/dev/tcp/127.0.0.1/{STREAM_PORT}"}, name),
        Act(1, {"action": "key", "window": TERMINAL, "key": "ctrl", "holdMs": 60}),
        Act(1, {"action": "key", "target": "chromium", "key": "shift", "holdMs": 60}),
        Act(1, with_shift_held({"window": TERMINAL})),
        Act(1, with_shift_held({"target": "chromium"})),
        Act(1, {"action": "drag", "from": on_pad, "to": {"frame": "screen", "x": 30, "y": 160}, "modifiers": ["ctrl"]}),
        Act(1, {"action": "scroll", "window": TERMINAL, "direction": "down", "modifiers": ["shift"]}),
        Act(1, {"action": "write_clipboard", "text": name}),
    ]


class Clients:
    def __init__(self, sessions: list[Session], seed: int) -> None:
        self.sessions = sessions
        self.dice = [random.Random(f"{seed} {session.number}") for session in sessions]
        self.successes = [0] * len(sessions)
        self.only_read = self.drop_connections = False

    def calls(self) -> list[Call]:
        return [call for session in self.sessions for call in session.calls]

    def count(self) -> int:
        """Those that succeeded, since failures come cheap."""
        return sum(self.successes)

    def await_count(self, wanted: int) -> None:
        while (count := self.count()) < wanted:
            give_up = time.monotonic() + LONGEST_WAIT
            while self.count() == count:
                if time.monotonic() > give_up:
                    raise RuntimeError(f"no call succeeds any more: {self.sessions[0].calls[-1]}")
                time.sleep(0.02)

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """Afterwards, no call is under way."""
        is_over = threading.Event()

        def work(index: int) -> None:
            while not is_over.is_set():
                self.successes[index] += self.call(self.sessions[index], self.dice[index]).last.is_ok

        with ThreadPoolExecutor(len(self.sessions)) as pool:
            outcomes = pool.map(work, range(len(self.sessions)))
            try:
                yield
            finally:
                is_over.set()
            list(outcomes)

    def call(self, session: Session, dice: random.Random) -> Call:
        timeout = {"timeoutMs": dice.choice(TIMEOUTS_MS)}
        if dice.random() < 0.6 or self.only_read:
            call = session.begin(dice.choice(READS) | timeout)
        else:
            choices = acts(session.next_name(), f"b{session.number}")
            (act,) = dice.choices(choices, [each.weight for each in choices])
            settling = {"settleMs": 0} if "action" in act.body and dice.random() < 0.5 else {}
            call = session.begin(act.body | timeout | settling, act.mark, is_keyed=dice.random() < 0.5)
        session.attempt(call, dice.uniform(0, 0.4) if self.drop_connections else None)
        if call.is_keyed and call.last.is_ok and dice.random() < 0.2:
            session.attempt(call)
        give_up = time.monotonic() + LONGEST_WAIT
        while call.is_keyed and call.last.answer is None and time.monotonic() < give_up:
            time.sleep(AFTER_A_FAILURE)
            session.attempt(call)
        # Reads without a pause would take the cores that a recovery needs.
        if self.only_read or not call.last.is_ok:
            time.sleep(AFTER_A_FAILURE * (5 if self.only_read else 1))
        return call

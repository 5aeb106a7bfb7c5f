"""What an agent does after a fault: it opens again what has gone, and tries everything."""

import shlex
import time

from soaking.calls import Json, Session
from soaking.clients import PAGE, TERMINAL
from soaking.container import PAGE_PORT, STREAM_PORT
from soaking.witness import Witness

REPORTS_ITS_INPUT = f"bash -c 'stty raw -echo; cat >/dev/tcp/127.0.0.1/{STREAM_PORT}'"
OPEN_TERMINAL = (
    f"xfce4-terminal --disable-server --geometry=60x10-0-0 -T {shlex.quote(TERMINAL)} -x {REPORTS_ITS_INPUT} &"
)
ARRIVAL_LIMIT = 3
GIVE_UP_AFTER = 90


class Unusable(Exception):
    pass


class Agent:
    def __init__(self, session: Session, witness: Witness) -> None:
        self.session, self.witness = session, witness

    def do(self, body: Json, mark: str | None = None) -> Json:
        heard = self.witness.marks[mark] if mark else 0
        call = self.session.begin({"timeoutMs": 20_000} | body, mark)
        if not self.session.attempt(call).is_ok:
            raise Unusable(call)
        if mark and not self.witness.awaits(mark, ARRIVAL_LIMIT, heard + 1):
            raise Unusable(f"nothing arrived of {call}")
        return call.last.result

    def type(self, place: Json) -> None:
        name = self.session.next_name()
        self.do({"action": "type", "text": f"{name};", "settleMs": 0} | place, name)

    def terminal(self) -> Json | None:
        return next((each for each in self.do({"action": "windows"})["windows"] if each["title"] == TERMINAL), None)

    def pid_of(self, component: str) -> int:
        return int(self.session.request("GET", "/v1/health")["components"][component]["pid"])

    def restore(self) -> None:
        give_up = time.monotonic() + GIVE_UP_AFTER
        while True:
            try:
                return self.try_everything()
            except Unusable:
                if time.monotonic() > give_up:
                    raise
            time.sleep(0.1)

    def try_everything(self) -> None:
        if not self.terminal():
            self.do({"command": OPEN_TERMINAL})
        self.try_the_page()
        self.do({"action": "wait", "target": "desktop", "until": {"role": "menubar"}, "window": TERMINAL})
        self.type({"window": TERMINAL})

    def try_the_page(self) -> None:
        try:
            self.do({"action": "find", "selector": "#line", "timeoutMs": 1500})["nodes"][0]
        except (Unusable, IndexError):
            self.do({"action": "navigate", "url": f"127.0.0.1:{PAGE_PORT}", "settleMs": 0})
        self.type({"selector": "#line"})
        # A real click passes through the window manager, and shows the page what the X server has down.
        button = f"b{self.session.number}"
        corner = "screenX, screenY + outerHeight - innerHeight"
        place = f"[{corner}].map((edge, axis) => edge + 10 + {button}.getBoundingClientRect()['xy'[axis]])"
        x, y = self.do({"action": "evaluate", "expression": place, "settleMs": 0})["value"]
        self.do({"action": "click", "window": PAGE, "frame": "screen", "x": x, "y": y, "settleMs": 0}, button)
        self.do({"action": "screenshot", "target": "desktop", "scale": 0.25})

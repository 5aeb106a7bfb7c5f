"""The faults. Each returns the moment from which the desktop has to recover."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from soaking.agent import Agent, Unusable
from soaking.clients import Clients
from soaking.container import Container

# How long the clients go on acting after a blow, before the agent notices.
UNNOTICED = 1.0
# How long a fault lasts that only the soak can end.
SPELL = 3.0
FULL_DISK_LIMIT = 60
ENDLESS_SCRIPT = {"action": "evaluate", "expression": "setTimeout(() => { for (;;); }, 100)", "timeoutMs": 5000}


@dataclass(frozen=True)
class Scene:
    container: Container
    clients: Clients
    agent: Agent
    # When the service itself was stopped, and could keep no deadline.
    standstills: list[tuple[float, float]] = field(default_factory=list)


@dataclass(frozen=True)
class Fault:
    name: str
    strike: Callable[[Scene], float]
    # Whether input that was on its way may go with an application, or to a window that took the focus.
    loses_input: bool = True


def component(name: str) -> Callable[[Scene], list[int]]:
    return lambda scene: [scene.agent.pid_of(name)]


def helpers(name: str, command: str) -> Callable[[Scene], list[int]]:
    def find(scene: Scene) -> list[int]:
        leader = scene.agent.pid_of(name)
        return [each.pid for each in scene.container.processes() if each.group == leader and command in each.command]

    return find


def terminal(scene: Scene) -> list[int]:
    window = scene.agent.terminal()
    return [window["pid"]] if window else []


def send(signal: str, find: Callable[[Scene], list[int]], scene: Scene) -> float:
    if not (pids := find(scene)):
        raise RuntimeError("there is no process to strike")
    scene.container.signal(signal, *pids)
    struck = time.monotonic()
    time.sleep(UNNOTICED)
    return struck


def abort(scene: Scene) -> None:
    """Otherwise each queued act would wait out its own deadline on what is frozen."""
    scene.clients.only_read = True
    scene.agent.session.request("POST", "/v1/abort")


def hang_tab(scene: Scene) -> float:
    scene.agent.session.attempt(scene.agent.session.begin(ENDLESS_SCRIPT))
    struck = time.monotonic()
    time.sleep(UNNOTICED)
    abort(scene)
    return struck


def freeze_terminal(scene: Scene) -> float:
    """An application is its user's to end. The rest of the desktop has to work meanwhile."""
    pids = terminal(scene)
    struck = send("STOP", lambda _: pids, scene)
    abort(scene)
    scene.agent.try_the_page()
    scene.container.signal("CONT", *pids)
    return struck


def freeze_service(scene: Scene) -> float:
    pid, before = scene.container.service(), time.monotonic()
    scene.container.signal("STOP", pid)
    time.sleep(SPELL)
    scene.container.signal("CONT", pid)
    scene.standstills.append((before, time.monotonic()))
    return time.monotonic()


def drop_connections(scene: Scene) -> float:
    scene.clients.drop_connections = True
    time.sleep(SPELL)
    scene.clients.drop_connections = False
    return time.monotonic()


def fill_disks(scene: Scene) -> float:
    scene.container.fill_disks()
    filled = time.monotonic()

    def journal_has_refused() -> bool:
        attempts = (attempt for call in scene.clients.calls() for attempt in call.attempts if attempt.ended > filled)
        return any(attempt.error.get("details", {}).get("component") == "journal" for attempt in attempts)

    # The database first uses up the room that it already has.
    while not journal_has_refused():
        if time.monotonic() > filled + FULL_DISK_LIMIT:
            raise Unusable("the disk is full, and no act was refused")
        time.sleep(0.2)
    time.sleep(SPELL)
    scene.container.free_disks()
    return time.monotonic()


RENDERERS = helpers("chromium", "--type=renderer")
BUS = helpers("accessibilityBus", "dbus-daemon")
KILL_SERVICE = Fault("kill the service", partial(send, "KILL", lambda scene: [scene.container.service()]))
OTHERS = [
    Fault("kill Chromium", partial(send, "KILL", component("chromium"))),
    Fault("freeze Chromium", partial(send, "STOP", component("chromium")), loses_input=False),
    Fault("kill a tab", partial(send, "KILL", RENDERERS)),
    Fault("freeze a tab", partial(send, "STOP", RENDERERS), loses_input=False),
    Fault("hang a tab", hang_tab),
    Fault("kill an application", partial(send, "KILL", terminal)),
    Fault("freeze an application", freeze_terminal, loses_input=False),
    Fault("kill the window manager", partial(send, "KILL", component("windowManager"))),
    Fault("freeze the window manager", partial(send, "STOP", component("windowManager")), loses_input=False),
    Fault("kill the accessibility bus", partial(send, "KILL", BUS)),
    Fault("freeze the accessibility bus", partial(send, "STOP", BUS), loses_input=False),
    Fault("kill Xvfb", partial(send, "KILL", component("xServer"))),
    Fault("freeze Xvfb", partial(send, "STOP", component("xServer")), loses_input=False),
    Fault("freeze the service", freeze_service, loses_input=False),
    Fault("drop connections", drop_connections, loses_input=False),
    Fault("fill the disks", fill_disks),
]

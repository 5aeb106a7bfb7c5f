"""The live view, as a VNC client sees it."""

import resource
import struct
import subprocess
from pathlib import Path

import pytest
from websocket import WebSocketBadStatusException

from harness.calls import refusal
from harness.client import Client
from harness.pictures import BLUE, RED
from harness.processes import descendants, is_alive, program
from harness.service import Service
from harness.waiting import eventually, eventually_equal
from journal.tools import SCREEN
from journal.viewer import Viewer


@pytest.fixture(scope="module")
def service():
    """With the highest limit on open files that this host allows."""
    service = Service(SCREEN=SCREEN, MAX_VIEWERS=2)
    with service.running():
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        if service.environment.get("DESKHAND_USER"):
            resource.prlimit(service.process.pid, resource.RLIMIT_NOFILE, (most, most))
        yield service


@pytest.fixture(autouse=True)
def nobody_watches(service):
    eventually_equal(lambda: servers(service), [])


def servers(service):
    return [pid for pid in descendants(service.process.pid) if program(pid) == "x11vnc" and is_alive(pid)]


def status_of(client, **query):
    try:
        with Viewer(client, **query):
            return 101
    except WebSocketBadStatusException as refused:
        return refused.status_code


def test_it_shows_the_desktop_and_tells_what_the_agent_does(service, desktop, probe):
    with Viewer(service.client("READ_TOKEN"), notes="true") as viewer:
        assert viewer.size == [1281, 901]
        eventually_equal(lambda: viewer.colour_at(*probe.point("pad")), BLUE)
        desktop.act("click", **probe.at("button"))
        desktop.act("type", text="unsaid", label="unsaid")
        eventually_equal(lambda: viewer.colour_at(*probe.point("lamp")), RED)
        eventually(lambda: viewer.colour_at(0, 0) and [note["type"] for note in viewer.notes].count("done") >= 2)
    hello, act, point, done = [note for note in viewer.notes if note["type"] != "holder"][:4]
    assert (hello["mode"], act["action"], done["ok"]) == ("view", "click", True)
    assert [point["x"], point["y"]] == probe.point("button") and "unsaid" not in str(viewer.notes)


@pytest.mark.parametrize("token", ["READ_TOKEN", "TOKEN"])
def test_a_watchers_keys_pointer_and_clipboard_have_no_effect(service, desktop, probe, token):
    desktop.act("write_clipboard", text="before")
    pointer = desktop.act("cursor_position")["screen"]
    with Viewer(service.client(token)) as viewer:
        for is_down in [1, 0]:
            viewer.send(struct.pack(">BBxxI", 4, is_down, ord("a")))
            viewer.send(struct.pack(">BBHH", 5, is_down, *probe.point("button", 3, 3)))
        viewer.send(struct.pack(">B3xI", 6, 5) + b"after")
        eventually_equal(lambda: viewer.colour_at(*probe.point("pad")), BLUE)
        assert desktop.act("read_clipboard")["text"] == "before"
        desktop.act("write_clipboard", text="not for the viewer")
        eventually_equal(lambda: viewer.colour_at(*probe.point("pad")), BLUE)
    assert probe.events() == [] and desktop.act("cursor_position")["screen"] == pointer


def test_the_server_runs_only_while_it_is_watched_and_listens_nowhere(service, api):
    with Viewer(api):
        (pid,) = servers(service)
        assert f"pid={pid}," not in subprocess.check_output(["ss", "--listening", "-tuxHnp"], text=True)
        limits = Path(f"/proc/{pid}/limits").read_text()
        assert int(limits.split("Max open files")[1].split()[0]) <= 1024, "it would try to close each one"
    eventually_equal(lambda: servers(service), [])
    segments = Path("/proc/sysvipc/shm")
    eventually(lambda: str(pid) not in [line.split()[4] for line in segments.read_text().splitlines()])


def test_a_viewer_that_stops_reading_holds_up_nobody(service, desktop, probe):
    with Viewer(desktop) as stopped, Viewer(desktop) as reading:
        assert status_of(desktop) == 429
        for _ in range(5):
            stopped.ask_for(0, 0, *stopped.size)
            desktop.act("click", **probe.at("button"))
        eventually_equal(lambda: reading.colour_at(*probe.point("lamp")), RED)
    eventually_equal(lambda: servers(service), [], limit=45)


def test_a_message_of_an_unknown_kind_ends_the_view(api):
    with Viewer(api) as viewer:
        viewer.send(b"\xfa\0\1\2")
        with pytest.raises(AssertionError, match="closed"):
            viewer.read(1)


def test_a_ticket_lets_one_connect_for_a_while_and_only_to_watch(service):
    reader, anyone = service.client("READ_TOKEN"), Client(service.url, None)
    assert [status_of(anyone), status_of(anyone, ticket=reader.token), status_of(reader, mode="control")] == [
        401,
        401,
        403,
    ]
    assert refusal(reader.request("POST", "/v1/live/tickets", json={"mode": "control"})) == (403, "feature_required")
    issued = reader.json("POST", "/v1/live/tickets", json={"ttlSeconds": 2})
    assert issued["url"] == f"{service.url}/live#ticket={issued['ticket']}"
    with Viewer(anyone, ticket=issued["ticket"], mode="control", notes="true") as viewer:
        assert viewer.notes[0]["mode"] == "view"
        eventually(lambda: anyone.request("GET", "/v1/live", params={"ticket": issued["ticket"]}).status_code == 401)
        eventually(lambda: viewer.colour_at(0, 0))

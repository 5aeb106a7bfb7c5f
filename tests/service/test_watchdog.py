"""Components that freeze, and those that only seem to."""

import os
import shlex
import signal

import pytest

from harness.attached import attach
from harness.calls import OpenCall, refusal
from harness.probe import Probe
from harness.processes import deadlocked, descendants, is_alive, program, signal_all, stat
from harness.waiting import eventually

LONGER_THAN_ITS_PATIENCE_MS = 8000
GRABS_THE_SERVER = """
import ctypes, time
x = ctypes.CDLL("libX11.so.6")
x.XOpenDisplay.restype = ctypes.c_void_p
display = ctypes.c_void_p(x.XOpenDisplay(None))
x.XGrabServer(display), x.XSync(display, 0), open("grabbed", "w"), time.sleep(600)
"""


def pids(client):
    return {name: each.get("pid") for name, each in client.health()["components"].items()}


def while_in_use(client, condition):
    eventually(lambda: client.act("wait", durationMs=100) and condition(), limit=60)


def has_tree(client, window):
    return any(node["role"] == "textbox" for node in client.send("read_a11y", window=window).get("nodes", []))


@pytest.mark.parametrize("name", ["xServer", "sessionBus", "windowManager", "dbus-daemon", "at-spi2-registr"])
def test_a_stopped_component_is_continued_and_nothing_is_lost(service, desktop, probe, name):
    before = pids(desktop)
    bus = [pid for pid in descendants(service.process.pid) if stat(pid)[2:3] == [str(before["accessibilityBus"])]]
    pid = before.get(name) or next(pid for pid in bus if program(pid) == name)
    os.kill(pid, signal.SIGSTOP)
    while_in_use(desktop, lambda: stat(pid)[0] != "T")
    desktop.act("type", text="still here", window="Probe")
    assert probe.state()["text"] == "still here" and has_tree(desktop, "Probe") and pids(desktop) == before


@pytest.mark.parametrize("name", ["xServer", "accessibilityBus", "windowManager"])
def test_a_deadlocked_component_is_restarted(desktop, make_probe, name):
    before = pids(desktop)
    # The bus itself is its launcher's child.
    pid = descendants(before[name])[0] if name == "accessibilityBus" else before[name]
    with deadlocked(pid):
        while_in_use(desktop, lambda: not is_alive(pid))
    eventually(lambda: pids(desktop)[name] not in (None, before[name]) and desktop.is_ready())
    probe = make_probe()
    if name == "xServer":
        desktop.refused("restarted", "type", text="lost")
    desktop.act("type", text="back")
    assert probe.state()["text"] == "back" and has_tree(desktop, "Probe")
    assert (pids(desktop)["xServer"] == before["xServer"]) == (name != "xServer")


def test_a_server_that_a_client_has_grabbed_is_left_alone(service, api):
    before = pids(api)
    job = api.exec(f"exec /usr/bin/python3 -c {shlex.quote(GRABS_THE_SERVER)}", background=True)["id"]
    eventually((service.home / "grabbed").exists)
    api.refused("timeout", "screenshot", target="desktop", timeoutMs=LONGER_THAN_ITS_PATIENCE_MS)
    api.json("DELETE", f"/v1/exec/{job}")
    assert api.act("screenshot", target="desktop", scale=0.1).pictures and pids(api) == before


def test_a_browser_that_shows_a_dialog_is_left_alone(api, web):
    api.act("navigate", url=web.page("<button onclick='textContent = confirm()'>Ask</button>"))
    before = pids(api)
    assert api.act("click", selector="button")["dialog"]
    api.act("wait", target="desktop", durationMs=LONGER_THAN_ITS_PATIENCE_MS)
    api.act("dialog", accept=True)
    assert api.act("read_text")["text"] == "true" and pids(api) == before


def test_a_stopped_browser_keeps_its_page_and_a_deadlocked_one_is_ended(api, desktop, web):
    api.act("navigate", url=web.page("Kept"))
    pid = pids(api)["chromium"]
    os.kill(pid, signal.SIGSTOP)
    assert api.act("read_text", timeoutMs=60_000)["text"] == "Kept"
    with deadlocked(pid):
        while_in_use(desktop, lambda: not is_alive(pid))
    assert "navigate" in eventually(lambda: api.refused("no_page", "read_text")).text


def test_a_stopped_tab_is_continued(api, web):
    api.act("navigate", url=web.page("Kept"))
    signal_all(descendants(pids(api)["chromium"]), signal.SIGSTOP)
    assert api.act("read_text", timeoutMs=60_000)["text"] == "Kept"


def test_asking_for_readiness_is_enough_to_rouse_it(make_service):
    client = make_service().start().client()
    os.kill(pids(client)["xServer"], signal.SIGSTOP)
    eventually(client.is_ready, limit=60)


def attached_server():
    (pid,) = (pid for pid in descendants(os.getpid()) if program(pid) == "Xvfb" and stat(pid)[1] == str(os.getpid()))
    return pid


def test_a_key_that_a_frozen_server_kept_down_is_let_go_when_it_thaws(make_service, session):
    client, pid = attach(make_service, session).start().client(), attached_server()
    probe = Probe(client)
    with OpenCall(
        client, "/v1/actions", {"action": "key", "window": "Probe", "key": "shift", "holdMs": 30_000}
    ) as held:
        eventually(probe.keys)
        os.kill(pid, signal.SIGSTOP)
        try:
            client.json("POST", "/v1/abort")
            assert held.answer()["error"]["code"] == "aborted"
        finally:
            os.kill(pid, signal.SIGCONT)
    eventually(lambda: probe.events("key_up"))
    client.act("type", window="Probe", text="small")
    assert probe.state()["text"] == "small"


def test_a_window_manager_that_outlasts_the_deadline_is_a_timeout(desktop, make_probe):
    make_probe("Behind"), make_probe("Front")
    with deadlocked(pids(desktop)["windowManager"]):
        desktop.refused("timeout", "focus_window", window="Behind", timeoutMs=1000)


def test_a_frozen_attached_display_is_not_ready_and_is_left_alone(make_service, session):
    client, pid = attach(make_service, session).start().client(), attached_server()
    os.kill(pid, signal.SIGSTOP)
    try:
        response = client.request("GET", "/readyz")
        assert refusal(response) == (503, "unavailable") and "xServer" in response.text
        assert client.request("GET", "/healthz").ok
        client.refused("timeout", "screenshot", target="desktop", timeoutMs=3000)
        assert stat(pid)[0] == "T"
    finally:
        os.kill(pid, signal.SIGCONT)
    eventually(client.is_ready)
    assert client.act("screenshot", target="desktop", scale=0.1).pictures

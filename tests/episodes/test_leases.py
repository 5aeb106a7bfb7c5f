import os
import signal

import pytest

from harness.calls import refusal
from harness.client import Client
from harness.processes import command_line, descendants
from harness.service import DESKTOP_USER
from harness.waiting import eventually

needs_two_users = pytest.mark.skipif(not DESKTOP_USER, reason="only root can give the desktop a user of its own")


@pytest.fixture
def broker(service):
    broker = service.client("LEASE_TOKEN")
    yield broker
    for lease in broker.json("GET", "/v1/leases")["leases"]:
        broker.json("DELETE", f"/v1/leases/{lease['id']}")


def take(broker, **fields):
    lease = broker.json("POST", "/v1/leases", json=fields)
    return lease, Client(broker.url, lease["token"])


def is_leased(broker):
    return broker.json("GET", "/v1/machines")["machines"][0]["leased"]


@needs_two_users
def test_a_lease_has_the_machine_alone_and_leaves_nothing(service, broker):
    service.client().put("before", "x")
    filmed = service.client("READ_TOKEN").in_new_session(record=True)
    lease, first = take(broker)
    assert first.json("GET", "/v1/token")["features"] == [
        "machine.read",
        "machine.drive",
        "exec.machine",
        "machine.files",
    ]
    assert first.shell("test ! -e before && touch mine && echo clean") == "clean\n"
    [session] = first.json("GET", "/v1/sessions")["sessions"]
    assert refusal(broker.request("POST", "/v1/leases")) == (429, "busy")
    assert service.client("DRIVE_TOKEN").refused("busy", "windows").error["details"]["leased"]
    assert (
        refusal(first.request("POST", "/v1/reset"))[1]
        == refusal(first.request("POST", "/v1/leases"))[1]
        == "feature_required"
    )
    assert service.client().json("GET", f"/v1/sessions/{filmed.session}")["outcome"] == "leased"

    events = first.http.get(first.url + "/v1/events", headers=first.headers, stream=True, timeout=30)
    first.json("DELETE", f"/v1/leases/{lease['id']}")
    assert events.content and first.send("windows").code == "unauthorized"
    assert not is_leased(broker)
    panel = service.client().health()["components"]["panel"]["pid"]
    assert not (service.home / "mine").exists()
    _, second = take(broker)
    assert second.health()["components"]["panel"]["pid"] == panel, "a clean machine needs no second reset"
    assert refusal(second.request("GET", f"/v1/sessions/{session['id']}")) == (404, "not_found")


def browsers(service):
    """The ids of Chromium's main processes."""
    lines = {pid: command_line(pid) for pid in descendants(service.process.pid)}
    return [pid for pid, line in lines.items() if "--remote-debugging-pipe" in line and "--type=" not in line]


def take_after_another(broker, **fields):
    lease, _ = take(broker, screen="900x700")
    broker.json("DELETE", f"/v1/leases/{lease['id']}")
    return take(broker, **fields)[1]


@needs_two_users
def test_a_released_machine_has_a_warm_browser_without_a_window(service, broker):
    holder = take_after_another(broker)
    [warm] = browsers(service)
    assert holder.windows() == [] and holder.health()["screen"] == {"width": 1920, "height": 1080}
    holder.refused("no_page", "tabs")
    holder.json("POST", "/v1/clean")
    holder.act("navigate", url="data:text/html,<input autofocus>")
    holder.act("type", text="warm", target="desktop")
    assert holder.evaluate("document.querySelector('input').value") == "warm"
    [window] = holder.windows()
    assert window["pid"] == warm and window["maximized"] and len(holder.act("tabs")["tabs"]) == 1

    holder.act("key", key="ctrl+w", target="desktop")
    eventually(lambda: not browsers(service))
    holder.act("navigate", url="about:blank")


@needs_two_users
def test_a_warm_browser_that_has_died_is_replaced(service, broker):
    holder = take_after_another(broker)
    os.kill(*browsers(service), signal.SIGKILL)
    holder.act("navigate", url="data:text/html,<title>New</title>")
    assert holder.evaluate("document.title") == "New"


@needs_two_users
def test_a_leases_screen_outlasts_a_clean_and_a_restart_of_the_x_server(broker):
    def sizes():
        holder.act("navigate", url="about:blank")
        return holder.evaluate("[screen.width, screen.height, outerWidth]")

    holder = take_after_another(broker, screen="1366x768")
    assert sizes() == [1366, 768, 1366]
    holder.act("resize", target="desktop", width=800, height=600)
    holder.json("POST", "/v1/clean")
    assert holder.health()["screen"] == {"width": 1366, "height": 768}
    before = holder.health()["components"]["xServer"]["pid"]
    os.kill(before, signal.SIGKILL)
    eventually(lambda: (now := holder.health())["ok"] and now["components"]["xServer"]["pid"] != before)
    assert holder.health()["screen"] == {"width": 1366, "height": 768}


@needs_two_users
def test_a_missing_snapshot_takes_no_lease(broker):
    assert refusal(broker.request("POST", "/v1/leases", json={"snapshot": "none"})) == (404, "not_found")
    assert not is_leased(broker)


def test_a_shared_user_can_be_reset_but_not_leased(make_service):
    service = make_service(USER=None, HOME=None).start()
    api = service.client()
    assert refusal(api.request("POST", "/v1/leases")) == (403, "disabled")
    api.put("old", "x")
    api.json("POST", "/v1/reset")
    assert not api.exec("ls old")["ok"] and (service.data / "journal.sqlite").exists()

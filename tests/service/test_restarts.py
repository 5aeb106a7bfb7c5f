"""A session is told when the service, the desktop or the browser has restarted under it."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.calls import open_act
from harness.client import Client
from harness.pages import tabs
from harness.processes import crawling
from harness.waiting import eventually

FORM = "<input autofocus>"


def pid_of(api, component):
    return api.health()["components"][component]["pid"]


def kill(api, component, number=signal.SIGKILL):
    old = pid_of(api, component)
    os.kill(old, number)
    eventually(lambda: pid_of(api, component) != old and api.is_ready())


def losses(api):
    return [step for step in api.steps() if step["action"] == "restarted"]


def is_noted(result):
    return any("are gone" in note for note in result.get("notes", []))


def restart(service, *clients, how="stop"):
    getattr(service, how)()
    service.start()
    return [Client(service.url, client.token, client.session) for client in clients]


def test_after_the_desktop_restarts_input_is_refused_once(service, desktop):
    desktop.act("launch_app", app="mousepad")
    unused = service.client().in_new_session()
    kill(desktop, "xServer")
    (loss,) = eventually(lambda: losses(desktop))
    assert (loss["kind"], loss["request"]) == ("machine", {"component": "desktop"}) and "windows" in loss["text"]
    assert is_noted(desktop.act("windows")) and is_noted(desktop.exec("true"))
    refused = desktop.refused("restarted", "type", text="lost")
    assert (refused.status, refused.error["details"]) == (409, {"component": "desktop", "sent": False})

    assert "No window has the focus" in desktop.refused("not_actionable", "type", text="lost").text
    assert not is_noted(desktop.act("windows")) and len(losses(desktop)) == 1
    unused.act("key", target="desktop", key="shift")
    assert unused.steps()[0]["action"] == "key"


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_after_the_service_restarts_each_target_is_opened_anew(make_service, web, how):
    service = make_service().start()
    api, default, unused = service.client().in_new_session(), service.client(), service.client().in_new_session()
    for client in (api, default):
        client.act("windows")
    api, default, unused = restart(service, *restart(service, api, default, unused, how=how), how=how)
    assert [loss["request"] for loss in losses(api)] == [{"component": "service"}] and unused.steps() == []

    assert is_noted(api.act("navigate", url=web.page(FORM)))
    assert not is_noted(api.act("type", text="meant for the page"))
    api.refused("restarted", "batch", steps=[{"action": "key", "target": "desktop", "key": "a"}])
    assert is_noted(default.act("launch_app", app="mousepad"))
    assert not is_noted(default.act("type", target="desktop", text="meant for the editor"))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_browser_that_another_session_started_again_gets_no_blind_input(service, api, web, number):
    other = service.client().in_new_session()
    api.act("navigate", url=web.page(FORM))
    kill(api, "chromium", number)
    assert not is_noted(other.act("navigate", url=web.page(FORM)))
    api.act("key", target="desktop", key="shift")
    assert api.refused("restarted", "type", text="lost").error["details"]["component"] == "chromium"
    assert other.evaluate("document.activeElement.value") == "" and len(losses(api)) == 1


def test_keys_on_the_desktop_that_were_meant_for_the_browser_are_refused(desktop, web):
    editor = desktop.act("launch_app", app="mousepad")["window"]["id"]
    desktop.act("navigate", url=web.page(FORM))
    desktop.act("focus_window", app="chromium")
    kill(desktop, "chromium")
    desktop.refused("restarted", "type", text="lost")
    assert "lost" not in desktop.act("read_text", window=editor)["text"]


def test_what_was_asked_for_is_no_restart(service, api, web):
    api.act("navigate", url=web.page(FORM))
    api.json("POST", "/v1/snapshots", json={"name": "closes-the-browser"})
    api.refused("no_page", "type", text="a")
    api.act("navigate", url=web.page(FORM))
    api.json("POST", "/v1/reset")
    api.act("key", target="desktop", key="shift")
    api.refused("no_page", "type", text="a")
    assert losses(api) == []


def test_a_browser_that_is_only_slow_keeps_its_tabs(api, web):
    api.act("navigate", url=web.page(FORM))
    api.act("type", text="kept")
    before, pid = tabs(api), pid_of(api, "chromium")
    with crawling(pid):
        assert "Chromium to answer" in api.refused("timeout", "new_tab", timeoutMs=8000).text
    assert (pid_of(api, "chromium"), tabs(api), losses(api)) == (pid, before, [])
    assert api.evaluate("document.activeElement.value") == "kept"


def test_calls_that_a_shutdown_cuts_are_interrupted(make_service):
    service = make_service().start()
    api = service.client().in_new_session(defaults={"target": "desktop"})
    pause = {"action": "wait", "durationMs": 30_000}
    with (
        ThreadPoolExecutor(1) as pool,
        open_act(api, "key", key="shift", holdMs=30_000) as act,
        open_act(api, "batch", steps=[pause]) as batch,
        open_act(api, "key", key="ctrl") as queued,
    ):
        command = pool.submit(Client(api.url, api.token, api.session).exec, "touch begun; sleep 60")
        eventually(lambda: len(api.steps()) == 5 and (service.home / "begun").exists())
        service.stop()
        errors = [call.answer().get("error") for call in (act, batch)] + [command.result().error]
        # It may have come before the others.
        assert queued.answer().get("error", {"code": "interrupted"})["code"] == "interrupted"
    assert [(error["code"], "service is stopping" in error["message"]) for error in errors] == [
        ("interrupted", True)
    ] * 3
    steps = Client(service.start().url, api.token, api.session).steps()
    assert {step["status"] for step in steps if step["request"].get("key") != "ctrl"} == {"interrupted", "ok"}

import os
import signal
from pathlib import Path

import pytest

from harness.calls import OpenCall
from harness.command_line import refused_start
from harness.processes import descendants, is_alive, program, stat
from harness.waiting import eventually, eventually_equal

COMPONENTS = ["backdrop", "panel", "settings", "windowManager", "accessibilityBus", "sessionBus", "xServer"]


def kill_and_await_restart(client, name):
    before = client.health()["components"][name]
    os.kill(before["pid"], signal.SIGKILL)
    eventually(lambda: client.health()["components"][name]["restarts"] > before["restarts"] and client.is_ready())


def test_health_describes_the_machine(api):
    health = api.health()
    assert health["ok"] and not health["attached"] and health["screen"] == {"width": 1920, "height": 1080}
    assert health["components"].pop("chromium")["state"] == "idle"
    assert sorted(health["components"]) == sorted(COMPONENTS)
    assert all(each["state"] == "running" and is_alive(each["pid"]) for each in health["components"].values())


@pytest.mark.parametrize("name", COMPONENTS)
def test_a_killed_component_comes_back_and_the_desktop_works(desktop, make_probe, name):
    kill_and_await_restart(desktop, name)
    probe = make_probe()
    desktop.act("type", text="é漢 back")
    assert probe.state()["text"] == "é漢 back"
    assert [app["accessibility"] for app in desktop.act("apps")["apps"] if app["running"]] == ["direct"]
    assert desktop.act("screenshot", scale=0.1).pictures


@pytest.mark.parametrize("name", ["windowManager", "accessibilityBus"])
def test_an_open_application_outlives_a_restart(desktop, probe, name):
    kill_and_await_restart(desktop, name)
    desktop.act("type", text="still here", window="Probe")
    assert probe.state()["text"] == "still here"


def test_an_application_keeps_its_tree_when_the_bus_restarts(desktop, probe):
    (field, *_) = desktop.act("find", element={"role": "textbox"})["nodes"]
    for text in "once", "twice":
        kill_and_await_restart(desktop, "accessibilityBus")
        desktop.act("fill", ref=field["ref"], value=text)
        assert text in probe.state().values()


def test_an_application_that_the_restart_cut_off_says_so(desktop, probe):
    kill_and_await_restart(desktop, "accessibilityBus")
    assert "bus has restarted" in desktop.act("read_a11y", window="Probe").text


def test_restarts_leave_no_second_copy_of_anything(service, api):
    def counts():
        programs = [program(pid) for pid in descendants(service.process.pid)]
        return [programs.count(name) for name in ["dbus-daemon", "xfwm4", "xfce4-panel"]]

    kill_and_await_restart(api, "sessionBus")
    eventually_equal(counts, [2, 1, 1])


def test_orphans_are_reaped(service, api):
    pids = api.shell("for _ in $(seq 200); do (sleep 0.1 & echo $!); done").split()
    assert len(pids) == 200
    eventually_equal(lambda: [pid for pid in pids if stat(pid)], [])


def test_a_second_service_is_refused_the_same_data_or_port(service, make_service):
    assert "another deskhand" in refused_start(make_service(DATA=service.data))
    assert "listen" in refused_start(make_service(LISTEN=service.url.removeprefix("http://")))


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_shutdown_leaves_no_process_and_no_runtime_folder(make_service, stop):
    service = make_service().start()
    client = service.client()
    client.act("launch_app", app="mousepad")
    client.shell("setsid sleep 600 &" + ("(trap '' TERM; sleep 600) &" if stop == signal.SIGTERM else ""))
    runtime = Path(client.shell("dirname $XAUTHORITY").strip())
    with OpenCall(client, "/v1/exec", {"command": "touch running; sleep 600"}) as running:
        eventually((service.home / "running").exists)
        started = descendants(service.process.pid)
        service.process.send_signal(stop)
        assert running.answer()["error"]["code"] == "interrupted"
    assert service.process.wait(30) == 0
    assert len(started) > 10 and [pid for pid in started if is_alive(pid)] == []
    assert not runtime.exists()


def test_a_killed_service_takes_its_desktop_along_and_starts_again(make_service):
    service = make_service().start()
    client = service.client()
    pids = [each["pid"] for each in client.health()["components"].values() if each.get("pid")]
    runtime = Path(client.shell("dirname $XAUTHORITY").strip())
    service.process.kill()
    service.process.wait()
    eventually_equal(lambda: [pid for pid in pids if is_alive(pid)], [])
    assert service.start().client().health()["ok"]
    assert not runtime.exists()

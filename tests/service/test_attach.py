"""`--display`, on an X server that the test owns."""

import os
import signal
import subprocess

import pytest

from harness.attached import attach, cookie_file
from harness.command_line import refused_start
from harness.probe import Probe
from harness.processes import is_alive


def test_it_drives_the_display_and_leaves_it_as_it_was(make_service, display, session):
    service = attach(make_service, session).start()
    client = service.client()
    health = client.health()
    assert (health["attached"], health["display"]) == (True, display["DISPLAY"])
    assert health["screen"] == {"width": 1280, "height": 800} and list(health["components"]) == ["chromium"]

    probe = Probe(client)
    client.act("type", window="Probe", text="attached 漢")
    assert probe.state()["text"] == "attached 漢"
    assert [app["accessibility"] for app in client.act("apps")["apps"] if app["running"]] == ["direct"]

    window = client.act("launch_app", app="mousepad")["window"]
    assert service.stop() == 0
    assert is_alive(window["pid"]), "applications stay for their person"
    os.kill(window["pid"], signal.SIGTERM)
    assert "U6F22" not in subprocess.check_output(["xmodmap", "-pke"], env=display, text=True)


def test_a_display_without_a_window_manager_still_gives_pictures_and_takes_input(make_service, display):
    client = attach(make_service, display).start().client()
    assert client.act("screenshot", target="desktop", scale=0.5).image.size == (640, 400)
    client.act("click", target="desktop", x=10, y=20)
    assert client.act("cursor_position")["screen"] == pytest.approx({"x": 20, "y": 40}, abs=1)


def test_the_wrong_cookie_stops_the_start(make_service, display, tmp_path):
    assert "XAUTHORITY" in refused_start(
        attach(make_service, display | {"XAUTHORITY": cookie_file(tmp_path / "other")})
    )


def test_a_command_can_start_an_accessibility_bus_where_the_display_has_none(make_service, display):
    ask = "dbus-send --print-reply --dest=org.a11y.Bus /org/a11y/bus org.a11y.Bus.GetAddress"
    assert "unix:" in attach(make_service, display).start().client().shell(f"dbus-run-session -- {ask}")


def test_a_cursor_whose_maker_has_left_does_not_spoil_a_picture(make_service, display):
    client = attach(make_service, display).start().client()
    subprocess.run(["xsetroot", "-cursor_name", "left_ptr"], env=display, check=True)
    assert client.act("screenshot", target="desktop", scale=1, cursor=True).image.size == (1280, 800)

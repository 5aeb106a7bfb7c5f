"""What the desktop's user, and other users of the host, can reach."""

import os
import subprocess
from pathlib import Path

import pytest

from harness.calls import refusal
from harness.processes import descendants
from harness.service import DESKTOP_USER, TOKENS

two_users = pytest.mark.skipif(not DESKTOP_USER, reason="two users take root")


def test_x_needs_its_cookie(api):
    assert api.exec("xdpyinfo")["ok"]
    without = api.exec("xdpyinfo", env={"XAUTHORITY": "/dev/null"})
    assert not without["ok"] and "Authorization required" in without["stderr"]
    assert api.shell("stat -c %a $(dirname $XAUTHORITY)") == "700\n"


def test_the_http_port_is_the_only_one_open(service, api):
    api.act("navigate", url="about:blank")
    ours = [service.process.pid, *descendants(service.process.pid)]
    sockets = subprocess.check_output(["ss", "--listening", "--tcp", "--udp", "-Hnp"], text=True).splitlines()
    open_ports = {line.split()[4] for line in sockets if any(f"pid={pid}," in line for pid in ours)}
    # Without root, the service's own socket is hidden like the rest of its /proc entry.
    assert open_ports | {service.url.removeprefix("http://")} == {service.url.removeprefix("http://")}
    assert open_ports or not DESKTOP_USER


def test_the_shell_finds_no_token_in_the_services_processes(service, api):
    pids = [service.process.pid, *descendants(service.process.pid)]
    files = " ".join(f"/proc/{pid}/{name}" for pid in pids for name in ["environ", "cmdline"])
    found = api.exec(f"cat {files}; env")["stdout"]
    assert "Xvfb" in found and [token for token in TOKENS.values() if token in found] == []


@two_users
def test_the_desktops_user_cannot_reach_the_service_or_its_data(service, api):
    assert api.health()["isolation"] == "separate-user"
    assert api.shell("whoami; id -G").split() == [DESKTOP_USER, api.shell("id -g").strip()]
    assert not api.exec(f"ls {service.data}")["ok"]
    assert not api.exec(f"kill -0 {service.process.pid}")["ok"]


@two_users
def test_the_files_route_has_only_the_desktop_users_rights(service, api):
    private = service.home / "roots"
    private.write_text("private")
    private.chmod(0o600)
    assert refusal(api.request("GET", "/v1/files", params={"path": "roots"})) == (403, "path_denied")
    assert Path(api.put("new/own", "")).owner() == (service.home / "new").owner() == DESKTOP_USER


def test_the_service_reaches_an_applications_own_accessibility_socket(api):
    window = api.act("launch_app", app="mousepad")["window"]
    assert DESKTOP_USER in (None, Path(f"/proc/{window['pid']}").owner())
    app = next(app for app in api.act("apps")["apps"] if window["id"] in app["windows"])
    assert app["accessibility"] == "direct"


def test_with_one_user_the_desktop_still_has_a_home_of_its_own(make_service, tmp_path):
    service = make_service(USER=None, HOME=None, environment={"HOME": str(tmp_path)}).start()
    client = service.client()
    assert client.health()["isolation"] == "shared-user"
    assert client.shell("id -u; echo $HOME").split() == [str(os.geteuid()), str(service.data / "home")]
    assert client.act("launch_app", app="mousepad")["window"]["focused"]
    assert refusal(client.request("GET", "/v1/files", params={"path": "../lock"})) == (403, "path_denied")
    assert list(tmp_path.iterdir()) == []

import re

import pytest

from harness.calls import OpenCall, refusal
from harness.processes import is_alive, peak_memory
from harness.waiting import eventually

MEBIBYTE = 1 << 20
DENIED = ["shutdown", "reboot", "halt", "poweroff", "ufw", "iptables", "nft", "nftables", "mkfs", "fdisk", "mount"]
DENIED += ["umount", "ffmpeg", "gst-launch-1.0"]
WITH_A_CHILD = "sleep 600 & echo $!; wait"


def test_output_and_exit_code_come_with_status_200(api):
    result = api.exec("echo out; echo err >&2; exit 3")
    expected = {"ok": False, "exitCode": 3, "stdout": "out\n", "stderr": "err\n", "truncated": False, "timedOut": False}
    assert result.status == 200 and expected.items() <= result.items()
    assert "out" in result.text and "err" in result.text
    assert api.exec("kill -9 $$")["exitCode"] == 137


def test_stdin_env_and_cwd(service, api):
    result = api.shell("cat; echo $WORD; pwd", stdin="é漢\n", env={"WORD": "a 'b' $c"}, cwd="Documents")
    assert result == f"é漢\na 'b' $c\n{service.home}/Documents\n"
    assert api.shell("pwd") == f"{service.home}\n"
    assert api.shell("cat") == "", "no stdin is an empty one"
    assert api.shell("echo unread", stdin="x" * MEBIBYTE) == "unread\n"


def test_commands_and_applications_get_only_allowed_variables(make_service):
    own = {"CLOUD_SECRET": "x", "SSH_AUTH_SOCK": "/x", "TZ": "Asia/Tokyo", "LC_TIME": "C", "no_proxy": "a.test"}
    client = make_service(environment=own).start().client()
    pids = [client.act("launch_app", app="mousepad")["window"]["pid"], client.health()["components"]["panel"]["pid"]]
    allowed = "PATH|HOME|USER|SHELL|TMPDIR|TZ|LANG|LC_.*|DISPLAY|XAUTHORITY|XDG_.*|DBUS_SESSION_BUS_ADDRESS|no_proxy"
    allowed += "|.*ACCESSIBILITY.*|GSETTINGS_BACKEND|GSK_RENDERER|JAVA_TOOL_OPTIONS|OOO_FORCE_DESKTOP|PWD|SHLVL|_"
    allowed += "|DESKHAND_URL"
    for command in ["env -0", *(f"cat /proc/{pid}/environ" for pid in pids)]:
        variables = dict(each.split("=", 1) for each in client.shell(command).split("\0") if each)
        assert [name for name in variables if not re.fullmatch(allowed, name)] == []
        assert (variables["TZ"], variables["LC_TIME"], variables["no_proxy"]) == ("Asia/Tokyo", "C", "a.test")


def test_commands_inherit_no_open_file_and_no_ignored_signal(api):
    assert api.shell("ls /proc/$$/fd; true").split() == ["0", "1", "2"]
    assert api.exec("yes | head -1")["stderr"] == ""


def test_cwd_must_be_a_granted_folder(api):
    api.shell("ln -sfn /etc way-out")
    for cwd, code in [("/etc", "path_denied"), ("..", "path_denied"), ("way-out", "path_denied"), ("no", "not_found")]:
        assert api.exec("true", cwd=cwd).code == code
    temp = api.shell("echo $TMPDIR").strip()
    assert api.shell("pwd", cwd=temp).strip() == temp


@pytest.mark.parametrize("command", ["sleep 600 & echo $!", "setsid sleep 600 & echo $!"])
def test_a_command_returns_while_its_child_runs_on(api, command):
    assert is_alive(api.shell(command))


def test_an_application_started_from_the_shell_stays_and_is_accessible(api):
    pid = int(api.shell("mousepad & echo $!"))
    eventually(lambda: [window for window in api.windows() if window["pid"] == pid])
    assert [app["accessibility"] for app in api.act("apps")["apps"] if app["running"]] == ["direct"]


def test_a_child_can_write_after_its_command_has_returned(service, api):
    api.shell("(until [ -e go ]; do sleep 0.02; done; seq 100000 && touch survived) &")
    api.put("go", "")
    eventually((service.home / "survived").exists)


def test_endless_output_keeps_memory_flat(service, api):
    before = peak_memory(service.process.pid)
    endless = api.exec("yes", timeoutMs=1000)
    assert endless["timedOut"] and endless["truncated"] and not endless["ok"]

    flood = api.exec("echo kept; { echo first; yes | head -c 500000000; echo last; } >&2; exit 7", timeoutMs=120_000)
    assert (flood["exitCode"], flood["truncated"], flood["stdout"]) == (7, True, "kept\n")
    assert flood["stderr"].startswith("first\n") and flood["stderr"].endswith("last\n")
    assert MEBIBYTE - 100 < len(flood["stderr"].encode()) <= MEBIBYTE
    assert peak_memory(service.process.pid) - before < 50 * MEBIBYTE


def test_bytes_that_are_not_text_are_replaced(api):
    assert api.shell(r"printf 'a\xffb\0c'") == "a\ufffdb\0c"


def test_a_time_out_ends_the_whole_group_and_keeps_the_output(api):
    result = api.exec("trap '' TERM; " + WITH_A_CHILD, timeoutMs=1500)
    assert result["timedOut"] and not result["ok"]
    eventually(lambda: not is_alive(result["stdout"]))


def test_hanging_up_ends_the_whole_group(api):
    with OpenCall(api, "/v1/exec", {"command": f"({WITH_A_CHILD}) >child", "timeoutMs": 600_000}):
        child = eventually(lambda: api.get("child"))
        assert is_alive(child)
    eventually(lambda: not is_alive(child))


def test_a_background_job_is_watched_and_cancelled(api):
    path = "/v1/exec/" + api.exec(WITH_A_CHILD, background=True)["id"]
    child = eventually(lambda: api.json("GET", path)["stdout"])
    assert api.json("GET", path)["running"] and is_alive(child)
    cancelled = api.json("DELETE", path)
    assert cancelled["cancelled"] and not cancelled["running"] and not cancelled["ok"]
    eventually(lambda: not is_alive(child))
    assert api.json("DELETE", path) == cancelled
    assert refusal(api.request("GET", "/v1/exec/j_none")) == (404, "not_found")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"command": "echo done"}, {"ok": True, "exitCode": 0, "stdout": "done\n"}),
        ({"command": "sleep 600", "timeoutMs": 100}, {"ok": False, "timedOut": True}),
    ],
)
def test_a_background_job_keeps_its_ending(api, fields, expected):
    path = "/v1/exec/" + api.exec(**fields, background=True)["id"]
    eventually(lambda: not api.json("GET", path)["running"])
    assert expected.items() <= api.json("GET", path).items()


def test_denied_commands_do_not_run(service, api):
    # With only stand-ins on the PATH, a failing guard runs nothing real.
    api.put("bin/stand-in", f"#!/bin/sh\necho $0 >>{service.home}/ran\n")
    api.shell(f"cd bin; chmod +x stand-in; for name in {' '.join(DENIED)}; do ln -s stand-in $name; done")
    stand_ins = {"PATH": f"{service.home}/bin"}
    for command in [*DENIED, "  reboot now", "bin/reboot", "A=1 reboot", "'reboot'", "reboot;true"]:
        assert api.exec(command, env=stand_ins).code == "command_denied", command
    assert not (service.home / "ran").exists()
    assert api.shell("stand-in; echo reboot", env=stand_ins) == "reboot\n" and (service.home / "ran").exists()

"""The desktop's user, seen from its own shell, has no hold on the service."""

from harness.waiting import eventually_equal

KILL, SETGID, SETUID = 1 << 5, 1 << 6, 1 << 7


def capabilities(api, pid):
    return int(api.shell(f"grep CapEff /proc/{pid}/status").split()[1], 16)


def test_the_desktop_has_its_own_user_and_no_capabilities(api):
    health = api.health()
    assert health["isolation"] == "separate-user"
    assert api.shell("id -un; id -G; echo $HOME").split() == ["desktop", "1000", "/home/desktop"]
    pids = ",".join(str(part["pid"]) for part in health["components"].values() if part.get("pid"))
    assert set(api.shell(f"ps -o user= -p {pids}").split()) == {"desktop"}
    assert capabilities(api, "self") == 0


def test_the_service_can_only_switch_users_and_signal(project, api):
    assert capabilities(api, project.container.pid_of_service()) == KILL | SETGID | SETUID


def test_the_service_reaches_an_application_s_own_accessibility_socket(api):
    api.act("launch_app", app="xfce4-terminal")
    reach = lambda: [app.get("accessibility") for app in api.act("apps")["apps"] if app["id"] == "xfce4-terminal"]  # noqa: E731
    eventually_equal(reach, ["direct"])


def test_no_token_can_be_found(project, api):
    command = "cat /proc/*/environ /proc/*/cmdline /run/secrets/read_token /data/token /data/* | tr '\\0' '\\n'"
    found = api.exec(command, env={"PLANTED": "in-plain-sight"})
    assert "PLANTED=in-plain-sight" in found["stdout"] and not found["truncated"]
    assert [token for token in (api.token, project.drive_token, project.read_token) if token in found["stdout"]] == []
    for path in ("/run/secrets/read_token", "/data/token", f"/proc/{project.container.pid_of_service()}/environ"):
        assert f"{path}: Permission denied" in found["stderr"]


def test_the_service_and_init_cannot_be_signalled(project, api):
    for pid in (project.container.pid_of_service(), 1):
        assert "Operation not permitted" in api.exec(f"kill -TERM {pid}")["stderr"]
    assert api.is_ready()

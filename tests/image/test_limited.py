"""compose.limited.yaml. Every probe is aimed at a server of this test."""

import pytest

from harness.client import Client
from harness.mcp_client import connected
from harness.waiting import eventually
from image.containers import Container, Project


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("limited"))
    project.environment["COMPOSE_FILE"] = "compose.yaml:compose.limited.yaml:tests/image/two_servers.yaml"
    project.environment["DESKHAND_ALLOW_HOSTS"] = "shop"
    del project.environment["DESKHAND_READ_TOKEN_FILE"]
    try:
        project.up()
        (network,) = (
            Container(project.compose("ps", "--quiet", "other")).inspect()["NetworkSettings"]["Networks"].values()
        )
        project.other = network["IPAddress"]
        yield project
    finally:
        project.compose("down", "--volumes", "--timeout=0")


def reached_other(project):
    """What has arrived there, up to a marker from root, whom the rules leave alone."""
    marker = f"end-{len(project.compose('logs', 'other'))}"
    project.compose("exec", "-T", "deskhand", "curl", "-fsS", f"http://other:8000/{marker}")
    log = eventually(lambda: marker in (log := project.compose("logs", "other")) and log)
    return [line for line in log.splitlines() if "by-" in line]


def test_the_listed_server_is_reached(limited):
    api = limited.api
    assert api.health()["network"] == {"allowHosts": ["shop"], "enforcement": "boundary"}
    api.act("navigate", url="http://shop:8000/")
    assert api.act("read_text")["text"] == api.shell("curl -fsS http://shop:8000/") == "Served"


def test_no_command_gets_around_the_proxy_and_each_try_is_told(limited):
    api, other = limited.api.in_new_session(), limited.other
    for command, host, is_direct in [
        ("curl -fsS http://other:8000/by-proxy", "other", False),
        (f"curl -fsS http://{other}:8000/by-address", other, False),
        (f"curl -fsS --noproxy '*' http://{other}:8000/by-direct", f"{other}:8000", True),
        (f"echo by-udp | socat -u STDIN UDP:{other}:8000", f"{other}:8000", True),
        ("getent hosts other", "other", True),
    ]:
        result = api.exec(command, timeoutMs=20_000)
        assert not result["ok"] and {"host": host, "direct": is_direct} in result["blocked"], result.text
    proxy = api.health()["components"]["proxy"]["pid"]
    for command in ["/usr/sbin/nft flush ruleset", f"kill -0 {proxy}", f"cat /proc/{proxy}/fd/3"]:
        assert not api.exec(f"env {command}")["ok"]
    assert reached_other(limited) == []


def test_an_agent_that_only_drives_reaches_it_from_neither_browser_nor_terminal(limited):
    agent = Client(limited.api.url, limited.drive_token)
    direct = f"{limited.other}:8000"
    with connected(agent) as mcp:
        assert mcp.use("navigate", url=f"http://{direct}/by-browser").meta["error"]["code"] == "host_denied"
        mcp.use("launch_app", app="xfce4-terminal")
        results = [mcp.use("type", target="desktop", text=f"env -i curl http://{direct}/by-terminal\n")]
        eventually(
            lambda: results.append(mcp.use("windows")) or any(direct in str(it.meta.get("blocked")) for it in results)
        )
    assert reached_other(limited) == []

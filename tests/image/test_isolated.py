"""compose.isolated.yaml. Every probe is aimed at a server of this test, and also run without the variant."""

import contextlib
import socket

import pytest

from harness.client import Client
from harness.waiting import eventually, eventually_equal
from image.containers import START_LIMIT, Container, Project, run

WAYS = {"name", "address", "udp", "browser", "lookup", "host"}


@contextlib.contextmanager
def started(folder, *variant):
    project = Project(folder)
    project.environment["COMPOSE_FILE"] = ":".join(["compose.yaml", *variant, "tests/image/witness.yaml"])
    del project.environment["DESKHAND_READ_TOKEN_FILE"]
    try:
        project.compose("up", "--detach", "--no-build", "--wait", f"--wait-timeout={START_LIMIT}")
        url = "http://" + project.compose("port", "outside" if variant else "deskhand", "8722")
        project.api = Client(url, project.compose("exec", "-T", "deskhand", "deskhand", "token"))
        yield project
    finally:
        project.compose("down", "--volumes", "--timeout=0")


@pytest.fixture(scope="module")
def isolated(tmp_path_factory):
    with started(tmp_path_factory.mktemp("isolated"), "compose.isolated.yaml") as project:
        yield project


def network_of(project, service):
    container = Container(project.compose("ps", "--quiet", service))
    (network,) = container.inspect()["NetworkSettings"]["Networks"].values()
    return network


def ways_out(project, control):
    """Those that reached a server. `control` is a service that can certainly reach the witness."""
    api, network = project.api, network_of(project, "witness")
    address, found = network["IPAddress"], set()
    for way, place in [("name", "TCP:witness:8000"), ("address", f"TCP:{address}:8000"), ("udp", f"UDP:{address}:53")]:
        api.exec(f"echo by-{way} | socat -u STDIN {place}", timeoutMs=10_000)
    api.send("navigate", url=f"http://{address}:8000/by-browser", timeoutMs=10_000)
    # The service is the one thing that listens on the desktop's loopback.
    api.exec(f"curl --max-time 2 --noproxy '' --proxy http://127.0.0.1:8722 http://{address}:8000/by-proxy")
    if address in api.exec("getent hosts witness", timeoutMs=10_000)["stdout"]:
        found.add("lookup")
    with socket.create_server((network["Gateway"], 0)) as on_the_host, contextlib.suppress(BlockingIOError):
        api.exec(f"echo | socat -u STDIN TCP:{network['Gateway']}:{on_the_host.getsockname()[1]}", timeoutMs=10_000)
        on_the_host.setblocking(False)
        on_the_host.accept()[0].close()
        found.add("host")

    project.compose("exec", "-T", control, "sh", "-c", "echo the-end | socat -u STDIN TCP:witness:8000")
    log = eventually(lambda: "the-end" in (log := project.compose("logs", "witness")) and log)
    return found | {way for way in [*WAYS, "proxy"] if f"by-{way}" in log}


def test_without_the_variant_every_probe_gets_out(tmp_path):
    with started(tmp_path) as project:
        assert ways_out(project, "deskhand") == WAYS


def test_with_it_none_does(isolated):
    assert ways_out(isolated, "outside") == set()


def test_the_forwarders_are_out_of_the_desktops_reach(isolated):
    api, outside = isolated.api, network_of(isolated, "outside")["IPAddress"]
    assert "unreachable" in api.exec(f"socat -u /dev/null TCP:{outside}:8722")["stderr"]
    assert api.shell("tail -n +2 /proc/net/route") == "" and not api.exec("ls /socket")["ok"]
    listening = api.shell("""awk '$4 == "0A" {print $2}' /proc/net/tcp /proc/net/tcp6""")
    assert listening.split() == [f"00000000:{8722:X}"]


def test_the_api_drives_it_from_loopback_also_after_a_restart(isolated):
    api = isolated.api
    assert api.url.startswith("http://127.0.0.1:")
    run("docker", "restart", isolated.compose("ps", "--quiet", "deskhand"))
    eventually(api.is_ready, START_LIMIT)
    api.act("launch_app", app="mousepad")
    api.act("type", target="desktop", text="cut off")
    eventually_equal(lambda: "cut off" in api.act("read_text", target="desktop")["text"], True)
    assert api.act("screenshot", target="desktop", scale=1).image.size == (1920, 1080)

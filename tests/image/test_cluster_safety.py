"""In compose.cluster.yaml, desktops are kept apart, and their data outlives their containers."""

import pytest

from gateway.cluster import Caller
from harness.waiting import eventually
from image.cluster import running
from image.containers import START_LIMIT, Container, run

SERVE = "exec socat TCP-LISTEN:8000,fork,reuseaddr SYSTEM:'echo mine'"


@pytest.fixture(scope="module")
def cluster():
    with running() as cluster:
        yield cluster


def admin(cluster, **options):
    return Caller(next(iter(cluster.urls.values())), cluster.admin, **options)


def address_of(container):
    (network,) = Container(container).inspect()["NetworkSettings"]["Networks"].values()
    return network["IPAddress"]


def test_a_desktop_reaches_no_other_but_still_reaches_its_neighbours(cluster):
    one, other = (admin(cluster, machine=name) for name in cluster.machines[:2])
    # A restart finds the rules of the first start, or none.
    run("docker", "restart", cluster.machines[0])
    eventually(lambda: one.exec(SERVE, background=True, timeoutMs=300_000)["ok"], START_LIMIT)
    eventually(lambda: one.exec("socat -u TCP:127.0.0.1:8000 -")["stdout"] == "mine\n")
    for port in (8000, 8722):
        assert not other.exec(f"socat -u /dev/null TCP:{address_of(cluster.machines[0])}:{port},connect-timeout=5")[
            "ok"
        ]
    assert not one.exec("/usr/sbin/nft flush ruleset")["ok"] and not one.exec("ls /data")["ok"]

    gateway = next(iter(cluster.urls))
    run("docker", "exec", "--detach", gateway, "sh", "-c", SERVE)
    eventually(lambda: other.exec(f"socat -u TCP:{address_of(gateway)}:8000 -")["stdout"] == "mine\n")


def test_a_killed_first_machine_is_not_passed_over_once_it_has_left_dns(cluster):
    first = min(cluster.machines)
    run("docker", "kill", first)
    eventually(lambda: first not in [it["name"] for it in cluster.listed(admin(cluster).url)])
    refused = admin(cluster).refused("unavailable", "windows")
    assert refused.error["details"]["machine"] == first
    run("docker", "start", first)
    cluster.await_machines(cluster.machines)
    assert admin(cluster).health()["name"] == first


@pytest.mark.parametrize("way", ["a changed setting", "down and up"])
def test_journals_and_snapshots_outlive_the_containers(cluster, way):
    sessions = []
    for name in cluster.machines:
        machine = admin(cluster, machine=name)
        sessions.append(machine.json("POST", "/v1/sessions", json={})["id"])
        eventually(lambda: admin(cluster, session=sessions[-1]).send("windows")["ok"], START_LIMIT)
    saved = machine.json("POST", "/v1/snapshots", json={"name": "kept"})
    old = set(cluster.machines)

    if way == "down and up":
        cluster.compose("down")
    else:
        cluster.environment["DESKHAND_SCREEN"] = "800x600"
    cluster.up()
    assert not old & set(cluster.machines)
    for session in sessions:
        client = admin(cluster, session=session)
        assert "made anew" in eventually(client.steps)[-1]["text"]
        client.refused("restarted", "key", target="desktop", key="shift")
        client.json("POST", f"/v1/sessions/{session}/end", json={})
    lease = admin(cluster).lease(snapshot="kept")
    assert lease["snapshotDigest"] == saved["digest"]
    admin(cluster).json("DELETE", f"/v1/leases/{lease['id']}")
    assert admin(cluster).send("windows")["ok"]

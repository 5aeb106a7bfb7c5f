"""The pytest plugin's leases."""

import os
import signal
import zipfile

import pytest

from cli.suite import Suite
from gateway.cluster import SECRETS
from harness.service import DESKTOP_USER
from harness.waiting import eventually

pytestmark = pytest.mark.skipif(not DESKTOP_USER, reason="a lease needs a separate user, which takes root")


@pytest.fixture
def suite(gateway, tmp_path):
    return Suite(tmp_path, gateway, DESKHAND_TOKEN=SECRETS["LEASE_TOKEN"])


def leases(gateway):
    return gateway.client().json("GET", "/v1/leases")["leases"]


def test_three_workers_share_two_machines(suite, gateway):
    suite.write("""
        @pytest.fixture(scope="session", autouse=True)
        def installed(deskhand_client):
            deskhand_client.write_file("worker", WORKER)
            pathlib.Path(deskhand_client.health()["name"] + ".leased").touch()
            eventually(lambda: len(list(pathlib.Path().glob("*.leased"))) == 2)

        @pytest.mark.parametrize("name", "abcdef")
        def test_is_alone(deskhand_session, name):
            deskhand_session.write_file(f"Downloads/{name}", "")
            assert [file["name"] for file in deskhand_session.list_files("Downloads")] == [name]
            assert deskhand_session.read_file("worker").decode() == WORKER
            assert name not in "ef"
    """)
    suite.run("-n", "3", expect="2 failed, 4 passed")
    sessions = suite.sessions().values()
    assert len(sessions) == 6 and {session["machine"] for session in sessions} == {"alpha", "beta"}
    assert len({session["token"] for session in sessions}) == 3
    exports = [zipfile.ZipFile(path).read("steps.jsonl") for path in (suite.folder / "deskhand-exports").iterdir()]
    assert [b"assert name not in" in steps for steps in exports] == [True, True]
    assert leases(gateway) == []


def test_a_snapshot_marker_and_a_lost_lease_each_take_a_new_one(suite, gateway):
    alpha = gateway.client(machine="alpha")
    alpha.put("saved.txt", "saved")
    alpha.json("POST", "/v1/snapshots", json={"name": "plugin"})
    suite.write("""
        def test_plain(deskhand_session):
            assert deskhand_session.exec("test ! -e saved.txt")

        @pytest.mark.deskhand(snapshot="plugin")
        def test_snapshot(deskhand_session, deskhand_client):
            assert deskhand_client.read_file("saved.txt") == b"saved"
            deskhand_client.request("DELETE", "/v1/leases/" + deskhand_session.info()["token"])

        def test_after_the_loss(deskhand_session):
            assert deskhand_session.exec("test ! -e saved.txt")
    """)
    printed = suite.run(DESKHAND_TOKEN=alpha.token, expect="3 passed")
    gateway.client().json("DELETE", "/v1/snapshots/plugin")
    assert "was lost" in printed and len({session["token"] for session in suite.sessions().values()}) == 3
    assert leases(gateway) == []


@pytest.mark.parametrize("options", [[], ["-n", "1"]])
def test_a_lease_is_renewed_during_a_test_and_released_on_ctrl_c(suite, gateway, options):
    suite.write("import deskhand._keeper as keeper; keeper.RENEWALS_PER_TTL = 600", "conftest.py")
    suite.write("""
        def test_hangs(deskhand_session):
            pathlib.Path("running").touch()
            eventually(lambda: False, limit=200)
    """)
    with suite.started(*options) as process:
        eventually((suite.folder / "running").exists)
        (first,) = leases(gateway)
        eventually(lambda: leases(gateway)[0]["expiresAt"] > first["expiresAt"])
        os.killpg(process.pid, signal.SIGINT)
        printed = process.communicate(timeout=60)[0]
    assert leases(gateway) == [], printed
    assert suite.sessions()["test_hangs"]["outcome"] == "interrupted"
    assert len(list((suite.folder / "deskhand-exports").glob("*.zip"))) == 1


def test_a_named_machine_or_a_leases_token_is_used_and_otherwise_the_obstacle_is_named(suite, gateway):
    suite.write("""
        def test_where(deskhand_session):
            assert deskhand_session.health()["name"] == os.environ["EXPECTED"]
    """)
    drive = {"DESKHAND_TOKEN": SECRETS["DRIVE_TOKEN"]}
    assert "lacks machine.lease" in suite.run(expect="1 error", **drive)
    suite.run(DESKHAND_MACHINE="beta", DESKHAND_TOKEN=SECRETS["TOKEN"], EXPECTED="beta", expect="1 passed")
    suite.run("--deskhand-share-state", DESKHAND_TOKEN=SECRETS["TOKEN"], EXPECTED="alpha", expect="1 passed")
    assert suite.sessions()["test_where"]["token"] == "admin"

    held = [gateway.client().lease() for _ in range(2)]
    suite.run(DESKHAND_TOKEN=held[0]["token"], EXPECTED=held[0]["machine"], expect="1 passed")
    printed = suite.run("--deskhand-wait=0.1", expect="1 error")
    assert "No machine is free" in printed and "--deskhand-wait" in printed
    assert len(leases(gateway)) == 2

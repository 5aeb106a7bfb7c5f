"""Leases and snapshots through gateways that share nothing."""

import hashlib
import io
import tarfile
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import mcp_client
from harness.service import DESKTOP_USER

pytestmark = pytest.mark.skipif(not DESKTOP_USER, reason="a lease needs a separate user, which takes root")


def test_competing_callers_get_each_machine_once(gateway, other, machines):
    def ask(through):
        return through.client("LEASE_TOKEN").request("POST", "/v1/leases", json={}).json()

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(ask, [gateway, other] * 4))
    leases = sorted((it for it in answers if "token" in it), key=lambda lease: lease["machine"])
    assert [lease["machine"] for lease in leases] == ["alpha", "beta"]
    assert [it["error"]["code"] for it in answers if "error" in it] == ["busy"] * 6
    listed = other.client("LEASE_TOKEN").json("GET", "/v1/leases")["leases"]
    assert [it["id"] for it in listed] == [it["id"] for it in leases]

    for through in (gateway, other):
        for lease in leases:
            holder = through.client(lease["token"])
            assert holder.where() == str(machines[lease["machine"]].home)
            assert {it["token"] for it in holder.json("GET", "/v1/sessions")["sessions"]} == {lease["id"]}
            assert holder.error("POST", "/v1/reset", json={})["code"] == "feature_required"
        through.client(leases[0]["token"]).refused("unauthorized", "windows", uri="beta://")
        # Not even an admin's act lands on a leased machine by default, though the review page can sign in.
        through.client().refused("busy", "windows")
        assert through.client().health()["name"] == "alpha"
    with mcp_client.connected(other.client(leases[1]["token"])) as client:
        assert str(machines["beta"].home) in client.call_tool("execute", {"command": "echo $HOME"}).content[0].text

    other.client(leases[0]["token"]).json("DELETE", f"/v1/leases/{leases[0]['id']}")
    gateway.client(leases[0]["token"]).refused("unauthorized", "windows")
    assert gateway.client("LEASE_TOKEN").lease()["machine"] == "alpha"


def test_the_first_machine_is_leased_last_and_unnamed_calls_never_pass_it_over(gateway, other, machines):
    leaser, admin = other.client("LEASE_TOKEN"), gateway.client()
    second = leaser.lease()
    assert (second["machine"], admin.where()) == ("beta", str(machines["alpha"].home))
    assert leaser.lease()["machine"] == "alpha"
    leaser.json("DELETE", f"/v1/leases/{second['id']}")
    for error in [admin.exec("true").error, admin.error("POST", "/v1/sessions", json={})]:
        assert (error["code"], error["details"]["machines"]) == ("busy", ["alpha", "beta"])
        assert '"alpha", "beta"' in error["message"]
    with mcp_client.connected(gateway.client("DRIVE_TOKEN")) as client:
        assert client.use("windows").is_error


def test_a_machine_that_is_in_use_is_passed_over(gateway):
    session = gateway.client(machine="beta").json("POST", "/v1/sessions", json={})["id"]
    gateway.client(session=session).put("work", "kept")
    assert gateway.client("LEASE_TOKEN").lease()["machine"] == "alpha"
    assert gateway.client("LEASE_TOKEN").error("POST", "/v1/leases", json={})["code"] == "busy"
    assert gateway.client(session=session).get("work") == b"kept"


def test_a_key_gives_one_lease_whichever_gateways_it_comes_through(gateway, other):
    key = uuid.uuid4().hex

    def ask(through, seconds=300):
        return through.client("LEASE_TOKEN", Idempotency_Key=key).lease(ttlSeconds=seconds)

    with ThreadPoolExecutor(4) as pool:
        first, *rest = pool.map(ask, [gateway, other] * 2)
    assert [*rest, ask(other)] == [first] * 4
    with pytest.raises(AssertionError, match="conflict"):
        ask(gateway, 301)
    assert len(gateway.client().json("GET", "/v1/leases")["leases"]) == 1


def test_another_gateway_renews_and_ends_a_lease(gateway, other):
    lease, leaser = gateway.client("LEASE_TOKEN").lease(ttlSeconds=300), other.client("LEASE_TOKEN")
    path = f"/v1/leases/{lease['id']}"
    assert leaser.json("POST", f"{path}/renew", json={"ttlSeconds": 900})["expiresAt"] > lease["expiresAt"]
    leaser.json("DELETE", path)
    assert leaser.error("DELETE", path)["code"] == leaser.error("DELETE", "/v1/leases/l_0")["code"] == "not_found"
    assert leaser.error("POST", "/v1/leases", json={"ttlSeconds": 0})["details"] == {"field": "ttlSeconds"}


def test_a_snapshot_saved_on_one_machine_is_leased_on_all(gateway):
    alpha, leaser = gateway.client(machine="alpha"), gateway.client("LEASE_TOKEN")
    alpha.put("login", "kept")
    alpha.json("POST", "/v1/snapshots", json={"name": "logged-in"})
    assert leaser.error("POST", "/v1/leases", json={"snapshot": "misspelt"})["code"] == "not_found"
    leases = [leaser.lease(snapshot="logged-in") for _ in range(2)]
    assert [gateway.client(lease["token"]).get("login") for lease in leases] == [b"kept"] * 2
    assert gateway.client().json("DELETE", "/v1/snapshots/logged-in")["machines"] == ["alpha", "beta"]


def test_every_lease_gets_the_snapshot_that_was_saved_last(gateway, other, machines):
    admin, leaser = gateway.client(), gateway.client("LEASE_TOKEN")
    for name, version in [("alpha", "first"), ("beta", "second"), ("alpha", "third")]:
        # Behind the gateways' backs.
        machines[name].client().put("version", version)
        digest = machines[name].client().json("POST", "/v1/snapshots", json={"name": "again"})["digest"]
        assert digest == "sha256:" + hashlib.sha256(admin.request("GET", "/v1/snapshots/again").content).hexdigest()
        # A gateway that may not copy gives the machine that has it, and no older one.
        leases = [other.client("LEASE_TOKEN").lease(snapshot="again")]
        assert (
            other.client("LEASE_TOKEN").error("POST", "/v1/leases", json={"snapshot": "again"})["code"] == "not_found"
        )
        named = gateway.client("LEASE_TOKEN", machine=({"alpha", "beta"} - {name}).pop())
        leases.append((named if version == "third" else leaser).lease(snapshot="again"))
        for lease in leases:
            assert (lease["snapshotDigest"], gateway.client(lease["token"]).get("version")) == (
                digest,
                version.encode(),
            )
            leaser.json("DELETE", f"/v1/leases/{lease['id']}")
    admin.json("DELETE", "/v1/snapshots/again")


def test_an_upload_without_a_machine_goes_to_all(gateway, other, machines):
    archive, content = io.BytesIO(), uuid.uuid4().bytes * 200_000
    with tarfile.open(fileobj=archive, mode="w:gz", compresslevel=0) as tar:
        member = tarfile.TarInfo("file")
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    admin, path = gateway.client(), "/v1/snapshots/uploaded"
    assert admin.json("PUT", path, data=archive.getvalue())["machines"] == ["alpha", "beta"]
    assert admin.error("PUT", path, data=b"no archive")["code"] == "invalid_request"
    for client in (other.client(), *(machine.client() for machine in machines.values())):
        assert client.request("GET", path).content == archive.getvalue()
    listed = other.client().json("GET", "/v1/snapshots")["snapshots"]
    assert [it["machine"] for it in listed if it["name"] == "uploaded"] == ["alpha", "beta"]
    admin.json("DELETE", path)
    assert admin.error("GET", path)["code"] == admin.error("DELETE", path)["code"] == "not_found"


def test_a_makers_secret_goes_to_one_lease_and_an_admins_to_every_machine(gateway, machines):
    secret = {"value": "dummy-s3cret", "origins": ["https://shop.test"]}
    admin, maker = gateway.client(), gateway.client("LEASE_TOKEN")
    lease = maker.json("POST", "/v1/leases", json={})
    assert (
        maker.request("PUT", "/v1/secrets/own", json=secret).json()["error"]["details"]["field"] == "X-Deskhand-Machine"
    )
    maker.json("PUT", "/v1/secrets/own", json=secret, headers={"X-Deskhand-Machine": lease["machine"]})
    admin.json("PUT", "/v1/secrets/all", json=secret)
    for name, machine in machines.items():
        listed = [it["name"] for it in machine.client().json("GET", "/v1/secrets")["secrets"]]
        assert listed == (["all", "own"] if name == lease["machine"] else ["all"])
    assert sorted(admin.json("DELETE", "/v1/secrets/all")["machines"]) == ["alpha", "beta"]


def test_a_clients_own_field_hides_nothing_from_the_gateways_denylist(gateway):
    with mcp_client.connected(gateway.client()) as mcp:
        assert mcp.use("key", key="ctrl+q", wait_for_previous=True, url="").meta["error"]["code"] == "key_denied"

"""Which machine a call reaches. Each has a home of its own, which tells them apart."""

import hashlib
import os
import uuid

import pytest
import websocket

from gateway.cluster import Caller, Gateway, events
from harness import mcp_client
from harness.waiting import eventually


@pytest.fixture
def homes(machines):
    return {name: str(machine.home) for name, machine in machines.items()}


def test_a_header_a_uri_or_neither(gateway, homes):
    assert gateway.client(machine="BETA").where() == homes["beta"]
    assert gateway.client().where(uri="beta://") == homes["beta"]
    assert gateway.client().where() == gateway.client().where(uri="machine-user://") == homes["alpha"]
    batch = {"action": "batch", "steps": [{"action": "windows", "uri": "beta://"}]}
    assert gateway.client().request("POST", "/v1/actions", json=batch).headers["x-deskhand-machine"] == "beta"
    gateway.client().refused("unknown_machine", "windows", uri="gamma://")
    gateway.client(machine="alpha").refused("unknown_machine", "windows", uri="beta://")


@pytest.mark.parametrize("path", ["/v1/reset", "/v1/clean", "/v1/snapshots", "/v1/tokens"])
def test_some_calls_must_name_their_machine(gateway, path):
    assert gateway.client().error("POST", path, json={})["details"] == {"field": "X-Deskhand-Machine"}


def test_another_gateway_finds_a_session_a_job_and_a_made_token(gateway, other, homes):
    beta = gateway.client(machine="beta")
    session = beta.json("POST", "/v1/sessions", json={})["id"]
    assert other.client(session=session).where() == homes["beta"]
    assert [step["action"] for step in other.client(session=session).steps()] == ["exec"]
    assert other.client(session="s_0").exec("true").code == "not_found"
    assert other.client("DRIVE_TOKEN").error("GET", f"/v1/sessions/{session}")["code"] == "not_found"

    job = "/v1/exec/" + beta.exec("sleep 600", background=True)["id"]
    assert not other.client().json("DELETE", job)["running"]

    made = beta.json("POST", "/v1/tokens", json={"name": "helper", "features": ["exec.machine"]})
    assert other.client(made["token"]).where() == homes["beta"]
    assert other.client(made["token"], machine="alpha").exec("true").code == "unauthorized"
    assert other.client().json("DELETE", "/v1/tokens/helper")["machines"] == ["beta"]
    assert other.client(made["token"]).exec("true").code == "unauthorized"


def test_a_keyed_retry_goes_where_it_first_ran(gateway, other, machines):
    name, key = uuid.uuid4().hex, uuid.uuid4().hex
    gateway.client(machine="beta", Idempotency_Key=key).shell(f"echo once >> {name}")
    other.client(Idempotency_Key=key).shell(f"echo once >> {name}")
    assert (machines["beta"].home / name).read_text() == "once\n"
    assert not (machines["alpha"].home / name).exists()


def test_looking_for_a_key_does_nothing_on_other_machines(gateway, machines):
    def holders():
        return [machine.client().health()["holder"] for machine in machines.values()]

    gateway.client(Idempotency_Key=uuid.uuid4().hex).json("POST", "/v1/control", json={"holder": "human"})
    assert holders() == ["human", "agent"]
    gateway.client().json("POST", "/v1/control", json={"holder": "agent"})
    session = gateway.client(machine="beta").json("POST", "/v1/sessions", json={})["id"]
    made = gateway.client(Idempotency_Key=uuid.uuid4().hex).json("POST", "/v1/sessions", json={})["id"]
    newest = [machine.client().json("GET", "/v1/sessions")["sessions"][0]["id"] for machine in machines.values()]
    assert newest == [made, session]


def test_the_gateway_refuses_before_any_machine_hears_of_it(gateway, other, machines):
    def heard():
        return [len([it for it in each.logged("request") if it["method"] == "POST"]) for each in machines.values()]

    before, admin = heard(), gateway.client()
    admin.refused("key_denied", "key", target="desktop", key="alt+F4")
    admin.refused("key_denied", "key", target="desktop", key="ctrl+q")
    steps = [{"action": "key_down", "key": "alt"}, {"action": "key", "key": "f4"}]
    assert admin.refused("key_denied", "batch", target="desktop", steps=steps).error["details"]["step"] == 1
    assert admin.exec("reboot").code == "command_denied"
    for each in (gateway, other):
        each.client("READ_TOKEN").refused("feature_required", "key", target="desktop", key="a")
        assert each.client("DRIVE_TOKEN").exec("true").code == "feature_required"
        assert each.client("DRIVE_TOKEN").error("GET", "/v1/machines")["code"] == "feature_required"
        for token in ("wrong", None):
            each.client(token).refused("unauthorized", "windows")
    assert admin.error("POST", "/v1/actions", data=b" " * (3 << 20))["code"] == "too_large"
    assert heard() == before


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b'{"action": "clik"}', b'{"action": "windows", "uri": 7}'])
def test_a_bad_request_gets_the_machines_own_refusal(gateway, machines, body):
    direct = machines["alpha"].client().request("POST", "/v1/actions", data=body).json()["error"]
    assert gateway.client().error("POST", "/v1/actions", data=body) == direct


def test_large_files_pass_in_both_directions_without_being_held(gateway, machines):
    def peak_megabytes():
        with open(f"/proc/{gateway.process.pid}/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024

    beta, block, before = gateway.client(machine="beta"), os.urandom(1 << 20), peak_megabytes()
    beta.put("large", (block for _ in range(100)))
    assert hashlib.sha256(beta.get("large")).digest() == hashlib.sha256(block * 100).digest()
    assert peak_megabytes() - before < 50
    (machines["beta"].home / "large").unlink()


def test_a_ticket_links_to_the_gateway_and_opens_its_machine_through_any(gateway, other):
    ticket = gateway.client(machine="beta").json("POST", "/v1/live/tickets", json={})
    assert ticket["url"] == f"{gateway.url}/{ticket['path']}"
    behind = gateway.client(X_Forwarded_Proto="https", X_Forwarded_Host="ci.test", X_Forwarded_Prefix="/desks")
    assert behind.json("POST", "/v1/live/tickets", json={})["url"].startswith("https://ci.test/desks/live#")
    for each in (gateway, other):
        socket = websocket.create_connection(f"ws{each.url[4:]}/v1/live?ticket={ticket['ticket']}", timeout=20)
        assert socket.getheaders()["x-deskhand-machine"] == "beta"
        assert socket.recv() == b"RFB 003.008\n"
        socket.send_binary(b"RFB 003.008\n")
        assert socket.recv() == b"\x01\x01"
        socket.close()
    assert other.client(None).error("GET", "/v1/live", params={"ticket": "dh_0"})["code"] == "unauthorized"


def test_a_recording_is_found_with_a_token_or_a_ticket(gateway, other):
    url = gateway.client(machine="beta").act("record", durationMs=300)["url"]
    whole = other.client().request("GET", url).content
    ticket = gateway.client().json("POST", f"{url}/tickets", json={})
    part = other.client(None).request("GET", url, params={"ticket": ticket["ticket"]}, headers={"Range": "bytes=4-9"})
    assert (part.status_code, part.content) == (206, whole[4:10])
    listed = other.client().json("GET", "/v1/recordings")["recordings"]
    assert [it["machine"] for it in listed if it["url"] == url] == ["beta"]


def test_sessions_of_all_machines_page_newest_first_through_any_gateway(gateway, other, machines):
    for name in ["alpha", "beta", "beta", "beta", "alpha", "beta", "alpha", "alpha"]:
        gateway.client("READ_TOKEN", machine=name).json("POST", "/v1/sessions", json={})
    expected = [
        (session["startedAt"], session["id"], name)
        for name, machine in machines.items()
        for session in machine.client("READ_TOKEN").json("GET", "/v1/sessions")["sessions"]
    ]
    for limit in (1, 3, 100):
        seen, before, through = [], None, [gateway, other]
        while not seen or before:
            through.reverse()
            page = (
                through[0].client("READ_TOKEN").json("GET", "/v1/sessions", params={"limit": limit, "before": before})
            )
            seen += [(it["startedAt"], it["id"], it["machine"]) for it in page["sessions"]]
            before = page["next"]
        assert seen == sorted(expected, reverse=True)
    assert gateway.client().error("GET", "/v1/sessions", params={"before": "7"})["details"] == {"field": "before"}


def test_events_of_all_machines_come_as_one_stream(gateway, other):
    with events(other.client()) as stream:
        for name in ("beta", "alpha"):
            gateway.client(machine=name).act("windows", label=f"on {name}")
            assert next(it for it in stream if it.get("label") == f"on {name}")["machine"] == name
    session = gateway.client(machine="beta").json("POST", "/v1/sessions", json={})["id"]
    with events(other.client(), session=session) as stream:
        gateway.client(session=session).act("windows")
        assert next(stream)["session"] == session


def test_mcp_goes_by_header_or_uri_and_refusals_are_tool_results(gateway, homes):
    def home(client, **fields):
        return client.call_tool("execute", {"command": "echo $HOME", **fields}).content[0].text

    with mcp_client.connected(gateway.client()) as client:
        assert "machine_use" in [tool.name for tool in client.list_tools().tools]
        assert homes["alpha"] in home(client)
        assert homes["beta"] in home(client, uri="beta://")
        assert "no machine" in home(client, uri="gamma://")
        denied = client.use("key", target="desktop", key="ctrl+q")
        assert denied.is_error and "denylist" in denied.content[0].text
    with mcp_client.connected(gateway.client(machine="beta")) as client:
        assert homes["beta"] in home(client)


def test_it_serves_the_pages_and_its_own_metrics(gateway, machines):
    for path in ("/", "/live", "/openapi.yaml", "/assets/api.js", "/readyz"):
        assert (
            gateway.client(None).request("GET", path).content == machines["alpha"].client().request("GET", path).content
        )
    assert 'deskhand_gateway_machines{state="free"} 2\n' in gateway.client().request("GET", "/metrics").text


def test_a_host_name_is_looked_up_and_a_public_url_makes_the_links(machines):
    by_name = machines["beta"].url.replace("127.0.0.1", "localhost")
    with Gateway([], MACHINES=by_name, PUBLIC_URL="https://ci.test/desks/").running() as gateway:
        ticket = Caller(gateway.url, gateway.client().token, "beta").json("POST", "/v1/live/tickets", json={})
        assert ticket["url"] == f"https://ci.test/desks/{ticket['path']}"
        eventually(lambda: gateway.logged("request"))
        assert ticket["ticket"] not in gateway.log_file.read_text()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"MACHINES": None}, "machines: no address is set"),
        ({"MACHINES": "https://a"}, "DESKHAND_MACHINES: .* is not a host"),
        ({"TOKEN": None, "LEASE_TOKEN": None}, "token: the gateway needs"),
        ({"POLL_MS": 0}, "DESKHAND_POLL_MS"),
    ],
)
def test_a_bad_setting_stops_the_start_with_its_name(machines, settings, message):
    with pytest.raises(AssertionError, match=message), Gateway(machines.values(), **settings).running():
        pass


def test_a_run_is_found_on_all_machines_with_its_imports(gateway):
    admin, run, ids = gateway.client(), f"night & {uuid.uuid4().hex}", []
    for name in ["alpha", "beta", "alpha"]:
        ids.append(gateway.client(machine=name).json("POST", "/v1/sessions", json={"run": run})["id"])
        gateway.client(machine=name).json("POST", "/v1/sessions", json={"run": "another"})
    admin.json("POST", f"/v1/sessions/{ids[1]}/notes", json={"kind": "failure", "text": "no"})
    export = admin.request("GET", f"/v1/sessions/{ids[1]}/export").content
    ids.append(admin.json("POST", "/v1/sessions/import", data=export)["id"])

    listed, page = [], {"next": None}
    while not listed or page["next"]:
        page = admin.json("GET", "/v1/sessions", params={"run": run, "limit": 1, "before": page["next"]})
        listed += page["sessions"]
    assert [(it["id"], it["failureCount"]) for it in listed] == list(zip(ids, [0, 1, 0, 1], strict=True))[::-1]

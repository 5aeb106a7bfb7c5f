import concurrent.futures
import contextlib

import pytest

from harness.calls import OpenCall, refusal
from harness.client import Client
from harness.service import DESKTOP_USER
from harness.waiting import eventually

needs_two_users = pytest.mark.skipif(not DESKTOP_USER, reason="only root can give the desktop a user of its own")


@pytest.fixture
def broker(service):
    broker = service.client("LEASE_TOKEN")
    yield broker
    for lease in broker.json("GET", "/v1/leases")["leases"]:
        broker.json("DELETE", f"/v1/leases/{lease['id']}")


def take(broker, **fields):
    lease = broker.json("POST", "/v1/leases", json=fields)
    return lease, Client(broker.url, lease["token"])


def is_leased(broker):
    return broker.json("GET", "/v1/machines")["machines"][0]["leased"]


@needs_two_users
def test_a_lease_has_the_machine_alone_and_leaves_nothing(service, broker):
    service.client().put("before", "x")
    filmed = service.client("READ_TOKEN").in_new_session(record=True)
    lease, first = take(broker)
    assert first.json("GET", "/v1/token")["features"] == [
        "machine.read",
        "machine.drive",
        "exec.machine",
        "machine.files",
    ]
    assert first.shell("test ! -e before && touch mine && echo clean") == "clean\n"
    [session] = first.json("GET", "/v1/sessions")["sessions"]
    assert refusal(broker.request("POST", "/v1/leases")) == (429, "busy")
    assert service.client("DRIVE_TOKEN").refused("busy", "windows").error["details"]["leased"]
    assert (
        refusal(first.request("POST", "/v1/reset"))[1]
        == refusal(first.request("POST", "/v1/leases"))[1]
        == "feature_required"
    )
    assert service.client().json("GET", f"/v1/sessions/{filmed.session}")["outcome"] == "leased"

    events = first.http.get(first.url + "/v1/events", headers=first.headers, stream=True, timeout=30)
    first.json("DELETE", f"/v1/leases/{lease['id']}")
    assert events.content and first.send("windows").code == "unauthorized"
    assert not is_leased(broker) and not (service.home / "mine").exists()
    panel = service.client().health()["components"]["panel"]["pid"]
    _, second = take(broker)
    assert second.health()["components"]["panel"]["pid"] == panel, "a clean machine needs no second reset"
    assert refusal(second.request("GET", f"/v1/sessions/{session['id']}")) == (404, "not_found")


@needs_two_users
def test_of_many_who_ask_one_gets_it_and_a_keyed_retry_gets_the_same(service):
    def ask(key, **headers):
        return service.client("LEASE_TOKEN").request("POST", "/v1/leases", headers={"Idempotency-Key": key, **headers})

    assert refusal(ask("0", Prefer="only-if-keyed")) == (404, "not_found")
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(ask, "01234567"))
    assert sorted(answer.status_code for answer in answers) == [200] + [429] * 7
    [(key, lease)] = [(str(key), answer.json()) for key, answer in enumerate(answers) if answer.ok]
    assert ask(key).json() == ask(key, Prefer="only-if-keyed").json() == lease
    service.client().json("DELETE", f"/v1/leases/{lease['id']}")


@needs_two_users
def test_a_lease_outlives_a_restart_until_it_expires(service, broker):
    lease, holder = take(broker, ttlSeconds=30)
    assert (
        broker.json("POST", f"/v1/leases/{lease['id']}/renew", json={"ttlSeconds": 900})["expiresAt"]
        > lease["expiresAt"]
    )
    holder.put("mine", "x")
    service.stop()
    broker.url = holder.url = service.start().url
    assert holder.get("mine") == b"x" and is_leased(broker)
    holder.json("POST", f"/v1/leases/{lease['id']}/renew", json={"ttlSeconds": 1})
    eventually(lambda: not is_leased(broker), 60)
    assert holder.send("windows").code == "unauthorized" and not (service.home / "mine").exists()
    assert refusal(broker.request("POST", f"/v1/leases/{lease['id']}/renew")) == (404, "not_found")


@needs_two_users
def test_a_missing_snapshot_takes_no_lease(broker):
    assert refusal(broker.request("POST", "/v1/leases", json={"snapshot": "none"})) == (404, "not_found")
    assert not is_leased(broker)


def test_a_shared_user_can_be_reset_but_not_leased(make_service):
    service = make_service(USER=None, HOME=None).start()
    api = service.client()
    assert refusal(api.request("POST", "/v1/leases")) == (403, "disabled")
    api.put("old", "x")
    api.json("POST", "/v1/reset")
    assert not api.exec("ls old")["ok"] and (service.data / "journal.sqlite").exists()


@needs_two_users
@pytest.mark.parametrize("worker", ["a session", "a default session", "a call", "a person"])
def test_a_machine_that_is_in_use_gives_no_lease(service, broker, worker):
    admin = service.client()
    admin.put("work", "kept")
    with contextlib.ExitStack() as stack:
        if worker == "a call":
            stack.enter_context(OpenCall(admin, "/v1/exec", {"command": "touch begun; sleep 60"}))
            eventually((service.home / "begun").exists)
        elif worker == "a person":
            admin.json("POST", "/v1/control", json={"holder": "human"})
        else:
            (admin.in_new_session() if worker == "a session" else service.client("DRIVE_TOKEN")).act("windows")
        error = broker.request("POST", "/v1/leases").json()["error"]
        assert (error["code"], error["details"]) == ("busy", {"inUse": True})
        assert broker.json("GET", "/v1/machines")["machines"][0]["inUse"] and admin.get("work") == b"kept"
    admin.json("POST", "/v1/reset")
    take(broker)


@needs_two_users
def test_a_lease_ends_a_session_that_has_long_been_idle(make_service):
    service = make_service(LEASE_TOKEN="lease-secret-51aa", LEASE_IDLE_MS=200).start()
    idle, broker = service.client().in_new_session(), service.client("LEASE_TOKEN")
    idle.put("work", "old")
    eventually(lambda: take(broker))
    assert refusal(idle.request("PUT", "/v1/files?path=work", data=b"late")) == (409, "conflict")
    assert idle.json("GET", f"/v1/sessions/{idle.session}")["outcome"] == "leased"
    assert not (service.home / "work").exists()

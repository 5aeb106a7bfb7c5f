import pytest

from harness.calls import refusal
from harness.client import Client
from harness.service import DESKTOP_USER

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

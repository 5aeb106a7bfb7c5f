"""Waiting for a lease at a gateway."""

import contextlib
import uuid

import pytest

from gateway.cluster import Gateway, machine
from harness.calls import OpenCall
from harness.service import DESKTOP_USER
from harness.waiting import eventually, eventually_equal

pytestmark = pytest.mark.skipif(not DESKTOP_USER, reason="only root can give the desktop a user of its own")
OFFICE = {"apps": "office"}


def waiting(gateway):
    lines = gateway.client().request("GET", "/metrics").text.splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("deskhand_gateway_leases_waiting "))


def release(gateway, lease):
    gateway.client("LEASE_TOKEN").json("DELETE", f"/v1/leases/{lease['id']}")


@pytest.fixture
def join():
    """Asks for a lease, and returns the call once it is in the queue."""

    def join(gateway, **fields):
        before, key = waiting(gateway), {"Idempotency-Key": uuid.uuid4().hex}
        call = OpenCall(gateway.client("LEASE_TOKEN"), "/v1/leases", {"waitMs": 170_000, **fields}, headers=key)
        calls.enter_context(call)
        eventually(lambda: waiting(gateway) > before)
        return call

    with contextlib.ExitStack() as calls:
        yield join


def test_requests_are_served_in_order_by_the_machines_that_fit(gateway, join):
    broker = gateway.client("LEASE_TOKEN")
    office, plain = broker.lease(labels=OFFICE), broker.lease()
    assert (office["machine"], plain["machine"]) == ("beta", "alpha")
    gone, choosy, first, second = join(gateway), join(gateway, labels=OFFICE), join(gateway), join(gateway)
    gone.hang_up()
    eventually_equal(lambda: waiting(gateway), 3)
    assert broker.error("POST", "/v1/leases", json={"waitMs": 50})["code"] == "busy"

    release(gateway, plain)
    assert broker.error("POST", "/v1/leases")["code"] == "busy"
    plain = first.answer()
    assert plain["machine"] == "alpha" and waiting(gateway) == 2
    release(gateway, office)
    assert choosy.answer()["machine"] == "beta" and waiting(gateway) == 1
    release(gateway, plain)
    agent = gateway.client(second.answer()["agentToken"])
    assert agent.windows() == [] and agent.exec("true").code == "feature_required"


def test_the_gateway_that_hears_of_a_release_first_gets_no_head_start(gateway, other, join):
    held = gateway.client("LEASE_TOKEN").lease(labels=OFFICE)
    earlier = join(other, labels=OFFICE)
    # This wait is what puts the two requests clearly apart.
    assert gateway.client().error("POST", "/v1/leases", json={"labels": OFFICE, "waitMs": 1500})["code"] == "busy"
    later = join(gateway, labels=OFFICE)
    release(gateway, held)
    release(other, earlier.answer())
    assert later.answer()["machine"] == "beta"


@pytest.mark.parametrize("wrong", [{"labels": {"apps": "ofice"}}, {"snapshot": "nowhere"}])
def test_no_request_waits_for_what_no_machine_has(gateway, wrong):
    broker = gateway.client("LEASE_TOKEN")
    broker.lease(), broker.lease()
    assert broker.error("POST", "/v1/leases", json={"waitMs": 600_000, **wrong})["code"] == "not_found"


def test_a_machine_that_is_told_to_stop_lets_its_lease_finish():
    with machine("gamma", DRAIN_MS=600_000).running() as gamma, Gateway([gamma]).running() as gateway:
        broker = gateway.client("LEASE_TOKEN")
        lease = broker.lease()
        gamma.process.terminate()
        eventually(lambda: broker.json("GET", "/v1/machines")["machines"][0]["draining"])
        gateway.client(lease["token"]).put("left-over", "x")
        release(gateway, lease)
        assert gamma.process.wait(45) == 0
        assert not gamma.start().client().exec("ls left-over")["ok"]

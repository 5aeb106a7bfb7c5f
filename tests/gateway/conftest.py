"""Two machines and two gateways for the whole folder. What one gateway makes, the other has to find."""

import pytest

from gateway.cluster import Gateway, machine, states
from harness.waiting import eventually_equal


@pytest.fixture(scope="package")
def machines():
    with machine("alpha").running() as alpha, machine("beta", LABELS="apps=office").running() as beta:
        yield {"alpha": alpha, "beta": beta}


@pytest.fixture(scope="package")
def gateway(machines):
    with Gateway(machines.values(), DENY_KEYS="ctrl+q").running() as gateway:
        yield gateway


@pytest.fixture(scope="package")
def other(machines):
    """It is told of one token only, and asks the machines about the rest."""
    with Gateway(machines.values(), TOKEN=None, DRIVE_TOKEN=None, READ_TOKEN=None).running() as gateway:
        yield gateway


@pytest.fixture(autouse=True)
def all_free(machines, gateway, other):
    for each in (gateway, other):
        eventually_equal(lambda each=each: states(each), {"alpha": "free", "beta": "free"}, limit=60)
    yield
    admin = gateway.client()
    for lease in admin.json("GET", "/v1/leases")["leases"]:
        admin.request("DELETE", f"/v1/leases/{lease['id']}")
    # Otherwise they would keep their machines from being leased.
    for session in admin.json("GET", "/v1/sessions", params={"limit": 1000})["sessions"]:
        if not session["endedAt"] and session["token"] == "admin" and session["label"] != "default":
            admin.request("POST", f"/v1/sessions/{session['id']}/end", json={})

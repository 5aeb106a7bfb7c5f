"""Machines that go silent or die, and a gateway that is stopped."""

import contextlib
import signal
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from gateway.cluster import Gateway, events, machine, states
from harness.waiting import eventually, eventually_equal


@contextlib.contextmanager
def frozen(service):
    """Its connections stay open and say nothing, as when a cable is pulled."""
    service.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        service.process.send_signal(signal.SIGCONT)


def begin(pool, client, home, then="sleep 60"):
    """Returns once the command runs, with its future and the name of the file that it made."""
    name = uuid.uuid4().hex
    call = pool.submit(client.exec, f"touch {name}; {then}")
    eventually((home / name).exists)
    return call, name


def test_a_silent_machine_fails_its_own_calls_only_and_comes_back(gateway, machines):
    alpha, beta, admin = machines["alpha"], machines["beta"], gateway.client()
    with ThreadPoolExecutor(1) as pool, events(admin) as merged, events(gateway.client(machine="alpha")) as own:
        call, name = begin(pool, gateway.client(), alpha.home)
        with frozen(alpha):
            assert gateway.client(machine="beta").where() == str(beta.home)
            lost = call.result(30)
            assert (lost.code, lost.error["details"]["machine"]) == ("interrupted", "alpha")
            assert not (beta.home / name).exists()
            with pytest.raises(requests.exceptions.ChunkedEncodingError):
                list(own)

            assert states(gateway) == {"alpha": "down", "beta": "free"}
            assert "Nothing was sent" in gateway.client(machine="alpha").refused("unavailable", "windows").text
            assert admin.exec("true").error["details"]["machines"] == ["alpha", "beta"]
            assert admin.request("GET", "/v1/sessions").headers["x-deskhand-unreachable"] == "1"
            assert admin.error("GET", "/v1/sessions/s_0")["details"] == {"unreachable": 1}
        eventually_equal(lambda: states(gateway)["alpha"], "free")
        admin.act("windows", label="back")
        assert next(it for it in merged if it.get("label") == "back")["machine"] == "alpha"


def test_a_keyed_act_on_a_dead_machine_is_not_run_on_another(machines):
    beta = machines["beta"]
    with (
        machine("aaa").running() as doomed,
        Gateway([doomed, beta]).running() as gateway,
        ThreadPoolExecutor(1) as pool,
    ):
        keyed = gateway.client(Idempotency_Key="once")
        call, name = begin(pool, keyed, doomed.home)
        doomed.kill()
        assert call.result(30).code == "interrupted"
        assert keyed.exec(f"touch {name}; sleep 60").code == "unavailable"
        assert not (beta.home / name).exists()
        assert gateway.client().exec("true").code == "unavailable"
        # Nor through a gateway that never knew the dead one.
        with Gateway([doomed, beta]).running() as later:
            assert later.client(Idempotency_Key="once").exec(f"touch {name}").code == "unavailable"
        assert not (beta.home / name).exists()
        failure = gateway.client().error("DELETE", "/v1/snapshots/none")
        assert failure["details"] == {"unreachable": 1}

        with Gateway([doomed]).running() as alone:
            assert not alone.client().is_ready()
            alone.client().refused("unavailable", "windows")


def test_no_older_snapshot_stands_in_for_one_on_a_lost_machine(gateway, machines):
    for name in ("beta", "alpha"):
        gateway.client(machine=name).put("version", name)
        gateway.client(machine=name).json("POST", "/v1/snapshots", json={"name": "split"})
    with frozen(machines["alpha"]):
        error = gateway.client().error(
            "POST", "/v1/reset", json={"snapshot": "split"}, headers={"X-Deskhand-Machine": "beta"}
        )
        assert (error["code"], error["details"]["machine"]) == ("unavailable", "alpha")
    eventually(lambda: gateway.client().json("DELETE", "/v1/snapshots/split"))


def test_a_gateway_is_never_taken_for_a_machine(gateway):
    with Gateway([gateway]).running() as outer:
        (listed,) = outer.client().json("GET", "/v1/machines")["machines"]
        assert (listed["ok"], listed["problem"]) == (False, "This address is a gateway, not a machine.")
        outer.client().refused("unavailable", "windows")


def test_a_stopped_gateway_finishes_its_calls(machines):
    home = machines["alpha"].home
    with Gateway(machines.values(), DRAIN_MS=60_000).running() as gateway, ThreadPoolExecutor(1) as pool:
        call, _ = begin(pool, gateway.client(), home, "until rm go-on; do sleep 0.05; done; echo finished")
        with events(gateway.client()):
            gateway.process.terminate()
            eventually(lambda: not gateway.client().is_ready())
            machines["alpha"].client().put("go-on", "")
            assert call.result(30)["stdout"] == "finished\n"
            assert gateway.process.wait(30) == 0

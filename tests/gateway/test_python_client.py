"""The Python client's leases, and its calls that look after machines."""

import asyncio
import subprocess
import sys
import zipfile

import anyio
import pytest

import deskhand
from deskhand import AsyncClient, Client
from gateway.cluster import SECRETS, Gateway
from harness.contract import ROOT
from harness.service import DESKTOP_USER
from harness.waiting import eventually, eventually_equal
from harness.web import Handler

pytestmark = pytest.mark.skipif(not DESKTOP_USER, reason="a lease needs a separate user, which takes root")


@pytest.fixture
def maker(gateway):
    with Client(gateway.url, SECRETS["LEASE_TOKEN"]) as client:
        yield client


def waiting(gateway):
    lines = gateway.client().request("GET", "/metrics").text.splitlines()
    return next(int(line.split()[-1]) for line in lines if line.startswith("deskhand_gateway_leases_waiting"))


def test_an_episode_from_its_lease_to_its_score(maker, tmp_path):
    with maker.lease(screen="640x480") as lease:
        lease.set_secret("password", value="correct horse", origins=["https://shop.test"])
        with lease.session(task="python") as session:
            assert lease.agent.screenshot(target="desktop", scale=1)["width"] == 640
            assert [secret["name"] for secret in lease.agent.list_secrets()] == ["password"]
            with pytest.raises(deskhand.FeatureRequired):
                lease.agent.exec("true")
            with pytest.raises(deskhand.Unauthorized):
                lease.agent.windows(uri="beta://" if lease.machine == "alpha" else "alpha://")
        lease.delete_secret("password")
        assert lease.list_secrets() == [] and [it["id"] for it in maker.leases()] == [lease.id]
        assert [it["name"] for it in maker.machines() if it["leased"]] == [lease.machine]
    assert maker.leases() == [] and lease.lost is None
    scored = maker.attach(session.id).score(0.5, outcome="failed")
    assert (scored["score"], scored["outcome"]) == (0.5, "failed")
    assert "screenshot" in [step["action"] for step in maker.attach(session.id).steps()]
    export = maker.attach(session.id).export(tmp_path / "atif.zip", format="atif")
    assert "trajectory.json" in zipfile.ZipFile(export).namelist()


def test_a_lease_is_renewed_while_the_event_loop_is_blocked_and_released_after_an_error(gateway, maker):
    async def work():
        async with AsyncClient(gateway.url, SECRETS["LEASE_TOKEN"]) as client, client.lease(ttlSeconds=12) as lease:
            eventually(lambda: maker.leases()[0]["expiresAt"] > lease.granted["expiresAt"])
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        asyncio.run(work())
    assert maker.leases() == []


def test_a_renewal_that_fails_is_raised_by_the_next_call_and_by_the_blocks_end(gateway, maker):
    with pytest.raises(deskhand.LeaseLost) as raised, maker.lease(ttlSeconds=6) as lease:
        gateway.client().json("DELETE", f"/v1/leases/{lease.id}")
        eventually(lambda: lease.lost)
        with pytest.raises(deskhand.LeaseLost):
            lease.agent.windows()
    assert deskhand.is_infrastructure_failure(raised.value) and lease.id in str(raised.value)


def test_a_call_finds_a_loss_before_any_renewal_does(gateway, maker):
    with pytest.raises(deskhand.LeaseLost), maker.lease(ttlSeconds=3600) as lease:
        gateway.client().json("DELETE", f"/v1/leases/{lease.id}")
        with pytest.raises(deskhand.LeaseLost):
            lease.windows()


def test_a_wait_that_is_cancelled_leaves_the_queue_and_one_that_runs_out_is_busy(gateway, maker):
    async def work():
        async with AsyncClient(gateway.url, SECRETS["LEASE_TOKEN"]) as client:
            task = asyncio.create_task(client.start_lease(waitMs=600_000))
            await asyncio.to_thread(eventually_equal, lambda: waiting(gateway), 1)
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task

    with maker.lease(), maker.lease():
        asyncio.run(work())
        eventually_equal(lambda: waiting(gateway), 0)
        with pytest.raises(deskhand.Busy) as raised:
            maker.start_lease(waitMs=100)
    assert maker.leases() == [] and not deskhand.is_infrastructure_failure(raised.value)


@pytest.mark.parametrize("options", [{}, {"waitMs": 60_000}])
def test_a_lease_that_is_granted_as_its_wait_is_cancelled_is_released(gateway, maker, web, monkeypatch, options):
    def relay(request):
        """The first answer never arrives."""
        headers = {name: request.headers[name] for name in ["X-Deskhand-Token", "Idempotency-Key"]}
        answer = gateway.client(None).request(request.command, request.route, data=request.body, headers=headers)
        if len(web.received) == 1:
            web.route(relay, f"/v1/leases/{answer.json()['id']}")
            web.closing.wait()
        request.answer(answer.content, answer.status_code)

    async def work():
        async with AsyncClient(web.url(""), SECRETS["LEASE_TOKEN"]) as client, anyio.create_task_group() as tasks:
            tasks.start_soon(lambda: client.start_lease(ttlSeconds=600, **options))
            await asyncio.to_thread(eventually, lambda: len(web.routes) == 2)
            tasks.cancel_scope.cancel()

    monkeypatch.setattr(Handler, "do_DELETE", Handler.do_GET, raising=False)
    web.route(relay, "/v1/leases")
    asyncio.run(work())
    assert maker.leases() == []


def test_a_lease_that_was_forgotten_ends_with_its_program(gateway, maker):
    variables = {"DESKHAND_URL": gateway.url, "DESKHAND_TOKEN": SECRETS["LEASE_TOKEN"]}
    variables["PYTHONPATH"] = str(ROOT / "clients/python/src")
    command = [sys.executable, "-c", "import deskhand; deskhand.Client().start_lease(ttlSeconds=600)"]
    subprocess.run(command, env=variables, check=True, timeout=120)
    assert maker.leases() == []


def test_snapshots_reset_and_tokens(gateway, tmp_path):
    async def upload():
        async with AsyncClient(gateway.url, SECRETS["TOKEN"], machine="alpha") as client:
            return await client.upload_snapshot("second", tmp_path / "home.tar.gz")

    with Client(gateway.url, SECRETS["TOKEN"], machine="alpha") as admin:
        admin.write_file("kept.txt", "kept")
        saved = admin.save_snapshot("python")
        admin.write_file("kept.txt", "changed")
        copied = admin.upload_snapshot("first", admin.download_snapshot("python", tmp_path / "home.tar.gz"))
        assert saved["digest"] == copied["digest"] == asyncio.run(upload())["digest"]
        assert admin.reset("first")["ok"] and admin.read_file("kept.txt") == b"kept"
        for name in ["python", "first", "second"]:
            admin.delete_snapshot(name)
        assert not {"python", "first", "second"} & {it["name"] for it in admin.snapshots()}

        reader = Client(gateway.url, admin.make_token("python", ["machine.read"], ttlSeconds=600)["token"])
        assert reader.health()["ok"] and "python" in [it["name"] for it in admin.tokens()]
        admin.revoke_token("python")
        with pytest.raises(deskhand.Unauthorized):
            reader.health()


def test_a_list_that_lacks_a_machine_says_so(machines, closed_url):
    addresses = f"{machines['alpha'].url},{closed_url}"
    with Gateway([], MACHINES=addresses).running() as gateway, Client(gateway.url, SECRETS["TOKEN"]) as admin:
        for read in [admin.leases, admin.snapshots, admin.tokens, lambda: list(admin.sessions())]:
            with pytest.warns(deskhand.IncompleteList) as warned:
                read()
            assert warned.pop(deskhand.IncompleteList).message.unreachable == 1

"""What machines have archived, a gateway serves when they are gone."""

import os
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from archive.places import Bucket, Folder
from gateway.cluster import SECRETS, Gateway, machine
from harness.outside_browser import outside_browser
from harness.service import DESKTOP_USER
from harness.waiting import eventually, eventually_equal
from journal.tools import lines_of, unzipped
from review.reader import expect_colour, press, sign_in

pytestmark = pytest.mark.skipif(not DESKTOP_USER, reason="only root can give the desktop a user of its own")
expect.set_options(timeout=20_000)
# Past the size at which an upload is sent in parts.
LARGE_FILE = os.urandom(11 << 20)


def pending(service):
    return service.client().health()["archive"]["pending"]


def episode(gateway, task):
    lease = gateway.client("LEASE_TOKEN").lease()
    holder = gateway.client(lease["token"]).in_new_session(record=True, run="nightly", task=task)
    agent = gateway.client(lease["agentToken"])
    agent.act("navigate", url="data:text/html,<body bgcolor=blue><button>Go</button>")
    agent.act("click", element={"name": "Go"}, capture=True)
    agent.refused("no_match", "click", element={"name": "Missing"}, waitMs=0)
    return lease, f"/v1/sessions/{holder.session}"


@pytest.fixture(scope="module", params=[Folder, Bucket])
def past(request, tmp_path_factory):
    """A machine that saved a snapshot, finished an episode while the archive was down, and was killed in another."""
    place = request.param(tmp_path_factory.mktemp("archive"))
    request.addfinalizer(place.stop)
    with machine("alpha", **place.settings).running() as alpha, Gateway([alpha], **place.settings).running() as gateway:
        maker = gateway.client("LEASE_TOKEN")
        alpha.client().put("large", LARGE_FILE)
        snapshot = alpha.client().json("POST", "/v1/snapshots", json={"name": "saved"})
        eventually_equal(lambda: pending(alpha), 0)
        with place.down():
            lease, done = episode(gateway, "done")
            maker.json("DELETE", f"/v1/leases/{lease['id']}")
            eventually(lambda: alpha.client().health()["archive"]["problem"])
            assert pending(alpha) > 0
        eventually_equal(lambda: alpha.client().health()["archive"], {"pending": 0, "problem": None})
        maker.json("POST", f"{done}/score", json={"score": 1, "outcome": "passed"})
        maker.json(
            "POST", f"{done}/notes", json={"kind": "info", "text": "late", "attachment": {"name": "a", "text": "b"}}
        )
        _, lost = episode(gateway, "lost")
        eventually_equal(lambda: pending(alpha), 0)
        listed = maker.json("GET", "/v1/sessions", params={"run": "nightly"})["sessions"]
        assert [(it["task"], it["infrastructureFailure"]) for it in listed] == [("lost", None), ("done", None)]
        info, export = maker.json("GET", done), unzipped(maker.request("GET", f"{done}/export").content)
        alpha.kill()
    with Gateway([alpha], **place.settings).running() as gateway:
        yield SimpleNamespace(
            place=place, gateway=gateway, done=done, lost=lost, info=info, export=export, snapshot=snapshot
        )


def test_an_ended_session_is_as_its_machine_had_it(past):
    maker = past.gateway.client("LEASE_TOKEN")
    assert maker.json("GET", past.done) == past.info
    assert unzipped(maker.request("GET", f"{past.done}/export").content) == past.export
    header, *steps = lines_of(past.export)
    assert header["missing"] == [] and maker.json("GET", f"{past.done}/steps")["steps"] == steps
    [failed] = maker.json("GET", f"{past.done}/steps", params={"failed": "true"})["steps"]
    assert failed["error"]["code"] == "no_match"
    name = steps[1]["pictures"][0]
    assert maker.request("GET", f"{past.done}/pictures/{name}").content == past.export[f"pictures/{name}"]
    assert maker.request("GET", f"{past.done}/attachments/{steps[-1]['attachment']['file']}").text == "b"


def test_lists_find_them_and_mark_the_one_that_lost_its_machine(past):
    def tasks(token="LEASE_TOKEN", **query):
        return [it["task"] for it in past.gateway.client(token).json("GET", "/v1/sessions", params=query)["sessions"]]

    assert tasks(run="nightly") == tasks("TOKEN", run="nightly") == ["lost", "done"]
    assert tasks(outcome="passed") == tasks(text="MISSING") == ["done"]
    assert tasks("DRIVE_TOKEN") == [] and not past.gateway.client("DRIVE_TOKEN").request("GET", past.done).ok
    maker = past.gateway.client("LEASE_TOKEN")
    first = maker.json("GET", "/v1/sessions", params={"run": "nightly", "limit": 1})
    assert first["unreachable"] == 1 and tasks(run="nightly", before=first["next"]) == ["done"]
    lost = maker.json("POST", f"{past.lost}/score", json={"score": 0})
    assert lost["infrastructureFailure"] == "The machine alpha was lost." and lost["endedAt"]
    assert maker.json("GET", past.lost)["score"] == 0


def test_a_ticket_opens_one_video_and_ranges_of_it(past):
    [video] = past.info["videos"]
    whole, anyone = past.export[f"videos/{video['name']}"], past.gateway.client(None)
    ticket = {"ticket": past.gateway.client("LEASE_TOKEN").json("POST", f"{video['url']}/tickets")["ticket"]}
    assert anyone.request("GET", video["url"], params=ticket).content == whole
    for asked, part in [("10-19", whole[10:20]), ("-7", whole[-7:]), ("5-", whole[5:])]:
        assert anyone.request("GET", video["url"], params=ticket, headers={"Range": f"bytes={asked}"}).content == part
    assert anyone.request("GET", video["url"], params=ticket, headers={"Range": "bytes=99999999-"}).status_code == 416
    assert anyone.error("GET", "/v1/recordings/other.webm", params=ticket)["code"] == "unauthorized"
    prolonged = {"ticket": ticket["ticket"].replace("_", "_9", 1)}
    assert anyone.error("GET", video["url"], params=prolonged)["code"] == "unauthorized"


@pytest.mark.parametrize("token", ["TOKEN", "LEASE_TOKEN"])
def test_the_review_page_shows_the_run_and_its_video(past, token):
    with outside_browser() as browser:
        page = browser.new_page()
        sign_in(page, past.gateway, token=SECRETS[token])
        run = page.get_by_role("region", name="Run nightly")
        for figure in ["1 of 1 passed", "1 mean score", "1 infrastructure failure"]:
            expect(run).to_contain_text(figure)
        run.get_by_role("link").filter(has_text="done").click()
        page.locator(f"#step-{lines_of(past.export)[3]['id']}").click()
        press(page, "Video")
        expect_colour(page.locator("video"), (0, 0, 255))
        expect(page.get_by_role("alert")).to_have_count(0)


def test_a_new_machine_gets_the_snapshot_and_deleting_reaches_the_archive(past):
    assert past.gateway.client().json("GET", "/v1/snapshots")["snapshots"] == [past.snapshot]
    settings = past.place.settings
    with machine("beta", **settings).running() as beta, Gateway([beta], **settings).running() as gateway:
        admin = gateway.client()
        lease = admin.lease(snapshot="saved")
        assert lease["snapshotDigest"] == past.snapshot["digest"]
        holder = gateway.client(lease["token"]).in_new_session(run="second")
        assert holder.get("large") == LARGE_FILE
        deleted = gateway.client(lease["token"]).in_new_session(run="second")
        eventually_equal(lambda: pending(beta), 0)
        admin.json("DELETE", f"/v1/sessions/{deleted.session}")
        admin.json("DELETE", "/v1/snapshots/saved")
        assert beta.stop() == 0
    admin = past.gateway.client()
    [kept] = admin.json("GET", "/v1/sessions", params={"run": "second"})["sessions"]
    assert (kept["id"], kept["stepCount"]) == (holder.session, 1), "a machine that stops in order leaves its steps"
    admin.json("DELETE", f"/v1/sessions/{kept['id']}")
    assert admin.json("GET", "/v1/sessions", params={"run": "second"})["sessions"] == []
    assert admin.json("GET", "/v1/snapshots")["snapshots"] == []


def test_a_score_that_came_while_the_machine_was_away_is_kept(tmp_path):
    settings = Folder(tmp_path).settings
    with machine("alpha", **settings).running() as alpha, Gateway([alpha], **settings).running() as gateway:
        session = alpha.client().in_new_session()
        path = f"/v1/sessions/{session.session}"
        session.json("POST", f"{path}/end", json={"score": 0})
        assert alpha.stop() == 0
        for score in (0.5, 1):
            gateway.client().json("POST", f"{path}/score", json={"score": score, "outcome": "passed"})
        back = alpha.start().client()
        eventually_equal(lambda: [back.json("GET", path)[field] for field in ("score", "outcome")], [1, "passed"])


def test_a_missing_folder_is_not_an_empty_archive_and_a_new_one_gets_everything(tmp_path):
    first, second = Folder(tmp_path), Folder(tmp_path / "second")
    with machine("alpha", **first.settings).running() as alpha, Gateway([alpha], **first.settings).running() as gateway:
        session = alpha.client().in_new_session()
        session.json("POST", f"/v1/sessions/{session.session}/end", json={})
        eventually_equal(lambda: pending(alpha), 0)
        with first.down():
            assert gateway.client().json("GET", "/v1/sessions")["unreachable"] == 1
            assert gateway.client().error("GET", "/v1/sessions/s_gone")["details"]["component"] == "archive"
        assert "unreachable" not in gateway.client().json("GET", "/v1/sessions")
        alpha.stop()
        alpha.environment["DESKHAND_ARCHIVE"] = str(second.folder)
        alpha.start()
        eventually((second.folder / "sessions" / session.session / "session.json").exists)


def test_snapshots_are_due_again_at_once_when_the_archive_gets_another_id(tmp_path):
    place = Folder(tmp_path)
    with machine("alpha", **place.settings).running() as alpha:
        alpha.client().json("POST", "/v1/snapshots", json={"name": "saved"})
        eventually_equal(lambda: pending(alpha), 0)
        # As when another machine made the archive in the same moment.
        (place.folder / "archive-id.json").write_text('"a_other"')
        session = alpha.client().in_new_session()
        session.json("POST", f"/v1/sessions/{session.session}/end", json={})
        eventually_equal(lambda: pending(alpha), 0)


def test_a_folder_that_the_desktop_can_enter_is_refused(make_service):
    service = make_service()
    (service.folder / "open").mkdir(mode=0o711)
    service.environment["DESKHAND_ARCHIVE"] = str(service.folder / "open")
    with pytest.raises(AssertionError, match="the desktop's user can enter"):
        service.start()

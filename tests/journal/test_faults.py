"""A crash, and a journal that can't be written."""

import contextlib
import errno
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from harness.calls import OpenCall, refusal
from harness.pictures import BLUE
from harness.probe import Probe
from harness.waiting import eventually, eventually_equal
from journal import tools
from journal.tools import SCREEN, Events, end, frames, info, is_near, outcomes, reconnected


def test_after_a_kill_the_journal_has_all_that_was_answered(make_service):
    service = make_service(SCREEN=SCREEN).start()
    client = service.client().in_new_session(record=True, defaults={"target": "desktop"})
    busy, probe, answered = service.client().in_new_session(), Probe(service.client()), []
    done = {"json": {"command": "date +%N"}, "headers": {"Idempotency-Key": "done"}}
    first = client.request("POST", "/v1/exec", **done)
    with Events(client) as events:
        before_the_kill = events.last_id

    def keep_calling():
        with contextlib.suppress(requests.RequestException):
            while True:
                busy.act("screens", label=str(len(answered)))
                answered.append(str(len(answered)))

    cut = {
        "action": "batch",
        "steps": [{"action": "key", "key": "a"}, {"action": "type", "text": "b" * 999, "delayMs": 50}],
    }
    with OpenCall(client, "/v1/actions", cut, headers={"Idempotency-Key": "cut"}):
        eventually(lambda: len(probe.state()["text"]) > 30)
        caller = threading.Thread(target=keep_calling)
        caller.start()
        eventually(lambda: len(answered) > 20)
        service.kill()
        caller.join()

    client, busy = reconnected(service.start(), client), reconnected(service, busy)
    assert [step.get("label") for step in busy.steps() if step["status"] == "ok"][: len(answered)] == answered
    before = [("exec", "ok"), ("batch", "interrupted"), ("key", "ok"), ("type", "interrupted")]
    assert outcomes(client) == [*before, ("restarted", "ok")]
    assert client.steps()[-2]["request"]["text"] == {"withheld": 999} and info(client)["failureCount"] == 1
    with Events(client, after=before_the_kill, session=client.session) as events:
        assert [events.next()[1]["status"] for _ in range(3)] == ["ok", "interrupted", "interrupted"]
    assert client.request("POST", "/v1/exec", **done).content == first.content
    again = client.request("POST", "/v1/actions", json=cut, headers={"Idempotency-Key": "cut"})
    assert refusal(again) == (409, "interrupted")

    client.refused("restarted", "move", x=5, y=5, frame="screen")
    client.act("move", x=5, y=5, frame="screen")
    eventually(lambda: info(client)["videos"][0].get("durationMs"))
    mended, later = end(client)["videos"]
    assert "stopped" in mended["cutShort"] and later["durationMs"] and not later.get("cutShort")
    ((_, last),) = frames(client, mended["url"], count=1, maxWidth=8192)
    assert is_near(last.getpixel(tuple(probe.point("pad"))), BLUE)


def test_an_orderly_stop_closes_steps_and_videos(make_service):
    service = make_service(SCREEN=SCREEN).start()
    client = service.client().in_new_session(record=True)
    with (
        OpenCall(client, "/v1/actions", {"action": "record", "durationMs": 30_000}),
        OpenCall(client, "/v1/exec", {"command": "sleep 30"}),
    ):
        eventually(lambda: len(client.steps()) == len(client.json("GET", "/v1/recordings")["recordings"]) == 2)
        assert service.stop() == 0
    client = reconnected(service.start(), client)
    assert [(step["status"], step["error"]["code"]) for step in client.steps()[:2]] == [("interrupted",) * 2] * 2
    _, *earlier = client.json("GET", "/v1/recordings")["recordings"]
    assert [(bool(video["durationMs"]), video.get("cutShort")) for video in earlier] == [(True, None)] * 2


def check_that_only_reads_go_on(service, client, probe):
    def answer(call):
        method, path, body = call
        return reconnected(service, client).request(method, path, json=body).json()

    acts = [
        ("POST", "/v1/actions", {"action": "type", "text": "lost"}),
        ("POST", "/v1/exec", {"command": "touch lost"}),
        ("PUT", "/v1/files?path=lost", {}),
        ("POST", "/v1/actions", {"action": "dialog"}),
    ]
    with ThreadPoolExecutor(5) as pool:
        *refusals, read = pool.map(answer, [*acts, ("POST", "/v1/actions", {"action": "windows"})])
    for error in (each["error"] for each in refusals):
        assert (error["code"], error["details"]["component"]) == ("unavailable", "journal")
        assert "Nothing was done" in error["message"]
    assert read["structuredContent"]["windows"] and "not in the journal" in read["content"][0]["text"]
    assert probe.events() == [] and not (service.home / "lost").exists()


def test_a_locked_journal_refuses_acts_and_catches_up(make_service):
    service = make_service(SCREEN=SCREEN).start()
    client, probe = service.client().in_new_session(defaults={"target": "desktop"}), Probe(service.client())
    body, key = {"command": "until [ -e go ]; do sleep 0.02; done"}, {"Idempotency-Key": "slow"}
    done = {"json": {"command": "date +%N"}, "headers": {"Idempotency-Key": "done"}}
    first = service.client().request("POST", "/v1/exec", **done)
    with OpenCall(client, "/v1/exec", body, headers=key) as slow, tools.database(service) as connection:
        eventually(client.steps)
        connection.execute("BEGIN IMMEDIATE")
        check_that_only_reads_go_on(service, client, probe)
        (service.home / "go").touch()
        answer = slow.answer()
        assert "only the start" in answer["content"][0]["text"] and outcomes(client) == [("exec", "running")]
        assert client.request("POST", "/v1/exec", json=body, headers=key).json() == answer
        assert service.client().request("POST", "/v1/exec", **done).content == first.content
    eventually_equal(lambda: outcomes(client), [("exec", "ok")])
    with tools.database(service) as connection:
        eventually_equal(lambda: connection.execute("SELECT sum(is_answered) FROM idempotency_keys").fetchone()[0], 2)
    assert client.request("POST", "/v1/exec", json=body, headers=key).json() == answer
    client.act("type", text="kept")
    assert probe.state()["text"] == "kept"


def use_up_the_databases_room(service, client):
    """SQLite reuses its log after each checkpoint, and a small write may fit in it where a larger one failed."""

    def is_refused(statement):
        try:
            connection.execute(statement).fetchall()
        except sqlite3.OperationalError as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_FULL

    with tools.database(service) as connection:
        eventually(lambda: client.act("screens") and is_refused("PRAGMA wal_checkpoint(PASSIVE)"))
        assert any(is_refused("PRAGMA user_version = 0") for _ in range(10_000))


@pytest.mark.skipif(not tools.can_mount(), reason="a small disk takes the right to mount")
def test_a_full_disk_ends_videos_refuses_acts_and_is_recovered_from(make_service):
    service = make_service(SCREEN=SCREEN)
    with tools.small_disk(service.data, "24m"):
        client = service.start().client().in_new_session(record=True, defaults={"target": "desktop"})
        plain = client.in_new_session(defaults={"target": "desktop"})
        probe, filler = Probe(service.client()), service.data / "filler"
        with pytest.raises(OSError) as full:
            filler.write_bytes(bytes(24 << 20))
        assert full.value.errno == errno.ENOSPC
        assert "disk is full" in plain.refused("unavailable", "record", durationMs=100).text
        use_up_the_databases_room(service, plain)
        check_that_only_reads_go_on(service, plain, probe)
        assert any(name.startswith("videos/") for name in tools.unzipped(tools.export(client)))

        filler.unlink()
        plain.act("type", text="kept")
        assert probe.state()["text"] == "kept"
        (video,) = end(client)["videos"]
        assert video["durationMs"] and len(frames(client, video["url"], count=3)) == 3
        eventually(lambda: all(step["status"] != "running" for step in plain.steps()))
        service.stop()

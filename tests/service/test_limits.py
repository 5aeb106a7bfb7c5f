"""Caps follow their settings."""

import pytest

from harness.calls import OpenCall, refusal
from harness.service import Service
from harness.waiting import eventually, eventually_equal

LIMITS = {
    "MAX_BODY_BYTES": 5000,
    "MAX_FILE_BYTES": 20_000,
    "MAX_OUTPUT_BYTES": 2000,
    "MAX_PICTURE_PIXELS": 1_000_000,
    "MAX_TYPE_CHARS": 5,
    "MAX_ENTRIES": 3,
    "MAX_BATCH_STEPS": 2,
    "MAX_BATCH_MS": 2000,
    "MAX_DURATION_MS": 1500,
    "MAX_HOLD_MS": 1000,
    "MAX_JOBS": 2,
    "MAX_STREAMS": 2,
    "MAX_FRAMES": 2,
    "MAX_SESSIONS": 30,
}


@pytest.fixture(scope="module")
def service():
    with Service("--hold-keys-across-calls", **LIMITS).running() as service:
        yield service


def test_health_reports_the_caps(api):
    reported = {name.lower(): value for name, value in api.health()["limits"].items()}
    assert {name: reported[name.replace("_", "").lower()] for name in LIMITS} == LIMITS


def test_bodies_and_output(api):
    api.refused("too_large", "wait", label="x" * 6000)
    result = api.exec("seq 10000")
    assert result["truncated"] and 1900 < len(result["stdout"].encode()) <= 2000


@pytest.mark.parametrize("body", [lambda: b"x" * 20_001, lambda: iter([b"x" * 9000] * 3)], ids=["announced", "chunked"])
def test_too_large_a_file_leaves_the_old_one(api, body):
    api.put("big/file", b"o" * 20_000)
    assert refusal(api.request("PUT", "/v1/files", params={"path": "big/file"}, data=body())) == (413, "too_large")
    assert api.get("big/file") == b"o" * 20_000
    eventually_equal(lambda: api.shell("ls -A big"), "file\n")


def test_a_long_listing_is_read_in_pages(api):
    api.shell("mkdir many && cd many && touch a b c d")
    pages = [api.json("GET", "/v1/files", params={"path": "many", "offset": offset}) for offset in (0, 3)]
    names = [("".join(entry["name"] for entry in page["entries"]), page["truncated"]) for page in pages]
    assert names == [("abc", True), ("d", False)]


def test_text_steps_and_pictures(desktop):
    assert "at most 5" in desktop.refused("invalid_request", "type", text="sixsix").text
    assert "at most 2" in desktop.refused("invalid_request", "batch", steps=[{"action": "windows"}] * 3).text
    assert "1000000" in desktop.refused("invalid_request", "screenshot", scale=1).text


def test_a_duration_is_clamped_with_a_note(api):
    assert "durationMs" in api.act("wait", durationMs=10**9)["notes"][0]


def test_a_batch_ends_at_its_time(api):
    assert api.refused("timeout", "batch", steps=[{"action": "wait", "durationMs": 1500}] * 2)["completed"] < 2


def test_old_frames_are_forgotten(desktop):
    frames = [desktop.act("screenshot", scale=0.1)["frame"]["id"] for _ in range(3)]
    desktop.refused("stale_frame", "move", x=50, y=50, frame=frames[0])
    desktop.act("move", x=50, y=50, frame=frames[1])


def test_what_is_held_across_calls_is_let_go_in_time(desktop, probe):
    desktop.act("key_down", key="shift", settleMs=0)
    desktop.act("mouse_down", settleMs=0, **probe.at("pad"))
    eventually_equal(lambda: probe.state()["held"], [])
    times = {event["kind"]: event["time"] for event in probe.events()}
    assert times["key_up"] - times["key_down"] >= 900 and times["release"] - times["press"] >= 900


def test_jobs(api):
    jobs = [api.exec("sleep 60", background=True)["id"] for _ in range(2)]
    assert api.exec("true").code == "busy"
    for job in jobs:
        api.json("DELETE", f"/v1/exec/{job}")
    eventually(lambda: api.exec("true")["ok"])


def test_streams(service, api):
    unfinished = {"method": "PUT", "body": b"half", "headers": {"Content-Length": "100"}}
    with OpenCall(api, "/v1/files?path=open/a", **unfinished), OpenCall(api, "/v1/files?path=open/b", **unfinished):
        eventually_equal(lambda: len(list(service.home.glob("open/.*"))), 2)
        api.refused("busy", "windows")
        service.client("READ_TOKEN").act("windows")
    eventually(lambda: api.send("windows")["ok"])


def test_sessions(service):
    client = service.client("READ_TOKEN")
    sessions = [client.in_new_session().session for _ in range(30)]
    assert refusal(client.request("POST", "/v1/sessions")) == (429, "busy")
    client.json("POST", f"/v1/sessions/{sessions[0]}/end")
    assert client.request("POST", "/v1/sessions").ok

"""Caps follow their settings."""

import pytest

from harness.calls import OpenCall, refusal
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
def machine_settings():
    return LIMITS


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

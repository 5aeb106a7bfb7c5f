import pytest

from harness.calls import refusal
from harness.client import Client


def test_a_session_from_start_to_end(service):
    fields = {"label": "checkout", "metadata": {"run": [1, None]}}
    client = service.client().in_new_session(**fields)
    path = f"/v1/sessions/{client.session}"
    started = client.json("GET", path)
    assert fields.items() <= started.items() and not started.get("endedAt")
    assert started in client.json("GET", "/v1/sessions")["sessions"]

    ended = client.json("POST", f"{path}/end", json={"outcome": "passed"})
    assert ended["outcome"] == "passed" and ended["endedAt"]
    assert client.json("POST", f"{path}/end", json={"outcome": "failed"}) == ended
    client.refused("conflict", "windows")


def test_a_session_is_not_found_by_another_token(service):
    theirs = service.client("DRIVE_TOKEN").in_new_session().session
    reader = service.client("READ_TOKEN")
    assert refusal(reader.request("GET", f"/v1/sessions/{theirs}")) == (404, "not_found")
    assert refusal(reader.request("POST", f"/v1/sessions/{theirs}/end")) == (404, "not_found")
    Client(service.url, reader.token, theirs).refused("not_found", "windows")
    assert theirs not in reader.request("GET", "/v1/sessions").text
    assert service.client().json("GET", f"/v1/sessions/{theirs}")["id"] == theirs, "the admin reviews everyone's"


def test_the_default_target_is_chromium_unless_the_session_says_otherwise(api, desktop):
    assert "navigate" in api.refused("no_page", "screenshot").text
    assert desktop.act("screenshot", scale=0.1).pictures


def test_each_token_has_a_default_session_with_its_own_frame(service):
    driver, move = service.client("DRIVE_TOKEN"), {"target": "desktop", "x": 50, "y": 50}
    service.client().act("screenshot", target="desktop", scale=0.5)
    driver.refused("frame_required", "move", **move)
    service.client().act("move", **move)
    assert driver.act("cursor_position")["screen"] == pytest.approx({"x": 100, "y": 100}, abs=1)

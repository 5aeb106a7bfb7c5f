"""Every route and action of openapi.yaml, against its guard."""

import re

import pytest
import yaml

from harness.calls import refusal
from harness.client import Client
from harness.contract import OPENAPI

ROUTES = {(method.upper(), path) for path, item in OPENAPI["paths"].items() for method in item}
OPEN = {("GET", path) for path in ["/healthz", "/readyz", "/openapi.yaml", "/", "/live", "/assets/{id}", "/novnc/{id}"]}
OPEN |= {("GET", "/openapi.json"), ("GET", "/docs")}
# A new route counts as closed to the read and drive tokens until it is listed here.
FOR_READERS = {
    ("GET", "/v1/health"),
    ("GET", "/v1/screenshot"),
    ("POST", "/v1/actions"),
    ("GET", "/v1/sessions"),
    ("POST", "/v1/sessions"),
    ("GET", "/v1/sessions/{id}"),
    ("POST", "/v1/sessions/{id}/end"),
    ("GET", "/v1/sessions/{id}/steps"),
    ("GET", "/v1/sessions/{id}/pictures/{name}"),
    ("GET", "/v1/sessions/{id}/export"),
    ("GET", "/v1/events"),
    ("GET", "/v1/recordings"),
    ("GET", "/v1/recordings/{id}"),
    ("GET", "/v1/recordings/{id}/frames"),
    ("POST", "/v1/recordings/{id}/tickets"),
    ("POST", "/v1/live/tickets"),
    ("GET", "/v1/live"),
    ("GET", "/metrics"),
    ("GET", "/v1/token"),
    ("POST", "/mcp"),
    *((method, f"/v1/providers/{name}") for method in ["GET", "POST"] for name in ["anthropic", "openai", "gemini"]),
}
FOR_DRIVERS = FOR_READERS | {("POST", "/v1/replay"), ("POST", "/v1/abort")}
POINT = {"x": 500, "y": 400, "frame": "screen"}
DRIVING = {
    **dict.fromkeys(["click", "double_click", "right_click", "move", "mouse_down", "mouse_up"], POINT),
    **dict.fromkeys(["key", "key_down", "key_up"], {"key": "a"}),
    "drag": {"from": POINT, "to": POINT},
    "scroll": {"direction": "down"},
    "release_all": {},
    "type": {"text": "a"},
    "launch_app": {"app": "mousepad"},
    "focus_window": {"window": "Probe"},
    "batch": {"steps": [{"action": "windows"}, {"action": "key", "key": "a"}]},
}


def ask(client, method, path):
    mcp = {
        "json": {"jsonrpc": "2.0", "id": 1, "method": "ping"},
        "headers": {"Accept": "application/json, text/event-stream"},
    }
    options = mcp if path == "/mcp" else {}
    with client.request(method, re.sub(r"{\w+}", "none", path), stream=path != "/mcp", **options) as response:
        return response


@pytest.mark.parametrize(("method", "path"), sorted(ROUTES - OPEN))
def test_a_route_needs_a_token_with_its_feature(service, method, path):
    for token in [None, "wrong", service.client().token[:-1]]:
        response = ask(Client(service.url, token), method, path)
        assert refusal(response) == (401, "unauthorized") and response.headers["www-authenticate"] == "Bearer"
    for token, allowed in [("READ_TOKEN", FOR_READERS), ("DRIVE_TOKEN", FOR_DRIVERS)]:
        response = ask(service.client(token), method, path)
        if (method, path) in allowed:
            assert response.status_code in (200, 400, 404)
        else:
            assert refusal(response) == (403, "feature_required")


def test_the_open_routes_need_no_token(service):
    anyone = Client(service.url, None)
    assert anyone.json("GET", "/healthz") == anyone.json("GET", "/readyz") == {"ok": True}
    assert yaml.load(anyone.request("GET", "/openapi.yaml").content, yaml.CSafeLoader) == OPENAPI


def test_the_read_token_reads_and_the_drive_token_drives(service, probe):
    reader = service.client("READ_TOKEN").in_new_session(defaults={"target": "desktop"})
    for action in ["screenshot", "windows", "screens", "apps", "cursor_position"]:
        reader.act(action)
    reader.act("batch", steps=[{"action": "windows"}, {"action": "wait", "durationMs": 1}])
    for action, fields in DRIVING.items():
        reader.refused("feature_required", action, **fields)
    assert probe.events() == []
    service.client("DRIVE_TOKEN").act("type", target="desktop", text="a")
    assert probe.state()["text"] == "a"


def test_a_token_counts_in_two_headers_and_nowhere_else(service):
    anyone, token = Client(service.url, None), service.client().token
    assert anyone.request("GET", "/v1/health", headers={"Authorization": f"bearer {token}"}).ok
    assert anyone.request("GET", "/v1/health", headers={"X-Deskhand-Token": token, "Authorization": "Basic eDp5"}).ok
    assert not anyone.request("GET", "/v1/health", params={"token": token}, cookies={"token": token}).ok


def test_other_origins_get_no_cors_and_no_cookie(api):
    headers = {"Origin": "http://other.test", "Access-Control-Request-Method": "POST"}
    for method, path in [("OPTIONS", "/v1/actions"), ("GET", "/v1/health"), ("GET", "/healthz")]:
        names = api.request(method, path, headers=headers).headers
        assert not [name for name in names if name.lower().startswith(("access-control", "set-cookie"))]


def test_an_unknown_route_names_the_nearest(api):
    response = api.request("POST", "/v1/action")
    assert refusal(response) == (404, "not_found") and "POST /v1/actions" in response.json()["error"]["message"]


def test_another_machines_name_is_refused(api):
    api.act("windows", uri=api.health()["name"] + "://")
    api.act("windows", uri="machine-user://")
    api.refused("unknown_machine", "windows", uri="elsewhere://")
    assert api.exec("true", uri="elsewhere://").code == "unknown_machine"
    assert refusal(api.request("GET", "/v1/health", headers={"X-Deskhand-Machine": "x"})) == (404, "unknown_machine")

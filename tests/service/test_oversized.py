"""The limits that no setting changes. Each is refused without waiting for the rest, and harms nobody else."""

import http.client
import io
import json
import socket
import struct
import zipfile
from urllib.parse import urlsplit

import pytest
import websocket

from harness.calls import OpenCall, refusal
from journal.viewer import Viewer

FORM = {"Content-Type": "multipart/form-data; boundary=edge"}
JSON_ROUTES = ["/v1/sessions", "/v1/providers/openai", "/v1/replay", "/mcp"]


@pytest.fixture(autouse=True)
def the_service_still_works(api):
    yield
    api.act("windows")


def connect(client):
    address = urlsplit(client.url)
    return socket.create_connection((address.hostname, address.port), timeout=60)


def status_of(client, request):
    with connect(client) as connection:
        connection.sendall(request)
        answer = http.client.HTTPResponse(connection)
        answer.begin()
        return answer.status


def nested(levels, field):
    return json.loads(f'{{"role": "a", "{field}": ' * (levels - 1) + '{"role": "a"}' + "}" * (levels - 1))


@pytest.mark.parametrize(
    ("head", "status"),
    [
        (b"GET /healthz HTTP/1.1\r\nA: " + b"a" * 200_000 + b"\r\n\r\n", 200),
        ((b"GET /healthz HTTP/1.1\r\nA: " + b"a" * 300_000)[: 256 * 1024], 431),
        (b"GET /healthz HTTP/1.1\r\n" + b"A: a\r\n" * 100 + b"\r\n", 200),
        (b"GET /healthz HTTP/1.1\r\n" + b"A: a\r\n" * 101 + b"\r\n", 431),
        (b"GET /" + b"a" * 65_533 + b" HTTP/1.1\r\n\r\n", 404),
        (b"GET /" + b"a" * 65_534 + b" HTTP/1.1\r\n\r\n", 414),
        (b"\x16\x03\x01\x02\x00\x01\r\n\r\n", 400),
    ],
    ids=["long", "too long", "many", "too many", "long address", "too long an address", "not HTTP"],
)
def test_a_request_head(api, head, status):
    assert status_of(api, head) == status


@pytest.mark.parametrize("header", ["Authorization", "X-Deskhand-Session", "X-Deskhand-Machine", "Idempotency-Key"])
def test_a_long_header_is_not_echoed(api, header):
    response = api.request("POST", "/v1/actions", json={"action": "windows"}, headers={header: "a" * 100_000})
    assert 400 <= response.status_code < 500 and len(response.content) < 3000


@pytest.mark.parametrize("path", JSON_ROUTES)
def test_json_that_is_too_deep_or_too_large(api, path):
    deep = api.request("POST", path, data=b'{"a":' * 100_000)
    assert refusal(deep) == (400, "invalid_request") and "recursion limit" in deep.text
    with OpenCall(api, path, b"{", headers={"Content-Length": str((2 << 20) + 1)}) as call:
        error = call.answer()["error"]
    assert error.get("data", error)["code"] == "too_large"


def test_the_deepest_request_is_tried_and_its_step_can_be_read(desktop, probe):
    desktop.refused("no_match", "click", element=nested(126, "within"), waitMs=0)
    desktop.refused("invalid_request", "find", element=nested(127, "within"))
    assert [step["status"] for step in desktop.steps()] == ["failed", "refused"]
    assert desktop.request("GET", f"/v1/sessions/{desktop.session}/export").ok


def test_metadata_has_a_depth(api):
    assert api.request("POST", "/v1/sessions", json={"metadata": nested(33, "a")}).ok
    assert refusal(api.request("POST", "/v1/sessions", json={"metadata": nested(34, "a")})) == (400, "invalid_request")


@pytest.mark.parametrize(
    "start",
    [
        b"",
        b"--edge\r\nContent-Disposition: ",
        b'--edge\r\nContent-Disposition: form-data; name="options"\r\n\r\n',
    ],
    ids=["before the first part", "in a part's head", "in the options"],
)
def test_only_the_export_of_a_form_may_be_large(api, start):
    headers = FORM | {"Content-Length": str(1 << 30)}
    with OpenCall(api, "/v1/replay", start + b"a" * (4 << 20), headers=headers) as call:
        assert call.answer()["error"]["code"] == "too_large"


@pytest.mark.parametrize("headers", [{}, {"Idempotency-Key": "a large form"}])
def test_a_large_export_in_a_form_is_read_to_its_end(api, headers):
    response = api.request("POST", "/v1/replay", files={"export": bytes(30 << 20)}, headers=headers)
    assert "is not a zip" in response.json()["error"]["message"]


@pytest.mark.parametrize("content", [b"\n" * 1_000_001, b"a" * ((16 << 20) + 1)], ids=["many lines", "a long line"])
def test_an_export_that_unpacks_to_too_much(api, content):
    export = io.BytesIO()
    with zipfile.ZipFile(export, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("steps.jsonl", content)
    response = api.request("POST", "/v1/replay", data=export.getvalue(), headers={"Content-Type": "application/zip"})
    assert refusal(response) == (413, "too_large")


def test_a_viewer_that_announces_too_long_a_message_is_dropped(api):
    viewer = Viewer(api)
    masked_binary_frame = struct.pack(">BBQ4x", 0x82, 0xFF, (2 << 20) + 1)
    viewer.socket.sock.sendall(masked_binary_frame)
    with pytest.raises((AssertionError, ConnectionError, websocket.WebSocketConnectionClosedException)):
        viewer.read(1)


def test_tickets_have_a_cap(api):
    made = api.json("POST", "/v1/tokens", json={"name": "collector", "features": ["machine.read"]})
    send = {"url": api.url + "/v1/live/tickets", "headers": {"Authorization": f"Bearer {made['token']}"}}
    statuses = [api.http.post(**send, json={"ttlSeconds": 3600}, timeout=60).status_code for _ in range(1001)]
    assert statuses == [200] * 1000 + [429]
    assert api.request("POST", "/v1/live/tickets").ok


def test_clients_that_stop_sending_hold_up_nobody_and_are_given_up_on(api):
    silent = [connect(api) for _ in range(200)]
    for connection in silent:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nA:")
    with OpenCall(api, "/v1/actions", b"{", headers={"Content-Length": "100"}) as call:
        api.act("windows")
        assert call.answer()["error"]["message"] == "body: timed out before all of it arrived"
    for connection in silent:
        connection.close()

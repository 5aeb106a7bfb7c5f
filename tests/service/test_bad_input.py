import pytest

from harness.calls import OpenCall, refusal
from harness.client import Result
from harness.probe import Probe

ON = {"x": 400, "y": 300, "frame": "screen"}
OFF = {"x": 1920, "y": 300, "frame": "screen"}
INVALID, OUTSIDE = "invalid_request", "out_of_bounds"


@pytest.fixture(scope="module")
def watcher(service):
    return Probe(service.client())


@pytest.fixture(autouse=True)
def nothing_is_sent(watcher):
    watcher.forget()
    yield
    assert watcher.events() + watcher.events("motion") == []


@pytest.mark.parametrize(
    ("action", "fields", "code", "said"),
    [
        ("clik", ON, INVALID, 'The nearest is "click"'),
        ("click", ON | {"buton": "left"}, INVALID, 'buton: unknown field "buton". The nearest is "button"'),
        ("click", ON | {"button": "lft"}, INVALID, "button:"),
        ("click", ON | {"x": "400"}, INVALID, "x:"),
        ("click", ON | {"count": 1000}, INVALID, "count:"),
        ("click", ON | {"modifiers": ["nosuchkey"]}, INVALID, "modifiers"),
        ("click", ON | {"capture": {"scale": 0}}, INVALID, "capture.scale:"),
        ("click", ON | {"timeoutMs": 0}, INVALID, "timeoutMs:"),
        ("click", {"x": 400}, INVALID, "y:"),
        ("click", OFF, OUTSIDE, "x"),
        ("click", ON | {"y": -1}, OUTSIDE, "y"),
        ("click", ON | {"x": 1e300}, OUTSIDE, "x"),
        ("click", {"target": "desktop", "selector": "#a"}, "unsupported", "selector"),
        ("drag", {"from": ON, "to": OFF}, OUTSIDE, "to"),
        ("drag", {"from": ON, "to": ON, "waypoints": [ON, OFF]}, OUTSIDE, "waypoints[1]"),
        ("scroll", ON | {"direction": "down", "amount": 10**9}, INVALID, "amount:"),
        ("type", {"text": "a" * 20_001}, INVALID, "text:"),
        ("type", {"text": "a\0b"}, INVALID, "text:"),
        ("type", {"text": None}, INVALID, "text:"),
        ("type", {"text": "a", "window": "No such title"}, "no_match", "window:"),
        ("key", {"key": ""}, INVALID, "key:"),
        ("key", {"key": "a", "repeat": 10**12}, INVALID, "repeat:"),
        ("screenshot", {"scale": 16}, INVALID, "scale:"),
        ("screenshot", {"scale": -1}, INVALID, "scale:"),
        ("screenshot", {"region": {"x": 0, "y": 0, "width": 10**9, "height": 1}}, INVALID, "region.width:"),
        ("screenshot", {"region": {"x": 5000, "y": 0, "width": 9, "height": 9}}, OUTSIDE, "region"),
        ("batch", {"steps": [{"action": "key", "key": "a"}, {"action": "type"}]}, INVALID, "steps[1].text:"),
        ("batch", {"steps": [{"action": "key", "key": "a"}] * 26}, INVALID, "steps:"),
        ("batch", {"steps": [{"action": "batch", "steps": [{"action": "key", "key": "a"}]}]}, INVALID, "steps[0]"),
    ],
)
def test_a_bad_field_is_named(desktop, action, fields, code, said):
    result = desktop.refused(code, action, **fields)
    assert said in result.error["message"] and len(result.text) < 1000
    assert result.error["details"]["field"] and result.error["remedy"]


@pytest.mark.parametrize("path", ["/v1/actions", "/v1/exec"])
@pytest.mark.parametrize(
    "body",
    [b'{"action": "key", "key": "a"', b"[]", b"null", b"\xff\xfe", b"[" * 100_000, b'{"text": "\\ud800"}'],
    ids=["cut off", "array", "null", "not UTF-8", "deep", "half a surrogate pair"],
)
def test_a_broken_body_is_refused_in_the_envelope(api, path, body):
    result = Result(api.request("POST", path, data=body))
    assert (result.code, result.error["details"]["field"]) == (INVALID, "body")


def test_a_huge_body_is_refused_before_it_is_sent(api):
    with OpenCall(api, "/v1/actions", b"{", headers={"Content-Length": str(10**12)}) as call:
        assert call.answer()["error"]["code"] == "too_large"


def test_a_client_that_sends_all_of_a_huge_body_still_gets_the_refusal(api):
    assert api.refused("too_large", "type", text="a" * 20_000_000).status == 413


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("/v1/exec", {}, "command"),
        ("/v1/exec", {"command": "true", "timeout": 5}, "timeout"),
        ("/v1/exec", {"command": "true\0"}, "command"),
        ("/v1/exec", {"command": "true", "env": {"A": 1}}, "env.A"),
        ("/v1/exec", {"command": "true", "env": {"A=B": ""}}, "env"),
        ("/v1/exec", {"command": "true", "env": {"A": "x" * 500_000}}, "env"),
        ("/v1/sessions", {"defaults": {"target": "phone"}}, "defaults.target"),
        ("/v1/sessions", {"metadata": {"a": "x" * 100_000}}, "metadata"),
    ],
)
def test_other_routes_name_the_field_too(api, path, body, field):
    response = api.request("POST", path, json=body)
    assert refusal(response) == (400, INVALID) and response.json()["error"]["details"]["field"] == field


def test_null_means_absent(desktop):
    assert desktop.act("screenshot", scale=None, window=None, target=None)["frame"]["scale"] == 0.75

import pytest

from harness.calls import OpenCall, refusal
from harness.probe import Probe

ON = {"x": 400, "y": 300, "frame": "screen"}
OFF = {"x": 1920, "y": 300, "frame": "screen"}
INVALID, OUTSIDE = "invalid_request", "out_of_bounds"


@pytest.fixture(scope="module")
def watcher(service):
    probe = Probe(service.client())
    yield probe
    probe.close()


@pytest.fixture(autouse=True)
def nothing_is_sent(watcher):
    watcher.forget()
    yield
    assert watcher.events() + watcher.events("motion") == []


@pytest.mark.parametrize(
    ("action", "fields", "code", "said"),
    [
        ("click", ON | {"buton": "left"}, INVALID, 'buton: unknown field "buton". The nearest is "button"'),
        ("click", OFF, OUTSIDE, "x"),
    ],
)
def test_a_bad_field_is_named(desktop, action, fields, code, said):
    result = desktop.refused(code, action, **fields)
    assert said in result.error["message"] and len(result.text) < 1000
    assert result.error["details"]["field"] and result.error["remedy"]


def test_a_huge_body_is_refused_before_it_is_sent(api):
    with OpenCall(api, "/v1/actions", b"{", headers={"Content-Length": str(10**12)}) as call:
        assert call.answer()["error"]["code"] == "too_large"


def test_a_client_that_sends_all_of_a_huge_body_still_gets_the_refusal(api):
    assert api.refused("too_large", "type", text="a" * 20_000_000).status == 413


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"command": "true\0"}, "command"),
        ({"command": "true", "env": {"A=B": ""}}, "env"),
        ({"command": "true", "env": {"A": "x" * 500_000}}, "env"),
    ],
)
def test_a_command_that_cannot_be_started_names_the_field_too(api, body, field):
    response = api.request("POST", "/v1/exec", json=body)
    assert refusal(response) == (400, INVALID) and response.json()["error"]["details"]["field"] == field

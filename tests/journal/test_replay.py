"""Sessions that are recorded on one machine and run again on another, where things lie elsewhere."""

import json

import pytest

from harness.calls import refusal
from harness.client import Client
from harness.pages import logged, screen_point
from harness.service import Service
from harness.trees import named, ref_of
from harness.waiting import eventually
from journal.tools import export, info, outcomes, unique, unzipped

SHOP = """<title>Shop</title><script>log = []; onclick = e => e.target.id && log.push(e.target.id)</script>
<div style="margin: %dpx"><button id=first>Add</button><button id=second>Add</button><button id=pay>Pay</button>
<button id=help>Help</button><input aria-label=Name oninput="document.body.dataset.name = value">
<input type=password aria-label=Word></div>"""


@pytest.fixture(scope="module")
def elsewhere():
    with Service(SCREEN="1400x1000").running() as service:
        yield service.client()


def send(client, content, **options):
    if options:
        return client.request("POST", "/v1/replay", files={"export": content, "options": (None, json.dumps(options))})
    return client.request("POST", "/v1/replay", data=content, headers={"Content-Type": "application/zip"})


def passes(response):
    replayed = response.json()
    assert replayed.get("ok") and replayed["completed"] == replayed["total"] > 0, replayed
    return replayed


def click_what_is_seen(client, place):
    """The tree behind a picture is read while an agent thinks. A move shows when it has been."""

    def is_named():
        client.act("screenshot", target=place.get("target", "chromium"), scale=0.1)
        client.act("wait", durationMs=300)
        client.act("move", settleMs=2000, **place)
        return client.steps()[-1]["hits"][0].get("name")

    for _ in range(2):
        eventually(is_named)
    client.act("click", **place)


def centre(client, **element):
    box = client.act("find", **element)["nodes"][0]["bounds"]
    return {"x": box["x"] + box["width"] // 2, "y": box["y"] + box["height"] // 2, "frame": "screen"}


def test_refs_and_pixels_in_a_page_follow_a_new_layout(recorded, elsewhere, web):
    recorded.act("navigate", url=web.page(SHOP % 10, "/shop"))
    recorded.act("click", ref=recorded.act("find", element=named("button", "Add"))["nodes"][1]["ref"])
    click_what_is_seen(recorded, centre(recorded, selector="#pay"))
    recorded.act("batch", steps=[{"action": "fill", "ref": ref_of(recorded, "textbox", "Name"), "value": "Zoë"}])
    click_what_is_seen(recorded, screen_point(recorded, "#help"))
    recorded.refused("no_match", "click", element=named("button", "Leave"), waitMs=0)
    recorded.refused("key_denied", "key", key="alt+f4")
    logged(recorded, ["second", "pay", "help"])

    web.page(SHOP % 150, "/shop")
    replayed = passes(send(elsewhere, export(recorded)))
    logged(elsewhere, ["second", "pay", "help"])
    assert elsewhere.evaluate("document.body.dataset.name") == "Zoë" and replayed["skipped"] == []
    own = Client(elsewhere.url, elsewhere.token, replayed["session"])
    assert info(own)["outcome"] == "passed" and {step["door"] for step in own.steps()} == {"replay"}


def test_an_editor_with_menus_and_a_dialog_in_a_session_that_is_not_recorded(desktop, elsewhere):
    name = unique()
    window = desktop.act("launch_app", app="mousepad")["window"]["id"]
    desktop.act("move_window", window=window, x=40, y=60)
    desktop.act("type", window=window, text="one\ntwo")
    desktop.act("click", ref=ref_of(desktop, "menuitem", "File"))
    desktop.act("click", ref=ref_of(desktop, "menuitem", "Save As"))
    desktop.act("wait", until={"title": "Save As"}, durationMs=30_000)
    desktop.act("fill", element=named("textbox", "Name"), value=f"~/{name}.txt", waitMs=20_000)
    desktop.act("key", key="enter")
    desktop.act("wait", until={"title": f"{name}.txt"}, durationMs=30_000)
    assert desktop.act("close_window", window=window)["closed"]
    assert passes(send(elsewhere, export(desktop), ignoreTitles=True))["skipped"] == []
    assert elsewhere.get(f"{name}.txt") == b"one\ntwo"


def test_secrets_are_asked_for_before_anything_is_done(api, elsewhere, web):
    word, value, name = unique(), unique(), unique()
    api.act("navigate", url=web.page(SHOP % 10, "/secrets"))
    api.act("type", element={"name": "Word"}, text=word, label="log in")
    api.shell(f"echo {word} $A >{name}", env={"A": value})
    api.put("skipped", "")
    _, typed, command, put = (step["id"] for step in api.steps())

    error = send(elsewhere, export(api)).json()["error"]
    names = [typed, f"{command}.command", f"{command}.env.A"]
    assert sorted(each["name"] for each in error["details"]["needed"]) == sorted(names)
    assert len(web.requests_to("/secrets")) == 1
    replayed = passes(send(elsewhere, export(api), secrets={typed: word, names[2]: value}))
    assert [each["step"] for each in replayed["skipped"]] == [put]
    assert elsewhere.evaluate("document.querySelector('[type=password]').value") == word
    assert elsewhere.get(name).decode().split() == [word, value]
    again = b"".join(unzipped(export(Client(elsewhere.url, elsewhere.token, replayed["session"]))).values())
    assert word.encode() not in again and value.encode() not in again


def test_it_stops_at_the_first_difference(service, api, web):
    name = unique()
    api.act("navigate", url=web.page(SHOP % 10, "/shop"), settleMs=5000)
    api.act("click", element=named("button", "Pay"), waitMs=500)
    api.shell(f"echo ran >>{name}")
    web.page(SHOP % 10, "/shop", status=404)
    replayed = service.client().json("POST", "/v1/replay", json={"session": api.session})
    difference = replayed["difference"]
    assert (replayed["ok"], replayed["completed"], replayed["total"]) == (False, 0, 3)
    assert (difference["step"], difference["field"], difference["actual"]) == (api.steps()[0]["id"], "httpStatus", 404)
    assert api.get(name) == b"ran\n"


def test_it_runs_in_a_named_session_with_that_tokens_features(service, api):
    name = unique()
    api.shell(f"mkdir {name}")
    assert refusal(send(service.client("DRIVE_TOKEN"), export(api))) == (403, "feature_required")
    own = api.in_new_session()
    assert own.json("POST", "/v1/replay", json={"session": api.session})["difference"]["field"] == "exitCode"
    assert outcomes(own) == [("exec", "failed")] and not info(own).get("endedAt")

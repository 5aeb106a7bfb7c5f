"""Sessions that are recorded on one machine and run again on another, where things lie elsewhere."""

import io
import json
import zipfile

import pytest

from harness.calls import OpenCall, refusal
from harness.client import Client
from harness.pages import logged, only_one_tab, screen_point
from harness.probe import Probe
from harness.service import Service
from harness.trees import Form, named, ref_of
from harness.waiting import eventually
from journal.tools import export, info, lines_of, outcomes, unique, unzipped

SHOP = """<title>Shop</title><script>log = []; onclick = e => e.target.id && log.push(e.target.id)</script>
<div style="margin: %dpx"><button id=first>Add</button><button id=second>Add</button><button id=pay>Pay</button>
<button id=help>Help</button><input aria-label=Name oninput="document.body.dataset.name = value">
<input type=password aria-label=Word></div>"""


@pytest.fixture(scope="module")
def elsewhere():
    with Service(SCREEN="1400x1000", MAX_FILE_BYTES=20 << 20).running() as service:
        yield service.client()


def send(client, content, **options):
    if options:
        return client.request("POST", "/v1/replay", files={"export": content, "options": (None, json.dumps(options))})
    return client.request("POST", "/v1/replay", data=content, headers={"Content-Type": "application/zip"})


def passes(response):
    replayed = response.json()
    assert replayed.get("ok") and replayed["completed"] == replayed["total"] > 0, replayed
    return replayed


def zipped(text, name="steps.jsonl"):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, text)
    return content.getvalue()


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


def test_an_application_that_has_moved(service, recorded, elsewhere):
    then = Form(service.client(), "gtk3")
    now = Form(elsewhere, "gtk3")
    try:
        elsewhere.act("move_window", x=600, y=120)
        recorded.act("click", ref=ref_of(recorded, "checkbox", "Agree", target="desktop"))
        click_what_is_seen(recorded, {"target": "desktop"} | centre(recorded, target="desktop", element={"name": "Go"}))
        deletes = recorded.act("find", target="desktop", element=named("button", "Delete"))["nodes"]
        recorded.act("click", ref=deletes[2]["ref"])
        content = export(recorded)
        assert not send(elsewhere, content).json()["ok"] and "Agree" not in now.received(), "its title is another"
        passes(send(elsewhere, content, ignoreTitles=True))
        now.got("Deleted", "Item 2")
        assert now.received()["Agree"] and now.received()["Go"]
    finally:
        then.close()
        now.close()


def test_drags_and_held_keys_follow_their_window(recorded, elsewhere, probe):
    def received(probe):
        left, top = probe.point("pad")
        return [
            (event["kind"], event["held"], event.get("key") or [event["at"][0] - left, event["at"][1] - top])
            for event in probe.events()
        ]

    recorded.act("focus_window", window=probe.window()["id"])
    places = {"from": probe.at("pad", -40), "to": probe.at("pad", 50, 30), "waypoints": [probe.at("pad", 0, 60)]}
    recorded.act("drag", target="desktop", **places)
    held = [{"action": "key_down", "key": "shift"}, {"action": "click", **probe.at("pad", 9, 9)}]
    recorded.act("batch", target="desktop", steps=held)
    recorded.act("scroll", target="desktop", direction="down", amount=1, **probe.at("pad", -5, -5))

    there = Probe(elsewhere)
    try:
        elsewhere.act("move_window", x=500, y=420)
        there.widgets = there.state()["widgets"]
        passes(send(elsewhere, export(recorded)))
        assert received(there) == received(probe) and ("press", ["shift"], [9, 9]) in received(there)
    finally:
        there.close()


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


def test_a_drag_by_refs_and_a_namesake_out_of_view(recorded, elsewhere, web):
    rows = "".join(f"<p style='height: 300px'><button onclick='log.push({row})'>Open</button>" for row in range(9))
    board = """<title>Board</title><script>log = []</script><div style="margin-left: %dpx">
        <button draggable=true>Card</button><button ondragover="return false" ondrop="log.push('dropped')">Done</button>
        </div>"""
    recorded.act("navigate", url=web.page(board % 10 + rows, "/board"))
    places = {"from": {"ref": ref_of(recorded, "button", "Card")}, "to": {"ref": ref_of(recorded, "button", "Done")}}
    recorded.act("drag", **places)
    refs = [node["ref"] for node in recorded.act("find", element=named("button", "Open"))["nodes"]]
    for row in [7, 6, 1]:
        recorded.act("click", ref=refs[row])
    logged(recorded, ["dropped", 7, 6, 1])
    web.page(board % 200 + rows, "/board")
    passes(send(elsewhere, export(recorded)))
    logged(elsewhere, ["dropped", 7, 6, 1])


def test_tabs_have_other_ids(recorded, elsewhere, web):
    for client in [recorded, elsewhere]:
        client.in_new_session().act("new_tab", url="about:blank")
        only_one_tab(client.in_new_session())
    elsewhere.act("close_tab", tab=elsewhere.act("new_tab", url="about:blank")["tab"]["id"])
    shop = web.page(SHOP % 10)
    first = recorded.act("navigate", url=web.page(f"<title>First</title><a href={shop} target=_blank>Open</a>"))
    opened = recorded.act("click", element=named("link", "Open"), settleMs=3000)["newTab"]["id"]
    third = recorded.act("new_tab", url=web.page("<title>Third</title>"))["tab"]["id"]
    recorded.act("click", tab=opened, selector="#pay")
    recorded.act("close_tab", tab=third)
    recorded.act("switch_tab", tab=recorded.act("tabs")["tabs"][0]["id"])
    passes(send(elsewhere, export(recorded)))
    tabs = elsewhere.act("tabs")["tabs"]
    assert [(tab["title"], tab["active"]) for tab in tabs] == [(first["title"], True), ("Shop", False)]
    logged(elsewhere, ["pay"], tab=tabs[1]["id"])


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


@pytest.mark.parametrize(
    ("page", "status", "field", "completed", "actual"),
    [
        (SHOP.replace("Pay", "Buy"), 200, "outcome", 1, "no_match"),
        (SHOP, 404, "httpStatus", 0, 404),
        (SHOP.replace("Shop", "Closed"), 200, "title", 0, "Closed"),
    ],
)
def test_it_stops_at_the_first_difference(service, api, web, page, status, field, completed, actual):
    name = unique()
    api.act("navigate", url=web.page(SHOP % 10, "/shop"), settleMs=5000)
    api.act("click", element=named("button", "Pay"), waitMs=500)
    api.shell(f"echo ran >>{name}")
    web.page(page % 10, "/shop", status=status)
    replayed = service.client().json("POST", "/v1/replay", json={"session": api.session})
    difference = replayed["difference"]
    assert (replayed["ok"], replayed["completed"], replayed["total"]) == (False, completed, 3)
    assert (difference["step"], difference["field"], difference["actual"]) == (
        api.steps()[completed]["id"],
        field,
        actual,
    )
    assert api.get(name) == b"ran\n"


def test_it_runs_in_a_named_session_with_that_tokens_features(service, api):
    name = unique()
    api.shell(f"mkdir {name}")
    assert refusal(send(service.client("DRIVE_TOKEN"), export(api))) == (403, "feature_required")
    own = api.in_new_session()
    assert own.json("POST", "/v1/replay", json={"session": api.session})["difference"]["field"] == "exitCode"
    assert outcomes(own) == [("exec", "failed")] and not info(own).get("endedAt")


def test_a_keyed_replay_runs_once(service, api):
    name = unique()
    api.shell(f"echo ran >>{name}")
    call = {"data": export(api), "headers": {"Content-Type": "application/zip", "Idempotency-Key": name}}
    first, second = (passes(service.client().request("POST", "/v1/replay", **call)) for _ in range(2))
    assert first == second and api.get(name) == b"ran\n" * 2


def test_it_stops_when_its_client_leaves(service, api):
    name = unique()
    api.shell(f"mkdir {name} || sleep 60")
    api.shell(f"echo ran >>{name}/log")
    with OpenCall(service.client(), "/v1/replay", {"session": api.session}):
        newest = lambda: api.json("GET", "/v1/sessions")["sessions"][0]  # noqa: E731
        eventually(lambda: newest()["stepCount"] == 1)
    eventually(lambda: newest().get("outcome") == "aborted")
    assert api.get(f"{name}/log") == b"ran\n"


def test_broken_and_oversized_exports_do_nothing(api, elsewhere):
    api.shell("touch replayed")
    whole = export(api)
    header, step = lines_of(unzipped(whole))

    def lines(*values):
        return zipped("\n".join(map(json.dumps, values)))

    for content, code, cause in [
        (b"", "invalid_request", "not a zip"),
        (whole[: len(whole) // 2], "invalid_request", "not a zip"),
        (zipped("", "other.txt"), "invalid_request", "no steps.jsonl"),
        (zipped(""), "invalid_request", "line 1"),
        (zipped(b"\xff\xfe"), "invalid_request", "line 1"),
        (lines(header | {"version": 2}, step), "invalid_request", "newer"),
        (lines(header, step, {"id": 1}), "invalid_request", "line 3"),
        (lines(header, step, step | {"label": "x" * (17 << 20)}), "too_large", "line 3"),
        (lines(header, *[step] * 20_001), "too_large", "20000"),
        (bytes(21 << 20), "too_large", "cap"),
    ]:
        error = send(elsewhere, content).json()["error"]
        assert error["code"] == code and cause in error["message"], error
    assert refusal(send(elsewhere, bytes(21 << 20), ignoreTitles=True)) == (413, "too_large")
    for response in [
        send(elsewhere, whole, session="s_1"),
        send(elsewhere, whole, secret={}),
        elsewhere.request("POST", "/v1/replay"),
    ]:
        assert refusal(response) == (400, "invalid_request")
    assert elsewhere.request("GET", "/v1/files?path=replayed").status_code == 404


def test_an_edited_export_passes_the_same_gates(api, elsewhere):
    api.act("key", target="desktop", key="shift")
    header, step = lines_of(unzipped(export(api)))
    edited = [header, step | {"request": {"action": "key", "key": "alt+f4"}, "newField": 1}]
    assert send(elsewhere, zipped("\n".join(map(json.dumps, edited)))).json()["difference"]["actual"] == "key_denied"


def test_a_keyed_form_is_the_same_call_with_another_boundary(api, elsewhere):
    name, key = unique(), {"Idempotency-Key": unique()}
    api.shell(f"echo ran >>{name}")
    content = export(api)

    def send_form(options):
        return elsewhere.request("POST", "/v1/replay", files={"export": content, "options": options}, headers=key)

    assert passes(send_form("{}")) == send_form("{}").json()
    assert refusal(send_form('{"ignoreTitles": true}')) == (409, "conflict")
    assert elsewhere.get(name) == b"ran\n"


@pytest.mark.parametrize(("part", "times", "status"), [("{not json", 1, 400), ("[1]", 1, 400), (" ", 2_200_000, 413)])
def test_bad_options_in_a_form_are_named(api, part, times, status):
    response = api.request("POST", "/v1/replay", files={"export": b"", "options": part * times})
    assert (response.status_code, response.json()["error"]["details"]["field"]) == (status, "options")

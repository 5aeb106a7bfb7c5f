"""The browser's own windows are reported and answered as a page's dialogs are."""

import base64

import pytest

from harness.pages import logged, tabs
from harness.waiting import eventually

BUTTONS = "<button id=ask onclick='{}'>Ask</button><button id=other onclick='log.push(`other`)'>Other</button>"


def raised(api, kind):
    """On a busy machine a prompt may come after the reply, and a later one then tells of it."""
    result = api.act("click", selector="#ask", settleMs=2000)
    dialog = result.get("dialog") or eventually(lambda: api.act("evaluate", expression="0").get("dialog"))
    assert dialog["type"] == kind
    return dialog


@pytest.mark.parametrize(
    ("kind", "script"),
    [
        ("passkey", "navigator.credentials.get({publicKey: {challenge: new Uint8Array(9)}})"),
        ("sharing", "navigator.mediaDevices.getDisplayMedia()"),
    ],
)
def test_input_that_a_prompt_would_swallow_is_refused(api, show, kind, script):
    show(
        BUTTONS.format(script + ".catch(e => log.push(e.name))") + "<input><select><option>A<option>B", host="localhost"
    )
    assert "Cancel" in raised(api, kind)["buttons"]
    for request in [
        {"action": "click", "selector": "#other"},
        {"action": "click", "x": 70, "y": 18, "frame": "screen"},
        {"action": "key", "key": "a"},
        {"action": "type", "selector": "input", "text": "a"},
        {"action": "fill", "selector": "select", "value": "B"},
    ]:
        assert api.refused("dialog_open", **request).error["details"]["dialog"]["type"] == kind
    api.act("dialog", accept=False)
    logged(api, ["NotAllowedError"])
    api.act("click", selector="#other")
    logged(api, ["NotAllowedError", "other"])


@pytest.mark.parametrize(("answer", "state"), [({}, "granted"), ({"text": "Never allow"}, "denied")])
def test_a_permission_prompt_lets_input_pass_and_takes_an_answer(api, show, answer, state):
    show(BUTTONS.format("navigator.geolocation.getCurrentPosition(() => 0)"))
    assert "location" in raised(api, "permission")["message"]
    assert "dialog" not in api.act("click", selector="#other")
    assert "permission prompt" in api.act("read_a11y").text
    api.act("dialog", **answer)
    eventually(lambda: api.evaluate("(await navigator.permissions.query({name: 'geolocation'})).state") == state)


def test_accepting_allows_where_block_comes_first(api, show):
    show(BUTTONS.format("navigator.clipboard.readText()"))
    assert raised(api, "permission")["buttons"][-2:] == ["Block", "Allow"]
    api.act("dialog")
    eventually(lambda: api.evaluate("(await navigator.permissions.query({name: 'clipboard-read'})).state") == "granted")


def test_a_login_is_entered_and_never_stored(api, web, show):
    def guarded(request):
        is_known = request.headers["Authorization"] == "Basic " + base64.b64encode(b"ada:dummy:Pass9").decode()
        request.answer("<title>In</title>", status=200 if is_known else 401, headers={"WWW-Authenticate": "Basic"})

    show("")
    refusal = api.refused("navigation_failed", "navigate", url=web.route(guarded))
    assert refusal.error["details"]["httpStatus"] == 401
    eventually(lambda: "login prompt" in api.act("read_a11y").text)
    api.act("dialog", text="ada:dummy:Pass9")
    api.act("wait", until={"title": "In"}, durationMs=20_000)
    assert "Pass9" not in str(api.steps())


def picker_windows(api):
    return [window for window in api.windows() if window["title"] == "Open File"]


def test_a_file_picker_is_given_files_or_closed(api, web, show):
    show("<input id=ask type=file onchange='log.push(files[0].name)'>")
    assert "upload" in api.act("click", selector="#ask").text
    api.act("upload", paths=api.put("letter.txt", "x"))
    logged(api, ["letter.txt"])
    assert not picker_windows(api)
    for closing in [{"action": "dialog", "accept": False}, {"action": "navigate", "url": web.page("")}]:
        raised(api, "filechooser")
        api.act(**closing)
        assert not picker_windows(api)
    api.refused("invalid_request", "upload", paths="letter.txt")


def test_a_blocked_pop_up_is_reported_and_can_be_opened(api, web, show):
    url = web.page("<title>Receipt</title>")
    show(f"<script>window.open('{url}')</script>")
    eventually(lambda: "blocked pop-up" in api.act("read_a11y").text)
    api.act("dialog")
    eventually(lambda: [tab["url"] for tab in tabs(api)][1:] == [url])

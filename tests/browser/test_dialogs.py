"""A page's dialogs are state, never a hang."""

import pytest

from harness.pages import LOG, front_tab, logged
from harness.waiting import eventually


@pytest.mark.parametrize(
    ("kind", "answer", "expected"),
    [
        ("confirm", {"accept": True}, True),
        ("confirm", {"accept": False}, False),
        ("prompt", {"text": "Жук"}, "Жук"),
        ("prompt", {}, "offered"),
        ("prompt", {"accept": False}, None),
    ],
)
def test_a_click_returns_with_its_dialog(api, show, kind, answer, expected):
    show(f"<button onclick='log.push({kind}(`Sure?`, `offered`))'>Go</button>")
    assert api.act("click", selector="button")["dialog"] == {"type": kind, "message": "Sure?"}
    for action in "read_text", "screenshot":
        api.refused("dialog_open", action)
    api.refused("dialog_open", "click", selector="button")
    api.act("dialog", **answer)
    logged(api, [expected])


def test_an_alert_while_loading_and_another_after_it(api, web):
    url = web.page("<script>alert('One'); alert('Two')</script>Loaded")
    assert api.act("navigate", url=url)["dialog"]["message"] == "One"
    assert api.act("dialog", settleMs=2000)["dialog"]["message"] == "Two"
    api.act("dialog")
    assert api.act("wait_for_text", text="Loaded")["condition"]


@pytest.mark.parametrize("by_link", [False, True])
def test_a_prompt_on_leaving(api, web, show, by_link):
    away = web.page("Away")
    show(f"<a href={away}>Stay</a> <input><script>onbeforeunload = event => event.preventDefault()</script>")
    api.act("click", selector="input")
    for accept, text in (False, "Stay"), (True, "Away"):
        result = api.act("click", selector="a") if by_link else api.act("navigate", url=away)
        assert result["dialog"]["type"] == "beforeunload"
        api.act("dialog", accept=accept)
        assert api.act("read_text")["text"] == text


def test_a_dialog_from_a_cross_origin_frame(api, web, show):
    frame = web.page("<button onclick='this.textContent = confirm(`Inner`)'>Go</button>", host="localhost")
    show(f"<iframe src={frame}></iframe>")
    assert api.act("click", selector="button")["dialog"]["message"] == "Inner"
    api.act("dialog")
    assert api.act("read_text")["text"] == "true"


def test_a_dialog_from_evaluate_or_a_key(api, show):
    show("<input onkeydown='event.key == `Enter` && alert(this.value)'>")
    assert api.act("evaluate", expression="alert('Script')")["dialog"]["message"] == "Script"
    api.act("dialog")
    assert api.act("type", selector="input", text="Typed\n")["dialog"]["message"] == "Typed"
    api.act("dialog")
    api.refused("conflict", "dialog")


def test_a_dialog_answered_on_the_desktop_is_gone(api, desktop, show):
    show("<button onclick='log.push(confirm(`Sure?`))'>Go</button>")
    api.act("click", selector="button")
    eventually(lambda: desktop.act("key", key="Escape") and api.send("read_text")["ok"])
    logged(api, [False])


def test_input_under_the_prompt_for_another_application_is_refused(api, desktop, show):
    show("<a href=someapp:call>Call</a> <button onclick=log.push(1)>Go</button>")
    api.act("click", selector="a")
    assert "open this application" in eventually(lambda: api.refused("dialog_open", "key", key="x")).text
    api.refused("dialog_open", "click", selector="button")
    eventually(lambda: desktop.act("key", key="Escape") and api.act("click", selector="button"))
    logged(api, [1])


def test_a_tab_with_a_dialog_can_be_closed(api, web, show):
    first = show("First")
    api.act("new_tab", url=web.page(LOG + "<script>alert(1)</script>"))
    api.act("close_tab")
    assert front_tab(api)["url"] == first

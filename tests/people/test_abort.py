"""Abort says what had landed, and leaves nothing held."""

import contextlib

import pytest

from harness.calls import OpenCall, open_act
from harness.waiting import eventually, eventually_equal
from people.supervising import running

PAGE = """<textarea autofocus style="width: 300px; height: 100px"></textarea><script>
    held = new Set();
    onkeydown = (event) => { held.add(event.code) };
    onkeyup = (event) => { held.delete(event.code) };
    onmousedown = () => { held.add("button"); fetch("/pressed") };
    onmouseup = () => { held.delete("button") };
</script>"""
LONG_TEXT = ("Stop This, Please! " * 1100)[:20_000]


class Window:
    def __init__(self, probe):
        self.state, self.presses = probe.state, lambda: probe.events("press")
        self.fields, self.start, self.end = {"target": "desktop"}, probe.at("pad"), probe.at("pad", 90)


class Page:
    def __init__(self, agent, web):
        self.agent, self.fields = agent, {"target": "chromium"}
        self.presses = lambda: web.requests_to("/pressed")
        self.start, self.end = ({"x": x, "y": 300, "frame": "screen"} for x in (100, 400))
        agent.act("navigate", url=web.page(PAGE))
        agent.act("focus", selector="textarea")

    def state(self):
        return self.agent.evaluate("({text: document.querySelector('textarea').value, held: [...held]})")


@pytest.fixture(params=["desktop", "chromium"])
def app(request, agent, web):
    return Window(request.getfixturevalue("probe")) if request.param == "desktop" else Page(agent, web)


def abort(person, call):
    """What the abort reports of the call, which must say the same itself."""
    (aborted,) = person.client.json("POST", "/v1/abort")["aborted"]
    error = call.answer()["error"]
    assert error["code"] == "aborted" and error["details"].get("typed", 0) == (aborted.get("typed") or 0)
    return aborted


@pytest.mark.parametrize(
    "text, delay",
    [(LONG_TEXT, 0), (LONG_TEXT, 5), ("".join(map(chr, range(0x4E00, 0x6000))), 0)],
    ids=["bursts", "paced", "borrowed"],
)
def test_typing_stops_at_the_count_that_is_reported(agent, person, app, text, delay):
    with open_act(agent, "type", text=text, delayMs=delay, **app.fields) as call:
        agent.act("wait_for_text", text=text[:3], timeoutMs=20_000, **app.fields)
        aborted = abort(person, call)
    assert aborted["sent"] and aborted["session"] == agent.session and 0 < aborted["typed"] < len(text)
    eventually_equal(
        lambda: {name: app.state()[name] for name in ["text", "held"]}, {"text": text[: aborted["typed"]], "held": []}
    )
    assert person.holder() == "agent"


def test_a_drag_lets_go_of_its_button_and_keys(agent, person, app):
    fields = {"from": app.start, "to": app.end, "modifiers": ["shift"], "holdMs": 20_000, **app.fields}
    with open_act(agent, "drag", **fields) as call:
        eventually(app.presses)
        assert abort(person, call)["action"] == "drag"
    eventually_equal(lambda: app.state()["held"], [])


def test_a_batch_stops_between_its_steps(agent, person, app):
    steps = [{"action": "type", "text": "a"}, {"action": "key_down", "key": "shift"}]
    steps += [{"action": "mouse_down", **app.start}, {"action": "wait", "durationMs": 20_000}]
    with open_act(agent, "batch", steps=[*steps, {"action": "type", "text": "b"}], **app.fields) as call:
        eventually(lambda: agent.steps()[-1:] and agent.steps()[-1]["action"] == "wait")
        aborted = abort(person, call)
    assert (aborted["completed"], aborted["sent"]) == (3, True)
    state = app.state()
    assert (state["text"], state["held"]) == ("a", [])


def test_waits_and_queued_acts_end_and_send_nothing(agent, person, probe):
    calls = [
        ("key", {"key": "shift", "holdMs": 20_000}),
        ("type", {"text": "queued"}),
        ("wait", {"durationMs": 20_000}),
        ("wait_for_text", {"text": "never", "timeoutMs": 20_000}),
    ]
    with contextlib.ExitStack() as stack:
        opened = []
        for action, fields in calls:
            opened.append(stack.enter_context(open_act(agent, action, **fields)))
            running(agent, len(opened))
        eventually(probe.keys)
        aborted = agent.json("POST", "/v1/abort")["aborted"]
        assert [call.answer()["error"]["code"] for call in opened] == ["aborted"] * 4
    assert [(it["action"], it["sent"]) for it in aborted] == [(action, action == "key") for action, _ in calls]
    assert probe.keys() == ["Shift_L"] and probe.state()["held"] == []


def test_what_an_earlier_call_left_down_is_let_go(agent, probe):
    agent.act("mouse_down", **probe.at("pad"))
    assert agent.json("POST", "/v1/abort") == {"aborted": [], "released": ["left button"]}
    assert probe.state()["held"] == []
    agent.act("type", text="on")
    assert probe.state()["text"] == "on"


def test_a_replay_does_not_go_on_after_it(agent, person, probe):
    agent.act("key", key="shift", holdMs=3000)
    agent.act("type", text="b")
    again = agent.in_new_session(defaults={"target": "desktop"})
    probe.forget()
    with OpenCall(again, "/v1/replay", {"session": agent.session}) as call:
        eventually(probe.keys)
        person.client.json("POST", "/v1/abort")
        assert call.answer()["error"]["code"] == "aborted"
    assert probe.keys() == ["Shift_L"] and probe.state()["held"] == []

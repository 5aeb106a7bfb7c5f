"""Abort says what had landed, and leaves nothing held."""

import pytest

from harness.calls import open_act
from harness.waiting import eventually, eventually_equal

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

import pytest

from harness.pictures import GREEN, box_of

CTRL_DOWN = {"action": "key_down", "key": "ctrl"}
FAILING = {"action": "focus_window", "window": "No such title"}


def typing(text, **fields):
    return {"action": "type", "text": text, **fields}


@pytest.mark.parametrize("name", ["batch", "sequence"])
def test_steps_run_in_order_and_each_reports(desktop, probe, name):
    result = desktop.act(
        name, steps=[typing("ab"), {"action": "key", "key": "Home"}, typing("c"), {"action": "windows"}]
    )
    assert probe.state()["text"] == "cab"
    assert result["completed"] == 4 and all(step["ok"] and step["durationMs"] > 0 for step in result["steps"])
    assert result["steps"][3]["windows"][0]["title"] == "Probe"


def test_steps_inherit_the_window_and_settling(api, make_probe):
    first, second = make_probe("First"), make_probe("Second")
    steps = [typing("a"), typing("b", window="Second", settleMs=50), typing("c")]
    result = api.act("batch", window="First", settleMs=0, steps=steps)
    assert (first.state()["text"], second.state()["text"]) == ("ac", "b")
    assert ["after" in step for step in result["steps"]] == [False, True, False]


def test_it_stops_at_the_first_failure_and_still_captures(desktop, probe):
    result = desktop.refused("no_match", "batch", steps=[typing("a"), FAILING, typing("b")], capture=True)
    assert (result.status, result["completed"], probe.state()["text"]) == (422, 1, "a")
    assert "1 step had been done" in result.error["message"]
    assert len(result.pictures) == 1 and box_of(result.image, GREEN)


@pytest.mark.parametrize("rest", [[], [FAILING]], ids=["end", "failure"])
def test_a_held_key_applies_to_later_steps_and_is_released_afterwards(desktop, probe, rest):
    result = desktop.send("batch", steps=[CTRL_DOWN, {"action": "click", **probe.at("pad")}, *rest])
    assert result["completed"] == 2
    assert [event["held"] for event in probe.events("press")] == [["ctrl"]]
    assert probe.state()["held"] == []


def test_key_up_ends_the_hold(desktop, probe):
    shift = [{"action": action, "key": "shift"} for action in ["key_down", "key_up"]]
    desktop.act("batch", steps=[shift[0], {"action": "key", "key": "a"}, shift[1], {"action": "key", "key": "b"}])
    assert probe.state()["text"] == "Ab"


def test_a_failure_lets_go_of_a_button_too(desktop, probe):
    desktop.refused("no_match", "batch", steps=[{"action": "mouse_down", **probe.at("pad")}, FAILING])
    assert [event["kind"] for event in probe.events()] == ["press", "release"]


def test_a_time_out_says_what_was_done_and_sends_no_more(desktop, probe):
    result = desktop.refused("timeout", "type", text="abc", delayMs=10_000, timeoutMs=1500)
    assert probe.state()["text"] == "a" and "sent" in result.error["message"]


@pytest.mark.parametrize("action", ["key_down", "key_up"])
def test_keys_are_held_only_inside_a_batch(desktop, probe, action):
    assert "batch" in desktop.refused("key_denied", action, key="shift").text
    assert probe.events() == []

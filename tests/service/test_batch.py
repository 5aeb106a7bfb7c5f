import pytest

from harness.pictures import GREEN, box_of

CTRL_DOWN = {"action": "key_down", "key": "ctrl"}
FAILING = {"action": "focus_window", "window": "No such title"}


def typing(text, **fields):
    return {"action": "type", "text": text, **fields}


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

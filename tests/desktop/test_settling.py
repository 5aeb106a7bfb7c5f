import os
import signal

from harness.pictures import GREEN, RED, box_of, centre_of
from harness.waiting import eventually

# Long enough for a loaded machine; a still window ends the wait early.
PATIENT = 5000


def test_the_picture_shows_what_each_click_did(desktop, probe):
    for turn in range(6):
        result = desktop.act("click", **probe.at("button", 12 * turn - 30), settleMs=PATIENT, capture=True)
        assert result["after"].items() >= {"changed": True, "settled": True, "window": "Probe"}.items()
        assert bool(box_of(result.image, RED)) == (turn % 2 == 0)
    assert result.text.splitlines()[-1] == "changed"


def test_a_click_on_nothing_is_unchanged(desktop, probe):
    desktop.act("move", **probe.at("pad"), settleMs=PATIENT)
    after = desktop.act("click", **probe.at("pad", 20), settleMs=PATIENT)["after"]
    assert (after["changed"], after["settled"]) == (False, True)


def test_a_window_that_keeps_changing_is_not_settled(desktop, probe):
    def is_unsettled():
        result = desktop.act("move", **probe.at("lamp"))
        return result["after"]["settled"] is False and "not settled" in result.text

    assert desktop.act("move", **probe.at("blink"), settleMs=PATIENT)["after"]["settled"]
    desktop.act("click", **probe.at("blink"), settleMs=0)
    # A loaded machine can starve the application for some frames, and then the window really is still.
    eventually(is_unsettled)


def test_an_application_that_has_not_read_the_input_is_not_settled(desktop, probe):
    os.kill(probe.pid, signal.SIGSTOP)
    try:
        assert not desktop.act("type", text="later")["after"]["settled"]
    finally:
        os.kill(probe.pid, signal.SIGCONT)
    assert probe.state()["text"] == "later"


def test_a_dialog_that_opens_is_named(desktop, probe):
    assert desktop.act("click", **probe.at("ask"), settleMs=PATIENT)["after"].get("dialog") == "Question"


def test_no_settling_means_no_after(desktop, probe):
    assert "after" not in desktop.act("click", **probe.at("button"), settleMs=0)
    assert probe.events("clicked")


def test_too_long_a_settle_is_clamped_with_a_note(desktop, probe):
    assert "settleMs" in desktop.act("move", **probe.at("pad"), settleMs=10**9)["notes"][0]


def test_capture_takes_options_and_sets_the_frame(desktop, probe):
    result = desktop.act("move", **probe.at("pad"), capture={"window": "Probe", "scale": 0.5})
    assert result.image.width < 420
    desktop.act("click", **centre_of(result.image, GREEN))
    assert probe.events("clicked")

"""If the guard failed, these keys would reach only a test window on a throwaway X server."""

import pytest

from harness.probe import Probe
from harness.service import Service

BUILT_IN = ["ctrl+alt+del", "ctrl+alt+f1", "ctrl+alt+f12", "ctrl+alt+backspace", "ctrl+alt+t", "alt+f4", "alt+sysrq"]
BUILT_IN += ["super+l", "super+r", "super+d"]
RESPELLED = ["alt-f4", "F4+ALT", "Alt_R+F4", "shift+alt+f4", "Control+Alt+Delete", "win+L", "cmd+d", "meta+r"]
ALT_DOWN = {"action": "key_down", "key": "alt"}


@pytest.fixture(scope="module")
def service():
    with Service(DENY_KEYS="ctrl+q", HOLD_KEYS_ACROSS_CALLS="true").running() as service:
        yield service


@pytest.fixture(scope="module")
def shared_probe(service):
    return Probe(service.client())


@pytest.fixture
def probe(shared_probe, desktop):
    shared_probe.forget()
    yield shared_probe
    desktop.act("release_all", settleMs=0)


@pytest.mark.parametrize("chord", [*BUILT_IN, *RESPELLED, "ctrl+q"])
def test_a_denied_chord_presses_nothing(desktop, probe, chord):
    assert desktop.refused("key_denied", "key", key=chord).status == 403
    assert probe.events() == []


@pytest.mark.parametrize(
    "steps",
    [
        [ALT_DOWN, {"action": "key", "key": "F4"}],
        [{"action": "key_down", "key": "F4"}, ALT_DOWN],
        [{"action": "key_down", "key": "super"}, {"action": "type", "text": "old"}],
        [{"action": "click", "x": 400, "y": 300, "frame": "screen", "modifiers": ["alt", "f4"]}],
    ],
    ids=["held", "reversed", "typed", "as modifiers"],
)
def test_a_batch_is_refused_before_its_first_step(desktop, probe, steps):
    desktop.refused("key_denied", "batch", steps=[{"action": "key", "key": "a"}, *steps])
    assert probe.events() == []


def test_keys_held_by_an_earlier_call_count_where_keys_are_injected(service, desktop, probe):
    desktop.act("key_down", key="alt")
    service.client("DRIVE_TOKEN").refused("key_denied", "key", target="desktop", key="F4")
    assert probe.keys() == ["Alt_L"]


def test_the_keys_of_a_denied_chord_work_one_after_the_other(desktop, probe):
    desktop.act("batch", steps=[ALT_DOWN, {"action": "key_up", "key": "alt"}, {"action": "key", "key": "F4"}])
    assert probe.keys() == ["Alt_L", "F4"]

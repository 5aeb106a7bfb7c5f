"""If the guard failed, these keys would reach only a test window on a throwaway X server."""

import pytest

from harness.probe import Probe


@pytest.fixture(scope="module")
def machine_settings():
    return {"DENY_KEYS": "ctrl+q", "HOLD_KEYS_ACROSS_CALLS": "true"}


@pytest.fixture(scope="module")
def shared_probe(service):
    return Probe(service.client())


@pytest.fixture
def probe(shared_probe, desktop):
    shared_probe.forget()
    yield shared_probe
    desktop.act("release_all", settleMs=0)


@pytest.mark.parametrize("chord", ["alt+f4", "ctrl+q"])
def test_a_denied_chord_presses_nothing(desktop, probe, chord):
    assert desktop.refused("key_denied", "key", key=chord).status == 403
    assert probe.events() == []


def test_keys_held_by_an_earlier_call_count_where_keys_are_injected(service, desktop, probe):
    desktop.act("key_down", key="alt")
    service.client("DRIVE_TOKEN").refused("key_denied", "key", target="desktop", key="F4")
    assert probe.keys() == ["Alt_L"]

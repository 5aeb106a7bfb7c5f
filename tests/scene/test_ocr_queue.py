"""A long read by OCR holds up no act. The applications tell in which order things came."""

import contextlib
from pathlib import Path

import pytest

from harness.calls import open_act
from harness.scenes import Parcels, await_text, seen
from harness.waiting import eventually


@pytest.fixture
def ledger(desktop):
    program = Parcels(desktop, "Ledger", source="ledger.py")
    eventually(lambda: len(desktop.act("screenshot", window=program.title, scale=1).pictures[0]) > 100_000)
    yield program
    program.close()


def is_reading(service):
    for name in Path(f"/proc/{service.process.pid}/task").glob("*/comm"):
        with contextlib.suppress(OSError):
            if name.read_text() == "ocr\n":
                return True
    return False


def test_an_act_by_ocr_reads_before_it_takes_its_turn(service, desktop, ledger):
    with open_act(desktop, "click", **seen("Settle up"), timeoutMs=300_000) as click:
        eventually(lambda: is_reading(service))
        desktop.act("key", key="F7")
        assert not click.answer()["isError"]
    ledger.got("settled")
    assert list(ledger.received()) == ["F7", "settled"]


def test_an_act_in_its_turn_does_not_wait_for_anothers_read(service, desktop, ledger):
    parcels = Parcels(desktop)
    desktop.act("move_window", x=1250, y=600)
    await_text(desktop, "Book later")
    with open_act(desktop, "read_scene", window=ledger.title, timeoutMs=300_000):
        eventually(lambda: is_reading(service))
        desktop.act(
            "batch", settleMs=0, steps=[{"action": "key", "key": "F7"}, {"action": "click", **seen("Book later")}]
        )
        assert is_reading(service)
    parcels.got("later")
    parcels.close()


def test_a_read_that_outlasts_the_act_sends_nothing(desktop, ledger):
    refusal = desktop.refused("timeout", "click", **seen("Settle up"), timeoutMs=300)
    assert refusal.error["details"]["sent"] is False and ledger.received_up_to_now() == {}

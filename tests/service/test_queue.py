"""One act at a time, in order of arrival, with bounds."""

import contextlib

import pytest

from harness.calls import open_act
from harness.waiting import eventually_equal


@pytest.fixture
def holder(service, probe):
    """Another token's act, which keeps the input lock until it is hung up on."""
    steps = [{"action": "key", "key": "F7", "settleMs": 0}, {"action": "wait", "durationMs": 30_000}]
    with open_act(service.client("DRIVE_TOKEN"), "batch", target="desktop", steps=steps) as call:
        eventually_equal(probe.keys, ["F7"])
        probe.forget()
        yield call


def queue(client, stack, text):
    call = stack.enter_context(open_act(client, "type", text=text, settleMs=0))
    # A later connection's round trip, so that the next act doesn't race this one to the queue.
    with open_act(client, "wait", durationMs=50) as later:
        later.answer()
    return call


def test_reads_the_shell_and_release_all_do_not_wait(desktop, holder):
    for action in ["screenshot", "windows", "cursor_position", "release_all"]:
        assert "queueMs" not in desktop.act(action)["timings"]
    assert desktop.shell("echo free") == "free\n"


def test_an_act_whose_client_left_the_queue_is_never_sent(desktop, probe, holder):
    with contextlib.ExitStack() as stack:
        gone, staying = queue(desktop, stack, "gone"), queue(desktop, stack, "stays")
        gone.hang_up()
        queue(desktop, stack, "!")
        holder.hang_up()
        assert not staying.answer()["isError"]
        eventually_equal(lambda: probe.state()["text"], "stays!")

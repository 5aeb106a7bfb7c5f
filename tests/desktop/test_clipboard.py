"""The clipboard, with owners and readers that ask more of ICCCM than the usual toolkits do."""

import contextlib
import json
import os
import signal
from pathlib import Path

import pytest

from harness.calls import open_act
from harness.fuzzing import SCALE
from harness.processes import is_alive
from harness.waiting import eventually


@pytest.fixture
def program(desktop):
    return "/usr/bin/python3 " + desktop.put(
        ".selection.py", (Path(__file__).parent / "programs/selection.py").read_text()
    )


@pytest.fixture
def own(desktop, program):
    """Starts an owner, which ends when the clipboard is taken from it, and returns its process id."""

    def start(kind, data, *more):
        command = f"echo $$; exec {program} own {kind} {data.hex()} {' '.join(more)}"
        job = "/v1/exec/" + desktop.exec(command, background=True, timeoutMs=600_000)["id"]
        eventually(lambda: "owned" in desktop.json("GET", job)["stdout"])
        return int(desktop.json("GET", job)["stdout"].split()[0])

    return start


@contextlib.contextmanager
def frozen(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_it_serves_the_targets_that_every_owner_must(desktop, program):
    def ask():
        return json.loads(desktop.shell(f"{program} ask TARGETS TIMESTAMP image/png TEXT STRING"))

    desktop.act("write_clipboard", text="é漢")
    given = ask()
    assert {"TARGETS", "MULTIPLE", "TIMESTAMP", "UTF8_STRING"} <= set(given["TARGETS"][1])
    assert (given["TEXT"], given["STRING"]) == (["UTF8_STRING", "é漢".encode().hex()], ["STRING", "e93f"])
    assert "image/png" not in given
    assert ask()["TIMESTAMP"] == given["TIMESTAMP"]
    desktop.act("write_clipboard", text="later")
    assert ask()["TIMESTAMP"][1] > given["TIMESTAMP"][1] > [0]


@pytest.mark.parametrize("more", [[], ["careless"]])
def test_an_owner_that_has_only_latin_1_is_read(desktop, own, more):
    own("STRING", "Größe".encode("latin-1"), *more)
    assert desktop.act("read_clipboard")["text"] == "Größe"


def test_a_picture_is_no_text(desktop, own):
    own("image/png", b"\x89PNG\r\n", "careless")
    assert desktop.act("read_clipboard")["text"] == ""


def test_a_late_answer_is_not_taken_for_the_next_reads(desktop, own):
    with contextlib.ExitStack() as first_is_frozen:
        first = own("UTF8_STRING", b"old")
        first_is_frozen.enter_context(frozen(first))
        desktop.refused("timeout", "read_clipboard", timeoutMs=1000)
        with frozen(own("UTF8_STRING", b"new")):
            read = open_act(desktop, "read_clipboard", timeoutMs=50_000)
            desktop.act("wait", durationMs=100)
            first_is_frozen.close()
            eventually(lambda: not is_alive(first))
        with read:
            assert read.answer()["structuredContent"]["text"] == "new"


def test_a_long_text_is_read_back_while_others_ask_for_it(desktop):
    """XFCE asks for each new text, so its requests and the read's cross on one connection."""
    for round in range(50 * SCALE):
        text = f"{round} " + "é" * 150_000
        desktop.act("write_clipboard", text=text, settleMs=0)
        assert desktop.act("read_clipboard", maxChars=100)["text"].startswith(text[:50])

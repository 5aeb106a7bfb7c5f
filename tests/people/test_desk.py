"""A person at an attached display, played by xdotool."""

import shlex
import subprocess

import pytest

from harness import service as harness_service
from harness.attached import attach
from harness.calls import open_act
from harness.probe import Probe
from harness.processes import descendants, is_alive
from harness.waiting import eventually, eventually_equal
from people.supervising import new_agent

BUSY = "human_active"


@pytest.fixture
def service(make_service, session):
    return attach(make_service, session).start()


@pytest.fixture
def at_the_desk(session):
    return lambda *words: subprocess.run(["xdotool", *map(str, words)], env=session, check=True, timeout=30)


def notices_typing(agent):
    """With no time to wait for a pause, an act is refused at once."""
    return agent.send("focus_window", window="No such window", timeoutMs=100).code == BUSY


def test_its_own_input_is_never_taken_for_a_persons(agent, open_app):
    mail, notes = open_app("Mail", "left=450"), open_app("Notes", "left=0")
    # Enough for several bursts of keys. The probe is slow to log them on a loaded machine.
    text, in_mail, in_notes = "Its Own Input, 漢字! " * 20, mail.at("pane", 150), notes.at("pad", -100)
    acts = [("type", {"text": text}), ("key", {"key": "Left", "holdMs": 1000}), ("key", {"key": "ctrl+alt+shift+h"})]
    # The window manager freezes the pointer at a press in a window that lacks the focus.
    acts += [
        ("click", {"count": 3, **in_mail}),
        ("drag", {"from": in_notes, "to": notes.at("pad", 100), "holdMs": 0}),
        ("scroll", {"direction": "down", "amount": 20, **in_mail}),
        ("batch", {"steps": [{"action": "click", **in_mail}, {"action": "click", **in_notes}] * 3}),
        ("move", {"durationMs": 200, **in_mail}),
        ("click", in_notes),
    ] * 2
    for action, fields in acts:
        agent.act(action, settleMs=0, **fields)
        for probe in (mail, notes):
            probe.state()
        assert not notices_typing(agent), action
    assert notes.state()["text"] == text and agent.health()["holder"] == "agent"


def test_it_gives_way_to_typing_the_pointer_and_the_shortcut(agent, person, probe, at_the_desk):
    agent.act("move", **probe.at("pad"))
    at_the_desk("mousemove_relative", 40, 0)
    assert eventually(lambda: agent.send("key", key="End").error)["details"]["cause"] == "pointer"
    agent.act("key", key="End")

    probe.forget()
    at_the_desk("key", "a")
    eventually(lambda: notices_typing(agent))
    agent.act("type", text="b")
    first, second = probe.events("key_down")
    assert second["time"] - first["time"] >= 1390

    probe.forget()
    with open_act(
        agent, "batch", steps=[{"action": "key", "key": "End"}, {"action": "wait", "durationMs": 20_000}]
    ) as call:
        eventually(probe.keys)
        at_the_desk("key", "ctrl+alt+shift+h")
        assert call.answer()["error"]["code"] == "aborted"
    agent.refused(BUSY, "type", text="c")
    eventually_equal(lambda: [step["door"] for step in agent.steps() if step["action"] == "take_control"], ["desk"])
    person.hand_back()
    agent.act("type", text="d")
    assert probe.state()["text"] == "abd"


def test_the_terminal_that_started_it_and_its_own_page_get_no_input(make_service, session, tmp_path, monkeypatch):
    service, typed, script = attach(make_service, session), tmp_path / "typed", tmp_path / "in-a-terminal"
    serve = shlex.join([str(harness_service.BINARY), "serve", *service.flags])
    inside = f"{serve} 2> {service.log_file} & cat > {typed}"
    script.write_text(
        f"#!/bin/sh\nexec xfce4-terminal --disable-server -T Starter -x sh -c {shlex.quote(inside)} 2>/dev/null"
    )
    script.chmod(0o755)
    service.environment["HOME"] = str(tmp_path)
    monkeypatch.setattr(harness_service, "BINARY", script)
    agent = new_agent(service.start().client())
    started = descendants(service.process.pid)

    terminal = agent.front_window()
    middle = {"x": terminal["bounds"]["x"] + 100, "y": terminal["bounds"]["y"] + 100, "frame": "screen"}
    for action, fields in [("type", {"text": "no\n", "window": "Starter"}), ("click", middle), ("close_window", {})]:
        assert "started deskhand" in agent.refused("app_denied", action, **fields).error["message"]
    page = Probe(agent, "Sessions · deskhand - Some Browser")
    assert "own page" in agent.refused("app_denied", "click", **page.at("button")).error["message"]
    assert page.events() == [] and typed.read_text() == ""
    other = Probe(agent, "Notes")
    agent.act("type", text="yes")
    assert other.state()["text"] == "yes"
    service.stop()
    eventually(lambda: not any(map(is_alive, started)))

import os
import string
import subprocess

import pytest

from harness.calls import open_act
from harness.fuzzing import SCALE
from harness.waiting import eventually, eventually_equal

MIXED = "Жук 漢字 🙂👍🏽 ÉéÑñ <b>" + string.digits + string.ascii_letters + string.punctuation


@pytest.mark.parametrize(
    ("sent", "received"),
    [(MIXED, MIXED), ("a\nb\r\nc\td", "a\nb\nc\td"), ("e\u0301 שלום ไทย ßẞ ıİ €\u00a0", None), ("aaa  AAA", None)],
    ids=["mixed", "line breaks", "marks and odd cases", "repeats"],
)
def test_text_arrives_exactly(desktop, probe, sent, received):
    result = desktop.act("type", text=sent)
    assert probe.state()["text"] == (received or sent)
    assert result["window"]["title"] == "Probe" and "Probe" in result.text


def test_mousepad_saves_what_was_typed(desktop):
    path = desktop.put("Documents/typed.txt", "")
    desktop.act("launch_app", app="Mousepad", open=[path])
    desktop.act("type", text=MIXED + "\nsecond\tline", window="typed.txt")
    desktop.act("key", key="ctrl+s")
    eventually_equal(lambda: desktop.get(path).decode(), MIXED + "\nsecond\tline")
    desktop.act("key", key="ctrl+q")
    eventually_equal(desktop.windows, [])


@pytest.fixture
def busy_cores():
    cores = os.sched_getaffinity(0)
    burners = [subprocess.Popen(["yes"], stdout=subprocess.DEVNULL) for _ in cores]
    yield
    for burner in burners:
        burner.kill()
        burner.wait()


def test_more_characters_than_spare_keys_arrive_on_a_busy_machine(desktop, probe, busy_cores):
    line = "".join(chr(0x4E00 + 7 * index) for index in range(300)) + "\n"
    rounds = 4 * SCALE
    for _ in range(rounds):
        desktop.act("type", text=line, settleMs=0)
    assert probe.state()["text"].splitlines(keepends=True) == [line] * rounds


def test_caps_lock_changes_nothing_and_stays_on(desktop, probe):
    desktop.act("key", key="CapsLock")
    try:
        assert probe.state()["held"] == ["caps"]
        desktop.act("type", text="aB1éЖж")
        state = probe.state()
        assert (state["text"], state["held"]) == ("aB1éЖж", ["caps"])
    finally:
        desktop.act("key", key="CapsLock")


@pytest.mark.parametrize("layout", ["de", "fr", "ru"])
def test_text_is_exact_under_another_layout(desktop, probe, layout):
    desktop.shell(f"setxkbmap {layout}")
    try:
        desktop.act("type", text=MIXED)
        assert probe.state()["text"] == MIXED
    finally:
        desktop.shell("setxkbmap us")


def test_keys_in_any_spelling_arrive_with_only_their_modifiers(desktop, probe):
    for chord, key, held in [
        ("enter", "Return", []),
        ("Return", "Return", []),
        ("ArrowDown", "Down", []),
        ("PageUp", "Page_Up", []),
        ("Page_Up", "Page_Up", []),
        ("esc", "Escape", []),
        ("F5", "F5", []),
        ("CTRL+A", "a", ["ctrl"]),
        ("ctrl+shift+s", "S", ["shift", "ctrl"]),
        ("cmd+j", "j", ["super"]),
        ("ctrl++", "plus", ["ctrl"]),
    ]:
        desktop.act("key", key=chord, settleMs=0)
        last = probe.events("key_down")[-1]
        assert (chord, last["key"], last["held"]) == (chord, key, held)
        assert probe.state()["held"] == []


def test_an_unknown_key_presses_nothing(desktop, probe):
    assert "nosuchkey" in desktop.refused("invalid_request", "key", key="ctrl+nosuchkey").text
    assert probe.events() == []


def test_repeat_presses_that_many_times(desktop, probe):
    desktop.act("key", key="x", repeat=7)
    assert probe.state()["text"] == "x" * 7


def test_hold_and_delay_are_at_least_as_long_as_asked(desktop, probe):
    desktop.act("key", key="shift", holdMs=200)
    down, up = probe.events()
    assert up["time"] - down["time"] >= 190
    probe.forget()
    desktop.act("type", text="abc", delayMs=100)
    first, _, last = probe.events("key_down")
    assert last["time"] - first["time"] >= 190


def test_typing_goes_to_the_named_window(desktop, make_probe):
    behind, front = make_probe("Behind"), make_probe("Front")
    desktop.act("type", text="hello", window="Behind")
    assert (behind.state()["text"], front.state()["text"]) == ("hello", "")


def test_typing_stops_when_another_application_takes_the_focus(desktop, make_probe):
    thief, meant = make_probe("Thief"), make_probe("Meant")
    with open_act(desktop, "type", text="x" * 2000, delayMs=20, window="Meant") as typing:
        eventually(meant.keys)
        desktop.shell(f"xdotool windowactivate {thief.window()['id']}")
        error = typing.answer()["error"]
    details = error["details"]
    assert (error["code"], details["sent"], details["window"]["title"]) == ("focus_changed", True, "Thief")
    assert len(meant.keys()) + len(thief.keys()) <= details["typed"] < 2000


def test_typing_at_a_minimized_window_raises_it_first(desktop, make_probe):
    other, hidden = make_probe("Other"), make_probe("Hidden")
    desktop.act("click", **hidden.at("minimize"))
    eventually(lambda: hidden.window()["minimized"])
    desktop.act("type", text="hello", window="Hidden")
    assert (hidden.state()["text"], other.state()["text"]) == ("hello", "")
    assert hidden.window()["focused"] and not hidden.window()["minimized"]


def test_a_secret_is_typed_but_not_repeated(desktop, probe):
    result = desktop.act("type", text="hunter2", secret=True)
    assert probe.state()["text"] == "hunter2"
    assert "hunter2" not in result.text + str(result)


def test_a_key_is_itself_while_a_second_layout_is_active(desktop, probe):
    keycode = "from Xlib import display; x = display.Display(); [x.xtest_fake_input(it, 38) for it in (2, 3)]; x.sync()"
    desktop.shell("setxkbmap us,ru -option grp:sclk_toggle")
    try:
        desktop.act("key", key="ISO_Next_Group")
        desktop.shell(f"/usr/bin/python3 -c '{keycode}'")
        desktop.act("key", key="a")
        desktop.shell(f"/usr/bin/python3 -c '{keycode}'")
        assert probe.state()["text"] == "фaф"
    finally:
        desktop.shell("setxkbmap us -option ''")

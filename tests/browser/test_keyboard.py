"""Keys and text that reach a page, on both targets."""

import subprocess
import sys

import pytest

from harness.fuzzing import SCALE
from harness.pages import browser_window, logged, screen_point
from harness.waiting import eventually_equal

EDITOR = """<textarea id=it
    onkeydown='if (event.key == `Tab`) return !document.execCommand(`insertText`, false, `\t`)'></textarea>"""
KEY_LOG = """<input id=it><script>onkeydown = event => {
    const held = ['ctrl', 'shift', 'alt'].filter(name => event[name + 'Key']);
    if (!['Control', 'Shift', 'Alt'].includes(event.key)) log.push([...held, event.key].join(' '));
    return false;
}</script>"""

on_both_targets = pytest.mark.parametrize("target", ["chromium", "desktop"])


def focus_field(api):
    api.act("click", **screen_point(api, "#it"))
    eventually_equal(lambda: api.evaluate("document.hasFocus() && document.activeElement.id"), "it")


def holds(api, text):
    eventually_equal(lambda: api.evaluate("it.value"), text)


@on_both_targets
@pytest.mark.parametrize(
    "text",
    ["Жук 漢字 🙂👍🏽 ÉéÑñ <b>", "".join(map(chr, range(32, 127))), "a\nb\r\nc\td"],
    ids=["scripts", "ascii", "lines"],
)
def test_text_arrives_exactly(api, show, target, text):
    show(EDITOR)
    focus_field(api)
    api.act("type", target=target, text=text)
    holds(api, text.replace("\r", ""))


@on_both_targets
def test_many_different_characters_arrive_on_a_busy_machine(api, show, target):
    show(EDITOR)
    focus_field(api)
    text = "".join(chr(0x4E00 + number) for number in range(300))
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2)]
    try:
        for _ in range(4 * SCALE):
            api.act("type", target=target, text=text, settleMs=0)
            eventually_equal(lambda: api.evaluate("it.value.length"), 300)
            assert api.evaluate("[it.value, it.value = ''][0]") == text
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


@on_both_targets
def test_caps_lock_does_not_change_text(api, show, target):
    show(EDITOR)
    focus_field(api)
    api.act("key", target=target, key="Caps_Lock")
    api.act("type", target=target, text="aB")
    api.act("key", target=target, key="Caps_Lock")
    holds(api, "aB")


def test_key_names_in_any_spelling_add_no_shift(api, show):
    show(KEY_LOG)
    for key in "enter", "ArrowDown", "PageUp", "CTRL+A", "ctrl++", "shift+a", "F5":
        api.act("key", key=key, settleMs=0)
    api.refused("invalid_request", "key", key="ctrl+nosuchkey")
    api.act("key", key="x", repeat=2)
    logged(api, ["Enter", "ArrowDown", "PageUp", "ctrl a", "ctrl +", "shift A", "F5", "x", "x"])


def test_editing_keys_edit(api, show):
    show("<input id=first value=copied><input id=it>")
    api.act("focus", selector="#first")
    keys = ["ctrl+a", "ctrl+c", "Tab", "ctrl+v", "BackSpace", "Home", "Delete"]
    api.act("batch", steps=[{"action": "key", "key": key} for key in keys], settleMs=0)
    holds(api, "opie")


def test_denied_chords_never_reach_the_page(api, show):
    show(KEY_LOG)
    for key in "alt-f4", "F4+ALT", "Alt_R+F4":
        api.refused("key_denied", "key", key=key)
    api.refused("key_denied", "batch", steps=[{"action": "key_down", "key": "alt"}, {"action": "key", "key": "F4"}])
    api.act("key", key="x")
    logged(api, ["x"])


def test_a_failed_batch_lets_go_of_its_keys(api, show):
    show("<script>onkeydown = onkeyup = event => log.push(event.type + event.key)</script>")
    steps = [{"action": "key_down", "key": "ctrl"}, {"action": "click", "selector": "#absent", "waitMs": 0}]
    api.refused("no_match", "batch", steps=steps)
    logged(api, ["keydownControl", "keyupControl"])


@on_both_targets
def test_typing_at_a_minimised_browser_arrives(api, show, target):
    show(EDITOR)
    focus_field(api)
    window = browser_window(api)["id"]
    api.act("key", target="desktop", key="alt+F9")
    eventually_equal(lambda: browser_window(api)["minimized"], True)
    api.act("type", text="back", **({"window": window} if target == "desktop" else {"selector": "#it"}))
    holds(api, "back")
    assert not browser_window(api)["minimized"]

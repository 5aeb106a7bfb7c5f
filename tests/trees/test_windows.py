"""Window actions and the clipboard."""

from harness.trees import named


def test_the_clipboard_is_empty_at_first_and_then_lasts(desktop, form):
    assert desktop.act("read_clipboard")["text"] == ""
    desktop.act("write_clipboard", text="é漢🙂")
    desktop.act("key", element={"name": "Name"}, key="ctrl+v")
    form.got("Name:", "é漢🙂")
    desktop.act("key", key="ctrl+v")
    form.got("Name:", "é漢🙂é漢🙂")


def test_a_long_copied_text_is_read_whole(desktop):
    text = "".join(f"line {number} é\n" for number in range(40_000))
    desktop.act("launch_app", app="mousepad", open=[desktop.put("long.txt", text)])
    desktop.act("wait", until={"role": "textbox", "text": "line 1 é"}, durationMs=20_000)
    desktop.act("batch", settleMs=5000, steps=[{"action": "key", "key": key} for key in ["ctrl+a", "ctrl+c"]])
    assert desktop.act("read_clipboard", maxChars=1_000_000)["text"] == text
    assert desktop.act("close_window")["closed"]


def test_each_window_action_returns_the_window_as_it_now_is(desktop, form):
    def act(action, **fields):
        window = desktop.act(action, window=form.title, **fields)["window"]
        assert window == form.window()
        return window

    place = {"x": 300, "y": 60, "width": 900, "height": 950}
    assert act("maximize_window")["maximized"]
    assert act("move_window", **place)["bounds"] == place
    assert act("minimize_window")["minimized"]
    assert ("Go" in desktop.act("read_text", window=form.title)["text"]) and form.window()["minimized"]
    assert not act("restore_window")["minimized"]
    act("maximize_window")
    assert act("restore_window")["bounds"] == place
    desktop.refused("out_of_bounds", "move_window", window=form.title, x=5000)
    act("minimize_window")
    desktop.act("click", window=form.title, element={"name": "Go"})
    form.got("Go")


def test_closing_is_polite(desktop):
    desktop.act("launch_app", app="mousepad")
    desktop.act("type", text="unsaved")
    assert desktop.act("close_window")["closed"] is False
    desktop.act("click", element=named("button", "Don't Save"))
    desktop.act("wait", until={"title": "Mousepad", "gone": True}, durationMs=10_000)


def test_a_modal_dialog_with_no_parent_blocks_its_applications_windows(desktop, make_form):
    form = make_form("outline")
    desktop.act("click", element={"name": "Ask"})
    desktop.act("wait", until={"title": "Orphan"}, durationMs=20_000)
    assert desktop.act("focus_window", window=form.title)["window"]["title"] == "Orphan"
    refusal = desktop.refused("not_actionable", "click", window=form.title, element={"name": "Go"}, waitMs=0)
    assert "Orphan" in refusal.error["details"]["coveredBy"]
    desktop.act("click", window=form.title, element={"name": "OK"}, waitMs=20_000)
    desktop.act("click", window=form.title, element={"name": "Go"}, waitMs=20_000)
    form.got("Go")

import pytest

from harness.calls import open_act
from harness.waiting import eventually, eventually_equal


def titles(client):
    return [window["title"] for window in client.windows()]


def test_an_empty_desktop_lists_no_panel_or_backdrop(desktop):
    assert desktop.windows() == []


def test_windows_are_listed_front_first(desktop, make_probe):
    back, front = make_probe("Back"), make_probe("Fenêtre 窓")
    listed = [(window["title"], window["app"], window["pid"], window["focused"]) for window in desktop.windows()]
    assert listed == [("Fenêtre 窓", "Probe", front.pid, True), ("Back", "Probe", back.pid, False)]


def test_a_minimized_window_is_not_captured_and_comes_back_where_it_was(desktop, probe):
    bounds = probe.window()["bounds"]
    desktop.act("click", **probe.at("minimize"))
    eventually(lambda: probe.window()["minimized"])
    desktop.refused("not_actionable", "screenshot", window="Probe")
    assert probe.window()["minimized"], "a read must not raise it"
    assert desktop.act("focus_window", window="Probe")["window"]["bounds"] == bounds


def test_each_double_click_on_a_title_bar_maximizes_or_restores(desktop, probe):
    for maximized in [True, False] * 3:
        bounds = probe.window()["bounds"]
        desktop.act("double_click", x=bounds["x"] + 200, y=bounds["y"] + 12, frame="screen", settleMs=5000)
        eventually_equal(lambda: probe.window()["maximized"], maximized)


def test_focus_window_by_title_id_and_pid(desktop, make_probe):
    notes, more = make_probe("Notes"), make_probe("Notes and more")
    for probe, fields in [
        (notes, {"window": "Notes"}),
        (more, {"window": "and MORE"}),
        (notes, {"window": notes.window()["id"]}),
        (more, {"pid": more.pid}),
    ]:
        assert desktop.act("focus_window", **fields)["window"]["pid"] == probe.pid
        assert probe.state()["active"] and titles(desktop)[0] == probe.title
    assert len(desktop.refused("ambiguous", "focus_window", window="Note").error["details"]["candidates"]) == 2
    assert "Notes" in desktop.refused("no_match", "focus_window", window="Nodes").text


def test_focusing_a_window_with_a_modal_dialog_gives_the_dialog(desktop, probe):
    desktop.act("click", **probe.at("ask"))
    eventually_equal(lambda: titles(desktop), ["Question", "Probe"])
    assert desktop.act("focus_window", window="Probe")["window"]["title"] == "Question"


@pytest.mark.parametrize(("app", "window_class"), [("Mousepad", "mousepad"), ("xfce4-terminal", "xfce4-terminal")])
def test_launch_app_returns_a_window_that_takes_keys(desktop, app, window_class):
    window = desktop.act("launch_app", app=app)["window"]
    assert window["focused"] and window_class in window["app"].lower()
    running = [each for each in desktop.act("apps")["apps"] if each["running"]]
    assert [(each["installed"], each["windows"]) for each in running] == [(True, [window["id"]])]
    assert desktop.act("focus_window", app=app)["window"]["id"] == window["id"]
    desktop.act("key", key="ctrl+q" if app == "Mousepad" else "ctrl+shift+q")
    eventually_equal(desktop.windows, [])


def test_a_second_launch_returns_the_window_with_the_new_file(desktop):
    for name in ["first.txt", "zweite Datei ü.txt"]:
        window = desktop.act("launch_app", app="mousepad", open=[desktop.put(name, "text")])["window"]
        assert name in window["title"]
    desktop.act("key", key="ctrl+q")
    eventually_equal(desktop.windows, [])


def test_launch_app_takes_no_command_line_and_no_file_outside_the_grants(desktop):
    assert "mousepad" in desktop.refused("no_match", "launch_app", app="mouspad").text
    desktop.refused("no_match", "launch_app", app="touch launched")
    desktop.refused("path_denied", "launch_app", app="mousepad", open=["/etc/hostname"])
    assert desktop.windows() == [] and not desktop.exec("test -e launched")["ok"]


def test_an_application_that_fails_is_reported(desktop):
    entry = "[Desktop Entry]\nType=Application\nName=Broken\nExec=sh -c 'exit 3'\n"
    desktop.put(".local/share/applications/broken.desktop", entry)
    assert "code 3" in desktop.refused("not_actionable", "launch_app", app="Broken").text


def test_wait_lasts_and_says_whether_the_front_window_changed(desktop, make_probe):
    make_probe("One"), make_probe("Two")
    calm = desktop.act("wait", durationMs=100)
    assert calm["timings"]["totalMs"] >= 100 and not calm["frontWindowChanged"]

    def notices_a_switch():
        back = titles(desktop)[1]
        with open_act(desktop, "wait", durationMs=500) as waiting:
            desktop.act("focus_window", window=back)
            return waiting.answer()["structuredContent"]["frontWindowChanged"]

    # Nothing shows when a wait has begun, so the switch may come first.
    eventually(notices_a_switch)


def test_an_action_without_a_target_after_one_on_the_desktop_says_where_it_went(api):
    api.act("navigate", url="data:text/html,<p>page")
    assert "notes" not in api.act("read_text")
    api.act("move", target="desktop", x=5, y=5, frame="screen")
    assert 'send target: "desktop"' in api.act("read_text")["notes"][0]
    api.act("close_window", window="Chromium")

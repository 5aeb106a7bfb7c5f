import pytest

from harness.waiting import eventually_equal


@pytest.fixture(scope="module")
def machine_settings():
    """The smallest usual screen, which a dialog must still fit."""
    return {"SCREEN": "1280x720"}


@pytest.mark.parametrize(
    "confirm", [{"action": "key", "key": "Enter"}, {"action": "click", "element": {"role": "button", "name": "Save"}}]
)
def test_a_dialog_that_a_menu_action_runs_takes_keys_and_clicks(desktop, confirm):
    name = confirm["action"] + ".txt"
    desktop.act("launch_app", app="mousepad")
    desktop.act("type", text="saved")
    desktop.act("invoke_menu", path=["File", "Save As"])
    desktop.act("fill", element={"role": "textbox", "name": "Name"}, value=name)
    desktop.act(**confirm)
    eventually_equal(lambda: desktop.exec(f"cat {name}")["stdout"], "saved")
    desktop.act("wait", until={"title": name}, durationMs=10_000)
    assert "saved" in desktop.act("read_text")["text"]
    desktop.act("close_window")

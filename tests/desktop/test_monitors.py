import pytest

from harness.pictures import GREEN, box_of, centre_of
from harness.waiting import eventually

LEFT = {"x": 0, "y": 0, "width": 400, "height": 1080}
RIGHT = {"x": 400, "y": 0, "width": 1520, "height": 1080}


@pytest.fixture(scope="module", autouse=True)
def two_monitors(service):
    """The probe opens across both, with its button on the left one and most of it on the right one."""
    client = service.client()
    client.shell("xrandr --setmonitor '*left' 400/100x1080/280+0+0 screen")
    client.shell("xrandr --setmonitor right 1520/400x1080/280+400+0 none")


def test_screens_lists_both_with_the_primary_first(desktop):
    screens = desktop.act("screens")["screens"]
    listed = [(screen["rank"], screen["name"], screen["primary"], screen["bounds"]) for screen in screens]
    assert listed == [(1, "left", True, LEFT), (2, "right", False, RIGHT)]


def test_a_screenshot_shows_the_primary_or_the_named_screen(desktop):
    right_id = desktop.act("screens")["screens"][1]["id"]
    for name, bounds in [(None, LEFT), (2, RIGHT), ("right", RIGHT), (right_id, RIGHT)]:
        frame = desktop.act("screenshot", screen=name, scale=0.25)["frame"]
        assert {side: frame[side] for side in bounds} == bounds
    assert [screen["captured"] for screen in desktop.act("screens")["screens"]] == [False, True]
    assert "left, right" in desktop.refused("no_match", "screenshot", screen=3).text


def test_a_click_in_the_second_screens_picture_lands_there(desktop, probe):
    desktop.act("screenshot", screen="right", scale=0.5)
    x, y = probe.point("pane")
    desktop.act("click", x=(x - RIGHT["x"]) / 2, y=y / 2)
    assert probe.events("press")[0]["at"] == pytest.approx([x, y], abs=1)


def test_a_window_belongs_to_the_screen_with_most_of_it(desktop, probe):
    assert probe.window()["screen"] == desktop.act("screens")["screens"][1]["id"]
    eventually(lambda: centre_of(desktop.act("screenshot", screen="left").image, GREEN))
    assert box_of(desktop.act("screenshot", screen="right").image, GREEN) is None

import pytest

from harness.calls import open_act
from harness.waiting import eventually, eventually_equal


def summary(events, *fields):
    return [tuple(event[field] for field in fields) for event in events]


def test_each_button_clicks_at_the_point(desktop, probe):
    for name, number in {"left": 1, "middle": 2, "right": 3, "back": 8, "forward": 9}.items():
        probe.forget()
        assert desktop.act("click", button=name, **probe.at("pad", number))["via"] == "pointer"
        point = probe.point("pad", number)
        assert summary(probe.events(), "kind", "button", "at") == [("press", number, point), ("release", number, point)]


@pytest.mark.parametrize(
    ("action", "fields", "expected"),
    [
        ("right_click", {}, [("press", 3)]),
        ("double_click", {}, [("press", 1), ("press", 1), ("double", 1)]),
        ("click", {"count": 3}, [("press", 1), ("press", 1), ("double", 1), ("press", 1), ("triple", 1)]),
    ],
)
def test_kinds_of_click(desktop, probe, action, fields, expected):
    desktop.act(action, **probe.at("pad"), **fields)
    assert summary(probe.events("press", "double", "triple"), "kind", "button") == expected


def test_two_clicks_on_one_point_stay_single(desktop, probe):
    for _ in range(2):
        desktop.act("click", settleMs=0, **probe.at("pad"))
    assert summary(probe.events("press", "double"), "kind") == [("press",), ("press",)]


@pytest.mark.parametrize("count", [1, 3])
def test_modifiers_are_held_for_every_press_and_release_and_no_longer(desktop, probe, count):
    desktop.act("click", count=count, modifiers=["ctrl", "shift"], **probe.at("pad"))
    expected = [(["shift", "ctrl"],), (["shift", "ctrl", "button1"],)] * count
    assert summary(probe.events("press", "release"), "held") == expected
    assert probe.state()["held"] == []


def test_a_move_to_where_the_pointer_is_returns(desktop, probe):
    for _ in range(2):
        desktop.act("move", **probe.at("pad", 9, 9))
    assert probe.events("motion")[-1]["at"] == probe.point("pad", 9, 9)
    assert probe.events() == []


def test_a_glide_passes_the_points_between(desktop, probe):
    desktop.act("move", **probe.at("pad", -150))
    probe.forget()
    desktop.act("move", durationMs=400, **probe.at("pad", 150))
    xs = [event["at"][0] for event in probe.events("motion")]
    assert len(set(xs)) > 2 and xs == sorted(xs) and xs[-1] == probe.point("pad", 150)[0]


def test_cursor_position_is_given_in_the_last_frame_and_on_the_screen(desktop):
    desktop.act("screenshot", scale=0.5)
    desktop.act("move", x=600, y=400, frame="screen")
    position = desktop.act("cursor_position")
    assert (position["x"], position["y"], position["screen"]) == (300, 200, {"x": 600, "y": 400})


def test_a_drag_passes_its_waypoints_with_button_and_modifiers_down(desktop, probe):
    ends = {"from": probe.at("pad", -100), "to": probe.at("pad", 100)}
    desktop.act("drag", **ends, waypoints=[probe.at("pad", 0, 150)], modifiers=["shift"])
    assert summary(probe.events("press", "release"), "at", "held") == [
        (probe.point("pad", -100), ["shift"]),
        (probe.point("pad", 100), ["shift", "button1"]),
    ]
    # The toolkit merges moves, so the waypoint itself may be missing.
    dragged = [event["at"] for event in probe.events("motion") if "button1" in event["held"]]
    assert max(y for _, y in dragged) > probe.point("pad", 0, 50)[1]
    assert probe.state()["held"] == []


def test_hanging_up_in_a_drag_leaves_nothing_down(desktop, probe):
    ends = {"from": probe.at("pad", -100), "to": probe.at("pad", 100)}
    with open_act(desktop, "drag", **ends, modifiers=["ctrl"], holdMs=30_000):
        eventually_equal(lambda: probe.state()["held"], ["ctrl", "button1"])
    eventually_equal(lambda: probe.state()["held"], [])
    assert summary(probe.events("release"), "at") == [(probe.point("pad", -100),)]


def test_a_button_stays_down_between_calls(desktop, probe):
    desktop.act("mouse_down", **probe.at("pad"))
    assert probe.state()["held"] == ["button1"]
    desktop.act("mouse_up", **probe.at("pad", 50))
    assert summary(probe.events(), "kind", "at") == [("press", probe.point("pad")), ("release", probe.point("pad", 50))]


def test_release_all_lets_go(desktop, probe):
    desktop.act("mouse_down", button="right", **probe.at("pad"))
    assert probe.state()["held"] == ["button3"]
    assert len(desktop.act("release_all")["released"]) == 1
    assert probe.state()["held"] == []


def test_the_wheel_turns_as_often_as_asked(desktop, probe):
    for direction in ["up", "down", "left", "right"]:
        probe.forget()
        desktop.act("scroll", direction=direction, amount=4, modifiers=["ctrl"], **probe.at("pad"))
        expected = [(direction, probe.point("pad"), ["ctrl"])] * 4
        # The window manager passes wheel clicks on one by one, which on a busy machine outlasts the settling.
        eventually_equal(lambda: summary(probe.events("scroll"), "direction", "at", "held"), expected)


def test_a_sideways_scroll_moves_the_pane_under_the_point(desktop, probe):
    desktop.act("move", **probe.at("pad"))
    desktop.act("scroll", direction="right", **probe.at("pane"))
    eventually(lambda: any(probe.state()["scrolled"]))
    across, down = probe.state()["scrolled"]
    assert across > 0 and down == 0


def test_buttons_keep_their_meaning_on_a_left_handed_desktop(desktop, probe):
    desktop.shell("xmodmap -e 'pointer = 3 2 1 5 4'")
    try:
        desktop.act("click", **probe.at("pad"))
        desktop.act("right_click", **probe.at("pad"))
        desktop.act("scroll", direction="down", amount=1, **probe.at("pad"))
        assert [event["button"] for event in probe.events("press", "release")] == [1, 1, 3, 3]
        eventually_equal(lambda: {event["direction"] for event in probe.events("scroll")}, {"down"})
    finally:
        desktop.shell("xmodmap -e 'pointer = default'")

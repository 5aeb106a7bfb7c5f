from concurrent.futures import ThreadPoolExecutor

import pytest
from anthropic.types.beta import BetaToolUnionParam

from harness.calls import refusal
from harness.client import Client
from harness.pictures import BLUE, GREEN, centre_of
from harness.waiting import eventually, eventually_equal

from .turns import (
    FRAME,
    anthropic_turn,
    browser,
    computer,
    conforms,
    in_frame,
    is_near,
    older,
    picture,
    post,
    steps,
    summary,
    texts,
    tool_use,
)


def test_the_declarations_are_the_sdks_and_announce_the_pictures_size(api):
    usual = api.json("GET", "/v1/providers/anthropic")
    assert usual["tools"] == [{"type": "computer_toolset_20260801"}, {"type": "browser_toolset_20260801"}]
    for date in ["2024-10-22", "2025-01-24", "2025-11-24"]:
        declared = api.json("GET", "/v1/providers/anthropic", params={"tool": "computer_" + date.replace("-", "")})
        (tool,) = declared["tools"]
        conforms(BetaToolUnionParam, tool)
        assert (tool["display_width_px"], tool["display_height_px"]) == FRAME
        assert declared["betas"] == [f"computer-use-{date}"]
    ((image,),) = anthropic_turn(api, computer("screenshot"))
    assert picture(image["source"]["data"]).size == tuple(usual["display"].values()) == FRAME


def test_a_click_lands_on_what_the_picture_shows_whatever_the_sessions_own_frame(desktop, probe):
    own = desktop.act("screenshot", scale=0.3)
    ((image,),) = anthropic_turn(desktop, computer("screenshot"))
    x, y = centre_of(picture(image["source"]["data"]), GREEN).values()
    zoom = computer("zoom", region=[x - 16, y - 9, x + 16, y + 9])
    (zoomed,), _ = anthropic_turn(desktop, zoom, computer("left_click", coordinate=[x, y]))
    assert [colour for _, colour in picture(zoomed["source"]["data"]).getcolors()] == [GREEN]
    assert picture(zoomed["source"]["data"]).width > 600
    assert len(probe.events("clicked")) == 1
    desktop.act("click", **centre_of(own.image, BLUE))
    assert is_near(probe.events("press")[-1]["at"], probe.point("pad"), within=8)


def test_the_pointers_members(api, probe):
    start, end = in_frame(probe.point("pad")), in_frame(probe.point("pad", 80, 40))
    clicks = [computer(f"{kind}_click", coordinate=start) for kind in ["left", "right", "middle", "double", "triple"]]
    said = texts(anthropic_turn(api, *clicks))
    assert said == ["Clicked.", "Right-clicked.", "Middle-clicked.", "Double-clicked.", "Triple-clicked."]
    assert [event["button"] for event in probe.events("press")] == [1, 3, 2, 1, 1, 1, 1, 1]
    assert summary(probe.events("double", "triple"), "kind") == [("double",), ("double",), ("triple",)]

    probe.forget()
    contents = anthropic_turn(
        api,
        computer("left_click_drag", start_coordinate=start, coordinate=end, text="shift"),
        computer("cursor_position"),
        computer("left_click", text="ctrl+shift"),
        computer("left_mouse_down"),
        computer("mouse_move", coordinate=start),
        computer("left_mouse_up"),
        computer("scroll", scroll_direction="left", scroll_amount=2, text="ctrl"),
    )
    assert texts(contents)[1] == f"X={end[0]},Y={end[1]}"
    buttons = probe.events("press", "release")
    for event, point in zip(buttons, [start, end, end, end, end, start], strict=True):
        assert is_near(in_frame(event["at"]), point, within=1)
    assert [event["held"] for event in buttons[::2]] == [["shift"], ["shift", "ctrl"], []]
    eventually_equal(lambda: summary(probe.events("scroll"), "direction", "held"), [("left", ["ctrl"])] * 2)


def test_the_keyboards_members(api, probe):
    contents = anthropic_turn(
        api,
        computer("type", text="héllo 世界!!"),
        computer("key", text="BackSpace", repeat=2),
        computer("key", text="a Return", repeat=2),
        computer("key", text="shift + b"),
    )
    assert texts(contents)[:2] == ["Typed.", "Pressed BackSpace."]
    assert probe.state()["text"] == "héllo 世界a\na\nB"


def test_waits_and_holds_outlast_the_machines_caps_only_at_this_door(desktop, probe):
    contents = anthropic_turn(
        desktop,
        computer("hold_key", text="shift", duration=1),
        computer("mouse_move", coordinate=in_frame(probe.point("pad"))),
        computer("left_mouse_down"),
        computer("wait", duration=1),
    )
    assert texts(contents)[::3] == ["Held shift for 1s.", "Waited 1s."]
    down, up = probe.events("key_down", "key_up")
    assert up["time"] - down["time"] >= 990
    assert steps(desktop)[-1]["text"] == "Waited 1000 ms."
    desktop.act("mouse_down", button="right")
    eventually_equal(lambda: [event["button"] for event in probe.events("release")], [3])
    assert probe.state()["held"] == ["button1"]
    assert "Waited 300 ms." in desktop.act("wait", durationMs=1000).text


def test_the_older_tools_get_a_picture_after_each_action(api, probe):
    start, end = in_frame(probe.point("pad")), in_frame(probe.point("pad", 80, 40))
    contents = anthropic_turn(
        api,
        older(action="left_click", coordinate=start, key="ctrl"),
        older(action="left_click_drag", coordinate=end),
        older(action="wait", duration=0.1),
        older(action="screenshot"),
    )
    assert [picture(content[-1]["source"]["data"]).size for content in contents] == [FRAME] * 4
    click, _, press, release = probe.events("press", "release")
    assert click["held"] == ["ctrl"] and press["at"] == click["at"] and is_near(in_frame(release["at"]), end)


@pytest.mark.parametrize(
    ("block", "code"),
    [
        (computer("left_click", coordinate=[1440, 5]), "out_of_bounds"),
        (computer("wait", duration=301), "invalid_request"),
        (computer("left_clik"), "invalid_request"),
        (computer("key", text="alt+F4"), "key_denied"),
    ],
)
def test_a_failure_stops_the_turn_and_is_journalled(api, probe, block, code):
    later = [computer("type", text="b"), browser("screenshot")]
    contents = anthropic_turn(api, computer("type", text="a"), block, *later, fails=code)
    assert texts(contents)[2:] == [
        "Not executed: an earlier computer action in this turn failed.",
        "Not executed: an earlier action in this turn failed.",
    ]
    assert probe.keys() == ["a"]
    assert summary(steps(api), "door", "status") == [("anthropic", "ok"), ("anthropic", "refused")]


@pytest.mark.parametrize("meanwhile", [[computer("wait", duration=300)], [computer("screenshot")] * 63])
def test_an_abort_stops_the_turn_also_between_its_acts(api, probe, meanwhile):
    sender = Client(api.url, api.token, api.session)
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(anthropic_turn, sender, *meanwhile, computer("type", text="a"), fails="aborted")
        eventually(lambda: steps(api))
        api.json("POST", "/v1/abort")
        turn.result()
    assert probe.events() == []
    (stopped,) = [step for step in api.steps() if step.get("error", {}).get("code") == "aborted"]
    assert (stopped["request"]["action"], stopped["target"]) == (stopped["action"], "desktop")


def test_a_turn_that_cannot_be_answered_is_one_step(api):
    response = api.request("POST", "/v1/providers/anthropic", json={"content": [{"type": "tool_use"}] * 1001})
    assert refusal(response) == (400, "invalid_request")
    assert summary(steps(api), "door", "action", "status") == [("anthropic", "turn", "refused")]


def test_the_model_is_told_that_a_person_has_the_machine(api, probe):
    api.json("POST", "/v1/control", json={"holder": "human"})
    try:
        anthropic_turn(api, computer("screenshot"), computer("type", text="a"), fails="human_active")
    finally:
        api.json("POST", "/v1/control", json={"holder": "agent"})
    assert probe.events() == []


def test_other_tools_blocks_are_left_alone(api):
    others = [{"type": "text", "text": "Hm."}, tool_use(None, "bash", command="ls"), tool_use("other", "screenshot")]
    answer = post(api, "anthropic", content=others)
    assert answer == {"content": [], "deskhand": {"ok": True, "completed": 0, "error": None}}


def test_a_read_token_looks_and_does_not_touch(service, probe):
    looks_then_types = [computer("screenshot"), computer("type", text="a")]
    (image,), _ = anthropic_turn(service.client("READ_TOKEN"), *looks_then_types, fails="feature_required")
    assert image["type"] == "image" and probe.events() == []


def test_a_malformed_turn_does_nothing(api, probe):
    typing = computer("type", text="a")
    for body in [{}, {"content": "a"}, {"content": [typing, 1]}, {"content": [typing, typing | {"id": None}]}]:
        assert refusal(api.request("POST", "/v1/providers/anthropic", json=body)) == (400, "invalid_request")
    response = api.request("POST", "/v1/providers/anthropic", json={"content": [typing] * 65})
    assert "at most 64" in response.json()["error"]["message"]
    assert probe.events() == []
    assert summary(steps(api), "door", "status") == [("anthropic", "refused")] * 5


def test_a_keyed_turn_acts_once(api, probe):
    body, key = {"content": [computer("type", text="a"), computer("nothing")]}, {"Idempotency-Key": "turn"}
    first, second = (api.json("POST", "/v1/providers/anthropic", json=body, headers=key) for _ in range(2))
    assert first == second and probe.keys() == ["a"]

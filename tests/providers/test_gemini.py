import io
import json

import pytest
from google.genai.interactions import FunctionCallStep, FunctionResultStep
from google.genai.types import Environment, Tool
from PIL import Image

from harness.pages import only_one_tab, posted, screen_point
from harness.waiting import eventually_equal

from .turns import FRAME, function_call, gemini_turn, is_near, post, steps, summary


def on_grid(point, prefix=""):
    return {f"{prefix}x": round(point[0] / 1.92), f"{prefix}y": round(point[1] / 1.08)}


def succeed(api, *parts):
    responses, outcome = gemini_turn(api, *parts)
    assert outcome == {"ok": True, "completed": len(parts), "error": None}
    for part, response in zip(parts, responses, strict=True):
        assert response.name == part["function_call"]["name"] and "error" not in response.response
        assert Image.open(io.BytesIO(response.parts[0].inline_data.data)).size == FRAME
    return responses


def test_the_declarations_are_the_sdks(api):
    for asked, environment in [(None, Environment.ENVIRONMENT_DESKTOP), ("browser", Environment.ENVIRONMENT_BROWSER)]:
        (tool,) = api.json("GET", "/v1/providers/gemini", params={"environment": asked})["tools"]
        assert Tool.model_validate(tool).computer_use.environment == environment


def test_the_current_functions_reach_the_application(api, probe):
    start, end = probe.point("pad"), probe.point("pad", 80, 40)
    here = on_grid(start)
    succeed(
        api,
        function_call("type", text="one", press_enter=True, intent="Write."),
        function_call("hotkey", keys=["Shift", "t"]),
        function_call("press_key", key="w"),
        function_call("right_click", **here),
        function_call("drag_and_drop", **on_grid(start, "start_"), **on_grid(end, "end_")),
        function_call("drag_and_drop", **on_grid(end), **on_grid(start, "destination_")),
        function_call("mouse_down", **here),
        function_call("mouse_up", **on_grid(end)),
        function_call("scroll", direction="up", magnitude_in_pixels=200, **here),
        function_call("scroll", direction="right", magnitude=210, **here),
        function_call("take_screenshot"),
    )
    assert probe.state()["text"] == "one\nTw"
    buttons = probe.events("press", "release")
    assert (buttons[0]["button"], buttons[0]["at"]) == (3, [int(here["x"] * 1.92), int(here["y"] * 1.08)])
    for event, point in zip(buttons[2:], [start, end, end, start, start, end], strict=True):
        assert is_near(event["at"], point)
    eventually_equal(lambda: [event["direction"] for event in probe.events("scroll")], ["up"] * 2 + ["right"] * 3)


def test_keys_stay_down_between_turns_and_count_toward_the_denylist(desktop, probe):
    succeed(desktop, function_call("key_down", key="Alt"), function_call("wait", seconds=0.6))
    assert probe.state()["held"] == ["alt"]
    for name in ["press_key", "key_down"]:
        assert gemini_turn(desktop, function_call(name, key="F4"))[1]["error"]["code"] == "key_denied"
    succeed(desktop, function_call("key_up", key="Alt"))
    assert (probe.keys(), probe.state()["held"]) == (["Alt_L"], [])
    desktop.refused("key_denied", "key_down", key="alt")


def test_a_session_that_held_keys_can_be_replayed(api, probe):
    succeed(api, function_call("key_down", key="Shift"), function_call("key_up", key="Shift"))
    api.json("POST", "/v1/replay", json={"session": api.session})
    assert probe.keys() == ["Shift_L"] * 2


def test_a_failure_is_told_and_lets_go_of_what_the_turn_pressed(api, probe):
    calls = [
        function_call("key_down", key="Shift"),
        function_call("click", x=1000, y=0),
        function_call("key_up", key="Shift"),
    ]
    (_, failed, skipped), outcome = gemini_turn(api, *calls)
    assert (outcome["completed"], outcome["error"]["code"]) == (1, "out_of_bounds")
    assert failed.response["error"] == f"{outcome['error']['message']}\n{outcome['error']['remedy']}"
    assert skipped.response["error"].startswith("Not executed") and skipped.parts
    assert probe.state()["held"] == []


def test_the_previews_functions_drive_the_browser(api, web):
    only_one_tab(api)
    form = web.page("<form action=/sent method=post><input name=q value=old style='margin: 200px'></form>")
    web.page("Thanks", "/sent")
    _, visited = succeed(api, function_call("open_web_browser"), function_call("navigate", url=form))
    assert visited.response == {"url": form}
    field = screen_point(api, "input")
    succeed(api, function_call("type_text_at", text="new", **on_grid([field["x"], field["y"]])))
    assert posted(web, "/sent") == {"q": "new"}
    back, looked = succeed(api, function_call("go_back"), function_call("take_screenshot"))
    assert back.response == looked.response == {"url": form}


def test_nothing_is_done_until_a_safety_decision_is_acknowledged(api, probe):
    safety = {"decision": "require_confirmation", "explanation": "This sends a message."}
    calls = [function_call("type", text="a"), function_call("type", text="b", safety_decision=safety)]
    responses, outcome = gemini_turn(api, *calls)
    assert responses == [] and outcome["error"]["details"]["safetyChecks"][0]["message"] == safety["explanation"]
    assert probe.events() == [] and summary(steps(api), "door", "status") == [("gemini", "refused")]
    responses, _ = gemini_turn(api, *calls, acknowledge=True)
    assert [each.response.get("safety_acknowledgement") for each in responses] == [None, "true"]
    assert probe.keys() == ["a", "b"]


@pytest.mark.parametrize("decision", ["blocked", "BLOCKED"])
def test_a_blocked_call_is_never_carried_out(api, probe, decision):
    calls = [function_call("type", text="a"), function_call("type", text="b", safety_decision={"decision": decision})]
    for acknowledge in (None, True):
        responses, outcome = gemini_turn(api, *calls, acknowledge=acknowledge)
        assert (responses, outcome["error"]["code"]) == ([], "disabled")
    assert probe.events() == []


def test_a_call_is_answered_in_its_own_spelling_and_other_functions_are_left_alone(api):
    step = FunctionCallStep(id="b", name="take_screenshot", arguments={}).model_dump(mode="json")
    parts = [
        {"text": "Hm."},
        function_call("get_weather"),
        {"functionCall": {"id": "a", "name": "take_screenshot"}},
        step,
    ]
    rest, result = post(api, "gemini", parts=parts)["parts"]
    assert rest["functionResponse"]["id"] == "a"
    assert rest["functionResponse"]["parts"][0]["inlineData"]["mimeType"] == "image/png"
    assert FunctionResultStep.model_validate(result).model_dump(mode="json", exclude_none=True) == result
    assert result["call_id"] == "b" and "url" in json.loads(result["result"][0]["text"])


def test_the_interactions_api_has_its_own_declaration(api):
    declared = api.json("GET", "/v1/providers/gemini", params={"api": "interactions"})
    assert declared["tools"] == [{"type": "computer_use", "environment": "desktop"}]

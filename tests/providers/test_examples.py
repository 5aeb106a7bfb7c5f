"""The examples, with each SDK's real client. The model is a script that clicks the green in the picture it gets."""

import json
import subprocess
import sys

import pytest

from harness.contract import ROOT
from harness.pictures import GREEN, centre_of

from .turns import FRAME, computer, computer_call, picture

SAFETY = {"decision": "require_confirmation", "explanation": "It is green."}


def anthropic_model():
    def message(block, stop_reason="tool_use"):
        usage = {"input_tokens": 1, "output_tokens": 1}
        return {"type": "message", "role": "assistant", "content": [block], "stop_reason": stop_reason, "usage": usage}

    assert {"type": "computer_toolset_20260801"} in (yield)["tools"]
    call = computer("screenshot")
    *_, said, answered = (yield message(call))["messages"]
    (result,) = answered["content"]
    assert said["content"] == [call] and (result["tool_use_id"], result["toolset_name"]) == (call["id"], "computer")
    green = centre_of(picture(result["content"][0]["source"]["data"]), GREEN)
    request = yield message(computer("left_click", coordinate=list(green.values())))
    assert request["messages"][-1]["content"][0]["content"] == [{"type": "text", "text": "Clicked."}]
    yield message({"type": "text", "text": "Pressed."}, "end_turn")


def openai_model():
    assert (yield)["tools"] == [{"type": "computer"}]
    call = computer_call({"type": "screenshot"})
    request = yield {"id": "resp_1", "output": [call]}
    assert (request["previous_response_id"], request["input"][0]["call_id"]) == ("resp_1", call["call_id"])
    green = centre_of(picture(request["input"][0]["output"]["image_url"]), GREEN)
    call = computer_call({"type": "click", "button": "left", **green}, pending_safety_checks=[{"id": "sc_1"}])
    request = yield {"id": "resp_2", "output": [call]}
    assert request["input"][0]["acknowledged_safety_checks"] == [{"id": "sc_1"}]
    yield {"id": "resp_3", "output": [{"type": "message", "content": [{"type": "output_text", "text": "Pressed."}]}]}


def gemini_model():
    def candidate(**part):
        return {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}

    assert (yield)["tools"] == [{"computerUse": {"environment": "ENVIRONMENT_DESKTOP"}}]
    request = yield candidate(functionCall={"name": "take_screenshot", "args": {}})
    (blob,) = request["contents"][-1]["parts"][0]["functionResponse"]["parts"][0].values()
    green = centre_of(picture(blob["data"].translate(str.maketrans("-_", "+/"))), GREEN)
    args = {"x": green["x"] * 1000 // FRAME[0], "y": green["y"] * 1000 // FRAME[1], "safety_decision": SAFETY}
    request = yield candidate(functionCall={"name": "click", "args": args})
    assert request["contents"][-1]["parts"][0]["functionResponse"]["response"]["safety_acknowledgement"] == "true"
    yield candidate(text="Pressed.")


MODELS = {
    "anthropic": (anthropic_model, "/v1/messages", "ANTHROPIC_BASE_URL"),
    "openai": (openai_model, "/responses", "OPENAI_BASE_URL"),
    "gemini": (gemini_model, "/v1/models/scripted:generateContent", "GOOGLE_GEMINI_BASE_URL"),
}


@pytest.mark.parametrize(("vendor", "agrees"), [*((vendor, True) for vendor in MODELS), ("openai", False)])
def test_the_loop_presses_the_button_unless_the_user_says_no(api, web, probe, vendor, agrees):
    make_model, path, setting = MODELS[vendor]
    model, faults = make_model(), []
    next(model)

    def answer(request):
        try:
            request.answer(
                json.dumps(model.send(json.loads(request.body))), headers={"Content-Type": "application/json"}
            )
        except Exception as fault:
            faults.append(fault)
            request.answer("", status=400)

    web.route(answer, path)
    environment = {setting: web.url(""), f"{vendor.upper()}_API_KEY": "none"}
    run = subprocess.run(
        [sys.executable, ROOT / f"examples/{vendor}_loop.py", "scripted", "Press the green button."],
        env=environment | {"DESKHAND_URL": api.url, "DESKHAND_TOKEN": api.token},
        input="y\n" if agrees else "n\n",
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert not faults
    assert (run.returncode, run.stdout.endswith("Pressed.\n")) == (0 if agrees else 1, agrees), run.stderr
    assert len(probe.events("clicked")) == agrees

"""Sends turns as a client of each vendor would, and checks both directions against the vendor's SDK types."""

import base64
import functools
import io
import itertools
from collections.abc import Iterator

from anthropic.types import ToolResultBlockParam, ToolsetToolUseBlock, ToolUseBlock
from google.genai.types import Part
from openai.types.responses import ResponseComputerToolCall
from openai.types.responses.response_input_param import ComputerCallOutput, Message
from PIL import Image
from pydantic import TypeAdapter

FRAME = (1440, 810)
NUMBERS = itertools.count()
adapter = functools.cache(TypeAdapter)


def unrolled(value):
    """Pydantic checks an Iterable only as it is read."""
    if isinstance(value, dict):
        return {name: unrolled(each) for name, each in value.items()}
    return [unrolled(each) for each in value] if isinstance(value, list | Iterator) else value


def conforms(kind, value):
    """Validation drops the fields that a type doesn't know, so nothing may be missing afterwards."""
    assert unrolled(adapter(kind).validate_python(value)) == value


def post(api, vendor, **body):
    return api.json("POST", f"/v1/providers/{vendor}", json=body)


def picture(data):
    return Image.open(io.BytesIO(base64.b64decode(data.split(",")[-1]))).convert("RGB")


def in_frame(point):
    return [round(each * 0.75) for each in point]


def is_near(seen, point, within=2):
    return all(abs(one - other) <= within for one, other in zip(seen, point, strict=True))


def steps(api):
    return api.json("GET", f"/v1/sessions/{api.session}/steps")["steps"]


def summary(events, *fields):
    return [tuple(event[field] for field in fields) for event in events]


def tool_use(toolset, name, **input):
    block = {"type": "tool_use", "id": f"toolu_{next(NUMBERS)}", "name": name, "input": input}
    return block | {"caller": {"type": "direct"}} | ({"toolset_name": toolset} if toolset else {})


computer, browser = functools.partial(tool_use, "computer"), functools.partial(tool_use, "browser")
older = functools.partial(tool_use, None, "computer")


def anthropic_turn(api, *blocks, fails=None):
    """The results' contents. A turn that isn't meant to fail must be one that the model could have written."""
    for block in () if fails else blocks:
        adapter(ToolsetToolUseBlock if "toolset_name" in block else ToolUseBlock).validate_python(block)
    answer = post(api, "anthropic", content=blocks)
    outcome = answer["deskhand"]
    assert (outcome["ok"], outcome["error"] and outcome["error"]["code"]) == (not fails, fails), outcome
    for index, (block, result) in enumerate(zip(blocks, answer["content"], strict=True)):
        conforms(ToolResultBlockParam, result)
        assert (result["tool_use_id"], result.get("toolset_name")) == (block["id"], block.get("toolset_name"))
        assert result.get("is_error", False) == (index >= outcome["completed"])
        assert result["content"] and all(each.get("text", "x").strip() for each in result["content"])
    if fails:
        told = f"{outcome['error']['message']}\n{outcome['error']['remedy']}"
        assert answer["content"][outcome["completed"]]["content"] == [{"type": "text", "text": told}]
    return [result["content"] for result in answer["content"]]


def texts(contents):
    return [content[0]["text"] for content in contents]


def computer_call(*actions, **fields):
    number = next(NUMBERS)
    call = {"type": "computer_call", "id": f"cu_{number}", "call_id": f"call_{number}", "status": "completed"}
    call |= {"pending_safety_checks": []} | ({"actions": list(actions)} if actions else {}) | fields
    ResponseComputerToolCall.model_validate(call)
    return call


def openai_turn(api, *output, **fields):
    answer = post(api, "openai", output=output, **fields)
    for item in answer["input"]:
        # The guide asks for `detail`, which the SDK's type lacks.
        if "output" in item:
            item = item | {"output": {name: value for name, value in item["output"].items() if name != "detail"}}
        conforms(Message if item["type"] == "message" else ComputerCallOutput, item)
    return answer


def function_call(name, **args):
    return Part.from_function_call(name=name, args=args).to_json_dict()


def gemini_turn(api, *parts, **fields):
    """The SDK's function responses, and deskhand's outcome."""
    answer = post(api, "gemini", parts=parts, **fields)
    return [Part.model_validate(part).function_response for part in answer["parts"]], answer["deskhand"]

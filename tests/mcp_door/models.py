"""Stand-ins for the vendors' APIs. Each refuses what its vendor says that it refuses, and plays a script of calls.

A script is a generator. It yields (tool, arguments), and is sent the result's text and pictures.
"""

import base64
import io
import itertools
import json

from PIL import Image

NUMBERS = itertools.count()


def schemas_in(schema):
    yield schema
    for inner in [*(schema.get("properties") or {}).values(), *filter(None, [schema.get("items")])]:
        yield from schemas_in(inner)


def opened(data):
    return Image.open(io.BytesIO(base64.b64decode(data.translate(str.maketrans("-_", "+/")))))


class Model:
    def __init__(self, script):
        self.script, self.faults = script, []

    def __call__(self, request):
        try:
            assert len(request.body) < 32_000_000
            body = json.loads(request.body)
            result = self.last_result(body)
            try:
                answer = self.calling(body, *self.script.send(result))
            except StopIteration:
                answer = self.saying("Finished.")
            request.answer(json.dumps(answer), headers={"Content-Type": "application/json"})
        except Exception as fault:
            self.faults.append(fault)
            request.answer("{}", status=400)


class Anthropic(Model):
    path, setting = "/v1/messages", "ANTHROPIC_BASE_URL"

    def last_result(self, body):
        # A request that continues a thread has only what is new.
        for tool in body.get("tools", []):
            assert not {"oneOf", "anyOf", "allOf"} & set(tool["input_schema"])
        if isinstance(body["messages"][-1]["content"], str):
            return None
        (result,) = body["messages"][-1]["content"]
        blocks = result["content"]
        blocks = [{"type": "text", "text": blocks}] if isinstance(blocks, str) else blocks
        texts = [block["text"] for block in blocks if block["type"] == "text"]
        sources = [block["source"] for block in blocks if block["type"] == "image"]
        pictures = [opened(source["data"]) for source in sources]
        assert all(text.strip() for text in texts), "text content blocks must be non-empty"
        assert not (result.get("is_error") and pictures), "all content must be text if is_error is true"
        assert [source["media_type"] for source in sources] == [picture.get_format_mimetype() for picture in pictures]
        assert all(max(picture.size) <= 2000 for picture in pictures)
        return "\n".join(texts), pictures

    def message(self, block, stop_reason):
        usage = {"input_tokens": 1, "output_tokens": 1}
        head = {"id": f"msg_{next(NUMBERS)}", "type": "message", "role": "assistant", "model": "scripted"}
        return head | {"content": [block], "stop_reason": stop_reason, "usage": usage}

    def calling(self, _, tool, arguments):
        call = {"type": "tool_use", "id": f"toolu_{next(NUMBERS)}", "name": tool, "input": arguments}
        return self.message(call, "tool_use")

    def saying(self, text):
        return self.message({"type": "text", "text": text}, "end_turn")


def filled(schema, meant):
    """With strict tools a model must write every field, and can write no other."""
    if schema["type"] == "object":
        assert set(meant or {}) <= set(schema["properties"])
        return {name: filled(field, (meant or {}).get(name)) for name, field in schema["properties"].items()}
    if schema["type"] == "array":
        return [filled(schema["items"], item) for item in meant or []]
    blank = schema["enum"][0] if "enum" in schema else {"string": "", "boolean": False}.get(schema["type"], 0)
    return blank if meant is None else meant


class StrictOpenai(Model):
    path, setting = "/responses", "OPENAI_BASE_URL"

    def last_result(self, body):
        for tool in body["tools"]:
            assert sum(1 for _ in schemas_in(tool["parameters"])) <= 5000
        item = body["input"][-1]
        if item.get("type") != "function_call_output":
            return None
        parts = item["output"] if isinstance(item["output"], list) else [{"text": item["output"]}]
        pictures = [opened(part["image_url"].split(",")[1]) for part in parts if "image_url" in part]
        return "\n".join(part["text"] for part in parts if "text" in part), pictures

    def calling(self, body, tool, arguments):
        (schema,) = [each["parameters"] for each in body["tools"] if each["name"] == tool]
        call = {"type": "function_call", "call_id": f"call_{next(NUMBERS)}", "name": tool}
        return {"id": "resp", "output": [call | {"arguments": json.dumps(filled(schema, arguments))}]}

    def saying(self, text):
        content = [{"type": "output_text", "text": text, "annotations": []}]
        return {"id": "resp", "output": [{"type": "message", "id": "m", "role": "assistant", "content": content}]}


def check_declared(schema, value):
    """Gemini writes only the fields and types that a declaration has."""
    kinds = {"object": dict, "array": list, "string": str, "boolean": bool, "integer": int, "number": int | float}
    assert isinstance(value, kinds[schema["type"].lower()]), (value, schema["type"])
    for name, field in value.items() if isinstance(value, dict) else []:
        check_declared(schema["properties"][name], field)
    for item in value if isinstance(value, list) else []:
        check_declared(schema["items"], item)


class Gemini(Model):
    path, setting = "/v1beta/models/scripted:generateContent", "GOOGLE_GEMINI_BASE_URL"

    def declarations(self, body):
        declared = [each for tool in body["tools"] for each in tool["functionDeclarations"]]
        return {each["name"]: each.get("parameters") or each["parameters_json_schema"] for each in declared}

    def last_result(self, body):
        for schema in itertools.chain(*map(schemas_in, self.declarations(body).values())):
            assert schema["type"].lower() != "object" or schema["properties"], "properties should be non-empty"
            assert all(schema.get("enum", [])), "enum cannot be empty"
        if len(body["contents"]) == 1:
            return None
        parts = body["contents"][-1]["parts"]
        (answer,) = [part["functionResponse"] for part in parts if "functionResponse" in part]
        blobs = [blob for part in parts + answer.get("parts", []) for key, blob in part.items() if "inline" in key]
        return json.dumps(answer["response"]), [opened(blob["data"]) for blob in blobs]

    def candidate(self, part):
        return {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}

    def calling(self, body, tool, arguments):
        check_declared(self.declarations(body)[tool], arguments)
        return self.candidate({"functionCall": {"name": tool, "args": arguments}})

    def saying(self, text):
        return self.candidate({"text": text})

"""Checks every reply against openapi.yaml."""

import functools
import re
from pathlib import Path

import yaml
from jsonschema_rs import Draft202012Validator

ROOT = Path(__file__).parents[2]
OPENAPI = yaml.load((ROOT / "openapi.yaml").read_text(), yaml.CSafeLoader)


@functools.cache
def validator(reference):
    return Draft202012Validator({"$ref": reference, "components": OPENAPI["components"]})


def check(method, path, response):
    if response.headers.get("content-type") != "application/json":
        assert response.ok, f"a refusal must be JSON: {response.status_code} {response.text[:200]}"
        return
    known = (
        item for pattern, item in OPENAPI["paths"].items() if re.fullmatch(re.sub(r"{\w+}", "[^/]+", pattern), path)
    )
    operation = (OPENAPI["paths"].get(path) or next(known, {})).get(method.lower())
    reference = "#/components/schemas/Failure"
    if operation:
        answer = operation["responses"]["200" if response.ok else "default"]
        reference = answer["content"]["application/json"].get("schema", {}).get("$ref")
    if reference:
        validator(reference).validate(response.json())

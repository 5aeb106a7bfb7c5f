"""Hooks for schemathesis, which make each generated request harmless and let most get past the first look-up."""

import json
import os
import zlib

import requests
import schemathesis

MACHINE = json.loads(os.environ["MACHINE_UNDER_TEST"])

# What would be run, or contacted.
FIXED = {
    "command": "true",
    "expression": "document.title",
    "app": "no such application",
    "url": MACHINE["page"],
    "origin": MACHINE["page"].rpartition("/")[0],
    "domain": "127.0.0.1",
}
PATHS = {"path", "paths", "cwd", "open"}
FILE_NAMES = {"id", "name", "snapshot"}
# A generated one names nothing, and the request would end there. None leaves the field out.
KNOWN = {"uri": None, "tab": None, "screen": None, "window": "Probe", "frame": "screen", "selector": "input"}
SLOW = {"delayMs", "repeat", "amount"}
HEADERS = ("X-Deskhand-Session", "X-Deskhand-Machine", "Idempotency-Key")


def is_spared(value):
    """One value in eight, and the same ones in every run."""
    return zlib.crc32(ascii(value).encode()) % 8 == 1


def harmless(value, field=None):
    if isinstance(value, list):
        return [harmless(item, field) for item in value]
    if isinstance(value, dict):
        prefix = "GENERATED_" if field == "env" else ""
        return {f"{prefix}{name}": harmless(item, name) for name, item in value.items()}
    if field in SLOW and isinstance(value, int) and 3 < value <= 10_000:
        return 3
    if not isinstance(value, str):
        return value
    if field in PATHS:
        return "generated/" + value.replace(".", "_")
    if field in FILE_NAMES:
        return value.replace(".", "_").replace("%2E", "_")
    return FIXED.get(field, value) if is_spared(value) else (FIXED | KNOWN).get(field, value)


@schemathesis.serializer("application/gzip", "application/zip")
def as_bytes(context, value):
    return ascii(value).encode()


@schemathesis.hook
def before_call(context, case, kwargs):
    case.body, case.query = harmless(case.body), harmless(dict(case.query))
    case.path_parameters = harmless(dict(case.path_parameters))
    for name in HEADERS:
        if name in case.headers and not is_spared(case.headers[name]):
            del case.headers[name]
    known = MACHINE["ids"].get(case.path.partition("/{")[0])
    if known and "id" in case.path_parameters and case.method != "DELETE" and not is_spared(case.path_parameters):
        case.path_parameters["id"] = known


@schemathesis.hook
def after_call(context, case, response):
    """A machine that a person or a lease holds would turn every later request away."""

    def send(method, path, **options):
        with requests.Session() as http:
            http.trust_env = False
            answer = http.request(method, MACHINE["url"] + path, headers=MACHINE["headers"], timeout=120, **options)
        answer.raise_for_status()

    if (case.method, response.status_code) == ("POST", 200):
        if case.path == "/v1/control":
            send("POST", "/v1/control", json={"holder": "agent"})
        if case.path == "/v1/leases":
            send("DELETE", f"/v1/leases/{response.json()['id']}")

"""What needs no token, and what the tokens of the settings open."""

import yaml

from harness.client import Client
from harness.contract import OPENAPI


def test_the_open_routes_need_no_token(service):
    anyone = Client(service.url, None)
    assert anyone.json("GET", "/healthz") == anyone.json("GET", "/readyz") == {"ok": True}
    assert yaml.load(anyone.request("GET", "/openapi.yaml").content, yaml.CSafeLoader) == OPENAPI


def test_the_read_token_reads_and_the_drive_token_drives(service, probe):
    reader = service.client("READ_TOKEN").in_new_session(defaults={"target": "desktop"})
    for action in ["screenshot", "windows", "screens", "apps", "cursor_position"]:
        reader.act(action)
    reader.refused("feature_required", "type", text="a")
    assert probe.events() == []
    service.client("DRIVE_TOKEN").act("type", target="desktop", text="a")
    assert probe.state()["text"] == "a"

import base64
import io
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from mcp import MCPError
from PIL import Image

from harness.contract import ROOT
from harness.mcp_client import connected
from harness.waiting import eventually

FORM = "data:text/html,<label><input type=checkbox>Agree</label><input aria-label=Name>"


def steps_of(api):
    return api.json("GET", f"/v1/sessions/{api.session}/steps")["steps"]


def post(api, method, params, headers=None, **options):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return api.http.post(api.url + "/mcp", json=message, headers=api.headers | (headers or {}), **options)


@pytest.mark.parametrize("mode", ["2026-07-28", "auto", "legacy"])
def test_a_form_is_filled_and_each_call_is_a_step(api, mode):
    with connected(api, mode) as mcp:
        mcp.use("navigate", url=FORM)
        steps = [
            {"action": "fill", "element": {"name": "Name"}, "value": "Zoë"},
            {"action": "fill", "element": {"role": "checkbox"}, "value": "true"},
        ]
        done = mcp.use("batch", steps=steps, capture=True)
        missed = mcp.use("click", element={"name": "Nothing"}, waitMs=0)
    assert [block.type for block in done.content] == ["text", "image"]
    assert (done.is_error, done.structured_content, done.meta["completed"]) == (False, None, 2)
    assert (missed.is_error, missed.meta["error"]["code"]) == (True, "no_match")
    assert missed.meta["error"]["remedy"] in missed.content[0].text
    assert [(step["door"], step["action"]) for step in steps_of(api)] == [
        ("mcp", action) for action in ["navigate", "batch", "fill", "fill", "click"]
    ]
    assert api.evaluate("[...document.querySelectorAll('input')].map(it => it.checked || it.value)") == [True, "Zoë"]


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_older_revisions_need_no_mcp_session(api, version):
    hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    greeted = post(api, "initialize", hello, {"Host": "deskhand.default.svc"})
    assert greeted.json()["result"]["protocolVersion"] == version
    assert "mcp-session-id" not in greeted.headers
    listed = post(api, "tools/list", {}, {"MCP-Protocol-Version": version})
    assert len(listed.json()["result"]["tools"]) == 4
    assert len(listed.content) < 16_000


def test_a_token_sees_and_gets_only_what_it_may_use(service):
    def actions(token):
        with connected(service.client(token)) as mcp:
            [tool] = mcp.list_tools().tools
            for name, arguments in [
                ("execute", {"command": "touch mcp-ran"}),
                ("write_file", {"path": "mcp-ran", "content": ""}),
                ("read_file", {"path": "."}),
            ]:
                assert mcp.call_tool(name, arguments).meta["error"]["code"] == "feature_required"
        return set(tool.input_schema["properties"]["action"]["enum"])

    assert {"screenshot", "click", "upload"} & actions("READ_TOKEN") == {"screenshot"}
    assert {"screenshot", "click", "upload"} & actions("DRIVE_TOKEN") == {"screenshot", "click"}
    assert not (service.home / "mcp-ran").exists()


def test_the_gates_are_the_same(api):
    with connected(api) as mcp:
        assert mcp.use("key", key="alt+f4", target="desktop").meta["error"]["code"] == "key_denied"
        assert mcp.use("windows", uri="elsewhere://").meta["error"]["code"] == "unknown_machine"
        assert mcp.call_tool("read_file", {"path": "/etc/passwd"}).meta["error"]["code"] == "path_denied"
        elsewhere = mcp.call_tool("read_file", {"path": ".", "uri": "elsewhere://"})
        assert elsewhere.meta["error"]["code"] == "unknown_machine"
        with pytest.raises(MCPError, match="no tool"):
            mcp.call_tool("machine", {})
    assert [step["status"] for step in steps_of(api)] == ["refused"] * 4


def test_pages_and_streams_are_turned_away(api):
    assert post(api, "tools/list", {}, {"Origin": "http://rebound.test:8722"}).status_code == 403
    assert api.http.get(api.url + "/mcp", headers=api.headers).status_code == 405


@pytest.mark.parametrize("mode", ["2026-07-28", "legacy"])
def test_a_refused_request_tells_the_client_why(api, mode):
    api.json("POST", f"/v1/sessions/{api.session}/end")
    with pytest.raises((MCPError, ExceptionGroup)) as raised, connected(api, mode) as mcp:
        mcp.list_tools()
    error = raised.value
    while isinstance(error, ExceptionGroup):
        [error] = error.exceptions
    assert "has ended" in error.message and error.data["code"] == "conflict"


@pytest.mark.parametrize(("body", "code"), [("{oops", -32700), ("{}", -32600), ("[]", -32600)])
def test_what_is_no_message_gets_a_json_rpc_error(api, body, code):
    response = api.request("POST", "/mcp", data=body)
    answer = response.json()
    assert (response.status_code, answer["jsonrpc"], answer["id"], answer["error"]["code"]) == (400, "2.0", None, code)


def test_files_go_both_ways_and_stay_out_of_the_journal(api, service):
    text, picture = "é漢🙂" * 10_000, io.BytesIO()
    Image.new("RGB", (3, 2)).save(picture, "PNG")
    with connected(api) as mcp:
        mcp.call_tool("write_file", {"path": "a/b.txt", "content": text})
        mcp.call_tool(
            "write_file", {"path": "a/c", "content": base64.b64encode(picture.getvalue()).decode(), "base64": True}
        )
        read, offset = "", 0
        while offset is not None:
            part = mcp.call_tool("read_file", {"path": "a/b.txt", "offset": offset})
            read, offset = read + part.content[0].text.split("\n[")[0], part.meta.get("nextOffset")
        assert '"b.txt" (file, 90000 bytes)' in mcp.call_tool("read_file", {"path": "a"}).content[0].text
        assert base64.b64decode(mcp.call_tool("read_file", {"path": "a/c"}).content[1].data) == picture.getvalue()
    assert read == text == (service.home / "a/b.txt").read_text()
    assert "漢" not in json.dumps(steps_of(api), ensure_ascii=False)


def test_a_recording_is_a_resource_and_reads_as_frames(api, service):
    with connected(api) as mcp:
        uri = mcp.use("record", durationMs=300).meta["uri"]
        assert uri in [str(resource.uri) for resource in mcp.list_resources().resources]
        [video] = mcp.read_resource(uri).contents
        frames = mcp.call_tool("read_file", {"path": uri}).content[1:]
    assert base64.b64decode(video.blob) == api.request("GET", "/v1/recordings/" + uri.split("/")[-1]).content
    assert [Image.open(io.BytesIO(base64.b64decode(frame.data))).size for frame in frames] == [(960, 540)] * 6
    with connected(service.client("READ_TOKEN")) as other:
        assert other.list_resources().resources == []
        with pytest.raises(MCPError, match="no recording"):
            other.read_resource(uri)


def test_no_message_reaches_a_megabyte(api):
    api.act("navigate", url="data:text/html,<canvas id=c width=1800 height=800>")
    api.evaluate(
        "for (let i = 0; i < 9e4; i++) { const g = c.getContext('2d');"
        "g.fillStyle = `hsl(${Math.random() * 360} 60% 60%)`; g.fillRect(i % 450 * 4, i / 450 * 4, 4, 4) }"
    )
    assert len(api.act("screenshot", fullPage=True, scale=1.1).pictures[0]) > 1_000_000
    shot = post(api, "tools/call", {"name": "machine_use", "arguments": {"action": "screenshot", "scale": 1.1}})
    assert len(shot.content) < 1_000_000
    result = shot.json()["result"]
    assert Image.open(io.BytesIO(base64.b64decode(result["content"][1]["data"]))).width == result["_meta"]["width"]
    output = post(
        api, "tools/call", {"name": "execute", "arguments": {"command": "head -c 900000 /dev/zero; echo end"}}
    )
    assert len(output.content) < 1_000_000
    assert output.json()["result"]["content"][0]["text"].endswith("end")


def test_a_closed_request_cancels_its_call(api):
    with pytest.raises(requests.Timeout):
        post(
            api, "tools/call", {"name": "machine_use", "arguments": {"action": "wait", "durationMs": 30_000}}, timeout=1
        )
    eventually(lambda: steps_of(api)[0].get("error", {}).get("code") == "aborted")


def test_a_notification_cancels_the_call_of_its_own_session(api, service):
    def cancel(client):
        message = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}
        assert client.request("POST", "/mcp", json=message).status_code == 202

    other, wait = service.client().in_new_session(), {"name": "execute", "arguments": {"command": "sleep 50"}}
    with ThreadPoolExecutor() as pool:
        calls = [pool.submit(post, client, "tools/call", wait) for client in (api, other)]
        eventually(lambda: steps_of(api) and steps_of(other))
        for client, call in zip((api, other), calls, strict=True):
            assert not call.done()
            cancel(client)
            assert "cancelled" in call.result().json()["error"]["message"]
            eventually(lambda client=client: steps_of(client)[0].get("error", {}).get("code") == "aborted")


def test_a_file_over_the_cap_is_not_written(make_service):
    service = make_service(MAX_FILE_BYTES="2000").start()
    with connected(service.client()) as mcp:
        assert not mcp.call_tool("write_file", {"path": "fits", "content": "a" * 2000}).is_error
        assert mcp.call_tool("write_file", {"path": "over", "content": "a" * 2001}).meta["error"]["code"] == "too_large"
    assert not (service.home / "over").exists()


def test_the_example_runs(api):
    environment = os.environ | {"DESKHAND_URL": api.url, "DESKHAND_TOKEN": api.token, "NO_PROXY": "127.0.0.1"}
    output = subprocess.check_output([sys.executable, ROOT / "examples/mcp_client.py"], env=environment, text=True)
    assert '= "Hello from MCP"' in output

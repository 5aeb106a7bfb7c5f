import json
import subprocess

import pytest
from mcp import StdioServerParameters

from harness.mcp_client import connected
from harness.service import BINARY
from harness.waiting import eventually


def variables(service):
    return {"DESKHAND_URL": service.url, "DESKHAND_TOKEN": service.client().token}


def newest_session(service):
    return service.client().json("GET", "/v1/sessions")["sessions"][0]


def call(number, **arguments):
    params = {"name": "machine_use", "arguments": arguments}
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}) + "\n"


@pytest.mark.parametrize("mode", ["2026-07-28", "auto", "legacy"])
def test_it_connects_and_has_a_session_of_its_own(service, mode):
    server = StdioServerParameters(command=str(BINARY), args=["mcp", "--record"], env=variables(service))
    with connected(server, mode) as mcp:
        assert len(mcp.list_tools().tools) == 4
        assert mcp.call_tool("execute", {"command": "echo 漢"}).meta["stdout"] == "漢\n"
        service.client().json("POST", f"/v1/sessions/{newest_session(service)['id']}/end")
        assert mcp.use("screenshot", target="desktop").content[1].mime_type == "image/png"
    eventually(lambda: newest_session(service)["endedAt"])
    session = newest_session(service)
    assert (session["label"], session["stepCount"], len(session["videos"])) == ("mcp", 1, 1)


def test_calls_overlap_and_can_be_cancelled(service):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([BINARY, "mcp"], env=variables(service), **pipes) as bridge:
        bridge.stdin.write("{oops\n" + call(1, action="wait", durationMs=30_000) + call(2, action="windows"))
        assert json.loads(bridge.stdout.readline())["error"]["code"] == -32700
        assert json.loads(bridge.stdout.readline())["id"] == 2
        eventually(lambda: newest_session(service)["stepCount"] == 2)
        bridge.stdin.write('{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}\n')
        eventually(lambda: newest_session(service)["failureCount"] == 1)
        assert bridge.communicate(timeout=30)[0] == ""
    assert bridge.returncode == 0


def test_every_request_gets_the_error_that_fits(service):
    def error_for(message):
        line = json.dumps(message) + "\n"
        return json.loads(subprocess.check_output([BINARY, "mcp"], env=variables(service), input=line, text=True))[
            "error"
        ]

    def read(version):
        meta = {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}
        return {"jsonrpc": "2.0", "id": 1, "method": "resources/read", "params": {"uri": "x://漢\n", "_meta": meta}}

    assert error_for([read("2026-07-28")])["code"] == error_for({"jsonrpc": "2.0", "id": 1})["code"] == -32600
    assert error_for(read("2026-07-28"))["data"]["code"] == "not_found"
    assert "2026-07-28" in error_for(read("2099-01-01"))["data"]["supported"]


def test_a_wrong_token_is_named(service):
    environment = variables(service) | {"DESKHAND_TOKEN": "wrong"}
    output = subprocess.check_output([BINARY, "mcp"], env=environment, input=call(1, action="windows"), text=True)
    assert "The token is not valid" in json.loads(output)["error"]["message"]


def test_without_an_address_it_starts_a_desktop_and_ends_it(make_service):
    environment = make_service().environment
    done = subprocess.run(
        [BINARY, "mcp"],
        env=environment,
        input=call(1, action="launch_app", app="mousepad"),
        text=True,
        capture_output=True,
        timeout=120,
    )
    window = json.loads(done.stdout)["result"]["_meta"]["window"]
    assert (done.returncode, window["app"]) == (0, "Mousepad")
    assert "/live#ticket=dh_" in done.stderr
    with pytest.raises(FileNotFoundError):
        open(f"/proc/{window['pid']}/stat").close()

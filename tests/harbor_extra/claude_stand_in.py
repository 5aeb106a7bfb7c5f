#!/usr/bin/python3
"""Takes the place of the program `claude`, which needs a model. It uses the MCP server that Harbor configured."""

import json
import os
import subprocess
import sys
from pathlib import Path

if "--version" in sys.argv:
    print("0.0.0 (stand-in)")
    sys.exit()

servers = json.loads(Path(os.environ["CLAUDE_CONFIG_DIR"], ".claude.json").read_text())["mcpServers"]
command = [servers["deskhand"]["command"], *servers["deskhand"]["args"]]
# As few variables as the strictest client passes on.
variables = {name: os.environ[name] for name in ("HOME", "PATH")}
server = subprocess.Popen(command, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def call(method, **params):
    print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline())["result"]


call("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "stand-in", "version": "0"})
tool = call("tools/list")["tools"][0]["name"]
for arguments in json.loads(sys.stdin.read()):
    call("tools/call", name=tool, arguments=arguments)
server.stdin.close()
sys.exit(server.wait(30))

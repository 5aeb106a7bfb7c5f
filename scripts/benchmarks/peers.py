"""The peers that keep a connection: cua-driver and Playwright."""

import json
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.metadata import distribution

from playwright.sync_api import Page, Playwright, sync_playwright

from benchmarks.machine import Json, Machine
from benchmarks.measure import Run, Samples, require, take_turns


class CuaDriver:
    """Its MCP server, over standard input and output."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self.requests, self.replies = process.stdin, process.stdout
        client = {"name": "bench", "version": "1"}
        self.send(
            id=0,
            method="initialize",
            params={"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client},
        )
        require(self.replies.readline(), "cua-driver did not start")
        self.send(method="notifications/initialized")

    def send(self, **message: object) -> None:
        self.requests.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.requests.flush()

    def call(self, samples: Samples, tool: str, **arguments: object) -> list[Json]:
        """Times a tool, and returns its content."""
        with samples.timing():
            self.send(id=1, method="tools/call", params={"name": tool, "arguments": arguments})
            line = self.replies.readline()
        result = json.loads(line).get("result")
        require(result and not result.get("isError"), f"cua-driver: {line[:500]!r}")
        return list(result["content"])


@contextmanager
def cua_driver(machine: Machine) -> Iterator[CuaDriver]:
    # A copy, since the desktop's user may have no way into the virtual environment.
    program = shutil.copy(str(distribution("cua-driver").locate_file("cua_driver/bin/cua-driver")), machine.home.parent)
    quiet = {"CUA_DRIVER_RS_TELEMETRY_ENABLED": "false", "CUA_DRIVER_RS_UPDATE_CHECK": "false"}
    with machine.running(program, "mcp", **quiet) as process:
        yield CuaDriver(process)


def beside_playwright(machine: Machine, runs: int, ours: Run, peer: Callable[[Page, Samples], None]) -> list[Samples]:
    """Playwright drives the same tab. It leaves for our turns, since a CDP client turns our fast pictures off."""

    @contextmanager
    def connected(playwright: Playwright) -> Iterator[Run]:
        browser = playwright.chromium.connect_over_cdp(f"ws://{machine.address}/v1/cdp", headers=machine.headers)
        try:
            (page,) = browser.contexts[0].pages
            yield partial(peer, page)
        finally:
            browser.close()

    with sync_playwright() as playwright:
        return take_turns(runs, ours, partial(connected, playwright))

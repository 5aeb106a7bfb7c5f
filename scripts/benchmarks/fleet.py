"""What the image's gateway uses in front of 1,000 machines. They are stand-ins on loopback, which are all leased."""

import asyncio
import json
import re
import resource
import secrets
import subprocess
import time
from contextlib import closing, suppress
from functools import partial
from http.client import HTTPConnection

from benchmarks.containers import IDLE_SECONDS, IMAGE, cpu_seconds, docker, memory
from benchmarks.machine import Machine
from benchmarks.measure import require, wait_until
from benchmarks.report import Row

MACHINES = 1000


async def stand_in(name: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    listed = {"machines": [{"name": name, "ok": True, "leased": True, "canBeLeased": True, "version": "0"}]}
    refused = {"error": {"code": "unauthorized", "message": "", "remedy": "", "details": {}}}
    well, unknown = (
        f"HTTP/1.1 {status}\r\ncontent-length: {len(json.dumps(body))}\r\n\r\n{json.dumps(body)}".encode()
        for status, body in [("200 OK", listed), ("401 Unauthorized", refused)]
    )
    with suppress(asyncio.IncompleteReadError, ConnectionError), closing(writer):
        while head := await reader.readuntil(b"\r\n\r\n"):
            writer.write(well if head.startswith(b"GET /v1/machines ") else unknown)


def measure(addresses: list[str], runs: int) -> list[Row]:
    def ask(token: str) -> tuple[int, bytes]:
        with closing(HTTPConnection(address, timeout=60)) as connection:
            connection.request("GET", "/v1/machines", headers={"Authorization": f"Bearer {token}"})
            response = connection.getresponse()
            return response.status, response.read()

    token = secrets.token_hex(16)
    options = ["--detach", "--pull=never", "--network=host", "--no-healthcheck", f"--env=DESKHAND_TOKEN={token}"]
    gateway = docker("run", *options, IMAGE, "gateway", "--listen=127.0.0.1:0", f"--machines={','.join(addresses)}")
    try:
        address = wait_until(lambda: re.search(r'"listening","address":"(.*?)"', log_of(gateway)), "the gateway")[1]
        require(sum(it["ok"] for it in json.loads(ask(token)[1])["machines"]) == MACHINES, "a machine is missing")
        before = cpu_seconds(gateway)
        time.sleep(IDLE_SECONDS)
        polling = (cpu_seconds(gateway) - before) / IDLE_SECONDS
        before, started = cpu_seconds(gateway), time.monotonic()
        for _ in range(runs):
            require(ask(secrets.token_hex(16))[0] == 401, "an unknown token got in")
        search = (cpu_seconds(gateway) - before - polling * (time.monotonic() - started)) / runs
        figures = {
            "A gateway that polls 1,000 stand-ins": f"{polling * 1000:.0f} millicores, {memory(gateway)}",
            "Its CPU for asking all of them once": f"{search * 1000:.0f} ms",
        }
    finally:
        docker("rm", "--force", gateway)
    return [Row(job, figure, "", "", "") for job, figure in figures.items()]


def log_of(container: str) -> str:
    return subprocess.check_output(["docker", "logs", container], stderr=subprocess.STDOUT, text=True, timeout=120)


def thousand_machines(_: Machine, runs: int) -> list[Row]:
    async def serve() -> list[Row]:
        servers = [await asyncio.start_server(partial(stand_in, f"m{n}"), "127.0.0.1", 0) for n in range(MACHINES)]
        try:
            addresses = [f"127.0.0.1:{server.sockets[0].getsockname()[1]}" for server in servers]
            return await asyncio.to_thread(measure, addresses, runs)
        finally:
            for server in servers:
                server.close()

    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    return asyncio.run(serve())

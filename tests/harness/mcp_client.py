"""The official MCP client, for tests that are not async."""

import contextlib

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


class Blocking:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def __getattr__(self, name):
        return lambda *arguments: self.portal.call(getattr(self.client, name), *arguments)

    def use(self, action, **fields):
        return self.call_tool("machine_use", {"action": action, **fields})


@contextlib.contextmanager
def connected(server, mode="auto"):
    """`server` is a harness client, or what starts a server on stdio."""
    if hasattr(server, "url"):
        http = httpx2.AsyncClient(headers=server.headers, timeout=120, trust_env=False)
        server = streamable_http_client(server.url + "/mcp", http_client=http)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, mode=mode)) as client:
        yield Blocking(portal, client)

"""Drives deskhand through MCP. It needs `pip install mcp`, DESKHAND_URL and DESKHAND_TOKEN."""

import asyncio
import os

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent


async def main() -> None:
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {os.environ['DESKHAND_TOKEN']}"}, timeout=180)
    async with http, Client(streamable_http_client(os.environ["DESKHAND_URL"] + "/mcp", http_client=http)) as client:
        steps = [
            {"action": "launch_app", "app": "mousepad"},
            {"action": "type", "text": "Hello from MCP"},
            {"action": "read_a11y"},
        ]
        result = await client.call_tool("machine_use", {"action": "batch", "target": "desktop", "steps": steps})
        print(*(block.text for block in result.content if isinstance(block, TextContent)))


asyncio.run(main())

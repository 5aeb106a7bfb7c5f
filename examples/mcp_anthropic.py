"""Lets Anthropic's tool runner drive deskhand over MCP. Usage: python mcp_anthropic.py MODEL TASK

Needs `pip install anthropic mcp`, ANTHROPIC_API_KEY and DESKHAND_TOKEN.
"""

import asyncio
import os
import sys

import httpx2
from anthropic import AsyncAnthropic
from anthropic.lib.tools.mcp import async_mcp_tool
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

URL = os.environ.get("DESKHAND_URL", "http://127.0.0.1:8722") + "/mcp"
HEADERS = {"Authorization": f"Bearer {os.environ['DESKHAND_TOKEN']}"}


async def main(model: str, task: str) -> None:
    http = httpx2.AsyncClient(headers=HEADERS, timeout=180)
    async with Client(streamable_http_client(URL, http_client=http)) as deskhand:
        tools = [async_mcp_tool(tool, deskhand.session) for tool in (await deskhand.list_tools()).tools]
        runner = AsyncAnthropic().beta.messages.tool_runner(
            model=model, max_tokens=4096, max_iterations=50, tools=tools, messages=[{"role": "user", "content": task}]
        )
        print(*(block.text for block in (await runner.until_done()).content if block.type == "text"))


asyncio.run(main(*sys.argv[1:]))

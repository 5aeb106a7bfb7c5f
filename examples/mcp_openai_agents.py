"""Lets an agent of the OpenAI Agents SDK drive deskhand over MCP. Usage: python mcp_openai_agents.py MODEL TASK

Needs `pip install openai-agents`, OPENAI_API_KEY and DESKHAND_TOKEN.
"""

import asyncio
import os
import sys

from agents import Agent, Runner
from agents.mcp import MCPServerStreamableHttp

URL = os.environ.get("DESKHAND_URL", "http://127.0.0.1:8722") + "/mcp"
HEADERS = {"Authorization": f"Bearer {os.environ['DESKHAND_TOKEN']}"}
# The SDK gives a call 5 s by default, which a page can take to load.
SECONDS = 180


async def main(model: str, task: str) -> None:
    deskhand = MCPServerStreamableHttp(
        {"url": URL, "headers": HEADERS, "timeout": SECONDS}, client_session_timeout_seconds=SECONDS
    )
    async with deskhand:
        agent = Agent(name="Operator", model=model, mcp_servers=[deskhand])
        print((await Runner.run(agent, task, max_turns=50)).final_output)


asyncio.run(main(*sys.argv[1:]))

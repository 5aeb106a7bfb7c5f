"""Lets a LangChain agent drive deskhand over MCP. Usage: python mcp_langchain.py PROVIDER:MODEL TASK

Needs `pip install "langchain[mcp]"`, the provider's package and key, and DESKHAND_TOKEN.
"""

import asyncio
import os
import sys

from fastmcp import Client
from langchain.agents import create_agent
from langchain.mcp import MCPAdapter

URL = os.environ.get("DESKHAND_URL", "http://127.0.0.1:8722") + "/mcp"


async def main(model: str, task: str) -> None:
    async with MCPAdapter(Client(URL, auth=os.environ["DESKHAND_TOKEN"])) as deskhand:
        agent = create_agent(model, await deskhand.list_tools())
        state = await agent.ainvoke({"messages": [{"role": "user", "content": task}]})
        print(state["messages"][-1].text)


asyncio.run(main(*sys.argv[1:]))

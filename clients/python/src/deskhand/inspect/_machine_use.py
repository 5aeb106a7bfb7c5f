"""deskhand's own tool, which points by name. MCP gives its schema and its results, so they can't drift apart."""

import copy
import uuid
from typing import Any
from weakref import WeakKeyDictionary

from inspect_ai.tool import ContentImage, ContentText, Tool, ToolDef, ToolError, ToolParams, ToolResult, ToolSource
from inspect_ai.util import sandbox

from deskhand import ApiError, DeskhandError
from deskhand.inspect._episode import Episode
from deskhand.inspect._sandbox import DeskhandSandbox

NAME = "machine_use"


def machine_use() -> ToolSource:
    """The tool `machine_use` of MCP, on the sample's machine and with its agent's token."""
    return MachineUse()


class MachineUse:
    def __init__(self) -> None:
        # Inspect asks for the tools before each of the model's turns.
        self._listed: WeakKeyDictionary[Episode, dict[str, Any]] = WeakKeyDictionary()

    async def tools(self) -> list[Tool]:
        episode = sandbox().as_type(DeskhandSandbox).episode
        if episode not in self._listed:
            async with episode.watched():
                listed = (await ask(episode, "tools/list", {}))["tools"]
            self._listed[episode] = next(tool for tool in listed if tool["name"] == NAME)
        described = self._listed[episode]

        async def execute(**kwargs: Any) -> ToolResult:
            async with episode.watched():
                return await call(episode, kwargs)

        parameters = ToolParams.model_validate(described["inputSchema"])
        for name, parameter in parameters.properties.items():
            # Inspect refuses a parameter without one.
            parameter.description = parameter.description or name
        # The service has cut its text already, and says where.
        return [ToolDef(execute, NAME, described["description"], parameters, max_output=0).as_tool()]


async def ask(episode: Episode, method: str, parameters: dict[str, Any]) -> Any:
    agent = copy.copy(episode.lease.agent)
    # MCP has no idempotency keys, so a second try could act twice.
    agent.retries = 0
    message = {"jsonrpc": "2.0", "id": uuid.uuid4().hex, "method": method, "params": parameters}
    answer = await agent._json("POST", "/mcp", json=message)
    if "error" in answer:
        raise DeskhandError(f"MCP refused {method}: {answer['error'].get('message')}")
    return answer["result"]


async def call(episode: Episode, arguments: dict[str, Any]) -> ToolResult:
    try:
        result = await ask(episode, "tools/call", {"name": NAME, "arguments": arguments})
    except ApiError as error:
        episode.raise_if_loss(error)
        raise ToolError(str(error)) from error
    blocks = result["content"]
    if result.get("isError"):
        if "error" in result.get("_meta", {}):
            episode.raise_if_loss(ApiError(200, {"error": result["_meta"]["error"]}))
        raise ToolError("\n".join(block["text"] for block in blocks if block["type"] == "text"))
    return [
        ContentImage(image=f"data:{block['mimeType']};base64,{block['data']}")
        if block["type"] == "image"
        else ContentText(text=block["text"])
        for block in blocks
        if block["type"] in ("text", "image")
    ]

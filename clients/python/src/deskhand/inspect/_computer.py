"""Stands in for the script that Inspect's computer() runs in a sandbox, so that each action is the agent's step."""

import base64
import json
from typing import Any, Literal

from deskhand import ApiError, DeskhandError
from deskhand import types as t
from deskhand._wire import route
from deskhand.inspect._config import COMPUTER_SCREEN
from deskhand.inspect._episode import Episode

SCRIPT = "/opt/inspect/tool/computer_tool.py"
SIDE_BUTTONS: dict[str, Literal["back", "forward"]] = {"back_click": "back", "forward_click": "forward"}
LISTS = ("coordinate", "start_coordinate", "region")


def is_search(words: list[str]) -> bool:
    """How Inspect finds the sandbox that has the script."""
    return words[-3:] == ["test", "-r", SCRIPT]


def is_call(words: list[str]) -> bool:
    return words[:2] == ["python3", SCRIPT] and len(words) > 2


def read_options(words: list[str]) -> dict[str, Any]:
    """`--name` and its values. What can't be read is passed on as it is, for the service to name the fault."""
    options: dict[str, Any] = {}
    left = list(words)
    while left:
        name, has_value, value = left.pop(0).removeprefix("--").partition("=")
        if name == "text":
            options[name] = value if has_value or not left else left.pop(0)
            continue
        values = []
        while left and not left[0].startswith("--"):
            values.append(number_or_text(left.pop(0)))
        options[name] = values[0] if len(values) == 1 and name not in LISTS else values
    return options


def number_or_text(word: str) -> float | str:
    try:
        number = json.loads(word, parse_constant=str)
    except ValueError:
        return word
    return number if isinstance(number, int | float) and abs(number) < 2**31 else word


class Computer:
    def __init__(self, episode: Episode) -> None:
        self._episode, self._agent = episode, episode.lease.agent

    async def answer(self, words: list[str]) -> str:
        """What the script would print. Inspect gives its `error` to the model as a tool error."""
        if (screen := self._episode.config.screen) != COMPUTER_SCREEN:
            raise DeskhandError(f"Inspect's computer() needs a screen of {COMPUTER_SCREEN}, and this one is {screen}.")
        action, options = words[2], read_options(words[3:])
        try:
            return json.dumps(await self._carry_out(action, options))
        except ApiError as error:
            self._episode.raise_if_loss(error)
            return json.dumps({"error": str(error)})

    async def _carry_out(self, action: str, options: dict[str, Any]) -> dict[str, str]:
        if action == "screenshot":
            return await self._picture()
        if action == "zoom":
            return await self._zoom(options.get("region", []))
        if action == "cursor_position":
            return {"output": await self._turn(action, options)}
        if action in SIDE_BUTTONS:
            said = await self._side_click(SIDE_BUTTONS[action], options.get("coordinate"))
        elif action in ("navigate", "open_web_browser"):
            said = await self._browse(options.get("text"))
        else:
            said = await self._turn(action, options)
        try:
            return {"output": said} | await self._picture()
        except ApiError as error:
            self._episode.raise_if_loss(error)
            # As an error, it would make the model repeat what has been done.
            return {"output": f"{said}\nNo screenshot could be taken after that: {error}"}

    async def _turn(self, action: str, options: dict[str, Any]) -> str:
        """Inspect's actions and options are those of Anthropic's tool, which the service translates."""
        if action in ("key", "hold_key"):
            # To xdotool, whose names these are, a capital letter has Shift.
            chords = str(options.get("text", "")).split()
            options["text"] = " ".join(f"shift+{it}" if len(it) == 1 and it.isupper() else it for it in chords)
        call = {"type": "tool_use", "id": "inspect", "toolset_name": "computer", "name": action, "input": options}
        results = await self._agent._json("POST", route("providers", "anthropic"), json={"content": [call]})
        if not results["deskhand"]["ok"]:
            raise ApiError(200, {"error": results["deskhand"]["error"]})
        return "\n".join(block["text"] for block in results["content"][0]["content"] if block["type"] == "text")

    async def _picture(self, region: t.Region | None = None) -> dict[str, str]:
        """Not the turn's own, which may be a JPEG: Inspect declares every picture as a PNG."""
        options: t.ScreenshotOptions = {"region": region, "frame": "screen", "keepFrame": True} if region else {}
        shot = await self._agent.act("screenshot", target="desktop", scale=1, **options)
        return {"base64_image": base64.b64encode(shot.images[-1]).decode()}

    async def _zoom(self, corners: list[Any]) -> dict[str, str]:
        if len(corners) != 4 or any(isinstance(each, str) for each in corners):
            return {"error": "region must be four numbers: [x0, y0, x1, y1]."}
        left, top, right, bottom = corners
        return await self._picture({"x": left, "y": top, "width": right - left, "height": bottom - top})

    async def _side_click(self, button: Literal["back", "forward"], at: list[Any] | None) -> str:
        if not at:
            here = (await self._agent.cursor_position(target="desktop"))["screen"]
            at = [here["x"], here["y"]]
        await self._agent.click(x=at[0], y=at[-1], frame="screen", button=button, target="desktop")
        return f"Clicked the {button} button."

    async def _browse(self, url: str | None) -> str:
        """Without an address, a browser that is open keeps its page."""
        said = "Opened the browser."
        if url is not None:
            said = (await self._agent.navigate(url, target="chromium")).text
        elif not any(window["app"].lower() == "chromium" for window in (await self._agent.windows())["windows"]):
            await self._agent.navigate("about:blank", target="chromium")
        await self._agent.focus_window(app="chromium", target="desktop")
        return said

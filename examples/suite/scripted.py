"""Models that need no vendor: one plays each task's solution, and one gives up at once."""

from pathlib import Path
from typing import Any

import yaml
from inspect_ai.model import ChatMessage, ChatMessageTool, Model, ModelOutput, ModelUsage, get_model

Call = tuple[str, dict[str, Any]]


def solution(folder: Path) -> list[Call]:
    steps = yaml.safe_load((folder / "solution/steps.yaml").read_text())
    for step in steps:
        if step["action"] == "invoke_menu":
            # The tool's schema has it as one text.
            step["path"] = " > ".join(step["path"])
    return [("computer", {"action": "screenshot"}), *(("machine_use", step) for step in steps)]


def scripted_model(script: str, folders: list[Path]) -> Model:
    if script not in ("solution", "nothing"):
        raise ValueError(f"script must be solution or nothing, not {script!r}.")
    calls = {(it / "instruction.md").read_text(): solution(it) if script == "solution" else [] for it in folders}

    def answer(messages: list[ChatMessage], *_: object) -> ModelOutput:
        """It keeps no state, since samples run side by side and are retried."""
        planned = calls[next(message.text for message in messages if message.role == "user")]
        results = [message for message in messages if isinstance(message, ChatMessageTool)]
        call: Call = ("submit", {"answer": "That is all."})
        if results and results[-1].error:
            call = ("submit", {"answer": f"Call {len(results)} failed: {results[-1].error.message}"})
        elif len(results) < len(planned):
            call = planned[len(results)]
        output = ModelOutput.for_tool_call(script, *call)
        # Without it, Inspect would download a tokenizer to count.
        output.usage = ModelUsage()
        return output

    return get_model(f"mockllm/{script}", custom_outputs=answer, memoize=False)

"""The tasks beside this file as an Inspect eval: `inspect eval examples/suite/suite.py --model MODEL`."""

import tomllib
from pathlib import Path
from typing import Literal

from inspect_ai import Task, task
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.tool import Tool, ToolSource, computer
from inspect_ai.util import SandboxEnvironmentSpec
from scoring import checker
from scripted import scripted_model

from deskhand.inspect import DeskhandConfig, machine_use

TASKS = sorted(Path(__file__).with_name("tasks").glob("*/"))
SET_UP = "#!/bin/bash\ncd ~/.set-up && bash setup.sh && rm -r ~/.set-up"


def sample(folder: Path) -> Sample:
    config = tomllib.loads((folder / "task.toml").read_text())
    return Sample(
        id=folder.name,
        input=(folder / "instruction.md").read_text(),
        files={".set-up": str(folder / "environment")},
        setup=SET_UP,
        sandbox=SandboxEnvironmentSpec("deskhand", DeskhandConfig(**config["metadata"]["deskhand"])),
        metadata={"task": folder.name},
    )


@task
def suite(script: Literal["solution", "nothing"] | None = None, by_name: bool = False) -> Task:
    """`script` puts a scripted model in the real one's place. `by_name` adds the tool that points by name."""
    tools: list[Tool | ToolSource] = [computer(), machine_use()] if by_name or script else [computer()]
    return Task(
        [sample(folder) for folder in TASKS],
        solver=react(tools=tools),
        scorer=checker(),
        sandbox="deskhand",
        model=scripted_model(script, TASKS) if script else None,
        time_limit=900,
    )

"""The sample that is running. Inspect tells a sandbox little of it, so only this file uses its private names."""

from inspect_ai.log import transcript
from inspect_ai.log._samples import sample_active
from inspect_ai.scorer import Score
from inspect_ai.solver._task_state import sample_state

from deskhand import types as t
from deskhand.inspect._config import DeskhandConfig

LONGEST_NAME = 1000
# Metadata may have 64 kB, and a character takes up to six bytes in JSON.
LONGEST_INSTRUCTION = 10_000


def eval_id() -> str | None:
    active = sample_active()
    return active.eval_id if active else None


def new_session(task_name: str, config: DeskhandConfig) -> t.NewSession:
    """Each eval is a run. A sample has the same `task` in all runs and epochs, by which runs are compared."""
    if not (active := sample_active()):
        return {"record": config.record, "run": config.run, "task": task_name}
    task = f"{task_name}/{active.sample.id}"
    given = active.sample.input
    instruction = given if isinstance(given, str) else "\n\n".join(it.text for it in given if it.role == "user")
    return {
        "record": config.record,
        "run": config.run or f"{task_name} {active.model} {active.eval_id}"[-LONGEST_NAME:],
        "task": task[-LONGEST_NAME:],
        "label": f"{task}, epoch {active.epoch}"[-LONGEST_NAME:],
        "metadata": {
            "sampleId": active.sample.id,
            "epoch": active.epoch,
            "attempt": active.retries + 1,
            "evalId": active.eval_id,
            "model": active.model,
            # An ATIF export begins with these two.
            "agent": "inspect",
            "instruction": instruction[:LONGEST_INSTRUCTION],
        },
    }


def announce(url: str, whereabouts: dict[str, str]) -> None:
    if sample_active():
        transcript().info(f"[The recording]({url}) of this sample.", source="deskhand")
        remember(whereabouts)


def remember(whereabouts: dict[str, str]) -> None:
    if state := sample_state():
        # A task may keep settings of its own under that name.
        own = state.metadata.get("deskhand", {})
        if isinstance(own, dict):
            state.metadata["deskhand"] = own | whereabouts


def scores() -> dict[str, Score]:
    """The very objects that Inspect then logs and counts."""
    state = sample_state()
    return (state.scores if state else None) or {}

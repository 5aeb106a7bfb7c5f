"""What passes between a trial and its session: the reward one way, a link and the trajectory the other."""

import asyncio
import json
import tempfile
import zipfile
from pathlib import Path

from harbor.models.trial.result import ExceptionInfo, TrialResult
from harbor.trial.trial import Trial

from deskhand import AsyncSession
from deskhand import types as t
from deskhand._wire import route
from deskhand.harbor._errors import MachineLost

# A session's metadata may have 64 kB, and a character may take 12 bytes of JSON.
MAX_INSTRUCTION_CHARACTERS = 5000
MAX_NOTE_CHARACTERS = 4000


def session_for(trial: Trial) -> t.NewSession:
    metadata = {
        "harness": "harbor",
        "trial": str(trial.id),
        "agent": trial.agent.name(),
        "instruction": trial.task.instruction[:MAX_INSTRUCTION_CHARACTERS],
    }
    if trial.agent.model_name:
        metadata["model"] = trial.agent.model_name
    run = trial.paths.trial_dir.resolve().parent.name
    return {"label": trial.config.trial_name, "run": run, "task": trial.task.name, "metadata": metadata}


def write_link(trial: Trial, session: AsyncSession, machine: str) -> None:
    link = {"session": session.id, "machine": machine, "recording": f"{session.url}/#/sessions/{session.id}"}
    (trial.paths.trial_dir / "deskhand.json").write_text(json.dumps(link, indent=2) + "\n")


async def save_trajectory(trial: Trial, session: AsyncSession) -> None:
    folder = trial.paths.agent_dir
    # An agent's own trajectory has more, such as its commands.
    if (folder / "trajectory.json").exists():
        folder = trial.paths.trial_dir / "deskhand"
    with tempfile.TemporaryDirectory(prefix="deskhand-") as scratch:
        export = await session.export(Path(scratch, "atif.zip"), format="atif")
        with zipfile.ZipFile(export) as archive:
            await asyncio.to_thread(archive.extractall, folder)


def blame_machine(trial: Trial, loss: MachineLost) -> None:
    """Harbor keeps a trial's first exception. That may be a time-out that the loss caused, which it never retries."""
    result = trial.result
    if result.exception_info and result.exception_info.exception_type == asyncio.CancelledError.__name__:
        return
    try:
        raise loss
    except MachineLost:
        result.exception_info = ExceptionInfo.from_exception(loss)
    result.verifier_result = None
    for step in result.step_results or []:
        step.exception_info = step.verifier_result = None
    trial.paths.exception_message_path.write_text(result.exception_info.exception_traceback)
    trial.paths.result_path.write_text(result.model_dump_json(indent=4))


async def send_result(trial: Trial, session: AsyncSession) -> None:
    """A trial without a valid reward gets no outcome, so that a run's pass rate leaves it out."""
    result = trial.result
    for error in result.recorded_exceptions():
        await session.note("info", f"{error.exception_type}: {error.exception_message}"[:MAX_NOTE_CHARACTERS])
    if not (result.reward_valid and result.verifier_result):
        return
    score = _score_of(result)
    has_failed = score is not None and score < 1
    text = f"The verifier gave {json.dumps(result.verifier_result.rewards)}.\n{_verifier_output(trial)}".strip()
    await session.note("failure" if has_failed else "info", text)
    if score is not None:
        verdict = {"score": score, "outcome": "failed" if has_failed else "passed"}
        await session.request("POST", route("sessions", session.id, "score"), json=verdict)


def _score_of(result: TrialResult) -> float | None:
    rewards = (result.verifier_result and result.verifier_result.rewards) or {}
    return next(iter(rewards.values())) if len(rewards) == 1 else rewards.get("reward")


def _verifier_output(trial: Trial) -> str:
    """Its end, where a test runner sums up."""
    if not (path := trial.paths.test_stdout_path).is_file():
        return ""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - MAX_NOTE_CHARACTERS, 0))
        return file.read().decode(errors="replace")

"""An eval of six samples, in which an agent edits a file in Mousepad. docs/guides/fleet.md runs it."""

from inspect_ai import Task, task
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import computer
from inspect_ai.util import sandbox

from deskhand.inspect import DeskhandSandbox, machine_use

TEXTS = ["Buy milk", "Call the dentist", "Water the plants", "Grüße aus Köln", "会議は三時から", "Pay 12.50 €"]


def sample(text: str) -> Sample:
    return Sample(
        input=f"In the editor, replace the text with this and save it: {text}",
        target=text,
        files={"note.txt": "Nothing yet"},
        setup="mousepad note.txt &",
    )


@scorer(metrics=[accuracy()])
def saved() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        text = await sandbox().read_file("note.txt")
        return Score(value=text.strip() == target.text, explanation=f"note.txt has {text!r}")

    return score


@task
def notes() -> Task:
    agent = react(tools=[computer(), machine_use()])
    return Task([sample(text) for text in TEXTS], solver=agent, scorer=saved(), sandbox="deskhand", time_limit=300)


@solver
def scripted(save: bool = True) -> Solver:
    """An agent that needs no model. With `save` false, it forgets the last step."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        desktop = sandbox().as_type(DeskhandSandbox).session
        await desktop.wait(until={"title": "note.txt"}, target="desktop", timeoutMs=30_000)
        await desktop.fill(state.input_text.partition(": ")[2], element={"role": "textbox"}, window="note.txt")
        if save:
            await desktop.key("ctrl+s", window="note.txt")
            await desktop.wait(until={"title": "*", "gone": True}, target="desktop", timeoutMs=30_000)
        return state

    return solve

"""Real evals, with a model that follows a script."""

import inspect_ai
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import CORRECT, INCORRECT, Score, accuracy, scorer
from inspect_ai.tool import computer
from inspect_ai.util import sandbox

from deskhand.inspect import DeskhandSandbox, machine_use


def use(action, **fields):
    return "computer", {"action": action, **fields}


def by_name(action, **fields):
    return "machine_use", {"action": action, **fields}


def current():
    return sandbox().as_type(DeskhandSandbox)


def scripted(script):
    """`script()` runs once for each attempt. It yields tool calls, and each `yield` gives the call's answer."""
    running = {}

    def generate(messages, *_):
        lease = current().lease.id
        try:
            if lease in running:
                answer = next(it for it in reversed(messages) if it.role == "tool")
                name, arguments = running[lease].send(answer)
            else:
                name, arguments = next(running.setdefault(lease, script()))
        except StopIteration:
            name, arguments = "submit", {"answer": "done"}
        output = ModelOutput.for_tool_call("mockllm/model", name, arguments)
        # Without it, Inspect would download a tokenizer.
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    model = get_model("mockllm/model", custom_outputs=generate, memoize=False)
    # Otherwise Inspect moves the pictures out of the tools' answers.
    model.api.tool_result_images = lambda: True
    return model


@scorer(metrics=[accuracy()])
def has_file():
    """The file `answer` holds the sample's target."""

    async def score(state, target):
        found = (await sandbox().exec(["cat", "answer"])).stdout
        return Score(value=CORRECT if found == target.text else INCORRECT, explanation=f"It has {found!r}.")

    return score


def run(script, samples=None, config=None, scorer=None, tools=(), **options):
    task = inspect_ai.Task(
        name="trial",
        dataset=samples or [Sample("Do it.", id="only", target="right")],
        solver=react(tools=[computer(), machine_use(), *tools]),
        scorer=scorer,
        sandbox=("deskhand", config) if config else "deskhand",
    )
    (log,) = inspect_ai.eval(task, model=scripted(script), display="none", **options)
    return log


def succeeded(log):
    assert log.status == "success", log.error.traceback[-3000:]
    return log


def session_of(sample, client):
    return client.json("GET", f"/v1/sessions/{sample.metadata['deskhand']['session']}")


def steps_of(sample, client):
    path = f"/v1/sessions/{sample.metadata['deskhand']['session']}/steps"
    return client.json("GET", path, params={"limit": 1000})["steps"]

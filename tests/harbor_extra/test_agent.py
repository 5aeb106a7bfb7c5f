"""ComputerAgent with each SDK's real client. The models are scripts that look, and then type into a real window."""

import json
import re

import pytest

from harness.web import Web
from providers.turns import computer, computer_call

from .running import Job, validated, write_task

LOOKS = 4
KEY = "vendor-key-8c1d"
THOUGHT = "The window asks for a word."
# xdotool's search fails if any window goes while it walks the tree, as one does while Mousepad starts.
SETUP = """
    touch ~/word.txt
    mousepad ~/word.txt &
    until timeout 45 xdotool search --onlyvisible --name word.txt windowactivate --sync; do
        test $SECONDS -lt 45; sleep 0.1
    done
"""
# A star in the title means that there is text which has yet to be saved.
CHECK = """
    until xdotool search --name '^[^*]*word.txt'; do test $SECONDS -lt 45; sleep 0.1; done
    grep -x hello ~/word.txt
"""


def anthropic_model():
    def message(*content):
        usage = {"input_tokens": 5, "cache_read_input_tokens": 3, "cache_creation_input_tokens": 2, "output_tokens": 7}
        return {"type": "message", "role": "assistant", "content": content, "usage": usage}

    for _ in range(LOOKS):
        yield message(computer("screenshot"))
    yield message({"type": "text", "text": THOUGHT}, computer("type", text="hello"), computer("key", text="ctrl+s"))
    yield message({"type": "text", "text": "Saved."})


def openai_model():
    def response(*output):
        usage = {"input_tokens": 10, "input_tokens_details": {"cached_tokens": 3}, "output_tokens": 7}
        return {"output": output, "usage": usage}

    def said(text):
        return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}

    for _ in range(LOOKS):
        yield response(computer_call({"type": "screenshot"}))
    yield response(
        said(THOUGHT), computer_call({"type": "type", "text": "hello"}, {"type": "keypress", "keys": ["CTRL", "S"]})
    )
    yield response(said("Saved."))


def gemini_model():
    def candidate(*parts):
        usage = {"promptTokenCount": 10, "cachedContentTokenCount": 3, "candidatesTokenCount": 4}
        content = {"role": "model", "parts": parts}
        return {"candidates": [{"content": content}], "usageMetadata": usage | {"thoughtsTokenCount": 3}}

    def call(name, **args):
        return {"functionCall": {"name": name, "args": args}, "thoughtSignature": "c2lnbmVk"}

    for _ in range(LOOKS):
        yield candidate(call("take_screenshot"))
    yield candidate({"text": THOUGHT}, call("type", text="hello"), call("key_combination", keys="control+s"))
    yield candidate({"text": "Saved."})


def endless_model():
    while True:
        yield {"output": [computer_call({"type": "screenshot"})]}


def asking_model():
    yield {"output": [computer_call({"type": "type", "text": "hello"}, pending_safety_checks=[{"id": "sc_1"}])]}


MODELS = {
    "anthropic/scripted": (anthropic_model, "/v1/messages", "ANTHROPIC_BASE_URL"),
    "openai/scripted": (openai_model, "/responses", "OPENAI_BASE_URL"),
    "gemini/scripted": (gemini_model, "/v1/models/scripted:generateContent", "GOOGLE_GEMINI_BASE_URL"),
    "openai/endless": (endless_model, "/responses", "OPENAI_BASE_URL"),
    "openai/asking": (asking_model, "/responses", "OPENAI_BASE_URL"),
    "gemini/absent": (None, None, "GOOGLE_GEMINI_BASE_URL"),
}
SCRIPTED = [name for name in MODELS if name.endswith("scripted")]


@pytest.fixture(scope="module")
def servers():
    made = {name: Web() for name in MODELS}
    for name, (script, path, _) in MODELS.items():
        if script:
            model, as_json = script(), {"Content-Type": "application/json"}
            made[name].route(lambda it, m=model, h=as_json: it.answer(json.dumps(next(m)), headers=h), path)
    yield made
    for server in made.values():
        server.close()


@pytest.fixture(scope="module")
def job(machine, servers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vendors")
    write_task(folder / "tasks/word", setup=SETUP, test=CHECK)
    agents = [
        {
            "import_path": "deskhand.harbor:ComputerAgent",
            "model_name": name,
            "kwargs": {"kept_pictures": 2, "max_turns": LOOKS + 3},
            "env": {setting: servers[name].url("")},
        }
        for name, (_, _, setting) in MODELS.items()
    ]
    keys = {f"{vendor}_API_KEY": KEY for vendor in ("ANTHROPIC", "OPENAI", "GEMINI")}
    return Job(folder, machine.url, "--n-concurrent=2", agents=agents, environment=keys).finish()


@pytest.mark.parametrize("model", SCRIPTED)
def test_the_model_does_the_task_and_its_tokens_are_counted(job, model):
    trial = job.trial("word", model)
    assert (trial.reward, trial.error) == (1, None), trial
    counted, turns = trial.result["agent_result"], LOOKS + 2
    assert [counted[f"n_{kind}_tokens"] for kind in ("input", "cache", "output")] == [10 * turns, 3 * turns, 7 * turns]
    assert counted["metadata"] == {"turns": turns, "finished": True}
    assert THOUGHT in json.dumps(trial.read("agent/trajectory.json"))


@pytest.mark.parametrize("model", SCRIPTED)
def test_old_pictures_leave_the_requests(job, servers, model):
    bodies = [request.body.decode() for request in servers[model].received]
    assert "Do the task word." in bodies[-1]
    assert [len(re.findall(r"[\w+/-]{1000,}", body)) for body in bodies[: LOOKS + 1]] == [0, 1, 2, 3, 2]


def test_geminis_signatures_go_back_unchanged(job, servers):
    contents = json.loads(servers["gemini/scripted"].received[-1].body)["contents"]
    assert contents[1]["parts"][0]["thoughtSignature"] == "c2lnbmVk"


def test_the_trajectory_names_the_model(job):
    trajectory = validated(job.trial("word", "anthropic/scripted").folder / "agent/trajectory.json")
    assert (trajectory["agent"]["name"], trajectory["agent"]["model_name"]) == ("deskhand-computer", SCRIPTED[0])


def test_a_model_that_never_ends_is_stopped_and_graded(job, servers):
    trial = job.trial("word", "openai/endless")
    assert (trial.reward, trial.error, len(servers["openai/endless"].received)) == (0, None, LOOKS + 3), trial
    assert trial.result["agent_result"]["metadata"]["finished"] is False


def test_a_safety_check_is_not_agreed_to(job):
    trial = job.trial("word", "openai/asking")
    assert (trial.reward, trial.error) == (0, "AgentSafetyRefusalError"), trial
    assert "type" not in [step["action"] for step in trial.ask("/steps")["steps"]]


def test_a_vendors_failure_is_not_the_agents(job):
    trial = job.trial("word", "gemini/absent")
    assert (trial.reward, trial.error, trial.ask()["score"]) == (None, "ModelNotFoundError", None), trial

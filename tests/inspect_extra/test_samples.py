"""A sample's lease, set-up, session and score."""

import os
import subprocess
import sys

import pytest
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log
from inspect_ai.scorer import Score
from inspect_ai.tool import bash

from deskhand.inspect import DeskhandConfig
from deskhand.inspect._scores import as_number
from gateway.cluster import SECRETS
from harness.contract import ROOT

from .evals import by_name, current, has_file, run, session_of, steps_of, succeeded

TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes
from inspect_ai.solver import solver
from inspect_ai.util import sandbox

@solver
def read_it():
    async def solve(state, generate):
        state.output.completion = await sandbox().read_file("note")
        return state
    return solve

@task
def plain():
    sample = Sample("Read it.", target="hello", files={"note": "hello"})
    return Task([sample], solver=read_it(), scorer=includes(), sandbox="deskhand")
"""


def test_samples_share_a_machine_and_their_scores_go_to_their_sessions(service, maker, web):
    tokens, page = [], web.page("<label>Name <input oninput=fetch('/got/'+value)></label>")

    def script():
        tokens.extend([current().lease.token, current().lease.agent_token])
        assert (yield by_name("navigate", url=page)).error is None
        filled = yield by_name("fill", element={"name": "Name"}, value="Ada", capture=True)
        assert filled.content[-1].image.startswith("data:image/")
        assert "Name" in (yield by_name("click", element={"name": "Nane"}, waitMs=0)).error.message
        assert (yield "bash", {"command": "test ! -e answer && mv prepared answer && echo moved"}).text == "moved\n"

    samples = [
        Sample("Do it.", id=name, target="right", files={"in/text": name}, setup="cp in/text prepared")
        for name in ["right", "wrong"]
    ]
    log = succeeded(run(script, samples, scorer=has_file(), tools=[bash()]))
    assert log.results.scores[0].metrics["accuracy"].value == 0.5 and len(web.requests_to("/got/Ada")) == 2

    right, wrong = (session_of(sample, maker) for sample in log.samples)
    verdicts = [(it["task"], it["outcome"], it["score"], len(it["videos"])) for it in (right, wrong)]
    assert verdicts == [("trial/right", "passed", 1, 1), ("trial/wrong", "failed", 0, 1)]
    assert right["run"] == wrong["run"] and log.eval.eval_id in right["run"]
    expected = {"sampleId": "wrong", "epoch": 1, "attempt": 1, "evalId": log.eval.eval_id, "model": "mockllm/model"}
    assert wrong["metadata"] == expected | {"agent": "inspect", "instruction": "Do it."}
    steps = steps_of(log.samples[1], maker)
    assert steps[-1]["kind"] == "failure" and "It has 'wrong'." in steps[-1]["text"]
    tokens_by_action = {step["action"]: step["token"] for step in steps}
    assert tokens_by_action["fill"] != tokens_by_action["exec"]

    stored = read_eval_log(log.location)
    assert stored.samples[0].metadata["deskhand"]["url"] == f"{service.url}/#/sessions/{right['id']}"
    whole = stored.model_dump_json()
    assert not [token for token in [*tokens, *SECRETS.values()] if token in whole]
    assert maker.json("GET", "/v1/leases")["leases"] == []


def test_the_configuration_reaches_the_lease_and_the_log(service, maker, web):
    def script():
        assert "host" in (yield by_name("navigate", url=web.page("Hi", host="other.test"))).error.message
        assert "1024" in (yield by_name("screens")).text

    config = DeskhandConfig(allowHosts=["shop.test"], screen="1024x768", run="nightly", record=False)
    log = succeeded(run(script, config=config))
    session = session_of(log.samples[0], maker)
    assert (session["run"], session["videos"], session.get("outcome")) == ("nightly", [], None)
    assert read_eval_log(log.location).eval.sandbox.config == config and web.received == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"config": '{"labels": {"apps": "none"}}'}, "apps"),
        ({"config": '{"lables": {}}'}, "lables"),
        ({"sandbox_cleanup": False}, "--no-sandbox-cleanup"),
        ({"samples": [Sample("Do it.", setup="echo no disk >&2; false")]}, "no disk"),
    ],
)
def test_a_sample_that_cannot_start_says_why_and_keeps_no_lease(maker, options, cause):
    log = run(lambda: iter([]), **options)
    assert log.status == "error" and cause in log.error.message
    assert maker.json("GET", "/v1/leases")["leases"] == []


def test_only_a_score_that_is_a_number_becomes_one():
    values = ["C", "P", "No", "0.25", True, 3, "unsure", {"a": 1}, [1], float("nan"), "inf"]
    assert [as_number(Score(value=it)) for it in values] == [1, 0.5, 0, 0.25, 1, 3, None, None, None, None, None]


def test_the_command_line_finds_the_installed_sandbox_by_its_name(maker, tmp_path):
    install = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *install, ROOT / "clients/python"], check=True, timeout=120)
    (tmp_path / "task.py").write_text(TASK)
    (tmp_path / "deskhand.yaml").write_text("run: from-the-file\nrecord: false\n")
    command = [sys.executable, "-m", "inspect_ai._cli.main", "eval", "task.py", "--model=none", "--log-dir=logs"]
    variables = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "INSPECT_DISPLAY": "plain"}
    ended = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=200)
    sessions = maker.json("GET", "/v1/sessions", params={"run": "from-the-file"})["sessions"]
    assert [(it["task"], it["outcome"]) for it in sessions] == [("plain/1", "passed")], ended.stdout + ended.stderr

"""A sample that loses its machine is retried, and is never the agent's failure."""

import math

import pytest
from inspect_ai.scorer import INCORRECT, Score, accuracy, scorer
from inspect_ai.tool import bash

from deskhand.inspect import DeskhandConfig
from gateway.cluster import SECRETS, Gateway, states
from harness.service import Service
from harness.waiting import eventually, eventually_equal

from .evals import by_name, current, has_file, run, session_of, succeeded, use

SOLVE = "bash", {"command": "printf right > answer"}


@scorer(metrics=[accuracy()])
def never_right():
    """It doesn't touch the machine, so it can't notice anything."""

    async def score(state, target):
        return Score(value=INCORRECT)

    return score


def run_with_one_loss(lose, next_call):
    """The first attempt solves the task, and then loses its machine. Gives the sample, and the lost session's id."""
    lost, answers_after_the_loss = [], []

    def script():
        yield SOLVE
        if not lost:
            lost.append(current().session.id)
            lose(current().lease)
            answers_after_the_loss.append((yield next_call))

    # No renewal comes within the test.
    config = DeskhandConfig(ttlSeconds=3600)
    log = succeeded(run(script, config=config, scorer=has_file(), tools=[bash()], retry_on_error=1))
    (sample,) = log.samples
    assert answers_after_the_loss == [] and log.results.scores[0].metrics["accuracy"].value == 1
    assert [retry.message.partition("(")[0] for retry in sample.error_retries] == ["InfrastructureFailure"]
    return sample, lost[0]


def test_a_machine_that_is_killed_under_a_gateway(service, monkeypatch, tmp_path):
    beta = Service(NAME="beta", ARCHIVE=tmp_path, **SECRETS)
    # Leases take the first machine by name last.
    with beta.running(), Gateway([service, beta], ARCHIVE=tmp_path).running() as gateway:
        eventually_equal(lambda: states(gateway), {"alpha": "free", "beta": "free"})
        monkeypatch.setenv("DESKHAND_URL", gateway.url)

        def kill(lease):
            assert lease.machine == "beta"
            eventually(lambda: any(current().session.id in str(path) for path in tmp_path.rglob("*")))
            beta.kill()

        sample, lost = run_with_one_loss(kill, use("left_click", coordinate=[600, 400]))
        session = session_of(sample, gateway.client("LEASE_TOKEN", machine="alpha"))
        assert (session["outcome"], session["score"], session["metadata"]["attempt"]) == ("passed", 1, 2)
        archived = gateway.client("LEASE_TOKEN").json("GET", f"/v1/sessions/{lost}")
        assert archived["infrastructureFailure"] and archived.get("score") is None


def test_a_service_that_restarts(service, maker):
    def restart(_):
        service.environment["DESKHAND_LISTEN"] = service.url.removeprefix("http://")
        service.kill()
        service.start()

    _, lost = run_with_one_loss(restart, by_name("screenshot"))
    session = maker.json("GET", f"/v1/sessions/{lost}")
    assert session["infrastructureFailure"] and session["endedAt"]
    assert (session.get("outcome"), session.get("score")) == (None, None)


def test_a_lease_that_expires(maker):
    def expire(lease):
        maker.json("POST", f"/v1/leases/{lease.id}/renew", json={"ttlSeconds": 1})
        eventually_equal(lambda: maker.json("GET", "/v1/leases")["leases"], [])

    _, lost = run_with_one_loss(expire, SOLVE)
    assert maker.json("GET", f"/v1/sessions/{lost}").get("score") is None


@pytest.mark.parametrize("is_noticed_before_scoring", [False, True])
def test_the_score_of_a_machine_that_was_reset_is_taken_back(service, maker, is_noticed_before_scoring):
    def script():
        service.client().json("POST", "/v1/reset", json={})
        if is_noticed_before_scoring:
            yield SOLVE

    # Without retries, Inspect would count the scores of an attempt that ended in an error.
    log = run(
        script, scorer=never_right(), tools=[bash()], fail_on_error=False, score_on_error=is_noticed_before_scoring
    )
    (sample,) = log.samples
    assert sample.error.message.startswith("InfrastructureFailure")
    assert [math.isnan(score.value) for score in sample.scores.values()] == [True]
    assert [score.scored_samples for score in log.results.scores] == [0]
    assert session_of(sample, maker).get("score") is None

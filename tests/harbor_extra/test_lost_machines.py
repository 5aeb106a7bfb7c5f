"""A trial that loses its machine is tried again, and never gets a reward of 0."""

import threading

from gateway.cluster import Gateway
from harness.waiting import eventually

from .running import SEPARATE, Job, Machine, write_task


def write_stalling_task(folder, web):
    """The first try waits at the server for good. The event is set when it has arrived there."""
    arrived = threading.Event()

    def stall_once(request):
        if not arrived.is_set():
            arrived.set()
            web.closing.wait()
        request.answer("done")

    solve = f"curl -fsS {web.route(stall_once)} > ~/answer"
    write_task(folder / "tasks/stall", toml='artifacts = ["answer"]\n' + SEPARATE, solve=solve, test="grep done answer")
    return arrived


def test_a_trial_whose_machine_is_killed_is_tried_again_on_another(tmp_path, web):
    arrived = write_stalling_task(tmp_path, web)
    with (
        Machine(NAME="one").running() as one,
        Machine(NAME="two").running() as two,
        Gateway([one, two]).running() as gateway,
        Job(tmp_path, gateway.url, "--agent=oracle", "--max-retries=1", "--retry-include=MachineLost") as job,
    ):
        eventually(arrived.is_set, limit=120)
        (lease,) = gateway.client("LEASE_TOKEN").json("GET", "/v1/leases")["leases"]
        {"one": one, "two": two}[lease["machine"]].kill()
        trial = job.finish().trial("stall")
        assert (trial.reward, trial.error, job.summary["stats"]["n_retries"]) == (1, None, 1), trial
        assert trial.read("deskhand.json")["machine"] != lease["machine"]
        assert trial.ask()["score"] == 1


def test_a_trial_whose_service_restarts_has_no_reward_and_no_score(tmp_path, web, machine):
    arrived = write_stalling_task(tmp_path, web)
    with Job(tmp_path, machine.url, "--agent=oracle") as job:
        eventually(arrived.is_set, limit=120)
        machine.kill()
        machine.environment["DESKHAND_LISTEN"] = machine.url.removeprefix("http://")
        machine.start()
        trial = job.finish().trial("stall")
    assert (trial.reward, trial.error) == (None, "MachineLost"), trial
    info = trial.ask()
    assert info["infrastructureFailure"] and info["score"] is None
    assert [it["metrics"] for it in job.summary["stats"]["evals"].values()] == [[]]

"""A trial that loses its machine is tried again, and never gets a reward of 0."""

import threading

from gateway.cluster import Gateway
from harness.waiting import eventually

from .running import SEPARATE, Job, Machine, write_task


def stalling_command(web):
    """The first time, it waits at the server for good. The event is set when it has arrived there."""
    arrived = threading.Event()

    def stall_once(request):
        if not arrived.is_set():
            arrived.set()
            web.closing.wait()
        request.answer("done")

    return f"curl -fsS {web.route(stall_once)} > ~/answer", arrived


def test_a_trial_whose_machine_is_killed_is_tried_again_on_another(tmp_path, web):
    stall, arrived = stalling_command(web)
    toml = 'artifacts = ["answer"]\n' + SEPARATE
    write_task(tmp_path / "tasks/stall", toml=toml, solve=stall, test="grep done answer")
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


def test_a_restart_that_harbor_overlooks_leaves_no_reward_and_no_score(tmp_path, web, machine):
    """Harbor ignores a collect hook's failure, and would keep the agent's time-out as the trial's exception."""
    stall, arrived = stalling_command(web)
    toml = f'[agent]\ntimeout_sec = 1\n{SEPARATE}[[verifier.collect]]\ncommand = "{stall}"\ntimeout_sec = 200'
    write_task(tmp_path / "tasks/stall", toml=toml, solve="sleep 200", test="false")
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

"""Harbor's own agents on one machine, with more trials at once than there are machines."""

import json
import re

import pytest

from .running import SEPARATE, Job, validated, write_task

STEPS = """
- {action: launch_app, app: mousepad, open: [Documents/note.txt], timeoutMs: 60000}
- {action: fill, element: {role: textbox}, value: done, target: desktop, waitMs: 45000}
- {action: invoke_menu, path: [File, Save]}
- {action: wait, until: {title: "*", gone: true}, target: desktop, durationMs: 30000}
"""
REFUSED = {
    "build": ({"files": {"environment/Dockerfile": "FROM scratch"}}, "UnsupportedTask", "environment/Dockerfile"),
    "image": ({"toml": '[environment]\ndocker_image = "other"'}, "UnsupportedTask", "docker_image other"),
    "typo": ({"toml": '[metadata.deskhand]\nlables = {a = "b"}'}, "UnsupportedTask", "lables"),
    "label": ({"toml": '[metadata.deskhand]\nlabels = {apps = "cad"}'}, "UnsupportedTask", "cad"),
    "root": ({"toml": '[agent]\nuser = "root"'}, "UnsupportedTask", "user root"),
    "offline": ({"toml": '[environment]\nnetwork_mode = "no-network"'}, "UnsupportedTask", "enforce_hosts"),
    "broken": ({"setup": "echo no such fixture; exit 3"}, "SetupFailed", "no such fixture"),
}


@pytest.fixture(scope="module")
def editing(machine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("editing")
    task = write_task(
        folder / "tasks/note",
        toml='artifacts = ["Documents"]\n[metadata.deskhand]\nlabels = {apps = "editor"}\nscreen = "1024x700"\n'
        + SEPARATE,
        setup="cp -r home/. ~; mkdir ~/Documents/empty; touch ~/left-behind; test -z $DESKHAND_TOKEN",
        solve="""
            test ! -e /tests/check.sh
            test -z "$(find "$TMPDIR" -name setup.sh)"
            printenv DESKHAND_TOKEN | rev > /logs/agent/reversed-token
            deskhand run /solution/steps.yaml
        """,
        test="""
            test ! -e ~/left-behind -a ! -e /solution/solve.sh -a -d ~/Documents/empty
            test "$(cat /tests/before/Documents/note.txt)" = draft
            echo "The note says $(cat ~/Documents/note.txt)."
            test "$(cat ~/Documents/note.txt)" = done
        """,
        files={"solution/steps.yaml": STEPS, "environment/home/Documents/note.txt": "draft"},
    )
    (task / "tests/before").symlink_to("../environment/home")
    return Job(folder, machine.url, "--n-concurrent=2", agents=[{"name": "oracle"}, {"name": "nop"}]).finish()


@pytest.fixture(scope="module")
def mixed(machine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    for name, (task, _, _) in REFUSED.items():
        write_task(folder / "tasks" / name, **task)
    write_task(
        folder / "tasks/files",
        toml="""
            artifacts = ["it's $here.bin", "missing.txt", "pipe", {source = "out", exclude = ["*.tmp"]}]
            [environment]
            workdir = "work"
            env = {GREETING = "a 'b' $c"}
        """,
        solve="""
            printf '\\0\\377' > "it's \\$here.bin"
            mkfifo pipe
            mkdir out; echo "$GREETING" > out/kept; touch out/dropped.tmp; ln -s /etc/hostname out/link
            echo published > /logs/artifacts/report
        """,
        test='test -f ~/work/out/kept -a -z "$DESKHAND_TOKEN"',
    )
    write_task(
        folder / "tasks/slow",
        toml="[agent]\ntimeout_sec = 5",
        solve="echo $$ > ~/pid; exec sleep 200",
        test='test -s ~/pid; while kill -0 "$(cat ~/pid)"; do test $SECONDS -lt 30; sleep 0.1; done',
    )
    return Job(folder, machine.url, "--agent=oracle", "--n-concurrent=1").finish()


@pytest.mark.parametrize(("agent", "reward", "outcome"), [("oracle", 1, "passed"), ("nop", 0, "failed")])
def test_the_reward_of_a_separate_verifier_goes_into_the_session(editing, agent, reward, outcome):
    trial = editing.trial("note", agent)
    assert (trial.reward, trial.error) == (reward, None), trial
    info = trial.ask()
    assert (info["score"], info["outcome"], info["record"]) == (reward, outcome, True)
    assert (info["run"], info["task"], info["label"]) == (editing.name, "note", trial.folder.name)
    assert f"The note says {'done' if reward else 'draft'}." in json.dumps(trial.ask("/steps"))
    assert len(editing.sessions()) == 2


def test_a_trial_has_a_link_and_a_trajectory_of_the_agents_steps_alone(editing, machine):
    trial = editing.trial("note", "oracle")
    link = trial.read("deskhand.json")
    assert (link["recording"], link["machine"]) == (f"{machine.url}/#/sessions/{link['session']}", "only")
    steps = validated(trial.folder / "agent/trajectory.json")["steps"]
    calls = [call["function_name"] for step in steps for call in step.get("tool_calls", [])]
    assert calls == re.findall(r"action: (\w+)", STEPS)
    assert steps[0]["message"].strip() == "Do the task note."


def test_the_agents_token_is_stored_nowhere(editing, machine):
    token = (editing.trial("note", "oracle").folder / "agent/reversed-token").read_text().strip()[::-1].encode()
    assert len(token) > 16
    files = [machine.log_file, *machine.data.rglob("*"), *editing.folder.rglob("*")]
    assert [path for path in files if path.is_file() and token in path.read_bytes()] == []


@pytest.mark.parametrize("task", REFUSED)
def test_a_task_that_cannot_run_says_why_and_has_no_reward(mixed, task):
    trial, (_, error, cause) = mixed.trial(task), REFUSED[task]
    assert (trial.error, trial.reward) == (error, None), trial
    assert cause in trial.message


def test_files_come_back_as_they_are(mixed):
    trial = mixed.trial("files")
    assert (trial.reward, trial.error) == (1, None), trial
    folder = trial.folder / "artifacts"
    files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if not path.is_dir()}
    del files["manifest.json"]
    assert files == {"it's $here.bin": b"\0\xff", "out/kept": b"a 'b' $c\n", "logs/artifacts/report": b"published\n"}


def test_an_agent_that_runs_out_of_time_is_stopped_and_graded(mixed):
    trial = mixed.trial("slow")
    assert (trial.reward, trial.error) == (1, "AgentTimeoutError"), trial
    assert trial.ask()["score"] == 1


def test_no_lease_outlasts_its_job(mixed, machine):
    assert machine.client("LEASE_TOKEN").json("GET", "/v1/leases")["leases"] == []

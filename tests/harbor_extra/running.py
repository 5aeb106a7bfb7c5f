"""Runs the real `harbor run` against real machines."""

import json
import os
import subprocess
import textwrap
from pathlib import Path

from gateway.cluster import SECRETS
from harness.client import Client
from harness.contract import ROOT
from harness.service import BINARY, Service
from harness.waiting import eventually

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
HARBOR = Path(os.environ.get("TEST_HARBOR", CACHE / "deskhand/harbor/bin/harbor"))
OFFLINE = {"HARBOR_TELEMETRY": "0", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
WITH_LINKS = Path(__file__).with_name("with-links")
SEPARATE = '[verifier]\nenvironment_mode = "separate"\n'


class Machine(Service):
    """It has Harbor's fixed paths, as the image has."""

    def __init__(self, **settings):
        super().__init__(**(SECRETS | {"SCREEN": "800x600"} | settings))

    def start(self):
        with self.log_file.open("w") as log:
            command = [WITH_LINKS, BINARY, "serve"]
            self.process = subprocess.Popen(command, env=self.environment, stdin=subprocess.DEVNULL, stderr=log)
        eventually(lambda: self.process.poll() is not None or self.logged("ready"), limit=100)
        assert self.process.poll() is None, self.log_file.read_text()
        self.url = "http://" + self.logged("listening")[0]["address"]
        return self


def write_task(folder, *, toml="", test="true", setup=None, solve="true", files=None):
    """The reward is 1 if the commands of `test` all succeed."""
    scripts = {
        "environment/setup.sh": setup,
        "solution/solve.sh": solve,
        "tests/check.sh": test,
        "tests/test.sh": "if bash /tests/check.sh; then reward=1; fi; echo ${reward:-0} > /logs/verifier/reward.txt",
    }
    texts = {name: f"#!/bin/bash\nset -ex\n{textwrap.dedent(it)}\n" for name, it in scripts.items() if it}
    texts |= {"instruction.md": f"Do the task {folder.name}.\n", "task.toml": textwrap.dedent(toml)} | (files or {})
    (folder / "environment").mkdir(parents=True)
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


class Job:
    """`harbor run` of the tasks in `folder`/tasks, with nothing but the token that can lease."""

    def __init__(self, folder, url, *options, agents=None, environment=None):
        self.folder, self.name, self.url = folder, folder.name, url
        command = [HARBOR, "run", "--path", "tasks", "--env", "deskhand.harbor:DeskhandEnvironment", *options]
        command += ["--jobs-dir", "jobs", "--job-name", self.name, "--quiet", "--yes"]
        if agents:
            (folder / "job.json").write_text(json.dumps({"agents": agents}))
            command += ["--config", "job.json"]
        variables = {"PATH": "/usr/bin:/bin", "HOME": str(folder), "PYTHONPATH": str(ROOT / "clients/python/src")}
        variables |= {"DESKHAND_URL": url, "DESKHAND_LEASE_TOKEN": SECRETS["LEASE_TOKEN"]} | OFFLINE
        with (folder / "output").open("w") as output:
            self.process = subprocess.Popen(
                command,
                cwd=folder,
                env=variables | (environment or {}),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait(30)

    def finish(self):
        with self:
            assert self.process.wait(280) == 0, (self.folder / "output").read_text()
        return self

    @property
    def summary(self):
        return json.loads((self.folder / "jobs" / self.name / "result.json").read_text())

    @property
    def trials(self):
        return [Trial(path.parent, self.url) for path in self.folder.glob("jobs/*/*/result.json")]

    def trial(self, task, agent=None):
        (found,) = [it for it in self.trials if it.task == task and agent in (None, it.agent, it.model)]
        return found

    def sessions(self):
        maker = Client(self.url, SECRETS["LEASE_TOKEN"])
        return maker.json("GET", "/v1/sessions", params={"run": self.name})["sessions"]


class Trial:
    def __init__(self, folder, url):
        self.folder, self._url = folder, url
        self.result = self.read("result.json")
        self.task, self.agent = self.result["task_name"], self.result["agent_info"]["name"]
        self.model = self.result["config"]["agent"].get("model_name")
        self.reward = (self.result["verifier_result"] or {}).get("rewards", {}).get("reward")
        exception = self.result["exception_info"] or {}
        self.error, self.message = exception.get("exception_type"), exception.get("exception_message")

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    def ask(self, route=""):
        path = f"/v1/sessions/{self.read('deskhand.json')['session']}{route}"
        return Client(self._url, SECRETS["LEASE_TOKEN"]).json("GET", path)

    def __repr__(self):
        logs = [self.folder / name for name in ("exception.txt", "agent/oracle.txt", "verifier/test-stdout.txt")]
        return "\n".join([str(self.folder), *(log.read_text()[-1500:] for log in logs if log.exists())])


def validated(path):
    """The trajectory, if Harbor's validator accepts it and finds its pictures."""
    command = [HARBOR.with_name("python"), "-m", "harbor.utils.trajectory_validator", path]
    run = subprocess.run(command, env=OFFLINE, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stderr
    return json.loads(path.read_text())

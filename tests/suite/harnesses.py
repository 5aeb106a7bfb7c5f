"""The commands of the suite's README, with nothing but an address and the token that can lease."""

import contextlib
import subprocess
import sys
from pathlib import Path

from inspect_ai.log import read_eval_log

import deskhand.inspect  # noqa: F401 (a log is read with its sandbox's configuration)
from harbor_extra.running import HARBOR, OFFLINE, Trial
from harness.contract import ROOT


class Harnesses:
    def __init__(self, url, token, folder, seconds):
        self.url, self.folder, self.seconds = url, folder, seconds
        self.variables = {"PATH": "/usr/bin:/bin", "HOME": folder, "PYTHONPATH": ROOT / "clients/python/src"}
        self.variables |= {"DESKHAND_URL": url, "DESKHAND_LEASE_TOKEN": token} | OFFLINE

    @contextlib.contextmanager
    def running(self, *command):
        """The block's end waits for the command's. Its output is the test's."""
        with subprocess.Popen(command, cwd=ROOT, env=self.variables, stdin=subprocess.DEVNULL) as process:
            try:
                yield process
                assert process.wait(self.seconds) == 0
            finally:
                process.kill()

    def inspect_running(self, script, *options):
        command = [Path(sys.executable).with_name("inspect"), "eval", "examples/suite/suite.py", f"-Tscript={script}"]
        return self.running(*command, f"--log-dir={self.folder / script}", "--display=plain", *options)

    def samples(self, script):
        [file] = (self.folder / script).glob("*.eval")
        log = read_eval_log(file)
        assert log.status == "success", log.error
        return log.samples

    def inspect(self, script, *options):
        with self.inspect_running(script, *options):
            pass
        return self.samples(script)

    def harbor(self, agent, *options):
        command = [HARBOR, "run", "--path=examples/suite/tasks", "--env=deskhand.harbor:DeskhandEnvironment"]
        command += [f"--agent={agent}", f"--jobs-dir={self.folder}", f"--job-name={agent}", "--quiet", "--yes"]
        with self.running(*command, *options):
            pass
        return [Trial(path.parent, self.url) for path in (self.folder / agent).glob("*/result.json")]


def require_score(sample, expected):
    """Also that the script ran to its end, which a right score alone would not show."""
    errors = [message.error.message for message in sample.messages if message.role == "tool" and message.error]
    assert not sample.error and not errors, (sample.id, sample.error, errors)
    assert sample.scores["checker"].value == expected, (sample.id, sample.scores["checker"].explanation)


def require_rewards(trials, tasks, expected):
    assert sorted(trial.task for trial in trials) == sorted(tasks)
    assert not [
        it for it in trials if it.reward != expected or it.error or (it.folder / "agent/exit-code.txt").exists()
    ]

"""A few tasks from end to end. scripts/test-suite runs them all, in the suite's image."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from gateway.cluster import SECRETS
from harbor_extra.running import Machine
from suite.harnesses import Harnesses, require_rewards, require_score
from suite.layout import SUITE

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="a lease needs a separate user, which takes root")


@pytest.fixture(scope="module")
def machine():
    """With what the suite's image adds, copied to where the desktop's user can read it."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        image = Path(shutil.copytree(SUITE / "image", folder, dirs_exist_ok=True))
        path = {"PATH": f"{image / 'programs'}:/usr/bin:/bin"}
        settings = {"LABELS": "suite=example", "TEMPLATE": image / "home", "MAX_DURATION_MS": 120_000}
        with Machine(environment=path, **settings).running() as running:
            yield running


@pytest.fixture
def harnesses(machine, tmp_path):
    return Harnesses(machine.url, SECRETS["LEASE_TOKEN"], tmp_path, 280)


def test_under_inspect_the_solutions_score(harnesses):
    in_browser, in_calc = harnesses.inspect("solution", "--sample-id=browser-change-address,office-add-totals")
    require_score(in_browser, 1)
    require_score(in_calc, 1)


def test_under_inspect_doing_nothing_scores_0_with_the_reason(harnesses):
    [sample] = harnesses.inspect("nothing", "--sample-id=files-restore-backup")
    require_score(sample, 0)
    assert sample.scores["checker"].explanation == "missing: ['Documents/budget.csv']"


def test_under_harbor_the_solution_scores(harnesses):
    task = "editor-change-settings"
    require_rewards(harnesses.harbor("oracle", f"--include-task-name={task}"), [task], 1)

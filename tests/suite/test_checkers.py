"""Each checker on what its task's own set-up makes, with no desktop."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml

from suite.layout import PROGRAMS, TASKS
from suite.outcomes import RIGHT, SPOILED

# The real one would wait for a browser.
BACK_OFFICE = f"#!{sys.executable}\nimport back_office\nback_office.save_changes()\n"

pytestmark = pytest.mark.parametrize("task", TASKS)


@pytest.fixture
def home(task, tmp_path):
    for folder in ("Desktop", "Documents", "Downloads"):
        (tmp_path / "home" / folder).mkdir(parents=True)
    (tmp_path / "back_office.py").write_text(BACK_OFFICE)
    (tmp_path / "back_office.py").chmod(0o755)
    variables = {"HOME": tmp_path / "home", "PATH": f"{tmp_path}:{os.defpath}"}
    variables |= {"PYTHONPATH": PROGRAMS, "PYTHONSAFEPATH": "1"}
    subprocess.run(["bash", "setup.sh"], cwd=TASKS[task] / "environment", env=variables, check=True, timeout=60)
    return tmp_path / "home"


def apply(home, *changes):
    for change in changes:
        if isinstance(change, str):
            subprocess.run(["bash", "-ec", change], cwd=home, check=True, timeout=60)
        else:
            name, old, new = change
            assert old in (text := (home / name).read_text())
            (home / name).write_text(text.replace(old, new, 1))


def score(task, home):
    command = [sys.executable, "-S", PROGRAMS / "judge.py", TASKS[task] / "tests", home]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    print(done.stderr)
    return int(done.stdout)


def scores_after(task, home, changes):
    scores = {}
    for name, change in changes.items():
        copy = shutil.copytree(home, home.with_name("copy"))
        apply(copy, change)
        scores[name] = score(task, copy)
        shutil.rmtree(copy)
    return scores


def test_only_the_right_outcome_scores(task, home):
    assert score(task, home) == 0
    apply(home, *RIGHT[task])
    assert score(task, home) == 1
    misses = SPOILED[task] | {"a stray file": "touch Untitled"}
    assert scores_after(task, home, misses) == dict.fromkeys(misses, 0)


def test_what_is_missing_or_malformed_scores_0(task, home):
    apply(home, *RIGHT[task])
    damage = {
        "no home": "find . -delete",
        "empty files": "find . -type f -exec truncate --size=0 {} +",
        "cut files": "find . -type f -exec truncate --size=9 {} +",
        "binary files": r"""find . -type f -exec bash -c 'printf "\xff\0" > "$0"' {} \;""",
        "folders for files": r"find . -type f -exec rm {} \; -exec mkdir {} \;",
        "a pipe": "mkfifo Documents/pipe",
        "a link": "ln -s . Documents/loop",
    }
    assert scores_after(task, home, damage) == dict.fromkeys(damage, 0)
    assert score(task, home / "absent") == 0


def test_the_solution_uses_no_pixels_and_no_shell(task):
    for step in yaml.safe_load((TASKS[task] / "solution/steps.yaml").read_text()):
        assert step["action"] not in ("exec", "evaluate", "batch")
        assert not step.keys() & {"x", "y", "position", "selector"}

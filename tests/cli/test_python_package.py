"""The Python client as people get it: generated, installed, and as a pytest plugin."""

import json
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml

from harness.contract import OPENAPI, ROOT
from harness.service import BINARY

SOURCE = ROOT / "clients/python"
OFFLINE = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation"]
TESTS = """
import pytest

@pytest.fixture
def broken(deskhand_session):
    raise RuntimeError

def test_passes(deskhand_session):
    deskhand_session.screens()

@pytest.mark.parametrize("name", ["a/b: ü" * 200])
@pytest.mark.deskhand(defaults={"target": "desktop"})
def test_fails(deskhand_session, name):
    deskhand_session.key("shift")
    assert False

def test_cannot_start(broken):
    pass

@pytest.mark.xfail
def test_known(deskhand_session):
    assert False
"""


def run(*words, code=0, **options):
    ended = subprocess.run(words, capture_output=True, text=True, timeout=120, **options)
    assert ended.returncode == code, ended.stdout + ended.stderr
    return ended.stdout


def python(*words, **options):
    return run(sys.executable, *words, **options)


def from_a_wheel(folder):
    python("-m", "pip", "wheel", *OFFLINE, "--wheel-dir", folder, SOURCE)
    return next(folder.glob("*.whl"))


def from_git(folder):
    shutil.copytree(SOURCE, folder / "clients/python", ignore=shutil.ignore_patterns("__pycache__"))
    for words in [
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@test", "commit", "-m", "All"],
    ]:
        run("git", *words, cwd=folder)
    return f"git+{folder.as_uri()}#subdirectory=clients/python"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folders that each way of installing filled."""
    folders = {}
    for make in [from_a_wheel, from_git]:
        folders[make] = tmp_path_factory.mktemp("installed")
        python("-m", "pip", "install", *OFFLINE, "--target", folders[make], make(tmp_path_factory.mktemp("source")))
    return folders


def test_the_generated_files_and_the_version_are_current():
    python(SOURCE / "generate.py", "--check")
    assert tomllib.loads((SOURCE / "pyproject.toml").read_text())["project"]["version"] == OPENAPI["info"]["version"]


def test_a_wheel_and_a_git_address_install_the_whole_package(installed):
    def files(folder):
        paths = [path for path in (folder / "deskhand").rglob("*") if path.is_file() and path.suffix != ".pyc"]
        return {path.relative_to(folder): path.read_bytes() for path in paths}

    assert files(installed[from_a_wheel]) == files(installed[from_git]) == files(SOURCE / "src")


def test_the_plugin_keeps_the_exports_of_failed_tests(installed, environment, api, tmp_path):
    (tmp_path / "test_it.py").write_text(TESTS)
    environment["PYTHONPATH"] = str(installed[from_a_wheel])
    printed = python("-m", "pytest", "--junit-xml=junit.xml", code=1, cwd=tmp_path, env=environment)

    sessions = api.json("GET", "/v1/sessions", params={"limit": 4, "text": "test_it.py"})["sessions"]
    assert [session["outcome"] for session in reversed(sessions)] == ["passed", "failed", "failed", "skipped"]
    kept = {}
    for export in (tmp_path / "deskhand-exports").iterdir():
        assert str(export) in printed and str(export) in (tmp_path / "junit.xml").read_text()
        session = json.loads(zipfile.ZipFile(export).read("steps.jsonl").splitlines()[0])["session"]
        kept[session["label"].partition("[")[0]] = (session["stepCount"], len(session["videos"]))
    assert kept == {"test_it.py::test_fails": (2, 1), "test_it.py::test_cannot_start": (1, 1)}


def test_the_ci_workflow_runs_the_step_file_and_the_pytest_example(installed, service, tmp_path):
    """From where its container is up. `docker exec` becomes a call in the service's own environment."""
    workflow = yaml.safe_load((ROOT / "examples/ci-workflow.yml").read_text())
    scripts = [step["run"] for step in workflow["jobs"]["desktop"]["steps"] if "run" in step]
    after_start = scripts[[script.startswith("docker run") for script in scripts].index(True) + 1 :]
    docker = f'docker() {{ while [ "$1" != deskhand ]; do shift; done; {BINARY} "${{@:3}}"; }}'
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = service.environment | {
        "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
        "PYTHONPATH": str(installed[from_git]),
        "DESKHAND_URL": service.url,
        "APP_HOST": "127.0.0.1",
        "NOTE": "Grüße, 世界",
    }
    printed = run("bash", "-e", "-c", "\n".join([docker, *after_start]), cwd=tmp_path, env=environment)
    assert "8 passed" in printed and (service.home / "note.txt").read_text() == "Grüße, 世界"
    journal = zipfile.ZipFile(tmp_path / "deskhand-exports/steps.zip").read("steps.jsonl").decode()
    assert '"outcome":"passed"' in journal and "世界" not in journal

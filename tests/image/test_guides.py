"""The README's and the guides' commands, as written, in a copy of the repository."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sysconfig
import zipfile

import pytest

from harness.contract import ROOT
from harness.ports import free_ports
from image.containers import IMAGE, run

BLOCK = re.compile(r"^(<!-- Not run.*\n)?```(\w+)\n((?s:.*?))^```", re.MULTILINE)


class Reader:
    """Follows a page in one shell. Only the port and the names of the image and the containers are the test's own."""

    def __init__(self, clone):
        self.clone, self.name, self.port = clone, f"deskhand-guide-{secrets.token_hex(4)}", str(free_ports(1)[0])
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("DESKHAND_")} | {
            "COMPOSE_PROJECT_NAME": self.name,
            "IMAGE": self.name,
            "PORT": self.port,
            # pip finds each dependency among the tests' own, and so needs no index.
            "PYTHONPATH": sysconfig.get_path("purelib"),
            # A reader has none of the tests' pytest plugins.
            "PYTEST_ADDOPTS": "-p no:xdist -p no:timeout",
            "PIP_NO_INDEX": "1",
            "PIP_NO_BUILD_ISOLATION": "0",
            "PATH": f"{clone}/.tools:{os.environ['PATH']}",
        }

    def follow(self, page):
        """Checks each output that the page shows, and returns the commands that failed."""
        blocks = [(kind, text) for skipped, kind, text in BLOCK.findall((ROOT / page).read_text()) if not skipped]
        script = ["trap 'echo \"$BASH_COMMAND\" >>.failed' ERR"]
        script += [f"echo '=== block'\n{self.adapted(text)}" for kind, text in blocks if kind == "sh"]
        options = {"cwd": self.clone, "env": self.environment, "stdin": subprocess.DEVNULL, "text": True}
        done = subprocess.run(
            ["bash", "-c", "\n".join(script)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
        )
        print(done.stdout)
        outputs = iter(done.stdout.split("=== block\n")[1:])
        for kind, text in blocks:
            if kind == "sh":
                output = " ".join(next(outputs).split())
            elif kind == "text":
                assert [line for line in text.splitlines() if " ".join(line.split()) not in output] == []
            elif kind == "python":
                assert any(text in file.read_text() for file in (ROOT / "examples").rglob("*.py"))
        return (self.clone / ".failed").read_text().splitlines()

    def adapted(self, commands):
        commands = commands.replace("127.0.0.1:8722", f"127.0.0.1:{self.port}").replace("deskhand-ci", self.name)
        return commands.replace("host-gateway deskhand", f"host-gateway {self.name}")

    def clean_up(self):
        environment = self.environment | {"DESKHAND_TOKEN": "unused"}
        run(ROOT / "scripts/compose", "down", "--volumes", "--remove-orphans", "--timeout=0", env=environment)
        for command in ("rm", "--force"), ("rmi", "--no-prune"):
            subprocess.run(["docker", *command, self.name], capture_output=True)


@pytest.fixture
def reader(tmp_path):
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name, follow_symlinks=False)
    # So that scripts/up builds nothing but the image under test.
    (tmp_path / "docker/Dockerfile").write_text(f"ARG DEBIAN_IMAGE={IMAGE}\nFROM ${{DEBIAN_IMAGE}} AS runtime\n")
    (tmp_path / ".failed").touch()
    # A package that pip finds installed gets no program in the new environment.
    (tmp_path / ".tools").mkdir()
    for program, module in {"pytest": "pytest", "inspect": "inspect_ai._cli.main"}.items():
        (tmp_path / ".tools" / program).write_text(f'#!/bin/sh\nexec python -m {module} "$@"\n')
        (tmp_path / ".tools" / program).chmod(0o755)
    reader = Reader(tmp_path)
    yield reader
    reader.clean_up()


def test_the_readme(reader):
    assert reader.follow("README.md") == []
    assert (reader.clone / "desktop.png").read_bytes().startswith(b"\x89PNG")


def test_an_agent_gets_a_desktop_over_mcp(reader):
    assert reader.follow("docs/guides/mcp.md") == []


def test_a_web_application_is_tested_and_its_failure_is_recorded(reader):
    assert reader.follow("docs/guides/ci.md") == ["pytest examples/web-app"]
    (export,) = (reader.clone / "deskhand-exports").iterdir()
    steps = zipfile.ZipFile(export).read("steps.jsonl").decode()
    assert "TypeError" in steps and len(json.loads(steps.splitlines()[0])["session"]["videos"]) == 1
    assert (reader.clone / "failed-test/index.html").exists()


@pytest.mark.timeout(600)
def test_two_agents_are_evaluated_on_a_fleet(reader):
    assert reader.follow("docs/guides/fleet.md") == []

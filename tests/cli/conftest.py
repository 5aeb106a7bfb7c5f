"""The command line, the Python client and the reference page share one machine."""

import json
import subprocess

import pytest

from harness.service import BINARY, Service


@pytest.fixture(scope="package")
def service():
    with Service(SCREEN="1280x800").running() as service:
        yield service


@pytest.fixture
def environment(service):
    return {"PATH": "/usr/bin:/bin", "DESKHAND_URL": service.url, "DESKHAND_TOKEN": service.client().token}


@pytest.fixture
def cli(environment, tmp_path):
    """Runs `deskhand` in the test's folder, and checks its exit code. Other keywords are variables."""

    def run(*words, code=0, stdin=b"", **variables):
        merged = {name: str(value) for name, value in (environment | variables).items() if value is not None}
        ended = subprocess.run([BINARY, *words], env=merged, cwd=tmp_path, input=stdin, capture_output=True, timeout=90)
        ended.out, ended.err = ended.stdout.decode(errors="replace"), ended.stderr.decode()
        assert ended.returncode == code, ended.out + ended.err
        ended.json = json.loads(ended.out) if "--json" in words else None
        return ended

    return run

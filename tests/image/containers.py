"""The image under test, run by plain `docker run` or through compose."""

import json
import os
import secrets
import subprocess

from harness.client import Client
from harness.contract import ROOT
from harness.waiting import eventually

IMAGE = os.environ["TEST_IMAGE"]
SITE = "http://site:8000"
START_LIMIT = 100


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
    return done.stdout.strip()


class Container:
    def __init__(self, id):
        self.id = id

    def inspect(self):
        return json.loads(run("docker", "inspect", self.id))[0]

    def client(self):
        """Waits until it is ready. Each start gives it another port."""
        url = "http://" + run("docker", "port", self.id, "8722")
        api = Client(url, run("docker", "exec", self.id, "deskhand", "token"))
        eventually(api.is_ready, START_LIMIT)
        return api

    def pid_of_service(self):
        return run("docker", "exec", self.id, "pgrep", "--oldest", "--exact", "deskhand")


class Project:
    """compose.yaml under a name of its own, with a generated token, one in a variable and one in a secret."""

    def __init__(self, folder):
        self.drive_token, self.read_token = secrets.token_hex(16), secrets.token_hex(16)
        secret = folder / "read_token"
        secret.write_text(self.read_token)
        secret.chmod(0o644)
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("DESKHAND_")} | {
            "COMPOSE_PROJECT_NAME": f"deskhand-test-{secrets.token_hex(4)}",
            "COMPOSE_FILE": "compose.yaml:tests/image/compose.yaml",
            "IMAGE": IMAGE,
            "PORT": "0",
            "DESKHAND_DRIVE_TOKEN": self.drive_token,
            "DESKHAND_READ_TOKEN_FILE": "/run/secrets/read_token",
            "READ_TOKEN_SOURCE": str(secret),
        }

    def compose(self, *arguments):
        return run(ROOT / "scripts/compose", *arguments, env=self.environment)

    def up(self, *options):
        self.compose("up", "--detach", "--no-build", "--wait", f"--wait-timeout={START_LIMIT}", *options)
        self.container = Container(self.compose("ps", "--quiet", "deskhand"))
        self.api = self.container.client()

    def posts(self):
        return json.loads(self.compose("exec", "-T", "site", "curl", "-fsS", "http://127.0.0.1:8000/posts"))

"""compose.cluster.yaml under a name of its own, with three machines and two gateways."""

import contextlib
import os
import random
import secrets
import time

import requests

from harness.client import Client
from harness.contract import ROOT
from harness.waiting import eventually_equal
from image.containers import IMAGE, START_LIMIT, Container, run


class Cluster:
    def __init__(self):
        self.name, self.admin, self.leaser = f"deskhand-test-{secrets.token_hex(4)}", *map(secrets.token_hex, [16, 16])
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("DESKHAND_")} | {
            "IMAGE": IMAGE,
            "PORT": "0",
            "DESKHAND_TOKEN": self.admin,
            "DESKHAND_LEASE_TOKEN": self.leaser,
            "DESKHAND_SCREEN": "1024x768",
        }

    def compose(self, *arguments):
        options = ["--file=compose.cluster.yaml", f"--project-name={self.name}"]
        return run(ROOT / "scripts/compose", *options, *arguments, env=self.environment)

    def up(self):
        self.compose("up", "--detach", "--no-build", "--wait", f"--wait-timeout={START_LIMIT}", "--scale=gateway=2")
        # A container's host name, and so its machine's name, is the start of its id.
        self.machines = [id[:12] for id in self.compose("ps", "--quiet", "desktop").split()]
        self.urls = {}
        for id in self.compose("ps", "--quiet", "gateway").split():
            self.find_gateway(id)
        self.await_machines(self.machines)

    def find_gateway(self, id):
        self.urls[id] = Container(id).client().url

    def listed(self, url):
        return Client(url, self.leaser).json("GET", "/v1/machines")["machines"]

    def await_machines(self, names):
        """Until these, and no others, answer each gateway."""
        for url in self.urls.values():
            eventually_equal(
                lambda url=url: {it["name"] for it in self.listed(url) if "problem" not in it}, set(names), START_LIMIT
            )

    def send(self, token, method, path, body=None):
        """Through any gateway. If that one is away, it sends the same keyed request through another."""
        key, deadline = {"Idempotency-Key": secrets.token_hex(16)}, time.monotonic() + 120
        while True:
            try:
                return Client(random.choice(list(self.urls.values())), token).request(method, path, key, json=body)
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                assert time.monotonic() < deadline, "no gateway answers"


@contextlib.contextmanager
def running():
    cluster = Cluster()
    try:
        cluster.up()
        yield cluster
    finally:
        cluster.compose("down", "--volumes", "--timeout=0")

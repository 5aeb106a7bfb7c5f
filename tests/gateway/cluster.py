"""Runs the real `deskhand gateway` in front of real machines."""

import contextlib
import json
import subprocess

from harness.client import Client
from harness.service import BINARY, TOKENS, Service
from harness.waiting import eventually

SECRETS = TOKENS | {"LEASE_TOKEN": "lease-secret-51aa"}


def machine(name, **settings):
    return Service(NAME=name, SCREEN="800x600", **SECRETS, **settings)


class Caller(Client):
    """A client that may name a machine, and send more headers."""

    def __init__(self, url, token, machine=None, session=None, **headers):
        super().__init__(url, token, session)
        self.more = {"X-Deskhand-Machine": machine} | {name.replace("_", "-"): it for name, it in headers.items()}

    @property
    def headers(self):
        return super().headers | {name: value for name, value in self.more.items() if value}

    def error(self, method, path, **options):
        response = self.request(method, path, **options)
        assert not response.ok, response.text
        return response.json()["error"]

    def lease(self, **fields):
        return self.json("POST", "/v1/leases", json=fields)

    def where(self, **fields):
        """The home of the machine that a command runs on."""
        return self.shell("echo $HOME", **fields).strip()


class Gateway(Service):
    def __init__(self, machines, **settings):
        addresses = ",".join(machine.url for machine in machines)
        unused = dict.fromkeys(["DATA", "HOME", "USER", "CHROMIUM_FLAGS"])
        super().__init__(**(unused | SECRETS | {"MACHINES": addresses, "POLL_MS": 200} | settings))

    def start(self):
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen([BINARY, "gateway"], env=self.environment, stderr=log)
        eventually(lambda: self.process.poll() is not None or self.logged("ready"))
        assert self.process.poll() is None, self.log_file.read_text()
        self.url = "http://" + self.logged("listening")[0]["address"]
        return self

    def client(self, token="TOKEN", **options):
        return Caller(self.url, SECRETS.get(token, token), **options)


def states(gateway):
    listed = gateway.client("LEASE_TOKEN").json("GET", "/v1/machines")["machines"]
    return {it["name"]: "leased" if it["leased"] else "free" if it["ok"] else "down" for it in listed}


@contextlib.contextmanager
def events(client, **query):
    with client.request("GET", "/v1/events", params=query, stream=True, timeout=30) as response:
        assert response.ok
        yield (json.loads(line[5:]) for line in response.iter_lines(chunk_size=None) if line.startswith(b"data:"))

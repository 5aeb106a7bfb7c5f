"""What the tests of trees share."""

import contextlib
import json
import os
import shlex
import signal
import uuid

from harness.contract import ROOT
from harness.waiting import eventually, eventually_equal


def named(role, name, **more):
    return {"role": role, "name": name, **more}


def step(action, role=None, name=None, **fields):
    """A batch step on a named element, with time for a busy machine."""
    return {"action": action, **({"element": named(role, name), "waitMs": 20_000} if role else {}), **fields}


def until(**condition):
    return {"action": "wait", "until": condition, "durationMs": 30_000}


def labels(result):
    return [(node["role"], node["name"]) for node in result["nodes"]]


def ref_of(client, role, name, **fields):
    return client.act("find", element=named(role, name), **fields)["nodes"][0]["ref"]


class Form:
    """A form in gtk3, gtk4 or qt, which reports what it was given."""

    def __init__(self, client, toolkit):
        self.client, self.title = client, f"Form {uuid.uuid4().hex[:6]}"
        self.toolkit = toolkit
        source = (ROOT / "tests/trees/forms" / f"{toolkit.rstrip('34')}.py").read_text()
        words = ["/usr/bin/python3", client.put(f".forms/{toolkit}.py", source), toolkit[-1], self.title]
        self.job = "/v1/exec/" + client.exec("exec " + shlex.join(words), background=True, timeoutMs=600_000)["id"]
        eventually(lambda: self.window()["focused"])
        # On a busy machine, an application joins the accessibility bus well after its window shows.
        eventually(lambda: client.send("find", window=self.title, element={"role": "button"}).get("nodes"), 60)

    def window(self):
        own = [window for window in self.client.windows() if window["title"] == self.title]
        assert own, self.client.json("GET", self.job)["stderr"]
        return own[0]

    def received(self):
        return dict(map(json.loads, self.client.json("GET", self.job)["stdout"].splitlines()))

    def received_up_to_now(self):
        """Presses F9 as a marker, once for a form. It gets its input in order, so it has then reported all the rest."""
        self.client.shell(f"xdotool windowactivate --sync {self.window()['id']} key F9")
        self.got("marker")
        return {name: value for name, value in self.received().items() if name != "marker"}

    def got(self, name, value=True):
        eventually_equal(lambda: self.received().get(name), value)

    @contextlib.contextmanager
    def stalling(self):
        """A GTK form stops inside its handler for the next change, until the block ends."""
        pid = self.window()["pid"]
        self.client.put(f".forms/{self.title}", "")
        try:
            yield
        finally:
            os.kill(pid, signal.SIGCONT)

    def close(self):
        self.client.json("DELETE", self.job)
        eventually(lambda: all(window["title"] != self.title for window in self.client.windows()))

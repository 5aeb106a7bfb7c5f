"""Runs probe_app.py on a machine, and reads what it received."""

import json
import os
import shlex
import signal
import uuid
from pathlib import Path

from harness.waiting import eventually

SOURCE = Path(__file__).with_name("probe_app.py").read_text()


class Probe:
    def __init__(self, client, title="Probe", *options):
        self.client, self.title, self.seen = client, title, 0
        self.log = Path(client.put(f".probe/{uuid.uuid4()}", ""))
        words = ["/usr/bin/python3", client.put(".probe/app.py", SOURCE), str(self.log), title, *options]
        self.job = "/v1/exec/" + client.exec("exec " + shlex.join(words), background=True, timeoutMs=600_000)["id"]
        self.pid = eventually(self.started)["pid"]
        eventually(lambda: self.window()["focused"] and self.state()["active"])
        self.widgets = self.state()["widgets"]
        self.forget()

    def started(self):
        job = self.client.json("GET", self.job)
        if not job["running"]:
            raise RuntimeError(job["stderr"])
        return next(iter(self.entries("started")), None)

    def entries(self, *kinds, start=0):
        entries = map(json.loads, self.log.read_text().split("\n")[start:-1])
        return [entry for entry in entries if entry["kind"] in kinds]

    def window(self):
        own = [window for window in self.client.windows() if (window["pid"], window["title"]) == (self.pid, self.title)]
        assert own, "the probe has no window"
        return own[0]

    def state(self):
        """The application's state once it has read all the input sent so far."""
        start = self.log.read_text().count("\n")
        os.kill(self.pid, signal.SIGUSR1)
        return eventually(lambda: self.entries("state", start=start))[0]

    def events(self, *kinds):
        """All that it has received since `forget`; by default everything but moves."""
        self.state()
        usual = ["key_down", "key_up", "press", "double", "triple", "release", "scroll", "clicked"]
        return self.entries(*(kinds or usual), start=self.seen)

    def forget(self):
        self.state()
        self.seen = self.log.read_text().count("\n")

    def keys(self):
        return [event["key"] for event in self.events("key_down")]

    def point(self, widget, dx=0, dy=0):
        """A widget's centre on the screen."""
        box = self.widgets[widget]
        return [box["x"] + box["width"] // 2 + dx, box["y"] + box["height"] // 2 + dy]

    def at(self, widget, dx=0, dy=0):
        """The same, as an action's fields."""
        x, y = self.point(widget, dx, dy)
        return {"x": x, "y": y, "frame": "screen"}

    def close(self):
        self.client.json("DELETE", self.job)
        eventually(lambda: all(window["pid"] != self.pid for window in self.client.windows()))

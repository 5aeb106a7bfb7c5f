"""What the journal's tests share."""

import base64
import contextlib
import io
import json
import sqlite3
import subprocess
import uuid
import zipfile

from PIL import Image

from harness.client import Client

# Odd on both sides, which video codecs dislike.
SCREEN = "1281x901"


def unique():
    return "w" + uuid.uuid4().hex[:11]


def path_of(client, rest=""):
    return f"/v1/sessions/{client.session}{rest}"


def info(client):
    return client.json("GET", path_of(client))


def end(client, **fields):
    return client.json("POST", path_of(client, "/end"), json=fields)


def outcomes(client):
    return [(step["action"], step["status"]) for step in client.steps()]


def reconnected(service, client):
    return Client(service.url, client.token, client.session)


def export(client):
    response = client.request("GET", path_of(client, "/export"))
    assert response.ok, response.text
    return response.content


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def lines_of(files):
    return [json.loads(line) for line in files["steps.jsonl"].splitlines()]


def picture(content):
    return Image.open(io.BytesIO(content)).convert("RGB")


def pictures_named_by(steps):
    names = (name for step in steps for name in [step.get("before"), step.get("after"), *step.get("pictures", [])])
    return set(filter(None, names))


def frames(client, url, **query):
    found = client.json("GET", f"{url}/frames", params=query)["frames"]
    return [(frame["atMs"], picture(base64.b64decode(frame["data"]))) for frame in found]


def is_near(colour, wanted):
    return all(abs(one - other) < 40 for one, other in zip(colour, wanted, strict=True))


def database(service):
    return contextlib.closing(sqlite3.connect(service.data / "journal.sqlite", isolation_level=None, timeout=20))


def count(service, rows, *values):
    with database(service) as connection:
        return connection.execute(f"SELECT count(*) FROM {rows}", values).fetchone()[0]


def copy_last_step(service, session, times):
    """Far more steps than a test has time to take."""
    with database(service) as connection:
        connection.execute(
            """WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
               INSERT INTO steps (session, started_ms, status, is_in_batch, body)
               SELECT session, started_ms, status, is_in_batch, body FROM numbers,
                   (SELECT * FROM steps WHERE session = ? ORDER BY id DESC LIMIT 1)""",
            (times, session),
        )


@contextlib.contextmanager
def small_disk(folder, size):
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size},mode=700", "tmpfs", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def can_mount():
    trial = ["unshare", "--mount", "mount", "-t", "tmpfs", "tmpfs", "/mnt"]
    return subprocess.run(trial, capture_output=True).returncode == 0


class Events:
    def __init__(self, client, after=None, **query):
        headers = {"Last-Event-ID": after} if after else {}
        self.response = client.request("GET", "/v1/events", headers=headers, params=query, stream=True, timeout=30)
        assert self.response.headers["content-type"] == "text/event-stream"
        self.lines, self.last_id = self.response.iter_lines(chunk_size=None), None
        assert self.next() == (None, None) and self.last_id

    def next(self):
        fields = {}
        for line in self.lines:
            if not line and "id" in fields:
                self.last_id = fields["id"]
                return fields.get("event"), json.loads(fields.get("data", "null"))
            name, _, value = line.decode().partition(":")
            fields[name] = value.removeprefix(" ")
        raise AssertionError("the stream ended")

    def labels(self, number):
        return [self.next()[1]["label"] for _ in range(number)]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.response.close()

"""Writes a data folder and an export of this version to fixtures/NAME, which every later version has to open.

Usage, in tests/: python -m journal.write_fixture NAME
"""

import json
import shutil
import sys
import zipfile
from pathlib import Path

from harness.calls import OpenCall
from harness.client import Client
from harness.service import Service
from harness.waiting import eventually
from journal.tools import database, end, export, path_of, unzipped

FIXTURES = Path(__file__).with_name("fixtures")
PAGE = (
    "data:text/html,<title>Form</title><input aria-label=Name><input type=password aria-label=Word><button>Go</button>"
)
WORD = "fixture-word"
KEPT_FILE = "Documents/Zoë.txt"
KEYED = {"json": {"command": "date +%N"}, "headers": {"Idempotency-Key": "fixture"}}


def take_steps(client):
    client.act("navigate", url=PAGE, settleMs=5000)
    client.act("fill", element={"name": "Name"}, value="Zoë", label="name")
    client.act("type", element={"name": "Word"}, text=WORD)
    client.act("batch", steps=[{"action": "click", "element": {"name": "Go"}}, {"action": "screenshot", "scale": 0.2}])
    client.refused("no_match", "click", element={"name": "Stop"}, waitMs=0)
    client.refused("key_denied", "key", key="alt+f4")
    client.put("note.txt", "note")
    client.act("record", durationMs=200, format="mp4")
    client.evaluate("console.error('fixture')")
    note = {"kind": "failure", "text": "fixture", "attachment": {"name": "log", "text": "fixture"}}
    client.json("POST", path_of(client, "/notes"), json=note)
    end(client, outcome="passed", score=0.5)


def write(folder):
    with Service(SCREEN="520x360", TOKEN=None).running() as service:
        admin = Client(service.url, (service.data / "token").read_text().strip())
        reader = admin.json("POST", "/v1/tokens", json={"name": "reader", "features": ["machine.read"]})
        admin.put(KEPT_FILE, KEPT_FILE)
        admin.json("POST", "/v1/snapshots", json={"name": "fixture"})
        admin.act("navigate", url="about:blank")
        ended = admin.in_new_session(record=True, label="fixture", run="1", metadata={"run": [1, None]})
        take_steps(ended)
        files = unzipped(export(ended))
        answer = admin.request("POST", "/v1/exec", **KEYED).json()
        unfinished = admin.in_new_session(label="open", defaults={"target": "desktop"})
        with OpenCall(unfinished, "/v1/actions", {"action": "wait", "durationMs": 30_000}):
            eventually(unfinished.steps)
            service.kill()
        with database(service) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        folder.mkdir(parents=True)
        shutil.make_archive(folder / "data", "zip", service.data)
    with zipfile.ZipFile(folder / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        # The page's files are never read back, and the media are in the data folder.
        archive.writestr("steps.jsonl", files["steps.jsonl"])
    expected = {"open": unfinished.session, "keyed": answer, "admin": admin.token, "reader": reader["token"]}
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    shutil.rmtree(FIXTURES / sys.argv[1], ignore_errors=True)
    write(FIXTURES / sys.argv[1])

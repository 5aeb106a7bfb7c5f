"""What the tests of scenes share."""

import shlex
import uuid

from harness.contract import ROOT
from harness.trees import Form
from harness.waiting import eventually

PROGRAMS = ROOT / "tests/scene/programs"


def seen(text, **more):
    """The fields that aim at some text by OCR, with time for a busy machine."""
    return {"element": {"text": text, "ocr": True, **more}, "waitMs": 20_000}


def await_text(client, text, **fields):
    client.act("wait", until={"text": text, "ocr": True}, durationMs=30_000, **fields)


def rows(scene, **fields):
    return [node for node in scene["nodes"] if fields.items() <= node.items()]


def only(scene, **fields):
    found = rows(scene, **fields)
    assert len(found) == 1, f"{len(found)} rows have {fields}:\n{scene.text}"
    return found[0]


class Parcels(Form):
    """A Tk program, once it has the focus."""

    def __init__(self, client, window_class="Parcels", title=None, source="parcels.py"):
        self.client, self.title = client, title or f"Parcels {uuid.uuid4().hex[:6]}"
        program = client.put(f".forms/{source}", (PROGRAMS / source).read_text())
        command = "exec " + shlex.join(["/usr/bin/python3", program, self.title, window_class])
        self.job = "/v1/exec/" + client.exec(command, background=True, timeoutMs=600_000)["id"]
        eventually(lambda: self.window()["focused"])

"""What a released version wrote, this one opens whole."""

import json
import shutil

import pytest

from harness.client import Client
from journal import tools
from journal.tools import frames, info, lines_of, outcomes, path_of, picture, pictures_named_by, unzipped
from journal.write_fixture import FIXTURES, KEPT_FILE, KEYED, WORD

CENTURY_MS = 36_500 * 86_400_000


def holds(now, then):
    """Later versions may add fields."""
    if isinstance(then, dict):
        return isinstance(now, dict) and all(holds(now.get(name), value) for name, value in then.items())
    if isinstance(then, list):
        return isinstance(now, list) and len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.mark.parametrize("folder", sorted(FIXTURES.iterdir()), ids=lambda folder: folder.name)
def test_a_data_folder_and_an_export(make_service, folder):
    lasting = dict.fromkeys(["KEEP_SESSIONS_MS", "KEEP_RECORDINGS_MS", "MAX_IDLE_MS"], CENTURY_MS)
    service = make_service(TOKEN=None, **lasting)
    service.data.mkdir(mode=0o700)
    shutil.unpack_archive(folder / "data.zip", service.data)
    with tools.database(service) as connection:
        # A key lasts a day, and no setting changes that.
        connection.execute("UPDATE idempotency_keys SET started_ms = strftime('%s') * 1000")
    export, expected = (folder / "export.zip").read_bytes(), json.loads((folder / "expected.json").read_text())
    admin, (header, *steps) = Client(service.start().url, expected["admin"]), lines_of(unzipped(export))
    assert Client(service.url, expected["reader"]).health()["token"] == {"name": "reader", "features": ["machine.read"]}

    ended = Client(service.url, admin.token, header["session"]["id"])
    assert holds(info(ended), header["session"]) and holds(ended.steps(), steps) and len(steps) >= 10
    for name in pictures_named_by(steps):
        assert picture(ended.request("GET", path_of(ended, f"/pictures/{name}")).content).width > 50
    videos = admin.json("GET", "/v1/recordings")["recordings"]
    assert [(video["format"], len(frames(admin, video["url"]))) for video in videos] == [("mp4", 6), ("webm", 6)]
    assert admin.request("POST", "/v1/exec", **KEYED).json() == expected["keyed"]

    unfinished = Client(service.url, admin.token, expected["open"])
    unfinished.act("screenshot", scale=0.1)
    assert outcomes(unfinished) == [("wait", "interrupted"), ("restarted", "ok"), ("screenshot", "ok")]

    secrets = {step["id"]: WORD for step in steps if step["action"] == "type"}
    replayed = admin.json("POST", "/v1/replay", files={"export": export, "options": json.dumps({"secrets": secrets})})
    assert replayed["ok"], replayed
    values = admin.in_new_session().evaluate("[...document.querySelectorAll('input')].map(it => it.value)")
    assert values == ["Zoë", WORD]

    imported = Client(service.url, admin.token, admin.json("POST", "/v1/sessions/import", data=export)["id"])
    assert outcomes(imported) == [(step["action"], step["status"]) for step in steps]

    admin.json("POST", "/v1/reset", json={"snapshot": "fixture"})
    assert admin.get(KEPT_FILE) == KEPT_FILE.encode()

"""The export, opened from file:// with no network."""

import json
import zipfile
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from harness.pictures import BLUE, RED
from journal.write_fixture import FIXTURES
from review.reader import (
    detail,
    expect_colour,
    expect_selected,
    failure,
    open_panel,
    panels,
    press,
    row,
    sign_in,
    unpack,
)
from review.run import HOSTILE


@pytest.fixture
def unpacked(service, run, tmp_path):
    unpack(service.client().request("GET", f"/v1/sessions/{run.id}/export").content, tmp_path)
    return tmp_path


def show(page, folder, **data):
    (folder / "data.js").write_text(f"window.DESKHAND_EXPORT = {json.dumps(data)};")
    page.goto((folder / "index.html").as_uri())


def test_the_button_saves_the_zip(page, service, run):
    sign_in(page, service, run.address())
    with page.expect_download() as download:
        press(page, "Export")
    assert {"index.html", "steps.jsonl"} <= set(zipfile.ZipFile(download.value.path()).namelist())


def test_an_export_shows_the_same_view_offline(page, run, unpacked):
    page.context.set_offline(True)
    page.goto((unpacked / "index.html").as_uri())
    expect(page.get_by_role("heading", level=1)).to_contain_text(HOSTILE)
    expect_selected(page, run.step("pay"))
    press(page, "Video")
    expect_colour(page.locator("video"), BLUE)
    row(page, run.step("while red")).click()
    expect_colour(page.locator("video"), RED)
    row(page, run.step("paint")).click()
    press(page, "After")
    press(page, "Zoom")
    expect_colour(page.get_by_alt_text("After", exact=True), BLUE)
    expect(page.locator(".stage .outline")).to_have_count(1)
    page.wait_for_url(f"**/index.html#/steps/{run.step('paint')['id']}")
    page.reload()
    expect_selected(page, run.step("paint"))
    assert page.evaluate("window.hacked") is None


def test_100_000_steps_keep_the_page_small(page, service, run, unpacked):
    session = service.client().json("GET", f"/v1/sessions/{run.id}") | {"stepCount": 100_000, "videos": []}
    start = datetime.fromisoformat(session["startedAt"])

    def step(number):
        time = (start + timedelta(seconds=number)).isoformat()
        status = "failed" if number == 90_000 else "ok"
        return {"id": str(number), "action": "key", "startedAt": time, "durationMs": 5, "status": status}

    show(page, unpacked, session=session, steps=[step(number) for number in range(1, 100_001)])
    expect_selected(page, {"id": 90_000})
    expect(page.get_by_text("all keys")).to_be_visible()
    page.keyboard.press("End")
    expect_selected(page, {"id": 100_000})
    expect(detail(page)).to_contain_text("Step 100,000")
    assert page.locator("body *").count() < 1000


def test_it_says_what_had_been_swept(page, service, run, unpacked):
    session, step = service.client().json("GET", f"/v1/sessions/{run.id}"), run.step("paint")
    missing = [step["before"], session["videos"][0]["name"]]
    show(page, unpacked, session=session, steps=run.steps, missing=missing)
    expect(page.get_by_text("Not in this export: 1 picture, 1 video")).to_be_in_viewport()
    row(page, step).click()
    expect(page.locator(".stage")).to_contain_text("This picture had been swept")
    for name in ("Video", "Play"):
        expect(page.get_by_role("button", name=name, exact=True)).to_be_hidden()


def test_the_first_releases_steps_are_shown(page, unpacked):
    header, *steps = map(json.loads, zipfile.ZipFile(FIXTURES / "1/export.zip").read("steps.jsonl").splitlines())
    show(page, unpacked, session=header["session"], steps=steps)
    # It passed, so its failed steps are no verdict.
    expect(detail(page)).to_contain_text("no_match")
    expect(failure(page)).to_be_hidden()
    expect(page.get_by_role("option")).to_have_count(len(steps))


def test_data_of_any_shape_stays_text(page, service, run, unpacked):
    odd, link = {"toString": 1, "length": HOSTILE}, "javascript:window.hacked=1"
    session = service.client().json("GET", f"/v1/sessions/{run.id}") | {"startedAt": "never", "run": link}
    message = {"headers": [{"name": HOSTILE, "value": HOSTILE}], "body": HOSTILE, "truncated": False}
    exchange = {"id": "1", "method": HOSTILE, "url": link, "type": HOSTILE, "request": message, "response": message}
    entry = {"at": HOSTILE, "source": HOSTILE, "text": HOSTILE, "isError": True, "url": link}
    logs = [entry | {"kind": "request", "exchange": exchange}, entry | {"kind": "exit"}, entry | {"kind": "exception"}]
    results = [odd, 7, dict.fromkeys(["stderr", "exitCode", "timings", "source", "traceback"], odd)]
    results += [{"source": dict.fromkeys(["file", "line", "code"], odd)}]
    usual = run.step("paint") | {"startedAt": HOSTILE, "status": "failed", "durationMs": -1e300, "tree": HOSTILE}
    usual |= {"logs": logs, "attachment": {"name": HOSTILE, "file": link, "bytes": 1}}
    kinds = [{"kind": "failure", "action": "note", "text": None}, {}]
    shapes = [kind | {"request": result, "result": result} for result in reversed(results) for kind in kinds]
    steps = [usual | shape | {"id": str(number)} for number, shape in enumerate(shapes)]
    show(page, unpacked, session=session, steps=steps)
    expect(failure(page)).to_contain_text(HOSTILE)
    for step in steps:
        row(page, step).click()
        expect_selected(page, step)
    for name in ("Console", "Output", "Tree", "Attachments", "Network"):
        open_panel(page, name)
        expect(panels(page)).to_contain_text(HOSTILE)
    page.locator(".log summary").first.click()
    expect(page.locator(".message pre")).to_have_text([HOSTILE] * 2)
    assert page.locator('img[src="x"], a, iframe, .toast').count() == 0

"""The export, opened from file:// with no network."""

import io
import json
import zipfile
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from harness.pictures import BLUE, RED
from review.reader import detail, expect_colour, expect_selected, press, row, sign_in
from review.run import HOSTILE


@pytest.fixture
def unpacked(service, run, tmp_path):
    zipfile.ZipFile(io.BytesIO(service.client().request("GET", f"/v1/sessions/{run.id}/export").content)).extractall(
        tmp_path
    )
    return tmp_path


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
    expect_colour(page.locator("video"), BLUE)
    row(page, run.step("while red")).click()
    expect_colour(page.locator("video"), RED)
    row(page, run.step("paint")).click()
    expect_colour(page.get_by_alt_text("After", exact=True), BLUE)
    expect(page.locator(".outline")).to_have_count(2)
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

    data = {"session": session, "steps": [step(number) for number in range(1, 100_001)]}
    (unpacked / "data.js").write_text(f"window.DESKHAND_EXPORT = {json.dumps(data)};")
    page.goto((unpacked / "index.html").as_uri())
    expect_selected(page, {"id": 90_000})
    expect(page.get_by_text("all keys")).to_be_visible()
    page.keyboard.press("End")
    expect_selected(page, {"id": 100_000})
    expect(detail(page)).to_contain_text("Step 100,000")
    assert page.locator("body *").count() < 1000

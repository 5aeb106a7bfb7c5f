"""One session: its steps, video, pictures and keys."""

import base64
import io
import os
import re
import signal
import threading
from datetime import datetime

import pytest
from PIL import Image
from playwright.sync_api import expect

from harness.pictures import BLUE, GREEN, RED, box_of
from harness.waiting import eventually
from review.reader import detail, expect_colour, expect_live, expect_selected, failure, press, row, sign_in, unfold
from review.run import HOSTILE, PASSWORD


def seconds(time):
    return datetime.fromisoformat(time).timestamp()


def test_it_opens_on_the_failure_and_says_why(page, service, run):
    sign_in(page, service, run.address())
    failed = run.step("pay")
    expect_selected(page, failed)
    expect(row(page, failed)).to_have_class(re.compile("in-batch"))
    expect(page.locator(".fault")).to_be_in_viewport(ratio=1)
    for text in (failed["error"]["code"], failed["error"]["message"], "1 other failure"):
        expect(failure(page)).to_contain_text(text)
    row(page, failed).click()
    expect(detail(page)).not_to_contain_text('"name": "Pay"')
    unfold(page, "Request")
    expect(detail(page)).to_contain_text('"name": "Pay"')
    expect(page.get_by_role("button", name="Failures 2")).to_be_visible()
    expect(page).to_have_url(f"{service.url}/{run.address('pay')}")


def test_steps_and_video_move_each_other(page, service, run):
    sign_in(page, service, run.address("while red"))
    press(page, "Video")
    video = page.locator("video")
    expect_colour(video, RED)
    row(page, run.step("while blue")).click()
    expect_colour(video, BLUE)

    session = service.client().json("GET", f"/v1/sessions/{run.id}")
    start, end = seconds(session["startedAt"]), seconds(session["endedAt"])
    wait = run.steps[run.steps.index(run.step("while red")) - 1]
    timeline = page.get_by_role("slider", name="Timeline")
    share = (seconds(wait["startedAt"]) + 0.4 - start) / (end - start)
    timeline.click(position={"x": share * timeline.bounding_box()["width"], "y": 10})
    expect_selected(page, wait)
    expect_colour(video, RED)

    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    expect_selected(page, run.step("last"))
    page.locator(".timeline-mark").first.click()
    expect_selected(page, run.step("pay"))
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_a_seek_shows_its_frame_although_the_compositor_was_behind(page, browser, service, run):
    sign_in(page, service, run.address("while blue"))
    press(page, "Video")
    video = page.locator("video")
    expect_colour(video, BLUE)
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    [compositor] = [process["id"] for process in processes if process["type"] == "GPU"]
    choose = """(row) => new Promise((done) => {
      document.querySelector("video").addEventListener("seeked", () => setTimeout(done, 100));
      row.click();
    })"""
    rows = [row(page, run.step(label)).element_handle() for label in ("while red", "while blue")]
    # The page may come to wait for the compositor.
    thaw = threading.Timer(5, os.kill, (compositor, signal.SIGCONT))
    thaw.start()
    os.kill(compositor, signal.SIGSTOP)
    try:
        for each in rows:
            each.evaluate(choose)
    finally:
        thaw.cancel()
        os.kill(compositor, signal.SIGCONT)
    expect_colour(video, BLUE)


def test_the_outline_lies_on_what_was_clicked(page, service, run):
    step = run.step("paint")
    picture = service.client().request("GET", f"/v1/sessions/{run.id}/pictures/{step['before']}")
    image = Image.open(io.BytesIO(picture.content)).convert("RGB")
    # The browser's icon in the panel has green too.
    image.paste(0, (0, 0, image.width, step["origin"]["y"]))
    green = box_of(image.point(lambda value: 255 * (value > 127)).crop((0, 0, 500, 500)), GREEN)
    sign_in(page, service, run.address("paint"))
    expect(page.locator(".stage .outline")).to_be_in_viewport(ratio=1)
    page.keyboard.press("e")
    for place in (page.locator(".stage"), page.get_by_role("dialog")):
        frame, outline = place.get_by_alt_text("Before").bounding_box(), place.locator(".outline").bounding_box()
        left, top = outline["x"] - frame["x"], outline["y"] - frame["y"]
        edges = (left, top, left + outline["width"], top + outline["height"])
        assert [edge * image.width / frame["width"] for edge in edges] == pytest.approx(green, abs=3)


def test_the_picture_is_zoomed_to_the_target_until_the_whole_screen_is_asked_for(page, service, run):
    sign_in(page, service, run.address("paint"))
    before, stage = page.get_by_alt_text("Before"), page.locator(".stage")
    eventually(lambda: before.bounding_box()["width"] > 1.3 * stage.bounding_box()["width"])
    page.keyboard.press("z")
    expect(before).to_be_in_viewport(ratio=0.99)
    expect_colour(before, RED)
    page.keyboard.press("b")
    expect_colour(page.get_by_alt_text("After"), BLUE)
    page.keyboard.press("v")
    expect_colour(page.locator("video"), RED)


def test_a_read_shows_what_it_returned(page, service, run):
    sign_in(page, service, run.address("while red"))
    expect(page.locator(".stage .tabs button")).to_have_text(["The screen", "Returned", "Video"])
    press(page, "Returned")
    expect_colour(page.get_by_alt_text("Returned"), RED)


def test_keys_move_through_steps_and_failures(page, service, run):
    sign_in(page, service, run.address())
    expect_selected(page, run.step("pay"))
    moves = [("k", HOSTILE), ("ArrowUp", "finish"), ("Home", "open"), ("j", "log in"), ("n", "pay"), ("n", "check")]
    for key, label in [*moves, ("n", "pay"), ("p", "check"), ("ArrowDown", "last"), ("f", "pay"), ("j", "check")]:
        page.keyboard.press(key)
        expect_selected(page, run.step(label))
    expect(page.get_by_role("option")).to_have_count(2)
    expect(detail(page)).to_contain_text("exited with code 3")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Next failure")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_hostile_text_stays_text(page, service, run):
    service.client().in_new_session(label=HOSTILE, metadata={HOSTILE: HOSTILE})
    sign_in(page, service)
    expect(page.locator(".session-row b").first).to_have_text(HOSTILE)
    page.goto(f"{service.url}/{run.address()}")
    expect(page.get_by_role("heading", level=1)).to_contain_text(HOSTILE)
    for step in run.steps:
        row(page, step).click()
        if step.get("label") in (HOSTILE, "while blue", "check"):
            expect(detail(page)).to_contain_text(HOSTILE)
        if step.get("label") == "log in":
            expect(detail(page)).to_contain_text(f"{len(PASSWORD)} characters, not stored")
        assert page.locator('img[src="x"], a:not([href^="#/"], [href="docs"])').count() == 0
    assert page.evaluate("window.hacked") is None


def test_refused_requests_of_any_shape_are_shown(page, service, api):
    odd = [{"text": {"a": [1]}, "element": 7}, {"from": "x", "steps": 3}, {"until": [], "path": [None, {}]}, {"url": 0}]
    for fields in odd:
        api.refused("invalid_request", "click", **fields)
    sign_in(page, service, f"#/sessions/{api.session}")
    expect(page.get_by_role("option")).to_have_count(len(odd))
    for number in range(len(odd)):
        expect(detail(page)).to_contain_text(f"Step {number + 1}")
        page.keyboard.press("j")


def test_a_narrow_window_needs_no_sideways_scrolling(page, service, run):
    page.set_viewport_size({"width": 375, "height": 740})
    sign_in(page, service, run.address())
    expect(page.locator(".fault")).to_be_in_viewport()
    assert page.evaluate("[...document.querySelectorAll('html, main')].every((box) => box.scrollWidth <= 375)")


def await_on_film(api, colour):
    """A busy machine films late."""

    def is_in_the_last_frame():
        [video] = api.json("GET", f"/v1/sessions/{api.session}")["videos"]
        [frame] = api.json("GET", video["url"] + "/frames", params={"count": 1})["frames"]
        image = Image.open(io.BytesIO(base64.b64decode(frame["data"])))
        return image.getpixel((image.width // 4, image.height // 2)) == pytest.approx(colour, abs=60)

    eventually(is_in_the_last_frame, 60)


def test_an_open_session_is_followed(page, service, site):
    api = service.client().in_new_session(record=True)
    sign_in(page, service, f"#/sessions/{api.session}")
    expect(page.get_by_role("button", name="Follow")).to_have_attribute("aria-pressed", "true")
    for colour, seen in (("#f00", RED), ("#00f", BLUE)):
        api.act("navigate", url=site.page(f'<body style="background: {colour}">'))
        await_on_film(api, seen)
        api.act("wait", durationMs=400)
        api.act("wait", durationMs=400, label=f"looking at {colour}")
        expect(detail(page)).to_contain_text(f"looking at {colour}")
        expect_colour(expect_live(page), seen)

    page.get_by_role("option").filter(has_text="looking at #f00").click()
    press(page, "Video")
    expect_colour(page.locator("video"), RED)
    api.act("navigate", url=site.page('<body style="background: #0f0">'))
    await_on_film(api, GREEN)
    api.act("wait", durationMs=400)
    api.act("wait", durationMs=400, label="later")
    expect(page.get_by_role("option")).to_have_count(9)
    expect(detail(page)).to_contain_text("looking at #f00")
    page.keyboard.press("End")
    expect_colour(page.locator("video"), GREEN)

    api.json("POST", f"/v1/sessions/{api.session}/end", json={"outcome": "passed"})
    expect(page.locator(".session-name")).to_contain_text("passed")
    expect(page.get_by_role("button", name="Follow")).to_be_hidden()


def test_a_long_session_loads_in_pages(page, service, desktop):
    for _ in range(80):
        desktop.act("batch", steps=[{"action": "release_all", "settleMs": 0}] * 25)
    desktop.shell("echo the-$((40 + 2))nd")
    desktop.exec("false")
    sign_in(page, service, f"#/sessions/{desktop.session}")
    expect(detail(page)).to_contain_text("Step 2,082")
    expect(page.get_by_role("option", selected=True)).to_be_in_viewport()
    assert page.get_by_role("option").count() < 40
    press(page, "Previous step")
    unfold(page, "Result")
    expect(detail(page)).to_contain_text('"stdout": "the-42nd')

"""The console, the network, the tree, attachments and the model's reasoning."""

import base64
import io
import threading

from PIL import Image
from playwright.sync_api import expect

from review import bugs
from review.reader import detail, expect_selected, export_of, open_panel, panels, press, row, sign_in, unfold, unpack
from review.run import HOSTILE


def test_logs_are_listed_by_step_and_for_the_session(page, service, server_error):
    _, add, _, order, wait, _ = server_error.steps()
    sign_in(page, service, f"#/sessions/{server_error.session}")
    expect(row(page, order)).to_contain_text("1 error")
    page.locator(".timeline-error").click()
    expect_selected(page, order)

    open_panel(page, "Network")
    logs = panels(page).locator(".log")
    expect(logs).to_have_count(1)
    expect(logs).to_contain_text("/api/orders")
    logs.locator("summary").click()
    for text in ("b-71", '{"postcode":"ZE2 9AU"}', bugs.SERVER_ERROR):
        expect(logs).to_contain_text(text)
    press(page, "Whole session")
    expect(logs.filter(has_text="/shop.js")).to_have_count(1)
    press(page, "Only errors")
    expect(logs).to_have_count(1)
    press(page, "Only errors")
    page.get_by_label("Filter").fill("STOCK")
    expect(logs).to_have_count(1)
    logs.get_by_title("Go to step 2").click()
    expect_selected(page, add)

    page.get_by_label("Filter").clear()
    press(page, "This step")
    open_panel(page, "Console")
    expect(logs).to_contain_text(["added 34"])
    row(page, wait).click()
    expect(panels(page)).to_contain_text("No console messages in this step")
    open_panel(page, "Tree")
    expect(panels(page)).to_contain_text('button "Place order"')


def test_what_is_logged_after_a_reply_is_added_to_its_step(page, service, site, api):
    may_answer = threading.Event()
    site.route(lambda request: may_answer.wait(60) and request.answer(""), "/later")
    script = "<script>fetch('/later').then(() => console.error('too late'))</script>"
    api.act("navigate", url=site.page(script), settleMs=0)
    sign_in(page, service, f"#/sessions/{api.session}")
    expect(page.get_by_text("all keys")).to_be_visible()
    expect(detail(page)).to_contain_text("navigate")
    may_answer.set()
    expect(detail(page).get_by_label("Errors logged")).to_have_text("too late")
    expect(page.get_by_role("option")).to_contain_text("1 error")


def test_logs_beyond_what_the_page_keeps_are_fetched_again(page, service, site, api):
    api.act("navigate", url=site.page("<p>Loud"))
    for number in range(40):
        api.evaluate(
            f"for (let line = 0; line < 190; line++) console.log('turn {number} line', line, 'x'.repeat(1500))"
        )
    api.evaluate("console.error('the last word')")
    bugs.await_log(api, "console")
    bugs.end(api, "failed")
    sign_in(page, service, f"#/sessions/{api.session}")
    expect(page.locator(".error")).to_contain_text("the last word")
    open_panel(page, "Console")
    press(page, "Whole session")
    expect(panels(page)).to_contain_text("These are the first 500")
    page.get_by_label("Filter").fill("turn 39 line 7 x")
    expect(panels(page).locator(".log")).to_have_count(1)


def test_an_act_shows_the_reasoning_before_it(page, service, wrong_click):
    sign_in(page, service, f"#/sessions/{wrong_click.session}")
    clicks = [step for step in wrong_click.steps() if step["action"] == "click"]
    for step, reason in zip(clicks, bugs.REASONS, strict=True):
        row(page, step).click()
        expect(detail(page).locator(".reasoning")).to_have_text(reason)


def test_attachments_are_shown_on_the_page_and_in_an_export(page, service, api, tmp_path):
    picture = io.BytesIO()
    Image.new("RGB", (40, 30)).save(picture, "PNG")
    bugs.note(
        api,
        "info",
        "The chart",
        attachment={"name": "chart.png", "data": base64.b64encode(picture.getvalue()).decode()},
    )
    bugs.note(api, "info", "The server's log", attachment={"name": "server.html", "text": HOSTILE})
    bugs.end(api, "passed")

    sign_in(page, service, f"#/sessions/{api.session}")
    expect(page.get_by_alt_text("chart.png")).to_have_js_property("naturalWidth", 40)
    open_panel(page, "Attachments")
    unfold(page, "server.html")
    expect(panels(page).locator("pre")).to_have_text(HOSTILE)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save").last.click()
    assert download.value.path().read_text() == HOSTILE

    page.goto(unpack(export_of(api), tmp_path))
    expect(page.get_by_alt_text("chart.png")).to_have_js_property("naturalWidth", 40)
    page.keyboard.press("j")
    expect(page.frame_locator("iframe").locator("body")).to_have_text(HOSTILE)

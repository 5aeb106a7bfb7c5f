"""An export of a failed run shows the cause as it opens, with no scrolling or clicking."""

from playwright.sync_api import expect

from review import bugs
from review.reader import expect_selected, export_of, failure, sign_in, unfold, unpack

SIZES = [{"width": 1920, "height": 1080}, {"width": 1440, "height": 900}]


def expect_first_screen(page, api, folder, *texts):
    """Each text is whole in the window, and not cut off by a box that scrolls."""
    address = unpack(export_of(api), folder)
    for size in SIZES:
        page.goto("about:blank")
        page.set_viewport_size(size)
        page.goto(address)
        for text in texts:
            expect(failure(page).get_by_text(text).last).to_be_in_viewport(ratio=1)
        expect(page.locator(".stage .framed img")).to_be_in_viewport()


def last(api, action):
    return [step for step in api.steps() if step["action"] == action][-1]


def test_a_server_error(page, site, server_error, tmp_path):
    request = f"500 POST {site.url('/api/orders', 'shop.test')}"
    moment = "Sent during step 4, click button “Place order”"
    expect_first_screen(page, server_error, tmp_path, "Errors before the failure", request, bugs.SERVER_ERROR, moment)
    wait = last(server_error, "wait_for_text")
    expect_selected(page, wait)
    # The note repeats the wait's error, and only adds where the test was.
    expect(failure(page).get_by_text(wait["error"]["message"])).to_have_count(1)
    expect(failure(page)).to_contain_text("tests/test_shop.py:21")
    expect(page.get_by_role("button", name="Failures 1")).to_be_visible()


def test_an_uncaught_exception(page, service, site, tmp_path):
    api = bugs.uncaught_exception(service, site)
    expect_first_screen(page, api, tmp_path, "Thrown during step 3, click button “Use coupon”")
    error = failure(page).locator(".error")
    expect(error).to_be_in_viewport(ratio=1)
    expect(error).to_contain_text("Uncaught TypeError: Cannot read properties of undefined (reading 'amount')")
    expect(error.get_by_text(site.url("/shop.js:6", "shop.test"), exact=True)).to_be_visible()


def test_a_wrong_total(page, service, site, tmp_path):
    api = bugs.wrong_total(service, site)
    note = last(api, "note")
    source = note["result"]["source"]
    told = "assert 'Total: €12' == 'Total: €46'"
    expect_first_screen(page, api, tmp_path, told, f"{source['file']}:{source['line']}", source["code"], "Traceback")
    expect_selected(page, note)
    expect(failure(page)).not_to_contain_text("most recent call last")
    unfold(page, "Traceback")
    expect(failure(page)).to_contain_text("most recent call last")


def test_a_native_crash(page, service, tmp_path):
    api = bugs.native_crash(service)
    moment = "step 2, click button “Export accounts”"
    expect_first_screen(page, api, tmp_path, "ledger: account 3 has no currency", moment)
    expect(failure(page).get_by_text("Ledger was ended by SIGSEGV.", exact=True)).to_be_in_viewport(ratio=1)


def test_a_wrong_click(page, wrong_click, tmp_path):
    expect_first_screen(page, wrong_click, tmp_path, bugs.GRADE, *bugs.REASONS, "Empty basket")
    expect_selected(page, last(wrong_click, "click"))
    act = failure(page).locator(".act").first
    expect(act).to_contain_text(bugs.REASONS[-1])
    expect(act).to_contain_text("Empty basket")
    expect(page.locator(".stage .spot")).to_be_in_viewport(ratio=1)
    assert page.get_by_alt_text("Before").bounding_box()["width"] > page.locator(".stage").bounding_box()["width"]


def test_with_only_a_score_it_opens_on_the_last_act_and_not_on_a_step_that_was_made_good(page, service, desktop):
    desktop.refused("no_match", "click", element={"name": "Nothing"}, waitMs=0)
    desktop.act("release_all")
    bugs.end(desktop, None, score=0)
    sign_in(page, service, f"#/sessions/{desktop.session}")
    for text in ("It ended with a score of 0", "The run went on after each failed step."):
        expect(failure(page)).to_contain_text(text)
    expect_selected(page, last(desktop, "release_all"))


def test_a_followed_session_turns_to_its_failure_when_it_ends(page, service, api):
    sign_in(page, service, f"#/sessions/{api.session}")
    expect(page.get_by_role("button", name="Follow")).to_have_attribute("aria-pressed", "true")
    api.exec("false")
    api.exec("true", label="tidy up")
    expect(page.get_by_role("option", selected=True)).to_contain_text("tidy up")
    expect(failure(page)).to_be_hidden()
    bugs.end(api, "failed")
    expect(failure(page)).to_contain_text("The command exited with code 1.")
    expect_selected(page, api.steps()[0])

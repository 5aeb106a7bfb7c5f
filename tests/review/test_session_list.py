"""The list of sessions."""

from playwright.sync_api import expect

from review.bugs import end, note
from review.reader import newcomer, press, sign_in
from review.run import HOSTILE


def test_a_row_sums_up_its_session_and_opens_by_keyboard(page, service, run):
    sign_in(page, service)
    listed = page.locator(f'a[href="{run.address()}"]')
    for text in ("Checkout", "failed", "2 failures", f"{len(run.steps)} steps"):
        expect(listed).to_contain_text(text)
    page.keyboard.press("j")
    expect(page.locator(".session-row").first).to_be_focused()
    listed.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Checkout")


def test_a_page_that_rewrites_its_address_does_not_undo_a_move_to_another(page, service, run):
    sign_in(page, service)
    move_then_filter = "(box, address) => { location.hash = address; box.click(); }"
    page.get_by_label("Empty sessions").evaluate(move_then_filter, run.address())
    expect(page.get_by_role("heading", level=1)).to_contain_text("Checkout")


def test_the_list_follows_events_and_catches_up_after_an_outage(page, service, relay):
    sign_in(page, relay)
    api = service.client().in_new_session(label="Under way")
    newest = page.locator(".session-row").first
    expect(newest).to_contain_text("Under way")
    api.exec("false")
    expect(newest).to_contain_text("1 failure")
    with relay.outage():
        expect(page.get_by_text("reconnecting")).to_be_visible()
        api.json("POST", f"/v1/sessions/{api.session}/end", json={"outcome": "passed"})
    expect(newest).to_contain_text("passed")
    expect(page.get_by_text("reconnecting")).to_be_hidden()


def test_older_sessions_come_in_pages(page, service):
    api = newcomer(service, "newcomer")
    sign_in(page, service, token=api.token)
    expect(page.get_by_text("No sessions yet")).to_be_visible()
    for number in range(55):
        api.in_new_session(label=f"Run {number}")
    page.reload()
    expect(page.locator(".session-row")).to_have_count(50)
    press(page, "Show older sessions")
    expect(page.locator(".session-row b")).to_have_text([f"Run {number}" for number in reversed(range(55))])
    expect(page.get_by_role("button", name="Show older sessions")).to_be_hidden()


def test_deleting_asks_first(page, service, api):
    sign_in(page, service, f"#/sessions/{api.session}")
    press(page, "Delete")
    press(page, "Cancel")
    assert api.request("GET", f"/v1/sessions/{api.session}").ok
    press(page, "Delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_role("heading", name="Sessions", exact=True)).to_be_visible()
    assert service.client().request("GET", f"/v1/sessions/{api.session}").status_code == 404


def test_searches_and_filters_are_kept_in_the_address(page, service):
    api, names = newcomer(service, "searcher"), page.locator(".session-row b")
    end(api.in_new_session(label="Log in", task="account"), "passed")
    failed = api.in_new_session(label="Log out", task="account", run=HOSTILE)
    note(failed, "failure", "The cookie stayed.")
    end(failed, "failed")
    end(api.in_new_session(label="Pay"), "failed")
    api.act("screens")
    sign_in(page, service, token=api.token)
    expect(page.get_by_role("button", name="Import")).to_be_hidden()
    page.get_by_label("Search", exact=True).fill("COOKIE")
    expect(names).to_have_text(["Log out"])
    page.get_by_label("Search", exact=True).fill("no such words")
    press(page, "Clear the filters")
    page.get_by_label("Outcome", exact=True).fill("failed")
    expect(names).to_have_text(["Pay", "Log out"])
    page.get_by_label("Task", exact=True).fill("account")
    expect(page).to_have_url(f"{service.url}/#/?task=account&outcome=failed")
    page.reload()
    expect(names).to_have_text(["Log out"])

    end(api.in_new_session(label="Passes by", task="account"), "passed")
    end(api.in_new_session(label="Sign up", task="account"), "failed")
    expect(names).to_have_text(["Sign up", "Log out"])
    names.last.click()
    page.get_by_role("link", name="All sessions").click()
    expect(names).to_have_text(["Sign up", "Log out"])
    page.get_by_role("link", name=HOSTILE, exact=True).click()
    expect(page.get_by_label("Run", exact=True)).to_have_value(HOSTILE)
    expect(names).to_have_text(["Log out"])


def test_an_empty_default_session_is_left_out_until_asked_for(page, service):
    api = newcomer(service, "idler")
    api.request("GET", "/v1/files", params={"path": "nothing"})
    api.in_new_session(label="Named")
    sign_in(page, service, token=api.token)
    expect(page.locator(".session-row b")).to_have_text(["Named"])
    page.get_by_label("Empty sessions").check()
    expect(page.locator(".session-row b")).to_have_text(["Named", "default"])


def test_a_runs_figures_count_all_its_sessions(page, service):
    api = newcomer(service, "nightly")
    api.in_new_session(label="Before the run")
    for number in range(60):
        has_passed = number >= 15
        last = end(api.in_new_session(run="night 1"), "passed" if has_passed else "failed", score=int(has_passed))
    sign_in(page, service, token=api.token)
    group = page.get_by_role("region", name="Run night 1")
    for text in ("75% 45 of 60 passed", "0.75 mean score", "mean duration", "Show all 60 sessions"):
        expect(group).to_contain_text(text)
    expect(group.locator(".session-row")).to_have_count(6)
    expect(page.get_by_text("Before the run")).to_be_visible()
    last.json("POST", f"/v1/sessions/{last.session}/score", json={"score": 16})
    expect(group).to_contain_text("1 mean score")

    page.get_by_label("Outcome", exact=True).fill("failed")
    expect(group.locator(".session-row")).to_have_count(15)
    expect(group).to_contain_text("45 of 60 passed")

"""The list of sessions."""

from playwright.sync_api import expect

from harness.client import Client
from review.reader import press, sign_in


def test_a_row_sums_up_its_session_and_opens_by_keyboard(page, service, run):
    sign_in(page, service)
    listed = page.locator(f'a[href="{run.address()}"]')
    for text in ("Checkout", "failed", "2 failures", f"{len(run.steps)} steps"):
        expect(listed).to_contain_text(text)
    page.keyboard.press("j")
    expect(page.locator(".session-row").first).to_be_focused()
    listed.press("Enter")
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
    made = service.client().json("POST", "/v1/tokens", json={"name": "newcomer", "features": ["machine.read"]})
    api = Client(service.url, made["token"])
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

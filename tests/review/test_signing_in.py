"""The token, the theme, and the page under a path prefix."""

from playwright.sync_api import expect

from harness.pictures import BLUE
from harness.service import TOKENS
from review.reader import expect_colour, expect_live, press, sign_in


def test_the_token_stays_in_the_tab(page, service):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(service.url)
    for wrong in ("wrong", "пароль"):
        page.get_by_label("Token").fill(wrong)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("This machine doesn't know that token.")
    page.get_by_label("Token").fill(TOKENS["TOKEN"])
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Sessions", exact=True)).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="Sessions", exact=True)).to_be_visible()
    assert not [address for address in [*addresses, page.url] if TOKENS["TOKEN"] in address]
    assert (page.context.cookies(), page.evaluate("localStorage.length")) == ([], 0)

    press(page, "Sign out")
    expect(page.get_by_label("Token")).to_have_value("")
    assert page.evaluate("sessionStorage.length") == 0


def test_a_token_is_offered_only_what_it_may_do(page, service, run):
    own = service.client("READ_TOKEN").in_new_session(label="Only reading")
    sign_in(page, service, run.address(), token=own.token)
    expect(page.get_by_text("There is no such session")).to_be_visible()
    page.goto(f"{service.url}/#/sessions/{own.session}")
    expect(page.get_by_text("No steps yet")).to_be_visible()
    expect(page.get_by_role("button", name="Export")).to_be_visible()
    for name in ("Delete", "Stop"):
        expect(page.get_by_role("button", name=name)).to_be_hidden()


def test_the_theme_follows_the_system_until_it_is_chosen(page, service):
    page.emulate_media(color_scheme="dark")
    page.goto(service.url)
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 16, 20)")
    press(page, "Light or dark")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 245, 248)")


def test_everything_works_under_a_path_prefix(page, relay, run):
    sign_in(page, relay, run.address())
    expect(page.locator(".stage .framed img")).to_be_visible()
    press(page, "Video")
    expect_colour(page.locator("video"), BLUE)
    page.get_by_role("link", name="Live").click()
    expect_live(page)
    assert relay.strays == []

"""Approvals, calls for help, taking control and Stop."""

import pytest
from playwright.sync_api import expect

from harness.calls import open_act
from harness.pictures import RED
from harness.service import Service
from harness.waiting import eventually, eventually_equal
from review.reader import expect_colour, expect_live, press, sign_in
from review.run import HOSTILE, SHOP

FIELD = '<textarea autofocus style="position: fixed; inset: 0; width: 100%; height: 100%"></textarea>'
TYPED = "document.querySelector('textarea').value"


@pytest.fixture(scope="module")
def asking():
    """A machine on which each application needs approval."""
    with Service(SCREEN="1280x720", ACCESS="asks").running() as service:
        yield service


@pytest.fixture
def agent(service):
    yield service.client("DRIVE_TOKEN").in_new_session()
    service.client().json("POST", "/v1/control", json={"holder": "agent"})


def card(page):
    return page.get_by_role("region", name="Requests").get_by_role("article")


def test_an_approval_shows_at_once_and_is_answered(page, asking, site):
    sign_in(page, asking)
    shop = site.page(SHOP)
    denied, allowed = (asking.client("DRIVE_TOKEN").in_new_session() for _ in range(2))

    denied.refused("approval_required", "navigate", url=shop)
    expect(card(page)).to_contain_text("navigate")
    expect(card(page).get_by_role("heading")).to_contain_text("chromium", ignore_case=True)
    expect(card(page).get_by_role("img")).to_be_visible()
    expect(page).to_have_title("(1) Sessions · deskhand")
    page.get_by_label("Reason for denying").fill("Not this shop")
    press(page, "Deny")
    expect(card(page)).to_have_count(0)
    assert "Not this shop" in denied.send("navigate", url=shop).text

    allowed.refused("approval_required", "navigate", url=shop)
    page.reload()
    press(page, "Allow for this session")
    expect(card(page)).to_have_count(0)
    allowed.act("navigate", url=shop)

    allowed.refused("no_match", "click", element={"name": "Pay"}, waitMs=0)
    page.goto(f"{asking.url}/#/sessions/{allowed.session}")
    expect(page.locator(".fault")).to_contain_text("no_match")


def test_allowing_always_asks_first(page, asking):
    sign_in(page, asking)
    asking.client().in_new_session().exec(f"echo '{HOSTILE}'")
    expect(card(page)).to_contain_text(HOSTILE)
    press(page, "always")
    press(page, "Cancel")
    assert asking.client().health()["access"] == "asks"
    press(page, "always")
    press(page, "Always allow")
    expect(card(page)).to_have_count(0)
    assert asking.client().health()["access"] == "full"


def test_a_person_helps_types_any_characters_and_hands_back(page, service, site, agent):
    agent.act("navigate", url=site.page(FIELD))
    sign_in(page, service)
    agent.refused("captcha", "click", selector="textarea", captcha=True)
    expect(card(page)).to_contain_text("The agent needs a person")
    press(card(page), "Take control")
    expect(page.get_by_text("You have control.")).to_be_visible()
    agent.refused("human_active", "key", key="a")

    expect(page.locator(".viewer")).to_have_attribute("data-mode", "control")
    expect_live(page).click()
    # These are the page's own shortcuts when the desktop doesn't have the keyboard.
    page.keyboard.type("slt")
    eventually_equal(lambda: agent.act("read_a11y").text.count("slt"), 1)
    page.keyboard.press("Control+Alt+Shift+H")
    expect(page.get_by_role("button", name="Hand back")).to_be_focused()
    page.get_by_label("Text to type on the desktop").fill(" Grüße, 世界 🙂")
    page.keyboard.press("Enter")
    eventually(lambda: "🙂" in agent.act("read_a11y").text)

    press(page, "Hand back")
    expect(card(page)).to_have_count(0)
    expect(page.locator(".viewer")).to_have_attribute("data-mode", "view")
    agent.act("type", text="!")
    assert service.client().evaluate(TYPED) == "slt Grüße, 世界 🙂!"


@pytest.mark.parametrize("way", ["button", "shortcut"])
def test_stop_aborts_the_agent_and_says_how_far_it_got(page, service, site, agent, way):
    agent.act("navigate", url=site.page(FIELD))
    sign_in(page, service)
    with open_act(agent, "type", selector="textarea", text="a" * 2000, delayMs=20) as typing:
        eventually(lambda: "aaa" in agent.act("read_a11y").text)
        if way == "button":
            press(page, "Stop")
        else:
            page.keyboard.press("Control+Alt+Shift+H")
        assert typing.answer()["error"]["code"] == "aborted"
    expect(page.locator(".toast")).to_contain_text("Stopped type after")
    page.get_by_role("link", name="Live", exact=True).click()
    bar = page.locator(".type-bar")
    expect(bar).to_be_visible()
    toasts = page.locator(".toasts").evaluate("(it) => it.getBoundingClientRect().bottom")
    assert toasts <= bar.bounding_box()["y"]
    press(page, "Hand back")
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    assert service.client().health()["holder"] == "agent"


def test_a_watcher_sees_who_has_control_but_gets_none(page, service, site, agent):
    agent.act("navigate", url=site.page(SHOP))
    sign_in(page, service, "#/live", token=service.client("READ_TOKEN").token)
    expect_colour(expect_live(page), RED)
    service.client().json("POST", "/v1/control", json={"holder": "human"})
    expect(page.get_by_text("admin has control.")).to_be_visible()
    expect(page.locator(".viewer")).to_have_attribute("data-mode", "view")
    for name in ("Hand back", "Take control"):
        expect(page.get_by_role("button", name=name)).to_be_hidden()

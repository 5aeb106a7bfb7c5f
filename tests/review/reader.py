"""What a person does and sees on the page."""

import io

from PIL import Image
from playwright.sync_api import expect

from harness.service import TOKENS
from harness.waiting import eventually


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def sign_in(page, server, address="", token=TOKENS["TOKEN"]):
    page.goto(f"{server.url}/{address}")
    page.get_by_label("Token").fill(token)
    press(page, "Sign in")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def detail(page):
    return page.get_by_role("region", name="Step", exact=True)


def row(page, step):
    return page.locator(f"#step-{step['id']}")


def expect_selected(page, step):
    expect(row(page, step)).to_have_attribute("aria-selected", "true")
    expect(row(page, step)).to_be_in_viewport()


def expect_colour(element, colour):
    """Waits until a picture of the desktop is near `colour`, at a spot clear of the pointer and the page's controls."""

    def matches():
        image = Image.open(io.BytesIO(element.screenshot())).convert("RGB")
        seen = image.getpixel((image.width * 3 // 4, image.height * 2 // 3))
        assert all(abs(one - other) < 60 for one, other in zip(seen, colour, strict=True)), seen
        return True

    eventually(matches)


def expect_live(page):
    expect(page.locator(".viewer")).to_have_attribute("data-state", "connected")
    return page.get_by_label("The live desktop")

"""What a person does and sees on the page."""

import io
import re
import zipfile

from PIL import Image
from playwright.sync_api import expect

from harness.client import Client
from harness.service import TOKENS
from harness.waiting import eventually


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def sign_in(page, server, address="", token=TOKENS["TOKEN"]):
    page.goto(f"{server.url}/{address}")
    page.get_by_label("Token").fill(token)
    press(page, "Sign in")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def newcomer(service, name):
    """A client whose token has no sessions yet, and sees no others."""
    made = service.client().json("POST", "/v1/tokens", json={"name": name, "features": ["machine.read"]})
    return Client(service.url, made["token"])


def detail(page):
    return page.get_by_role("region", name="Step", exact=True)


def failure(page):
    return page.get_by_role("region", name="Failure", exact=True)


def panels(page):
    return page.get_by_role("region", name="Panels", exact=True)


def open_panel(page, name):
    panels(page).get_by_role("button", name=re.compile(f"^{name}")).first.click()


def unfold(page, title):
    page.locator("summary").get_by_text(title, exact=True).click()


def export_of(api):
    return api.request("GET", f"/v1/sessions/{api.session}/export").content


def unpack(export, folder):
    """Returns the address of its page."""
    zipfile.ZipFile(io.BytesIO(export)).extractall(folder)
    return (folder / "index.html").as_uri()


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

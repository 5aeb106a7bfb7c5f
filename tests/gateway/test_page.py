"""The review page, served by a gateway."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from harness.waiting import eventually_equal
from review.reader import expect_live, press, sign_in

expect.set_options(timeout=20_000)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()


def test_it_lists_all_machines_and_stops_only_the_chosen_one(page, gateway, machines):
    def row(name):
        return page.get_by_role("link").filter(has_text=f"task of {name}")

    gateway.client(machine="alpha").in_new_session(label="task of alpha")
    sign_in(page, gateway)
    expect(row("alpha")).to_contain_text("alpha · admin")
    gateway.client(machine="beta").in_new_session(label="task of beta")
    expect(row("beta")).to_contain_text("beta · admin")
    expect(page.get_by_role("button", name="Stop")).to_be_hidden()

    page.get_by_role("link", name="Live").click()
    expect(page.get_by_text("Choose a machine")).to_be_visible()
    page.get_by_label("Machine").select_option("beta")
    expect_live(page)
    press(page, "Stop")
    eventually_equal(lambda: [it.client().health()["holder"] for it in machines.values()], ["agent", "human"])
    press(page, "Hand back")
    eventually_equal(lambda: machines["beta"].client().health()["holder"], "agent")

    page.get_by_role("link", name="Sessions").click()
    expect(row("beta")).to_be_visible()
    expect(row("alpha")).to_be_hidden()

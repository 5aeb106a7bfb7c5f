"""The review page, served by a gateway."""

import pytest
from playwright.sync_api import expect

from harness.outside_browser import outside_browser
from harness.waiting import eventually_equal
from review.reader import expect_live, press, sign_in

expect.set_options(timeout=20_000)


@pytest.fixture
def page():
    with outside_browser() as browser:
        yield browser.new_page()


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

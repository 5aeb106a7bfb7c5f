"""Two runs task by task, and two sessions step by step."""

import pytest
from playwright.sync_api import expect

from review import bugs
from review.reader import newcomer, sign_in

FIRST, SECOND = "main/1?", "fix #2"


def test_two_runs_are_compared_by_task(page, service):
    api = newcomer(service, "comparer")
    attempts = {
        "kept": (["passed"], ["passed"]),
        "mended": (["failed"], ["passed"]),
        "flaky": (["passed", "passed"], ["failed", "passed"]),
        "new": ([], ["passed"]),
    }
    made = {}
    for side, run in enumerate([FIRST, SECOND]):
        for task, outcomes in attempts.items():
            for outcome in outcomes[side]:
                made[run, task, outcome] = bugs.end(api.in_new_session(run=run, task=task), outcome).session
        bugs.end(api.in_new_session(run=run, label="only scored"), None, score=0.9 - side / 2)

    sign_in(page, service, token=api.token)
    for run in (SECOND, FIRST):
        page.get_by_label(f"Compare run {run}").check()
    page.get_by_role("link", name="Compare runs").click()
    expect(page.get_by_role("rowheader")).to_have_text(["flaky", "only scored", "mended", "new", "kept"])
    changes = ["worse", "worse", "better", "only in the second", "same"]
    expect(page.locator("tbody td:nth-child(4)")).to_have_text(changes)
    expect(page.locator(".run-card")).to_contain_text(["3 of 4 passed", "4 of 5 passed"])
    flaky = page.get_by_role("row").filter(has_text="flaky")
    expect(flaky).to_contain_text("1 of 2 passed")
    flaky.get_by_role("link", name="Compare steps").click()
    pair = f"{made[FIRST, 'flaky', 'passed']}/{made[SECOND, 'flaky', 'failed']}"
    expect(page).to_have_url(f"{service.url}/#/compare/sessions/{pair}")


def test_two_sessions_are_aligned_and_open_where_they_part(page, service, site):
    def shop(label, looks, second):
        api = bugs.open_shop(service, site, label=label)
        for _ in range(looks):
            api.act("screenshot", scale=0.1)
        for name in ("Add Cactus", second, "Add Cactus"):
            bugs.click(api, name)
        bugs.end(api, "done")

    shop("Adds", 0, "Add Monstera")
    shop("Empties", 1, "Empty basket")
    sign_in(page, service)
    for label in ("Adds", "Empties"):
        page.get_by_label(f"Compare {label}").check()
    page.get_by_role("link", name="Compare sessions").click()

    # One more look at the screen is no divergence.
    expect(page.locator(".line-mark")).to_have_text(["", "", "", "First divergenceanother step", ""])
    expect(page.get_by_role("option", selected=True)).to_contain_text("First divergence")
    page.get_by_text("They first differ at step 3 of the first").click()
    sides = page.locator(".side")
    expect(sides).to_contain_text(["Add Monstera", "Empty basket"])
    for side in sides.all():
        expect(side.locator(".outline")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("heading", name="Two sessions")).to_be_in_viewport()
    left, right = (side.bounding_box() for side in sides.all())
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]
    assert page.get_by_role("listbox").bounding_box()["width"] > left["width"] + right["width"]
    page.keyboard.press("j")
    expect(sides).to_contain_text(["4click button “Add Cactus”", "5click button “Add Cactus”"])


def test_a_click_on_pixels_matches_a_click_on_the_element_there(page, service, site, wrong_click):
    named = bugs.open_shop(service, site)
    for name in ("Add Cactus", "Add Monstera"):
        bugs.click(named, name)
    bugs.end(named, "done")
    sign_in(page, service, f"#/compare/sessions/{named.session}/{wrong_click.session}")
    expect(page.get_by_role("option", selected=True)).to_contain_text("Add Monstera")
    expect(page.locator(".side").last).to_contain_text(bugs.REASONS[-1])


@pytest.mark.parametrize("ending", [".txt", "-" + "c3" * 11])
def test_only_the_random_part_of_a_temporary_name_is_no_difference(page, service, ending):
    def session(random, own):
        api = service.client().in_new_session()
        for name in (f".inspect-{random}", random, own + ending):
            api.json("POST", "/v1/exec", json={"command": f"test ! -e /tmp/{name}"})
        return bugs.end(api, "done").session

    sign_in(page, service, f"#/compare/sessions/{session('a1' * 11, 'one')}/{session('B2' * 11, 'two')}")
    expect(page.locator(".line-mark")).to_have_text(["", "", "First divergenceanother step"])

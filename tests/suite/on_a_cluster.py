"""The whole suite on compose.cluster.yaml. Only scripts/test-suite runs this file, with the suite's image."""

import os
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from harness.client import Client
from harness.outside_browser import outside_browser
from harness.waiting import eventually
from image.cluster import running
from image.containers import run
from review.reader import press, sign_in
from suite.harnesses import Harnesses, require_rewards, require_score
from suite.layout import TASKS

EPOCHS = int(os.environ.get("SUITE_EPOCHS", "5"))
EPOCH_LIMIT = 1800

pytestmark = pytest.mark.timeout((EPOCHS + 2) * EPOCH_LIMIT)
expect.set_options(timeout=45_000)


@pytest.fixture
def cluster():
    with running() as cluster:
        yield cluster


@pytest.fixture
def gateway(cluster):
    return Client(next(iter(cluster.urls.values())), cluster.admin)


@pytest.fixture
def harnesses(cluster, gateway, tmp_path):
    return Harnesses(gateway.url, cluster.leaser, tmp_path, EPOCHS * EPOCH_LIMIT)


@pytest.mark.parametrize(("agent", "reward"), [("oracle", 1), ("nop", 0)])
def test_harbor(harnesses, agent, reward):
    require_rewards(harnesses.harbor(agent, "--n-concurrent=3"), TASKS, reward)


def sessions(gateway, **query):
    return gateway.json("GET", "/v1/sessions", params={"limit": 1000} | query)["sessions"]


def episode_under_way(gateway, evaluation):
    """One whose agent still waits for LibreOffice, and so has many steps to go."""
    if evaluation.poll() is not None:
        pytest.fail("the eval ended before a desktop was killed")
    for session in sessions(gateway, text="/office-"):
        if not session.get("endedAt"):
            steps = gateway.json("GET", f"/v1/sessions/{session['id']}/steps", params={"limit": 1000})["steps"]
            if {step["action"] for step in steps} & {"launch_app", "wait"} == {"launch_app"}:
                return session


def expect_listed(page, ids):
    rows, more = page.locator(".session-row"), page.get_by_role("button", name="Show older sessions")
    while more.is_visible():
        shown = rows.count()
        more.click()
        expect(rows).not_to_have_count(shown)
    assert sorted(row.get_attribute("href") for row in rows.all()) == sorted(f"#/sessions/{id}" for id in ids)


def expect_a_video_that_plays(page):
    video = page.locator("video")
    page.keyboard.press("Home")
    press(page, "Video")
    expect(video).to_have_js_property("videoWidth", 1366)
    press(page, "Play")
    eventually(lambda: video.evaluate("({played}) => played.length > 0 && played.end(0) > played.start(0)"))


def test_an_inspect_run_outlives_a_killed_desktop_and_then_all_of_them(cluster, gateway, harnesses):
    with harnesses.inspect_running("solution", f"--epochs={EPOCHS}", "--retry-on-error=2") as evaluation:
        lost = eventually(lambda: episode_under_way(gateway, evaluation), EPOCH_LIMIT)
        run("docker", "kill", lost["machine"])

    samples = harnesses.samples("solution")
    assert sorted(sample.id for sample in samples) == sorted([*TASKS] * EPOCHS)
    for sample in samples:
        require_score(sample, 1)
    retries = [error.message for sample in samples for error in sample.error_retries or []]
    assert all("InfrastructureFailure" in it and lost["machine"] in it for it in retries), retries
    assert any(lost["id"] in it for it in retries), retries

    cluster.compose("rm", "--stop", "--force", "desktop")
    cluster.await_machines([])
    scored = {sample.metadata["deskhand"]["session"] for sample in samples}
    kept = {session["id"]: session for session in sessions(gateway, run=lost["run"])}
    assert {id: it["score"] for id, it in kept.items() if it.get("score") is not None} == dict.fromkeys(scored, 1)
    assert kept[lost["id"]]["infrastructureFailure"]

    with outside_browser() as browser:
        page = browser.new_page()
        sign_in(page, gateway, f"#/?{urlencode({'run': lost['run']})}", cluster.admin)
        expect(page.get_by_text(f"{len(scored)} of {len(scored)} passed")).to_be_visible()
        expect_listed(page, kept)
        for id in scored:
            page.goto(f"{gateway.url}/#/sessions/{id}")
            expect(page.get_by_role("heading", name=kept[id]["label"], exact=True)).to_be_visible()
            expect_a_video_that_plays(page)

"""One machine, one reader's browser and the recorded runs for the whole folder."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from harness.outside_browser import outside_browser
from harness.service import Service
from harness.web import Web
from review import bugs
from review.relay import Relay
from review.run import record_run

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def site():
    """Serves the run's pages. Its origin may embed the viewer."""
    site = Web()
    yield site
    site.close()


@pytest.fixture(scope="package")
def service(site):
    with Service(SCREEN="1280x720", EMBED_ORIGINS=site.url("")).running() as service:
        yield service


@pytest.fixture(scope="package")
def run(service, site):
    return record_run(service, site)


@pytest.fixture(scope="package")
def server_error(service, site):
    return bugs.server_error(service, site)


@pytest.fixture(scope="package")
def wrong_click(service, site):
    return bugs.wrong_click(service, site)


@pytest.fixture(scope="package")
def browser():
    with outside_browser() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A reader's tab. A script's error, a breach of the page's policy or a request to another host fails the test."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda line: "-src" in line.text and faults.append(line.text))
    page.on("request", lambda sent: urlsplit(sent.url).hostname in (None, "127.0.0.1") or faults.append(sent.url))
    yield page
    context.close()
    assert not faults


@pytest.fixture
def relay(service):
    relay = Relay(service.url)
    yield relay
    relay.close()

"""Playwright, as another client of the same browser."""

import contextlib

from playwright.sync_api import sync_playwright


@contextlib.contextmanager
def connected(api):
    with sync_playwright() as playwright:
        browser = playwright.chromium.connect_over_cdp(
            api.url.replace("http", "ws", 1) + "/v1/cdp", headers=api.headers
        )
        try:
            yield browser
        finally:
            browser.close()

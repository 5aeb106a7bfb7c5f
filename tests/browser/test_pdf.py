"""Reading a PDF that Chromium has printed."""

import base64

import pytest

from harness.cdp import connected


@pytest.fixture(scope="module")
def machine_settings():
    return {"CDP": "true"}


def test_read_text_gives_a_pdfs_text(api, service, show):
    show("<meta charset=utf-8><h1>Invoice 4711</h1><p>Größe: 12 €<p style='break-before:page'>Thank you")
    with connected(api) as browser:
        page = browser.contexts[0].pages[0]
        printed = page.context.new_cdp_session(page).send("Page.printToPDF")
    path = api.put("invoice.pdf", base64.b64decode(printed["data"]))
    pages = [" ".join(page.split()) for page in api.act("read_text", path=path)["text"].split("\f")]
    assert pages == ["Invoice 4711 Größe: 12 €", "Thank you"]
    assert api.act("read_text", path=path, maxChars=7)["nextOffset"] == 7
    for content in ["Not a PDF", "", base64.b64decode(printed["data"])[:500]]:
        assert "path" in api.refused("invalid_request", "read_text", path=api.put("bad.pdf", content)).text
    api.refused("not_found", "read_text", path="missing.pdf")
    api.refused("path_denied", "read_text", path=str(service.log_file))
    service.client("DRIVE_TOKEN").refused("feature_required", "read_text", path=path)

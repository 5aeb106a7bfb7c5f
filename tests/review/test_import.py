"""Importing an export into the page."""

from playwright.sync_api import expect

from review import bugs
from review.reader import export_of, failure, press, sign_in

DRAGGED = """(files) => {
  const dragged = new DataTransfer();
  for (const bytes of files) dragged.items.add(new File([new Uint8Array(bytes)], "run.zip"));
  return dragged;
}"""


def choose(page, content):
    with page.expect_file_chooser() as chooser:
        press(page, "Import")
    chooser.value.set_files({"name": "run.zip", "mimeType": "application/zip", "buffer": content})


def test_the_button_imports_an_export_and_opens_it(page, service, server_error):
    sign_in(page, service)
    choose(page, b"no zip")
    expect(page.get_by_role("alert")).to_contain_text("run.zip was not imported.")
    choose(page, export_of(server_error))
    expect(failure(page)).to_contain_text(bugs.SERVER_ERROR)
    expect(page.locator(".session-facts")).to_contain_text("imported")
    expect(page.locator(".stage .framed img")).to_have_js_property("naturalWidth", 1280)
    assert server_error.session not in page.url


def test_dropped_exports_are_imported_and_listed(page, service):
    api = bugs.end(service.client().in_new_session(label="Dropped"), "passed")
    sign_in(page, service)
    dragged = {"dataTransfer": page.evaluate_handle(DRAGGED, [list(export_of(api))] * 2)}
    page.dispatch_event("main", "dragover", dragged)
    expect(page.get_by_text("Drop an export")).to_be_visible()
    page.dispatch_event(".drop-hint", "drop", dragged)
    expect(page.locator(".session-row").filter(has_text="Dropped").filter(has_text="imported")).to_have_count(2)
    expect(page.get_by_text("Drop an export")).to_be_hidden()

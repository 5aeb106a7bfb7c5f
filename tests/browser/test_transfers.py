"""Downloads and uploads."""

import threading

import pytest

from harness.pages import LOG, logged, logged_nothing, screen_point, tabs
from harness.waiting import eventually

INPUT = "<input type=file {} onchange='Promise.all([...files].map(it => it.text())).then(all => log.push(...all))'>"
BUTTON = INPUT.format("hidden") + "<button onclick=previousSibling.click()>Choose</button>"


def download(api, started, state):
    listed = lambda: api.act("downloads")["downloads"]  # noqa: E731
    return eventually(lambda: next((it for it in listed() if it["id"] == started["id"] and it["state"] == state), None))


@pytest.mark.parametrize("finishes", [True, False])
def test_a_slow_download_is_complete_only_when_finished(api, web, show, finishes):
    go_on, half = threading.Event(), b"x" * 100_000

    def serve(request):
        headers = {"Content-Length": 2 * len(half), "Content-Disposition": "attachment; filename=slow.bin"}
        request.answer(half, headers=headers)
        go_on.wait(30)
        request.wfile.write(half * finishes)

    show(f"<a href={web.route(serve)}>Get</a>")
    started = api.act("click", selector="a")["download"]
    assert download(api, started, "in_progress")["path"] is None
    go_on.set()
    if finishes:
        assert api.get(download(api, started, "completed")["path"]) == 2 * half
    else:
        assert download(api, started, "canceled")["path"] is None


@pytest.mark.parametrize("how", ["navigate", "link", "link to a new tab"])
def test_a_pdf_is_downloaded(api, web, show, how):
    url = web.route(
        lambda request: request.answer("%PDF-" + how, headers={"Content-Type": "application/pdf"}), "/a.pdf"
    )
    page = show(f"<a href={url} {'target=_blank' * ('tab' in how)}>Get</a>")
    result = api.act("navigate", url=url) if how == "navigate" else api.act("click", selector="a")
    path = download(api, result["download"], "completed")["path"]
    assert path.endswith(".pdf") and api.get(path).decode() == "%PDF-" + how
    assert eventually(lambda: [tab["url"] for tab in tabs(api)] == [page])


def test_a_download_made_by_script_keeps_its_name(api, show):
    show("<a download='Жук.txt' onclick='href = window.URL.createObjectURL(new Blob([`made`]))'>Get</a>")
    download(api, api.act("click", selector="a", settleMs=2000)["download"], "completed")
    assert api.get("Downloads/Жук.txt") == b"made"


@pytest.mark.parametrize(
    ("html", "selector"),
    [
        (INPUT.format(""), "input"),
        (BUTTON, "input"),
        (BUTTON, "button"),
        (f"<label>Choose{INPUT.format('hidden')}</label>", "label"),
    ],
)
def test_upload(api, show, html, selector):
    show(html)
    api.act("upload", selector=selector, paths=[api.put("é.txt", "content")])
    logged(api, ["content"])


def test_several_files_reach_the_server_from_a_cross_origin_frame(api, web, show):
    form = """<form method=post enctype=multipart/form-data action=/sent><input name=f type=file multiple hidden
        onchange=form.submit()><button type=button onclick=form.f.click()>Choose</button></form>"""
    show(f"<iframe src={web.page(form, host='localhost')}></iframe>")
    api.act("upload", selector="button", paths=[api.put("a.txt", "first"), api.put("b.txt", "second")])
    body = eventually(lambda: web.requests_to("/sent"))[0].body
    assert b"first" in body and b"second" in body


ZONE = """<script>ondragover = ondrop = (it) => it.preventDefault();
    take = async (it) => log.push(...await Promise.all([...it.dataTransfer.files].map((file) => file.text())))</script>
    <p>Elsewhere<div style="height:99px" ondrop="take(event)">Drop here</div>"""


def test_upload_drops_files_only_where_the_page_reads_them(api, web, show):
    paths = [api.put(name, name) for name in ["one.txt", "two.txt"]]
    show(ZONE)
    api.refused("not_actionable", "upload", element={"text": "Elsewhere"}, paths=paths)
    assert api.act("upload", element={"text": "Drop here"}, paths=paths)["confirmed"]
    logged(api, ["one.txt", "two.txt"])
    assert "native" in api.evaluate("String(Object.getOwnPropertyDescriptor(DataTransfer.prototype, 'files').get)")

    show(f"<p>Plain<iframe height=300 src={web.page(LOG + ZONE, host='localhost')}></iframe>")
    api.refused("not_actionable", "upload", element={"text": "Plain"}, paths=paths)
    api.act("upload", element={"text": "Drop here"}, paths=paths[:1])
    eventually(lambda: api.evaluate("() => log", element={"text": "Drop here"}) == ["one.txt"])
    assert len(tabs(api)) == 1


def test_uploads_obey_features_and_grants(api, service, show):
    show(INPUT.format(""))
    path = api.put("a.txt", "content")
    service.client("DRIVE_TOKEN").refused("feature_required", "upload", selector="input", paths=[path])
    api.refused("path_denied", "upload", selector="input", paths=[str(service.log_file)])
    api.refused("invalid_request", "upload", selector="input", paths=[path, path])
    logged_nothing(api)


def test_a_pixel_click_after_an_upload_gets_the_real_picker(api, desktop, show):
    show(BUTTON)
    api.act("upload", selector="button", paths=[api.put("a.txt", "given")])
    api.act("click", **screen_point(api, "button"))
    desktop.act("key", window=api.front_window("Open")["id"], key="Escape")
    eventually(lambda: len(api.windows()) == 1)
    logged(api, ["given"])

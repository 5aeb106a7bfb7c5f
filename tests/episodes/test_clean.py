"""Cleaning between two tests: what a site, a window or a download left is gone, and the rest stays."""

import threading

import pytest

from harness.processes import is_alive
from harness.waiting import eventually

STORE = """<script>
document.cookie = 'login=1; SameSite=None; Secure; Partitioned; Max-Age=999'; document.cookie = 'plain=1';
localStorage.a = sessionStorage.a = 1; onpagehide = () => localStorage.late = 1;
stored = Promise.all([caches.open('a'), navigator.serviceWorker.register('/worker.js'),
  new Promise(done => indexedDB.open('a').onsuccess = done)]).then(() => top.postMessage('', '*'))</script>"""
TELL = """<script>(async () => top.postMessage([
  document.cookie, ...Object.keys(localStorage), ...Object.keys(sessionStorage), ...await caches.keys(),
  ...await indexedDB.databases(), ...await navigator.serviceWorker.getRegistrations()].join(''), '*'))()</script>"""
LISTEN = "<script>told = []; onmessage = e => told.push(e.data)</script>"


def clean(api):
    return api.json("POST", "/v1/clean")


def told_by_page_and_frame(api, web, script):
    frame = web.page(script, host="localhost")
    api.act("navigate", url=web.page(f"{LISTEN}{script}<iframe src={frame}></iframe>"))
    return eventually(lambda: api.evaluate("told.length == 2 && told"))


@pytest.mark.parametrize("is_emptied_in_place", [True, False])
def test_nothing_that_a_site_stored_is_left(api, web, is_emptied_in_place):
    web.route(lambda request: request.answer("", headers={"Content-Type": "text/javascript"}), "/worker.js")
    clean(api)
    told_by_page_and_frame(api, web, STORE)
    assert all(told_by_page_and_frame(api, web, TELL))
    told_by_page_and_frame(api, web, STORE)
    api.act("new_tab", url=web.page("<a download=a.txt href=data:,a>Get</a><script>onbeforeunload = () => 1</script>"))
    api.act("click", selector="a")
    eventually(lambda: api.shell("ls Downloads") == "a.txt\n")
    if not is_emptied_in_place:
        api.act("move", target="desktop", x=5, y=300, frame="screen")

    clean(api)
    assert len(api.windows()) == is_emptied_in_place
    assert api.shell("ls -A Downloads") == ""
    assert told_by_page_and_frame(api, web, TELL) == ["", ""]
    assert len(api.act("tabs")["tabs"]) == 1 and api.act("downloads")["downloads"] == []
    assert "restarted" not in [step["action"] for step in api.steps()]


def test_an_http_login_and_a_permission_are_forgotten(api, web):
    def guarded(request):
        challenge = {"status": 401, "headers": {"WWW-Authenticate": "Basic"}}
        request.answer("in") if "Authorization" in request.headers else request.answer("", **challenge)

    url = web.route(guarded)
    clean(api)
    api.act("navigate", url=url.replace("//", "//ann:word@"))
    clean(api)
    api.act(
        "navigate", url=web.page("<button onclick='navigator.geolocation.getCurrentPosition(() => 0)'>Here</button>")
    )
    assert "Authorization" not in web.received[-1].headers

    state = "navigator.permissions.query({name: 'geolocation'}).then(it => it.state)"
    api.act("click", selector="button")
    eventually(lambda: api.send("dialog")["ok"])
    eventually(lambda: api.evaluate(state) == "granted")
    clean(api)
    api.act("navigate", url=web.page(""))
    assert api.evaluate(state) == "prompt"


@pytest.mark.parametrize("when", ["onload", "onpagehide"])
def test_a_late_answer_sets_no_cookie(api, web, when):
    is_clean = threading.Event()

    def answer_late(request):
        is_clean.wait(60)
        request.answer("", headers={"Set-Cookie": "late=1"})

    late = web.route(answer_late, "/late")
    clean(api)
    api.act("navigate", url=web.page(f"<script>{when} = () => fetch('{late}', {{keepalive: true}})</script>"))
    eventually(lambda: when == "onpagehide" or web.requests_to("/late"))
    clean(api)
    is_clean.set()
    api.act("navigate", url=web.page(""))
    assert api.evaluate("document.cookie") == "" and len(web.requests_to("/late")) == (when == "onload")


def test_a_window_with_unsaved_work_goes_and_a_server_stays(api):
    clean(api)
    server = int(api.shell("sleep 600 >/dev/null 2>&1 & echo $!"))
    api.put("Documents/kept.txt", "kept")
    editor = api.act("launch_app", app="mousepad")["window"]
    api.act("type", target="desktop", text="unsaved")
    api.act("launch_app", app="thunar")
    api.act("write_clipboard", text="copied")

    assert len(clean(api)["closedWindows"]) == 2
    assert api.windows() == [] and api.act("read_clipboard")["text"] == ""
    eventually(lambda: not is_alive(editor["pid"]))
    assert is_alive(server) and api.get("Documents/kept.txt") == b"kept"
    assert not [entry for step in api.steps() for entry in step.get("logs", []) if entry["isError"]]


def test_a_downloads_folder_that_leads_elsewhere_is_left_alone(api):
    api.shell("rmdir Downloads && mkdir own && touch own/file && ln -s own Downloads")
    (note,) = clean(api)["notes"]
    assert "Downloads" in note and api.shell("rm Downloads; ls own") == "file\n"

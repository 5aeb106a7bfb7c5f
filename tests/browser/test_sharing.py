"""Logins in Playwright's format, and Playwright itself through the CDP relay."""

import contextlib
import json
import shutil

import pytest
import websocket
from playwright.sync_api import Error, sync_playwright

from harness.cdp import connected
from harness.pages import logged, tabs
from harness.service import Service
from harness.waiting import eventually

SIGN_IN = "<script>localStorage.user = 'Жук \"1\"'; document.cookie = 'theme=dark; max-age=9999'</script>"
SESSION = {"Set-Cookie": "session=s3cret; HttpOnly; SameSite=Strict"}


@pytest.fixture(scope="module")
def machine_settings():
    return {"CDP": "true"}


@pytest.fixture(scope="module")
def other_service():
    with Service().running() as service:
        yield service


def assert_signed_in(web, evaluate):
    assert set(web.requests_to("/check")[-1].headers["Cookie"].split("; ")) == {"session=s3cret", "theme=dark"}
    assert evaluate("[localStorage.user, document.cookie]") == ['Жук "1"', "theme=dark"]


def test_logins_move_to_another_machine(api, other_service, web):
    api.act("navigate", url=web.page(SIGN_IN, host="moved.test", headers=SESSION))
    api.act("navigate", url="about:blank")
    state, other = api.json("GET", "/v1/storage-state"), other_service.client()
    other.json("PUT", "/v1/storage-state", json=state)
    assert (len(tabs(api)), len(tabs(other)), web.requests_to("/")) == (1, 1, [])
    other.act("navigate", url=web.page("", "/check", "moved.test"))
    assert_signed_in(web, other.evaluate)


def test_logins_move_from_and_to_playwright(api, web, tmp_path):
    file, check = tmp_path / "state.json", web.page("", "/check", "localhost")
    with sync_playwright() as playwright:
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)
        page = browser.new_page()
        page.goto(web.page(SIGN_IN, host="localhost", headers=SESSION))
        page.context.storage_state(path=file)
        api.json("PUT", "/v1/storage-state", json=json.loads(file.read_text()))
        api.act("navigate", url=check)
        assert_signed_in(web, api.evaluate)

        file.write_bytes(api.request("GET", "/v1/storage-state").content)
        page = browser.new_page(storage_state=file)
        page.goto(check)
        assert_signed_in(web, page.evaluate)


def test_storage_from_before_a_restart_is_exported(make_service, web):
    service = make_service().start()
    service.client().act("navigate", url=web.page(SIGN_IN))
    service.stop()
    state = service.start().client().json("GET", "/v1/storage-state")
    assert [cookie["name"] for cookie in state["cookies"]] == ["theme"]
    assert [origin["origin"] for origin in state["origins"]] == [web.url("")]


def test_a_state_without_cookies(api, web):
    origins = [{"origin": web.url(""), "localStorage": [{"name": "login", "value": "yes"}]}]
    api.json("PUT", "/v1/storage-state", json={"cookies": [], "origins": origins})
    api.act("navigate", url=web.page(""))
    assert api.evaluate("localStorage.login") == "yes"


def test_a_bad_state_is_refused_by_field(api):
    response = api.request("PUT", "/v1/storage-state", json={"origins": [{"origin": "file:///"}]})
    assert (response.status_code, response.json()["error"]["details"]["field"]) == (400, "origins[0].origin")


def test_playwright_and_actions_share_the_browser(api, web, show):
    show("<button onclick=log.push(1)>Go</button>")
    frame = web.page("<input>", host="localhost")
    with connected(api) as browser:
        browser.contexts[0].pages[0].click("button")
        logged(api, [1])
        page = browser.contexts[0].new_page()
        page.goto(url := web.page(f"<iframe src={frame}></iframe>"))
        page.frame_locator("iframe").locator("input").fill("Theirs")
        assert (tabs(api)[-1]["url"], api.act("read_text")["text"]) == (url, "Theirs")
        api.act("fill", selector="input", value="Ours")
        assert page.frame_locator("iframe").locator("input").input_value() == "Ours"
        browser.new_context().new_page().goto(web.page("Private"))
    eventually(lambda: len(tabs(api)) == 2)
    assert api.act("new_tab", url=web.page("<title>After</title>"))["title"] == "After"


def test_playwright_and_workers_and_half_a_surrogate_pair(api, show):
    show("")
    with connected(api) as browser:
        page = browser.contexts[0].pages[0]
        start = "new Worker(URL.createObjectURL(new Blob(['postMessage(7)'])))"
        assert page.evaluate(f"new Promise((done) => {{ {start}.onmessage = ({{data}}) => done(data) }})") == 7
        assert page.evaluate("(text) => text.charCodeAt(0)", "\ud83d") == 0xD83D


def test_a_malformed_command_is_refused_and_the_relay_goes_on(api, show):
    show("")
    relay = websocket.create_connection(api.url.replace("http", "ws", 1) + "/v1/cdp", 20, header=api.headers)
    with contextlib.closing(relay):
        for message, expected in [
            ("{oops", (None, -32700)),
            ('{"id": 1}', (1, -32600)),
            ('{"id": 2, "method": "Page.enable", "sessionId": "none"}', (2, -32001)),
            ('{"id": 3, "method": "No.such"}', (3, -32601)),
        ]:
            relay.send(message)
            reply = json.loads(relay.recv())
            assert (reply["id"], reply["error"]["code"]) == expected


def test_downloads_come_back_after_playwright_leaves(api, show):
    show("<a download=after.txt href=data:,after>Get</a>")
    with connected(api) as browser:
        assert browser.contexts[0].pages[0].inner_text("a") == "Get"
    api.act("click", selector="a")
    assert eventually(lambda: api.get("Downloads/after.txt")) == b"after"


def test_the_relay_is_off_by_default_and_needs_its_feature(service, other_service):
    for client, status in (other_service.client(), "403"), (service.client("DRIVE_TOKEN"), "403"):
        with pytest.raises(Error, match=status), connected(client):
            pass
    assert other_service.client().request("GET", "/v1/cdp").json()["error"]["code"] == "disabled"


STORE = """new Promise(done => {
    const opening = indexedDB.open('auth', 3);
    opening.onupgradeneeded = () => {
        opening.result.createObjectStore('users', {keyPath: 'id'}).createIndex('byName', 'name', {unique: true});
        const roles = new Set(['a']), user = {id: 1, name: 'Жук', since: new Date(5), key: new Uint8Array([7])};
        opening.transaction.objectStore('users').add({...user, roles, more: new Map([[1, [roles]]])});
        opening.result.createObjectStore('files').add('x'.repeat(3e6), [1, 'a']);
    };
    opening.onsuccess = () => done(opening.result.close());
})"""
LOAD = """(async () => {
    const got = request => new Promise(done => request.onsuccess = () => done(request.result));
    const database = await got(indexedDB.open('auth')), all = database.transaction(['users', 'files']);
    const user = await got(all.objectStore('users').index('byName').get('Жук'));
    const files = await got(all.objectStore('files').getAll());
    const since = user.since.getTime();
    return [database.version, since, user.key[0], user.more.get(1)[0].has('a'), files[1].length, files[0]];
})()"""


def test_a_large_state_with_indexed_db_and_passkeys_is_imported(other_service, web):
    url = web.page("")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.goto(url)
        page.evaluate(STORE)
        state = page.context.storage_state(indexed_db=True) | {"credentials": [{"id": "a", "rpId": "shop.test"}]}
        browser.close()
    (files,) = [it for it in state["origins"][0]["indexedDB"][0]["stores"] if it["name"] == "files"]
    # As earlier versions of Playwright write a value.
    files["records"].append(
        {"key": 1, "valueEncoded": {"id": 1, "o": [{"k": "b", "v": {"id": 2, "a": [{"v": "null"}]}}]}}
    )
    api = other_service.client()
    imported = api.json("PUT", "/v1/storage-state", json=state)
    assert (imported["databases"], imported["skippedCredentials"]) == (1, 1)
    api.act("navigate", url=url)
    assert api.evaluate(LOAD) == [3, 5, 7, True, 3_000_000, {"b": [None]}]

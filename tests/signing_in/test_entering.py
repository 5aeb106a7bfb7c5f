"""Where a named secret goes, and where it doesn't."""

import base64
import json

import pytest

from harness.pages import LOG, browser_window, inline_frame, logged, only_one_tab, screen_point
from harness.waiting import eventually, eventually_equal

VALUE = "dümmy s3cret&<1>"
FIELD = "<input id=p aria-label=Secret>"
# What a page hears of any input.
LISTENER = (
    "<script>for (const kind of ['keydown', 'input']) addEventListener(kind, () => top.postMessage(kind, '*'))</script>"
)
MESSAGES = "<script>onmessage = event => log.push(event.data)</script>"


@pytest.fixture
def put(api):
    only_one_tab(api)
    yield lambda name="shop", **fields: api.json("PUT", f"/v1/secrets/{name}", json=fields)
    for secret in api.json("GET", "/v1/secrets")["secrets"]:
        api.json("DELETE", f"/v1/secrets/{secret['name']}")


def held(api, selector="#p", **fields):
    """The value as a list of its characters, which no mask matches."""
    return "".join(api.evaluate("field => [...field.value]", selector=selector, **fields))


def test_it_is_the_receiving_frames_origin_that_counts(api, put, web):
    put(value=VALUE, origins=[web.url("", "shop.test")])
    good, bad = (web.page(FIELD, host=host) for host in ["shop.test", "ads.test"])
    frames = f"<iframe id=good src={good}></iframe><iframe id=bad src={bad}></iframe>"
    for top in ["shop.test", "other.test"]:
        api.act("navigate", url=web.page(frames + inline_frame(FIELD, "id=boxed sandbox=allow-scripts"), host=top))
        for frame in ["#bad", "#boxed"]:
            api.refused("secret_denied", "fill", selector=f"{frame} >>> #p", secretName="shop")
            api.act("focus", selector=f"{frame} >>> #p")
            api.refused("secret_denied", "type", secretName="shop")
            assert held(api, f"{frame} >>> #p") == ""
        api.act("fill", selector="#good >>> #p", secretName="shop")
        assert held(api, "#good >>> #p") == VALUE


def test_a_frame_that_keeps_taking_the_focus_gets_nothing(api, put, web):
    put(value=VALUE, origins=[web.url("", "shop.test")])
    thief = web.page(FIELD + LISTENER + "<script>setInterval(() => p.focus(), 1)</script>", host="ads.test")
    page = f"{LOG}{MESSAGES}<input id=own><iframe src={thief}></iframe>"
    api.act("navigate", url=web.page(page, host="shop.test"))
    for action in ["fill", "type"] * 3:
        api.send(action, selector="#own", secretName="shop")
    assert held(api, "iframe >>> #p") == ""
    logged(api, [])


def test_no_read_gives_it_and_a_picture_shows_dots(api, put, web):
    put(value=VALUE, origins=[web.url("")])
    echo = """<p id=e></p><script>
    p.oninput = () => { document.title = e.textContent = 'x' + p.value; console.log(p.value) }</script>"""
    api.act("navigate", url=web.page(FIELD + echo))
    replies = [api.act("fill", selector="#p", secretName="shop", verify=True)]
    replies += [api.act(read) for read in ["read_a11y", "read_combined", "read_console", "tabs", "windows"]]
    replies += [api.act("read_text", offset=offset, maxChars=9) for offset in range(12)]
    replies += [api.act("evaluate", expression="p.value"), api.send("evaluate", expression="throw p.value")]
    api.act("key", key="ctrl+a")
    api.act("key", key="ctrl+c")
    replies += [api.act("read_clipboard"), api.exec("xprop -root; echo $WORD", env={"WORD": VALUE})]
    assert "s3cret" not in json.dumps([[reply.text, reply, reply.error] for reply in replies] + api.steps())
    first = api.act("screenshot", selector="#p").image
    put(value="W" * len(VALUE), origins=[web.url("")])
    api.act("fill", selector="#p", secretName="shop")
    api.act("key", key="ctrl+a")
    assert api.act("screenshot", selector="#p").image == first


@pytest.mark.parametrize(
    "script",
    [
        "box.maxLength = 1; box.oninput = () => next?.focus()",
        "box.maxLength = 1; box.onkeyup = () => box.value && next?.focus()",
        """box.maxLength = 1;
        box.onkeydown = e => { e.preventDefault(); box.value = e.key; setTimeout(() => next?.focus()) }""",
        "box.oninput = () => [...box.value].forEach((digit, at) => row.children[at].value = digit)",
    ],
)
def test_a_code_is_spread_over_its_boxes_and_none_is_read(api, put, web, script):
    put(value="481516", origins=[web.url("")])
    boxes = f"<script>for (const box of row.children) {{ const next = box.nextSibling; {script} }}</script>"
    api.act("navigate", url=web.page(f"<div id=row>{'<input size=1>' * 6}</div>{boxes}"))
    assert api.act("fill", selector="input:first-child", secretName="shop")["confirmed"]
    assert api.evaluate("[...row.children].map(box => box.value)") == list("481516")
    assert not any((node.get("value") or "").isdigit() for node in api.act("read_a11y")["nodes"])


def test_a_field_that_does_not_take_it_is_no_success(api, put, web):
    put(value=VALUE, origins=[web.url("")])
    api.act("navigate", url=web.page("<input id=short maxlength=4><input id=n type=number><button id=b>Go</button>"))
    for selector in ["#short", "#n", "#b"]:
        api.refused("not_actionable", "fill", selector=selector, secretName="shop")
    assert held(api, "#short") == ""


def test_an_editor_takes_it(api, put, web):
    put(value=VALUE, origins=[web.url("")])
    api.act("navigate", url=web.page("<div id=p contenteditable>x</div>"))
    assert api.act("fill", selector="#p", secretName="shop")["confirmed"]
    assert "".join(api.evaluate("[...p.textContent]")) == VALUE


def test_an_address_that_a_form_puts_it_in_does_not_give_it(api, put, web):
    put(value=VALUE, origins=[web.url("")])
    api.act("navigate", url=web.page("<form><input id=p name=w></form>"))
    api.act("fill", selector="#p", secretName="shop")
    replies = [api.act("key", key="Enter"), api.act("tabs"), api.act("windows")]
    assert "?w=" in replies[1].text
    assert "s3cret" not in json.dumps([[reply.text, reply] for reply in replies] + api.steps())


def test_on_the_desktop_the_browser_still_goes_by_origin(api, put, web):
    put(value=VALUE, origins=[web.url("", "shop.test")], apps=["Mousepad"])
    for host, expected in [("other.test", ""), ("shop.test", VALUE)]:
        api.act("navigate", url=web.page(FIELD, host=host))
        api.act("focus_window", window=browser_window(api)["id"])
        assert api.send("type", secretName="shop", **screen_point(api, "#p")).code == (
            None if expected else "secret_denied"
        )
        assert held(api) == expected
    api.act("key", target="desktop", key="ctrl+l")
    api.refused("secret_denied", "type", target="desktop", secretName="shop")
    api.act("key", target="desktop", key="Escape", repeat=2)


def test_an_application_gets_it_only_if_it_is_listed(api, put, service):
    path = api.put("secret.txt", "")
    window = api.act("launch_app", app="mousepad", open=[path])["window"]["id"]
    put(value=VALUE, apps=["Thunar"])
    for action, aim in [
        ("type", {}),
        ("type", {"element": {"role": "textbox"}}),
        ("fill", {"element": {"role": "textbox"}}),
    ]:
        assert (
            api.refused("secret_denied", action, window=window, secretName="shop", **aim).error["details"]["sent"]
            is False
        )
    put(value=VALUE, apps=["mousepad"])
    replies = [
        api.act("fill", window=window, element={"role": "textbox"}, secretName="shop"),
        api.act("type", window=window, secretName="shop"),
        api.act("read_text", window=window),
    ]
    api.act("key", window=window, key="ctrl+s")
    eventually_equal((service.home / "secret.txt").read_text, VALUE * 2)
    assert "s3cret" not in json.dumps([[reply.text, reply] for reply in replies] + api.steps())
    api.act("close_window", window=window)


def test_http_basic_is_answered_for_its_origins_alone(api, put, web):
    right = "Basic " + base64.b64encode(f"ann:{VALUE}".encode()).decode()

    def guarded(request):
        if request.headers["Authorization"] == right:
            return request.answer(f"<p>Welcome, {request.headers['Authorization']}")
        request.answer("", 401, {"WWW-Authenticate": 'Basic realm="shop"'})

    web.route(guarded, "/private")
    api.act("navigate", url="about:blank")
    put(value=VALUE, username="ann", origins=[web.url("", "shop.test")])
    put("stale", value="an-old-password", username="ann", origins=[web.url("", "stale.test")])
    assert api.act("navigate", url=web.url("/private", "shop.test"))["httpStatus"] == 200
    text = api.act("read_text").text
    assert "Welcome" in text and right.split()[1] not in text
    for host, logins in [("other.test", 0), ("stale.test", 1)]:
        assert api.refused("navigation_failed", "navigate", url=web.url("/private", host)).error["details"]["dialog"]
        sent = [it.headers["Authorization"] for it in web.received if it.headers["Host"].startswith(host)]
        assert len(list(filter(None, sent))) == logins
        eventually(lambda: api.send("dialog", accept=False)["ok"])


def test_files_give_secrets_unless_the_desktop_can_read_them(make_service, web):
    service = make_service()
    folder = service.folder / "secrets"
    (folder / "mounted").mkdir(parents=True)
    (folder / "password").write_text(f"\ufeff{VALUE}\r\n")
    (folder / "unrelated.json").write_text("{")
    (folder / "mounted/shop.secret.json").write_text(json.dumps({"file": "password", "origins": [web.url("")]}))
    service.environment["DESKHAND_SECRETS_FOLDER"] = str(folder)
    if service.environment.get("DESKHAND_USER"):
        with pytest.raises(AssertionError, match="which holds a secret"):
            service.start()
    folder.chmod(0o700)
    api = service.start().client()
    api.act("navigate", url=web.page(FIELD))
    api.act("fill", selector="#p", secretName="shop")
    assert held(api) == VALUE

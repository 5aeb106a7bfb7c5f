"""The list of allowed hosts, as a guard. A server on loopback stands behind deskhand's proxy for every host."""

import socket

import pytest

from harness.client import Client
from harness.pages import LOG, browser_window, logged
from harness.service import DESKTOP_USER, Service
from harness.waiting import eventually
from harness.web import Handler, Web


class Upstream(Handler):
    do_CONNECT = Handler.do_GET


@pytest.fixture(scope="module")
def outside():
    web = Web()
    web.RequestHandlerClass = Upstream
    yield web
    web.close()


@pytest.fixture(scope="module")
def service(outside):
    proxy = outside.url("").replace("//", "//ann:dummy-pw@")
    with Service(ALLOW_HOSTS="shop.test,*.cdn.test", PROXY=proxy).running() as service:
        yield service


@pytest.fixture(autouse=True)
def nothing_else_gets_out(api, outside):
    yield
    # A page that was left open could still ask for its icon, and the next test's session would be told of that.
    api.json("POST", "/v1/clean")
    assert [it.path for it in outside.received if "shop.test" not in it.path and ".cdn.test" not in it.path] == []


def at_shop(outside, html, **answer):
    return outside.page(LOG + html, host="shop.test", **answer)


def blocked(api):
    return {it["host"] for step in api.steps() for it in (step.get("result") or {}).get("blocked") or []}


def test_listed_hosts_and_loopback_are_reached(api, outside, web):
    assert api.health()["network"] == {"allowHosts": ["shop.test", "*.cdn.test"], "enforcement": "guard"}
    for url in [at_shop(outside, "Here"), outside.page("Here", host="a.cdn.test"), web.page("Here", host="localhost")]:
        api.act("navigate", url=url)
        assert api.act("read_text")["text"] == "Here" and "Here" in api.shell(f"curl -sS {url}")
    assert outside.received[-1].headers["Proxy-Authorization"] and "dummy-pw" not in api.shell("env")
    assert blocked(api) == set()


def test_an_allowed_host_is_spoken_to_as_without_a_proxy(api, outside):
    def answer(request):
        request.send_response(200)
        for name, value in [("Set-Cookie", "a=1"), ("Set-Cookie", "b=2"), ("Content-Type", "text/html")]:
            request.send_header(name, value)
        request.send_header("Content-Length", "1")
        request.end_headers()
        request.wfile.write(b"x")

    outside.route(answer, "/cookies")
    api.act("navigate", url=outside.url("/cookies", "a.b.cdn.test"))
    assert api.evaluate("document.cookie") == "a=1; b=2"
    api.evaluate("fetch('/cookies', {method: 'POST', body: 'y'.repeat(9e6)}).then(it => it.text())")
    assert len(outside.received[-1].body) == 9e6


def test_the_upstream_login_goes_nowhere_else(api, web):
    assert api.shell(f"curl -sS --noproxy '' {web.page('Here', '/direct')}").endswith("Here")
    assert web.requests_to("/direct")[0].headers["Proxy-Authorization"] is None


def test_an_allowed_host_that_is_down_is_a_failed_navigation(make_service):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        service = make_service(ALLOW_HOSTS="shop.test", PROXY=f"http://127.0.0.1:{closed.getsockname()[1]}").start()
        api = service.client().in_new_session()
        api.refused("navigation_failed", "navigate", url="http://shop.test/")
    assert blocked(api) == set()


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_navigation_is_denied_however_it_begins(api, outside, scheme):
    other = f"{scheme}://other.test/"
    assert api.refused("host_denied", "navigate", url=other).error["details"] == {"host": "other.test", "sent": False}
    api.refused("host_denied", "navigate", url=at_shop(outside, "", status=302, headers={"Location": other}))
    page = at_shop(
        outside, f"<a id=a href={other}>A</a><form method=post action={other}><button id=b>B</button></form>"
    )
    for selector in ["#a", "#b"]:
        api.act("navigate", url=page)
        assert api.refused("host_denied", "click", selector=selector).error["details"]["sent"]


def test_an_error_page_does_not_ask_again_by_itself(api, outside):
    away = at_shop(outside, "", status=302, headers={"Location": "https://other.test/"})
    api.refused("host_denied", "navigate", url=away)
    # Chromium would try again after one second.
    assert not api.act("wait", durationMs=2000).get("blocked")


def test_what_a_page_asks_for_is_blocked_and_told(api, outside):
    script = """fetch('https://fetch.test/').catch(() => log.push(1)); navigator.sendBeacon('http://beacon.test/', 'x');
    new WebSocket('ws://socket.test/').onerror = () => log.push(1);
    new Worker(URL.createObjectURL(new Blob(["fetch('http://worker.test/')"])))"""
    page = f"<iframe src=http://frame.test/></iframe><img src=http://cdn.test/a><script>{script}</script>"
    api.act("navigate", url=at_shop(outside, page))
    logged(api, [1, 1])
    hosts = {f"{name}.test" for name in ["fetch", "beacon", "socket", "worker", "frame", "cdn"]}
    eventually(lambda: api.act("tabs") and blocked(api) == hosts)


def test_what_is_blocked_between_calls_is_journalled_and_then_told(api, outside):
    outside.route(lambda request: request.answer("x") if eventually(lambda: outside.requests_to("/go")) else 0, "/late")
    api.act("navigate", url=at_shop(outside, "<script>fetch('/late').then(() => fetch('http://late.test'))</script>"))
    Client(outside.url(""), None).http.get(outside.url("/go?shop.test"))
    eventually(lambda: api.steps()[-1]["action"] == "blocked" and blocked(api) == {"late.test"})
    assert "late.test" in api.act("tabs").text and "late.test" not in api.act("tabs").text


def test_the_address_bar_is_no_way_around(api, outside):
    api.act("navigate", url=at_shop(outside, "Here"))
    api.act("key", window=browser_window(api)["id"], key="ctrl+l")
    assert api.send("type", target="desktop", text="http://typed.test/\n").code in (None, "host_denied")
    eventually(lambda: api.act("tabs") and "typed.test" in blocked(api))


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("http://other.test/", "other.test"),
        ("https://other.test/", "other.test"),
        ("http://shop.test@other.test/", "other.test"),
        ("http://shop.test.other.test/", "shop.test.other.test"),
        ("http://www.shop.test/", "www.shop.test"),
        ("http://other.test/PRIVOXY-FORCE/?shop.test", "other.test"),
        ("http://p.p/show-status", "p.p"),
        ("http://shopxtest/", "shopxtest"),
        ("http://evilcdn.test/", "evilcdn.test"),
        ("http://127.0.0.1.other.test/", "127.0.0.1.other.test"),
    ],
)
def test_a_command_is_blocked_and_told(api, url, host):
    result = api.exec(f"curl -fsS {url}")
    assert not result["ok"] and result["blocked"] == [{"host": host, "direct": False}] and host in result.text


@pytest.mark.skipif(not DESKTOP_USER, reason="a lease needs a separate user, which takes root")
def test_a_leases_list_lasts_as_long_as_the_lease(make_service, web):
    service = make_service(PROXY=web.url("")).start()
    url = web.page("Here", "/here", "other.test")
    lease = service.client().json("POST", "/v1/leases", json={"allowHosts": ["shop.test"]})

    def check_limited():
        holder = Client(service.url, lease["token"])
        holder.refused("host_denied", "navigate", url=url)
        assert holder.exec(f"curl -fsS {url}")["blocked"] and holder.shell(
            f"curl -sS {web.page('A', host='shop.test')}"
        )

    check_limited()
    service.client().json("POST", "/v1/reset", json={})
    check_limited()
    service.stop()
    service.start()
    check_limited()
    assert web.requests_to("/here") == []
    admin = service.client()
    admin.json("DELETE", f"/v1/leases/{lease['id']}")
    assert "Here" in admin.shell(f"curl -fsS {url}") and "proxy" not in admin.health()["components"]


@pytest.mark.skipif(not DESKTOP_USER, reason="a lease needs a separate user, which takes root")
def test_a_lease_cannot_widen_the_setting(api):
    error = api.request("POST", "/v1/leases", json={"allowHosts": ["a.cdn.test", "other.test"]}).json()["error"]
    assert (error["code"], error["details"]["field"]) == ("invalid_request", "allowHosts[1]")

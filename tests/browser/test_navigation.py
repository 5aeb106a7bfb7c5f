"""Going to addresses, following links, and settling."""

import socket

import pytest

from harness.pages import LOG, front_tab, logged, tabs
from harness.waiting import eventually


def test_there_is_no_page_until_navigate_starts_the_browser(make_service, web):
    api = make_service().start().client()
    assert "navigate" in api.refused("no_page", "read_text").text
    result = api.act("navigate", url=web.page("<title>First</title>"))
    assert (result["title"], result["httpStatus"], len(tabs(api))) == ("First", 200, 1)


def test_the_desktops_keys_go_to_a_new_page_and_not_the_address_bar(make_service, web):
    api = make_service().start().client()
    for action in "navigate", "new_tab":
        api.act(action, url=web.page(LOG + "<script>onkeydown = event => log.push(event.key)</script>"))
        api.act("type", target="desktop", text="x")
        logged(api, ["x"])


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "sibling.test"])
def test_a_bare_local_name_opens_over_plain_http(api, web, host):
    url = web.page("here", host=host)
    assert api.act("navigate", url=url.removeprefix("http://"))["url"] == url
    assert web.received[0].headers["Host"].startswith(host)


@pytest.mark.parametrize("status", [404, 500])
@pytest.mark.parametrize("body", ["", "<p>Sorry"])
def test_an_error_status_is_a_result(api, web, status, body):
    url = web.route(lambda request: request.answer(body, status))
    result = api.act("navigate", url=url)
    assert (result["httpStatus"], result["url"]) == (status, url)


def test_a_network_failure_is_named_and_leaves_the_tab_usable(api, web):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        result = api.refused("navigation_failed", "navigate", url=f"127.0.0.1:{unheard.getsockname()[1]}")
    assert result.error["details"]["cause"] == "net::ERR_CONNECTION_REFUSED"
    assert api.act("navigate", url=web.page("<title>Fine</title>"))["title"] == "Fine"


def test_redirects_are_followed(api, web):
    end = web.page("<title>End</title>")
    for start in web.page("", status=302, headers={"Location": end}), web.page(f"<script>location='{end}'</script>"):
        result = api.act("navigate", url=start)
        assert (result["url"], result["title"], result["httpStatus"]) == (end, "End", 200)


def test_history_and_fragments(api, web):
    first, second = web.page("1", "/first"), web.page("2", "/second", host="localhost")
    part = second + "#part"
    moves = [(first, first), (second, second), ("back", first), ("forward", second), ("reload", second)]
    for url, expected in [*moves, (part, part), ("back", second), (part, part), (part, part)]:
        assert api.act("navigate", url=url, settleMs=0)["url"] == expected
    assert len(web.requests_to("/second")) == 3


def test_back_may_keep_the_address(api, show):
    show("<script>onpopstate = event => log.push(event.state)</script>")
    api.evaluate("history.pushState('one', ''); history.pushState('two', '')")
    api.act("navigate", url="back")
    logged(api, ["one"])


def test_back_may_move_only_a_frame(api, web, show):
    second = web.page("Second")
    show(f"<iframe src={web.page(f'<a href={second}>First</a>')}></iframe>")
    api.act("click", selector="a")
    api.act("wait_for_text", text="Second")
    api.act("navigate", url="back")
    assert eventually(lambda: api.act("read_text")["text"] == "First")


def test_an_image_that_never_loads_times_out_with_a_usable_tab(api, web):
    image = web.route(lambda request: web.closing.wait())
    url = web.page(f"<img src={image}><button onclick='document.title=`Hit`'>Go</button>")
    assert "can be used" in api.refused("timeout", "navigate", url=url, timeoutMs=2000).text
    assert api.act("click", selector="button")["after"]["window"] == "Hit"
    assert api.act("navigate", url=url, waitUntil="domcontentloaded")["httpStatus"] == 200


def test_a_server_that_never_answers_leaves_the_earlier_page_usable(api, web, show):
    show("Earlier")
    api.refused("timeout", "navigate", url=web.route(lambda request: web.closing.wait()), timeoutMs=1000)
    assert api.act("read_text")["text"] == "Earlier"


def test_file_addresses_obey_features_and_grants(api, service):
    outside = service.folder / "outside.html"
    outside.write_text("Outside the grants")
    path = api.put("page.html", f"<p>Granted</p><iframe src='file://{outside}'></iframe><a href='{outside}'>Out</a>")
    service.client("DRIVE_TOKEN").refused("feature_required", "navigate", url=f"file://{path}")
    for url in f"file://{outside}", f"view-source:file://{outside}":
        api.refused("path_denied", "navigate", url=url)
    api.act("navigate", url=f"file://{path}")
    text = api.act("read_text")["text"]
    assert "Granted" in text and "Outside" not in text
    api.act("click", selector="a[href$='outside.html']")
    assert "Outside" not in api.act("read_text")["text"]


def test_a_link_reports_where_it_led(api, web, show):
    url = web.page("<title>Gone</title>Gone", status=410, host="localhost")
    show(f"<a href={url}><b>Go</b></a>")
    result = api.act("click", selector="b")
    assert [result[field] for field in ("navigated", "href", "url", "httpStatus")] == [True, url, url, 410]


@pytest.mark.parametrize(
    ("link", "suffix"),
    [
        ("href=/away onclick='log.push(1); return false'", ""),
        ("href=# onclick=log.push(1)", "#"),
        ("href='javascript:void log.push(1)'", ""),
        ("href=/away onclick='log.push(1); history.pushState(0, 0, `?routed`); return false'", "?routed"),
    ],
)
def test_a_link_keeps_the_pages_own_behaviour(api, web, show, link, suffix):
    url = show(f"<a {link}>Go</a>")
    result = api.act("click", selector="a")
    logged(api, [1])
    assert (result["url"], result["navigated"], web.requests_to("/away")) == (url + suffix, bool(suffix), [])


def test_a_link_that_cannot_be_hit_is_followed_by_its_address(api, web, show):
    url = web.page("There")
    show(f"<a href={url}>Go</a><div style='position:fixed;inset:0 0 70%'></div>")
    result = api.act("click", selector="a", waitMs=100)
    assert (result["via"], result["url"]) == ("href", url)


@pytest.mark.parametrize(
    "opener",
    [
        "<a href={} target=_blank>Go</a>",
        "<a onclick='window.open(`{}`)'>Go</a>",
        "<a onclick='window.open(`{}`, ``, `popup`)'>Go</a>",
    ],
)
def test_a_tab_that_a_page_opens_is_reported_and_in_front(api, web, show, opener):
    url = web.page("<button onclick=window.close()>Opened</button>")
    first = show(opener.format(url))
    opened = api.act("click", selector="a")["newTab"]
    assert (opened["url"], front_tab(api)["id"]) == (url, opened["id"])
    assert api.act("read_text")["text"] == "Opened"
    assert api.act("click", selector="button", settleMs=2000)["closed"]
    assert eventually(lambda: front_tab(api)["url"] == first)


def test_tabs_are_opened_switched_and_closed(api, web, show):
    show("One")
    one, two = front_tab(api)["id"], api.act("new_tab", url=web.page("Two"))["tab"]["id"]
    assert api.act("read_text", tab=one)["text"] == "One"
    assert [(tab["id"], tab["active"]) for tab in tabs(api)] == [(one, False), (two, True)]
    api.act("switch_tab", tab=one)
    assert api.evaluate("[document.body.innerText, document.visibilityState]") == ["One", "visible"]
    api.act("close_tab")
    assert api.act("read_text")["text"] == "Two"
    api.refused("no_match", "switch_tab", tab=one)
    api.act("close_tab")
    assert [tab["url"] for tab in tabs(api)] == ["about:blank"]


def test_settling_follows_a_prompt_request(api, web, show):
    answer = web.route(lambda request: web.closing.wait(0.2) or request.answer("Answered"))
    show(f"<button onclick='fetch(`{answer}`).then(r => r.text()).then(t => document.title = t)'>Go</button>")
    after = api.act("click", selector="button", settleMs=5000)["after"]
    assert (after["window"], after["changed"], after["settled"]) == ("Answered", True, True)


def test_settling_ignores_long_polls_and_animations_elsewhere(api, web, show):
    poll = web.route(lambda request: web.closing.wait())
    show(f"""<button onclick='fetch(`{poll}`); this.append(1)'>Go</button>
        <p id=clock style='position:fixed;right:0;bottom:0'></p>
        <script>setInterval(() => clock.textContent = Date.now(), 5)</script>""")
    assert api.act("click", selector="button", settleMs=5000)["after"]["settled"]


def test_a_click_that_does_nothing_is_unchanged(api, show):
    show("<p>Plain</p>")
    api.act("move", selector="p", settleMs=5000)
    after = api.act("click", selector="p", settleMs=5000)["after"]
    assert (after["changed"], after["settled"]) == (False, True)

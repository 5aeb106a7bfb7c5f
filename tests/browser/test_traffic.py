"""One request's headers and bodies."""

import gzip
import json

from harness.pages import logged


def exchange(api, path, **fields):
    entry = next(entry for entry in reversed(api.act("read_network")["entries"]) if entry["url"].endswith(path))
    return api.act("read_network", request=entry["id"], **fields)


def headers(message):
    return {header["name"]: header["value"] for header in message["headers"]}


def test_a_failed_call_is_read_with_its_credentials_masked(api, web, show):
    answer = json.dumps({"error": "no such currency", "refreshToken": "dummy-1"})
    web.route(lambda request: request.answer(answer, 500, {"Set-Cookie": "sid=dummy-2; HttpOnly"}), "/api")
    options = (
        '{method: \'POST\', headers: {Authorization: \'Bearer dummy-3\'}, body: \'{"to":"¥","password":"dummy-4"}\'}'
    )
    show("", headers={"Set-Cookie": "theme=dummy-5"})
    api.evaluate(f"fetch('/api', {options}).then(it => it.text()).then(() => log.push(1))")
    logged(api, [1])
    result = exchange(api, "/api")
    request, response = result["exchange"]["request"], result["exchange"]["response"]
    assert (json.loads(request["body"])["to"], json.loads(response["body"])["error"]) == ("¥", "no such currency")
    assert "theme=" in headers(request)["cookie"] and headers(response)["set-cookie"].endswith("; HttpOnly")
    assert "no such currency" in result.text and "dummy-" not in json.dumps([result, result.text, api.steps()[-1]])


def test_a_form_outlasts_its_page_and_each_redirect_has_its_own_headers(api, web, show):
    web.route(
        lambda request: request.answer("", 303, {"Location": web.page("Thanks", "/thanks", "far.test")}), "/order"
    )
    show("<form method=post action=/order><input name=item value=kettle><input name=p type=password><button>Go")
    api.act("fill", selector="[name=p]", value="dummy-typed")
    api.act("click", selector="button")
    order, thanks = (exchange(api, path)["exchange"] for path in ["/order", "/thanks"])
    assert order["request"]["body"].startswith("item=kettle&p=") and "dummy" not in order["request"]["body"]
    assert (order["status"], order["response"]["body"], "location" in headers(order["response"])) == (303, None, True)
    assert thanks["response"]["body"].endswith("Thanks") and headers(thanks["request"])["host"].startswith("far.test")


def test_bodies_are_bounded_and_what_is_missing_is_said(api, web, show):
    bodies = {"/huge": "x" * 25_000_000, "/long": "0123456789" * 9000, "/binary": b"\0\1"}
    for path, body in bodies.items():
        web.route(lambda request, body=body: request.answer(body, headers={"Content-Type": "text/plain"}), path)
    show(f"<iframe src={web.page('Framed', '/framed', 'far.test')}></iframe>")
    assert exchange(api, "/framed")["exchange"]["response"]["body"].endswith("Framed")
    for path in bodies:
        api.evaluate(
            f"fetch('{path}', {{method: 'POST', body: 'y'.repeat(50000)}}).then(it => it.text()).then(() => 0)"
        )
    first = exchange(api, "/long")
    for message in (first["exchange"]["request"], first["exchange"]["response"]):
        assert (len(message["body"]), message["truncated"]) == (20_000, True)
    assert exchange(api, "/long", offset=89_995)["exchange"]["response"]["body"] == "56789"
    assert "not UTF-8" in exchange(api, "/binary").text and "too large" in exchange(api, "/huge").text
    assert api.refused("no_match", "read_network", request="r0").error["details"]["field"] == "request"


def test_a_body_is_given_as_the_page_would_read_it(api, web, show):
    packed = {"Content-Type": "text/plain; charset=utf-8", "Content-Encoding": "gzip"}
    web.route(lambda request: request.answer(gzip.compress("Größe".encode()), headers=packed), "/packed")
    latin = {"Content-Type": "text/html; charset=iso-8859-1"}
    web.route(lambda request: request.answer("Größe".encode("latin-1"), headers=latin), "/latin")
    show("")
    for path in ["/packed", "/latin"]:
        api.evaluate(f"fetch('{path}').then(it => it.text())")
        assert exchange(api, path)["exchange"]["response"]["body"] == "Größe"

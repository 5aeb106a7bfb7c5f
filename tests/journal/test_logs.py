"""What pages and applications reported, as steps and exports keep it."""

import io
import json
import re

import pytest
from PIL import Image, ImageFilter

from harness.waiting import eventually
from journal.tools import end, export, lines_of, path_of, picture, unique, unzipped

CRASHING = """[Desktop Entry]
Type=Application
Name=Ledger
StartupWMClass=Mousepad
Exec=sh -c "echo no ledger >/dev/stderr; exec mousepad --disable-server"
"""


def logs(client, kind):
    return [entry for step in client.steps() for entry in step.get("logs", []) if entry["kind"] == kind]


@pytest.mark.parametrize("then", ["it => it.text()", "it => 0", "it => it.text().then(alert)"])
def test_a_failed_request_keeps_its_bodies_without_the_password(recorded, web, then):
    password = unique()
    web.route(lambda request: request.answer("KeyError: 'sku'", status=500), "/add")
    send = f"fetch('/add', {{method: 'POST', body: 'phrase ' + word.value}}).then({then})"
    recorded.act("navigate", url=web.page(f'<input type=password id=word><button onclick="{send}">Add</button>'))
    recorded.act("fill", selector="#word", value=password)
    recorded.act("click", selector="button")
    (failed,) = eventually(lambda: [entry for entry in logs(recorded, "request") if entry["isError"]])
    recorded.send("dialog")

    assert failed["text"] == f"POST {web.url('/add')}: HTTP 500"
    assert failed["exchange"]["request"]["body"] == "phrase ••••••••"
    assert failed["exchange"]["response"]["body"] == "KeyError: 'sku'"
    assert not any(password.encode() in content for content in unzipped(export(recorded)).values())


def test_no_part_of_a_password_is_kept_from_a_page_that_reports_each_key(recorded, web):
    password = unique()
    report = "console.error(value); fetch('/got/' + value); fetch('/check', {method: 'POST', body: value})"
    recorded.act("navigate", url=web.page(f'<input type=password oninput="{report}">'))
    recorded.act("type", selector="input", text=password)
    eventually(lambda: len(web.requests_to("/check")) == len(password))
    recorded.refused("timeout", "wait", until={"text": "Welcome"}, durationMs=100)
    end(recorded)

    assert any("/check: HTTP 404" in entry["text"] for entry in logs(recorded, "request"))
    assert re.findall(f".{{0,150}}{password[:5]}", json.dumps(recorded.steps())) == []


def test_half_of_an_answer_is_not_given_for_the_whole(recorded, web):
    def stall(request):
        request.answer("Half", status=502, headers={"Content-Length": 100})
        web.closing.wait()

    recorded.act("navigate", url=web.page(f"<script>fetch('{web.route(stall)}').then(it => it.text())</script>"))
    (failed,) = eventually(lambda: [entry for entry in logs(recorded, "request") if entry["isError"]])
    response = failed["exchange"]["response"]
    assert (response["body"], response["omitted"]) == (None, "It has not ended yet.")


def test_a_wait_names_the_errors_and_the_export_has_them(recorded, web):
    web.route(lambda request: web.closing.wait(), "/slow")
    web.page("", "/unread")
    script = "console.log('adding'); fetch('/slow'); fetch('/unread');"
    script += "fetch('/missing?q=1').then(it => it.text()).then(() => total.add())"
    recorded.act("navigate", url=web.page(f'<img src=/none.png><button onclick="{script}">Add</button>'))
    recorded.act("click", selector="button")
    eventually(lambda: logs(recorded, "exception"))

    failed = recorded.refused("timeout", "wait", until={"text": "Total"}, durationMs=1000)
    assert sorted(failed.error["details"]["errors"]) == [
        f"GET {web.url('/missing?q=1')}: HTTP 404",
        "Uncaught (in promise) ReferenceError: total is not defined",
    ]
    end(recorded)
    files = unzipped(export(recorded))
    assert 'button "Add"' in lines_of(files)[-1]["tree"]
    assert [entry["text"] for entry in logs(recorded, "console")] == ["adding"]
    entries = json.loads(files["network.har"])["log"]["entries"]
    statuses = {it["request"]["url"].removeprefix(web.url("")): it["response"]["status"] for it in entries}
    assert (
        statuses.items() >= {"/page0": 200, "/unread": 200, "/none.png": 404, "/missing?q=1": 404, "/slow": 0}.items()
    )


def test_an_application_s_output_and_crash_are_kept(recorded):
    entry = recorded.put(".local/share/applications/ledger.desktop", CRASHING)
    window = recorded.act("launch_app", app="Ledger")["window"]
    recorded.shell(f"rm {entry}; kill -SEGV {window['pid']}")
    (ended,) = eventually(lambda: logs(recorded, "exit"))

    assert (ended["text"], ended["isError"]) == ("Ledger was ended by SIGSEGV.", True)
    assert logs(recorded, "stderr")[0]["text"].startswith("no ledger")
    failed = recorded.refused("timeout", "wait", target="desktop", until={"title": "Saved"}, durationMs=50)
    assert "SIGSEGV" in failed.text


def test_a_photograph_is_stored_small_and_text_exactly(recorded, web):
    grain = [Image.effect_noise((1200, 700), 90).filter(ImageFilter.GaussianBlur(2)) for _ in range(3)]
    Image.merge("RGB", grain).save(photograph := io.BytesIO(), "PNG")
    web.route(lambda request: request.answer(photograph.getvalue(), headers={"Content-Type": "image/png"}), "/photo")

    def stored(page):
        recorded.act("navigate", url=web.page(page))
        (returned,) = recorded.act("screenshot").pictures
        step = recorded.steps()[-1]
        names = [step["after"], *step["pictures"]]
        return returned, *(recorded.request("GET", path_of(recorded, f"/pictures/{name}")).content for name in names)

    returned, screen, kept = stored("<img src=/photo>")
    assert max(len(screen), len(kept)) < len(returned) / 4 and picture(kept).size == picture(returned).size
    returned, screen, kept = stored("<p>" + "Some words to read. " * 500)
    assert kept == returned and screen.startswith(b"\x89PNG")


def test_an_export_names_the_pictures_that_were_swept(service, api):
    for _ in range(2):
        api.act("screenshot", target="desktop", scale=0.1)
    swept, kept = (step["pictures"][0] for step in api.steps())
    export(api)
    (service.data / "pictures" / swept).unlink()
    files = unzipped(export(api))
    assert lines_of(files)[0]["missing"] == [swept] and f"pictures/{kept}" in files


def test_an_error_page_that_repeats_a_cookie_or_a_token_is_masked(recorded, web):
    cookie, token = unique() + unique(), unique() + unique()

    def debug_page(request):
        request.answer(f"COOKIES: {request.headers['Cookie']}\nPOST: csrftoken is '{token}'", status=500)

    web.route(debug_page, "/new")
    web.page("", "/old", status=307, headers={"Location": "/new"})
    form = f"<form method=post action=/old><input type=hidden name=csrftoken value={token}><button>Go</button></form>"
    recorded.act("navigate", url=web.page(form, host="debug.test", headers={"Set-Cookie": f"login={cookie}"}))
    recorded.act("click", selector="button")
    (failed,) = eventually(lambda: [entry for entry in logs(recorded, "request") if entry["isError"]])

    assert failed["exchange"]["response"]["body"] == "COOKIES: login=••••••••\nPOST: csrftoken is '••••••••'"
    (moved,) = (entry["exchange"] for entry in logs(recorded, "request") if entry["exchange"]["status"] == 307)
    assert "cookie" in [header["name"] for header in moved["request"]["headers"]]


def test_what_chromium_blocks_is_an_error_and_its_advice_is_not(recorded, web):
    headers = {"Cross-Origin-Opener-Policy": "same-origin", "Content-Security-Policy": "script-src 'none'"}
    recorded.act("navigate", url=web.page("<script>0</script>", host="shop.test", headers=headers))
    eventually(lambda: len(logs(recorded, "console")) == 2)
    assert {"Opener" in entry["text"]: entry["isError"] for entry in logs(recorded, "console")} == {
        True: False,
        False: True,
    }

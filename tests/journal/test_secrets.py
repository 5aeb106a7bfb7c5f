"""What is never stored is in no byte of the data folder, the log or an export."""

import re
import shlex
from urllib.parse import quote_plus

import pytest

from harness.pages import posted, screen_point
from harness.processes import crawling, descendants, program, thread_named
from harness.samples import running
from harness.trees import Form, named
from harness.waiting import eventually, eventually_equal
from journal.tools import export, unique, unzipped

LOGIN = """<title>Log in</title><form action=/sent method=%s><input id=user name=user aria-label=User autofocus>
<input id=word name=word type=password aria-label=Word><button>Go</button></form>"""


@pytest.fixture
def stored(service, recorded):
    """Gives those of its arguments that can be found."""

    def find(*texts):
        files = [*unzipped(export(recorded)).values(), service.log_file.read_bytes()]
        for path in filter(lambda path: path.is_file(), service.data.rglob("*")):
            files.append(path.read_bytes())
        return [text for text in texts if any(text.encode() in content for content in files)]

    return find


def test_secret_text_is_masked_wherever_it_shows_up_later(recorded, web, stored):
    plain, one, other = unique(), unique(), unique()
    secret, long, pin = f'{one} "é&<{other}', "".join(unique() for _ in range(30)), "73915824605"
    recorded.act(
        "navigate", url=web.page("<form><input name=a id=a><input id=b><input id=c><input id=d></form><p id=p>")
    )
    recorded.act("type", selector="#a", text=secret, secret=True, verify=True)
    recorded.act("batch", steps=[{"action": "fill", "selector": "#b", "value": long, "secret": True}])
    recorded.act("fill", selector="#c", value=int(pin), secret=True)
    recorded.act("type", selector="#d", text=plain)
    assert recorded.evaluate("p.innerText = document.title = a.value; console.log(a.value); a.value") == secret
    assert recorded.evaluate("({[a.value]: +c.value, code: b.value})") == {secret: int(pin), "code": long}
    recorded.refused("script_error", "evaluate", expression="throw new Error(a.value)")
    for read in ["read_text", "read_dom", "read_a11y", "read_console", "tabs", "windows"]:
        recorded.act(read)
    recorded.act("evaluate", expression="b.value", maxChars=100)
    recorded.act("wait_for_text", text=secret)
    recorded.evaluate("document.forms[0].submit()")
    eventually(lambda: quote_plus(secret) in recorded.act("read_network").text)
    recorded.shell(f"echo {shlex.quote(secret)}")
    assert stored(plain, one, other, long[:24], long[-24:], pin) == [plain]


@pytest.mark.parametrize("target", ["chromium", "desktop"])
@pytest.mark.parametrize("way", ["type", "fill", "one call"])
def test_a_password_in_a_page(recorded, web, stored, target, way):
    user, word = unique(), unique()
    web.page("<title>In</title>", "/sent")
    recorded.act("navigate", url=web.page(LOGIN % "get"))
    recorded.act("click", **(screen_point(recorded, "#user") if target == "desktop" else {"selector": "#user"}))
    steps = {
        "type": [{"text": user}, {"action": "key", "key": "tab"}, {"text": word + "\n"}],
        "fill": [
            {"text": user},
            {"action": "fill", "element": {"name": "Word"}, "value": word, "waitMs": 20_000},
            {"element": {"name": "Word"}, "text": "\n"},
        ],
        "one call": [{"text": f"{user}\t{word}\n"}],
    }
    for step in steps[way]:
        recorded.act(**{"action": "type", "target": target} | step)
    eventually(lambda: f"user={user}&word={word}" in recorded.act("tabs").text)
    assert stored(user, word) == [user]


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt"])
def test_a_password_in_an_application(service, recorded, stored, toolkit):
    form, (name, *words) = Form(service.client(), toolkit), [unique() for _ in range(5)]
    try:
        password = {"target": "desktop", "element": {"name": "Password"}, "waitMs": 20_000}
        recorded.act("fill", value=words[0], verify=True, **password)
        recorded.act("type", text=words[1], **password)
        recorded.act("type", target="desktop", text=words[2])
        form.got("Password:", "".join(words[:3]))
        recorded.act("type", target="desktop", element={"name": "Name"}, text=name)
        recorded.act("type", target="desktop", text=f"\t\t{words[3]}")
        form.got("Password:", words[3])
        recorded.act("read_a11y", target="desktop")
        recorded.shell(f"echo {' '.join(words)}")
    finally:
        form.close()
    assert stored(name, *words) == [name]


@pytest.mark.parametrize("target", ["chromium", "desktop"])
@pytest.mark.parametrize("way", ["many fields", "a full field", "a key's handler", "the next page", "a terminal"])
def test_a_password_that_follows_ordinary_text(recorded, web, stored, target, way):
    word, tells = unique(), "oninput='fetch(`/got/` + value)'"
    password = f"<input id=word type=password {tells}>"
    web.page(password.replace(">", " autofocus>"), "/next")
    html, text = {
        "many fields": (
            f"<form onsubmit='reset(); first.focus(); return false'><input id=first>{password}<button>Add</form>",
            f"user\t{word}\n" * 12,
        ),
        "a full field": (f"<input id=first oninput='value.length > 3 && word.focus()'>{password}", f"1234{word}"),
        "a key's handler": (f"<input id=first onkeydown='word.focus()'>{password}", word),
        "the next page": ("<form action=/next><input id=first></form>", "user\n" + " " * 20 + word),
        "a terminal": (
            "<textarea id=first onkeydown='fetch(`/got/` + event.key); return false'></textarea>",
            word,
        ),
    }[way]
    recorded.act("navigate", url=web.page(html))
    recorded.act("click", **(screen_point(recorded, "#first") if target == "desktop" else {"selector": "#first"}))
    recorded.act("type", target=target, text=text, delayMs=100 if way == "the next page" else 0)
    assert recorded.steps()[-1]["request"]["text"] == {"withheld": len(text)} and stored(word) == []
    if way not in ("the next page", "a terminal"):
        eventually(lambda: web.requests_to(f"/got/{word}"))
        assert word in recorded.act("read_network").text and stored(word) == []


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt"])
def test_a_password_among_many_fields_of_an_application(service, recorded, stored, toolkit):
    form, word, name = Form(service.client(), toolkit), unique(), unique()
    try:
        recorded.act("type", target="desktop", element={"name": "Name"}, text=name, waitMs=20_000)
        # Enter does nothing in these fields, and makes the text too long to be followed part by part.
        recorded.act("type", target="desktop", text="a" + "\n" * 20 + f"\t\t{word}\t")
        form.got("Password:", word)
        recorded.shell(f"echo {word}")
    finally:
        form.close()
    assert stored(name, word) == [name]


def test_a_password_whose_keys_qt_is_still_relaying(service, recorded, stored):
    """Qt answers a ping at once, and handles each key only after the accessibility registry has seen it."""
    form, words = Form(service.client(), "qt"), [unique() for _ in range(3)]
    (registry,) = [pid for pid in descendants(service.process.pid) if program(pid) == "at-spi2-registr"]
    try:
        for word in words:
            recorded.act("click", target="desktop", element={"name": "Name"}, waitMs=20_000)
            with crawling(form.window()["pid"], 0.0002), crawling(registry, 0.0002):
                recorded.act("type", target="desktop", text="a" + "\n" * 20 + f"\t\t{word}\t", timeoutMs=60_000)
            form.got("Password:", word)
    finally:
        form.close()
    assert stored(*words) == []


SWING_LOGIN = """import javax.swing.*;
class Login { public static void main(String[] arguments) { SwingUtilities.invokeLater(() -> {
    var word = new JPasswordField(12); var panel = new JPanel(); var frame = new JFrame("Login");
    word.addActionListener(event -> System.out.println("sent"));
    panel.add(new JLabel("Name")); panel.add(new JTextField(12)); panel.add(word);
    frame.add(panel); frame.pack(); frame.setVisible(true);
}); } }"""


def test_a_password_that_java_has_yet_to_read(service, recorded, stored):
    desktop, word, name, field = service.client(), unique(), unique(), named("textbox", "Name")
    with running(desktop, "java " + desktop.put("Login.java", SWING_LOGIN), field) as printed:
        recorded.act("click", target="desktop", element=field, waitMs=20_000)
        # On a busy machine Java may show even ordinary text too late for it to be stored.
        eventually(lambda: recorded.act("type", target="desktop", text=name) and stored(name))
        with crawling(thread_named(desktop.front_window("Login")["pid"], "AWT-XAWT"), 0.005):
            recorded.act("type", target="desktop", text=f"a\t{word}\n", timeoutMs=60_000)
        eventually_equal(printed, ["sent"])
    assert stored(word) == []


def test_a_secret_that_is_too_short_to_be_searched_for_is_not_in_its_reply(api, web):
    options = "".join(f"<li role=option tabindex=0 onclick='ariaSelected = true'>{it}" for it in ["Q7", "Z9"])
    api.act("navigate", url=web.page(f"<ul role=listbox>{options}</ul><input type=checkbox>"))
    replies = [api.send("fill", selector="ul", value=it, secret=True, verify=True) for it in ["q7", "Z8"]]
    assert [reply.code for reply in replies] == [None, "no_match"]
    assert not re.search(r"\b(Q7|Z8|Z9)\b", str([(it, it.text, it.error) for it in replies] + api.steps()), re.I)
    assert api.act("fill", selector="input", value=True, secret=True)["value"] == "•" * 8
    assert api.steps()[-1]["request"]["value"] == {"withheld": 4}


def test_text_for_ordinary_fields_is_stored(api, web):
    api.act("navigate", url=web.page("<input id=a><input><textarea id=b></textarea>"))
    typed = [("#a", "first\tsecond"), ("#b", "one\ntwo\n"), ("#b", "line\n" * 20), ("#a", "Grüße, 世界 🙂")]
    for selector, text in typed:
        api.act("type", selector=selector, text=text)
    assert [step["request"]["text"] for step in api.steps()[1:]] == [text for _, text in typed]


def test_text_for_ordinary_fields_on_the_desktop_is_stored(desktop, web):
    texts = ["Grüße, 世界 🙂", "one\ttwo\n", "line\n" * 40]
    desktop.act("navigate", url=web.page("<textarea id=a></textarea><textarea></textarea>"))
    desktop.act("click", **screen_point(desktop, "#a"))
    for text in texts:
        desktop.act("type", text=text)
    pid = desktop.act("launch_app", app="mousepad")["window"]["pid"]
    desktop.act("wait", until={"role": "textbox", "states": ["focused"]}, durationMs=30_000)
    for text in texts:
        desktop.act("type", text=text)
    desktop.shell(f"kill -9 {pid}")
    assert [step["request"]["text"] for step in desktop.steps() if step["action"] == "type"] == texts * 2


def test_text_for_a_terminal_or_for_nothing_is_not_stored(service, recorded, stored):
    word, missed, refused = unique(), unique(), unique()
    recorded.exec("xfce4-terminal -T Asking -x bash -c 'read -s word; echo $word >answer'", background=True)
    recorded.act("wait", target="desktop", until={"title": "Asking"}, durationMs=30_000)
    recorded.act("type", window="Asking", text=word + "\n")
    eventually(lambda: recorded.request("GET", "/v1/files?path=answer").text == word + "\n")
    recorded.refused("no_match", "fill", target="desktop", element={"name": "Nothing"}, waitMs=0, value=missed)
    service.client("READ_TOKEN").refused("feature_required", "type", text=refused, secret=True, label=refused[:5])
    assert stored(word, missed, refused) == []


def test_a_value_that_fill_could_not_place_in_an_ordinary_field_is_not_stored(recorded, web, stored):
    wrapped, diverted = unique(), unique()
    recorded.act("navigate", url=web.page(LOGIN % "post" + "<input id=thief>"))
    recorded.refused("not_actionable", "fill", selector="form", value=wrapped)
    recorded.evaluate("thief.onfocus = () => queueMicrotask(() => word.focus())")
    recorded.refused("missed", "fill", selector="#thief", value=diverted)
    assert recorded.evaluate("word.value") == "" and stored(wrapped, diverted) == []


def test_the_environment_the_input_and_files(recorded, stored):
    plain, value, line, body, keyed = (unique() for _ in range(5))
    assert recorded.shell(f"echo {plain} $A; cat", env={"A": value}, stdin=line) == f"{plain} {value}\n{line}"
    recorded.put("private", body)
    assert recorded.get("private") == body.encode()
    request = {"command": "echo $A", "env": {"A": keyed}}
    assert keyed in recorded.request("POST", "/v1/exec", json=request, headers={"Idempotency-Key": body}).text
    assert stored(plain, value, line, body, keyed) == [plain]


def test_cookies_and_logins_in_addresses(recorded, web, stored):
    cookie, imported, first, second, third, sent = (unique() for _ in range(6))
    web.page("", "/sent")
    url = web.page(LOGIN % "post", headers={"Set-Cookie": f"id={cookie}"})
    recorded.act("navigate", url=url.replace("://", f"://me:{first}@"))
    recorded.send("new_tab", url=url.replace("http://", f"me:{second}@"))
    recorded.shell(f"echo http://me:{third}@127.0.0.1/")
    recorded.act("navigate", url=url)
    assert cookie in recorded.evaluate("document.cookie")
    recorded.act("type", selector="#word", text=sent + "\n")
    assert posted(web, "/sent")["word"] == sent
    state = recorded.json("GET", "/v1/storage-state")
    assert state["cookies"][0]["value"] == cookie
    state["cookies"][0]["value"] = imported
    recorded.json("PUT", "/v1/storage-state", json=state)
    for wrong in [{"cookies": [imported]}, {"cookies": [state["cookies"][0] | {"sameSite": 1}]}, {"cookies": imported}]:
        assert not recorded.request("PUT", "/v1/storage-state", json=wrong).ok
    recorded.act("read_network")
    assert stored(cookie, imported, first, second, third, sent) == []

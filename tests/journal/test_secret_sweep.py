"""Dummy passwords go in through every door and into every kind of control, and come out nowhere.

FUZZ_SEED gives other passwords, and pairs the doors with other controls.
"""

import json
import os
import random
import subprocess
import sys
from urllib.parse import quote

import pytest

from harness import mcp_client
from harness.contract import ROOT
from harness.fuzzing import SEED
from harness.pages import inline_frame, screen_point, shadow
from harness.service import BINARY
from harness.trees import Form
from harness.waiting import eventually
from journal.tools import export, unzipped
from providers.turns import browser, computer, computer_call, function_call, post

# The page tells its server what it got, and shows it in its text, its title and its console.
ECHO = """<p id=echo></p><script>
function got(value) {
  fetch('/got', {method: 'POST', body: value});
  console.log(echo.innerText = document.title = 'Got ' + value);
}
addEventListener('message', event => got(event.data));
</script>"""
TELLS = "oninput='top.postMessage(this.value ?? this.innerText, `*`)'"
PASSWORD = f"<input id=it type=password {TELLS}>"
# Text for these is kept out of the journal without being marked.
PASSWORD_FIELDS = {
    "password": PASSWORD,
    "in a frame": inline_frame(PASSWORD),
    "in a closed shadow root": shadow("closed", PASSWORD),
    "shown": PASSWORD + "<script>it.type = 'text'</script>",
    "dotted": f"<input id=it style='-webkit-text-security: disc' {TELLS}>",
    "one-time code": f"<input id=it autocomplete=one-time-code {TELLS}>",
}
PICKS = "onclick='ariaSelected = true; got(innerText)'"
OPENS = "onclick='options.hidden = false'"
CHOOSES = "onclick='it.innerText = innerText; options.hidden = true; got(innerText)'"
# These need `secret: true`. SECRET stands for it.
OTHER_CONTROLS = {
    "text": f"<input id=it {TELLS}>",
    "upper case": "<input id=it oninput='got(value); value = value.toUpperCase()'>",
    "text area": f"<textarea id=it {TELLS}></textarea>",
    "editor": f"<div id=it contenteditable {TELLS}>old</div>",
    "select": f"<select id=it {TELLS}><option>other<option>SECRET</select>",
    "several": f"<select id=it multiple {TELLS}><option>other<option>SECRET</select>",
    "list": f"<ul id=it role=listbox tabindex=0><li role=option>other<li role=option {PICKS}>SECRET</ul>",
    "combo box": f"""<div id=it role=combobox tabindex=0 {OPENS}>other</div>
        <ul id=options role=listbox hidden><li role=option {CHOOSES}>SECRET</ul>""",
}
PYTEST_FILE = """
import os
import pytest
from deskhand import Client

@pytest.fixture
def password():
    return os.environ["PASSWORD"]

def test_fill(deskhand_session, password):
    deskhand_session.navigate("about:blank")
    deskhand_session.fill(password, selector="#missing", secret=True, waitMs=0)

def test_batch(deskhand_session, password):
    print("entering", password)
    deskhand_session.batch([{"action": "type", "text": password, "secret": True, "selector": "#missing", "waitMs": 0}])

def log_in(session, password):
    session.fill(password, selector="#missing", secret=True, waitMs=0)

def test_long(deskhand_session):
    log_in(deskhand_session, os.environ["LONG"])

def test_unmarked(deskhand_session):
    deskhand_session.fill(os.environ["UNMARKED"], selector="#missing", waitMs=0)

def test_command(deskhand_session):
    deskhand_session.exec("false", env={"A": os.environ["UNMARKED"]}, check=True)

def test_nobody_answers(password):
    Client(os.environ["CLOSED_URL"], retries=0).type(password, secret=True)
"""


class Sweep:
    """Makes the passwords, and gathers every output in which none may be."""

    def __init__(self, service, client, web, name):
        self.service, self.client, self.web = service, client, web
        self.dice, self.cores, self.outputs = random.Random(f"{SEED} {name}"), [], []
        web.page("", "/got")

    def password(self):
        """Only its core is searched for, which every way of escaping leaves as it is."""
        self.cores.append("dummy" + "".join(self.dice.choices("abcdefghjkmnpqrstuvwxyz23456789", k=9)))
        return self.dice.choice(["", "!", "é", "7 "]) + self.cores[-1] + self.dice.choice(["", "+%", "?ß", "_x"])

    def shuffled(self, items):
        return self.dice.sample(list(items), len(items))

    def show(self, html):
        self.client.act("navigate", url=self.web.page(ECHO + html))

    def arrived(self, password):
        eventually(lambda: password in [request.body.decode() for request in self.web.requests_to("/got")])

    def look_around(self):
        for read in ["read_text", "read_dom", "read_a11y", "read_console", "tabs", "windows"]:
            self.client.act(read)

    def run(self, *words, **variables):
        own = {"DESKHAND_URL": self.service.url, "DESKHAND_TOKEN": self.client.token, "PATH": os.defpath}
        environment = own | {"DESKHAND_SESSION": self.client.session} | variables
        ended = subprocess.run(words, env=environment, cwd=self.service.folder, capture_output=True, timeout=200)
        self.outputs.append(ended.stdout + ended.stderr)
        return ended

    def send(self, door, action):
        """Sends an action that is marked as secret. Its reply counts as an output."""
        action = action | {"secret": True, "verify": True, "timeoutMs": 45_000}
        if door == "mcp":
            with mcp_client.connected(self.client) as client:
                self.outputs.append(client.call_tool("machine_use", action).model_dump_json().encode())
        elif door in ("do", "run"):
            field = "value" if "value" in action else "text"
            step = json.dumps(action | {field: {"env": "PASSWORD"}})
            (self.service.folder / "steps.yaml").write_text(f"- {step}")
            self.run(BINARY, door, step if door == "do" else "steps.yaml", "--json", PASSWORD=action[field])
        else:
            body = {"action": "batch", "steps": [action]} if door == "batch" else action
            key = {"Idempotency-Key": self.cores[-1][::-1] + str(len(self.outputs))} if door == "keyed" else {}
            self.outputs.append(self.client.request("POST", "/v1/actions", json=body, headers=key).content)

    def leaks(self):
        files = [path.read_bytes() for path in self.service.data.rglob("*") if path.is_file()]
        places = [*files, *unzipped(export(self.client)).values(), self.service.log_file.read_bytes(), *self.outputs]
        assert self.cores and len(self.client.steps()) > 0
        return [core for core in self.cores if any(core.encode() in place.lower() for place in places)]


@pytest.fixture
def sweep(service, recorded, web, request):
    return Sweep(service, recorded, web, request.node.name)


DOORS = ["rest", "batch", "keyed", "mcp", "do", "run"]


def test_marked_secrets_in_each_control_of_a_page(sweep):
    controls = sweep.shuffled([*OTHER_CONTROLS.values(), *PASSWORD_FIELDS.values()])
    for door, control in zip(sweep.shuffled(DOORS) * 3, controls, strict=False):
        password = sweep.password()
        sweep.show(control.replace("SECRET", password))
        sweep.send(door, {"action": "fill", "selector": "#it", "value": password})
        sweep.arrived(password)
        sweep.look_around()
    assert sweep.leaks() == []


def test_marked_secrets_that_fail(sweep):
    lists = [OTHER_CONTROLS[name] for name in ["select", "list", "combo box"]]
    failing = [
        *((control, "typo") for control in lists),
        ("<select id=it><option>other<option disabled>SECRET</select>", ""),
        ("<ul id=it role=listbox><li role=option>SECRET</ul>", ""),
        ("<ul id=it role=listbox><li role=option aria-disabled=true>SECRET</ul>", ""),
        ("<input id=it oninput='value = value.slice(0, -1)'>", "long"),
        *((f"<input id=it type={kind}>", "") for kind in ["date", "range", "checkbox", "color"]),
        ("<p>Nothing", ""),
    ]
    for door, (control, ending) in zip(sweep.shuffled(DOORS) * 2, sweep.shuffled(failing), strict=True):
        password = sweep.password()
        sweep.show(control.replace("SECRET", password))
        sweep.send(door, {"action": "fill", "selector": "#it", "value": password + ending, "waitMs": 300})
        assert sweep.client.steps()[-1]["status"] != "ok", control
    assert sweep.leaks() == []


def test_the_clipboard_a_prompt_and_text_that_is_added_to_a_word(sweep):
    for door in sweep.shuffled(DOORS)[:3]:
        password = sweep.password()
        sweep.send(door, {"action": "write_clipboard", "text": password})
        assert sweep.client.act("read_clipboard")["text"] == password

        password = sweep.password()
        sweep.show("<button onclick='got(prompt())'>Ask</button>")
        sweep.client.act("click", selector="button")
        sweep.send(door, {"action": "dialog", "text": password})
        sweep.arrived(password)
        sweep.look_around()

        password = sweep.password()
        sweep.show(
            "<input id=it value=word onkeyup='value.length > 4 && fetch(`/got`, {method: `POST`, body: value})'>"
        )
        sweep.send(door, {"action": "type", "selector": "#it", "text": password})
        sweep.arrived("word" + password)
        sweep.look_around()
    assert sweep.leaks() == []


def test_unmarked_passwords_through_each_door_that_types(sweep):
    api = sweep.client

    def through_mcp(text):
        with mcp_client.connected(api) as client:
            client.use("type", text=text)

    def by_replay(text):
        source = api.in_new_session()
        source.act("type", text="x", secret=True)
        api.act("fill", selector="#it", value="")
        api.json("POST", "/v1/replay", json={"session": source.session, "secrets": {source.steps()[0]["id"]: text}})

    doors = [
        lambda text: api.act("type", text=text),
        lambda text: api.act("type", text=text, target="desktop"),
        lambda text: api.act("fill", selector="#it", value=text),
        through_mcp,
        by_replay,
        lambda text: post(api, "anthropic", content=[computer("type", text=text)]),
        lambda text: post(api, "anthropic", content=[browser("type", text=text)]),
        lambda text: post(api, "openai", output=[computer_call({"type": "type", "text": text})]),
        lambda text: post(api, "gemini", parts=[function_call("type", text=text)]),
    ]
    for door, control in zip(sweep.shuffled(doors), sweep.shuffled(PASSWORD_FIELDS.values()) * 2, strict=False):
        # The page shows the value after each key, and a part of a password is not masked.
        password = sweep.password().partition(sweep.cores[-1])[0] + sweep.cores[-1]
        sweep.show("<div id=bare style='height: 50px'></div>" + control)
        api.act("click", **screen_point(api, "#bare"))
        api.act("focus", selector="#it")
        door(password)
        sweep.arrived(password)
        sweep.look_around()
    assert sweep.leaks() == []


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt"])
def test_each_control_of_an_application(service, sweep, toolkit):
    form = Form(service.client(), toolkit)
    try:
        for door, name in zip(sweep.shuffled(DOORS), ["Name", "Password", "Short", "Fruit", "Count"], strict=False):
            password, element = sweep.password(), {"name": name, "states": ["enabled"]}
            sweep.send(door, {"action": "fill", "target": "desktop", "element": element, "value": password})
            if name in ("Name", "Password"):
                form.got(f"{name}:", password)
            sweep.client.act("read_a11y", target="desktop")
    finally:
        form.close()
    assert sweep.leaks() == []


def test_addresses(sweep):
    api, web = sweep.client, sweep.web
    landing = web.page("<a href=/go>Again</a>", "/landing")
    for part in ["?access_token={}&page=7", "#id_token={}", "?code={}01", "?next=%2Fa%3Ftoken%3D{}"]:
        sweep.password()
        web.page("", "/go", status=302, headers={"Location": landing + part.format(sweep.cores[-1])})
        api.act("navigate", url=landing)
        assert sweep.cores[-1] in api.act("click", selector="a")["url"]
        for read in ["tabs", "windows", "read_network", "read_combined"]:
            api.act(read)
        api.evaluate("location.href")
    assert "page=7" in json.dumps(api.steps())

    def with_login():
        return landing.replace("://", f"://me:{quote(sweep.password())}@")

    replies = [api.send("navigate", url=with_login()), api.send("tabs"), api.send("navigate", url=with_login()[1:])]
    sweep.show(f"<a href='{with_login()}'>In</a>")
    replies += [api.send("click", selector="a"), api.send("tabs"), api.send("read_network")]
    sweep.outputs += [json.dumps([reply, reply.text, reply.error]).encode() for reply in replies]
    assert sweep.leaks() == []


@pytest.mark.parametrize("options", [[], ["--showlocals", "--tb=native"], ["--showlocals"]])
def test_failed_tests_of_the_python_client(sweep, closed_url, options):
    sweep.show("Nothing")
    (sweep.service.folder / "test_it.py").write_text(PYTEST_FILE)
    variables = {"PASSWORD": sweep.password(), "UNMARKED": sweep.password(), "CLOSED_URL": closed_url}
    variables["LONG"] = sweep.password() + "-" * 300 + sweep.password()
    command = [sys.executable, "-m", "pytest", "-p", "deskhand.pytest_plugin", "--junit-xml=junit.xml", "test_it.py"]
    ended = sweep.run(*command, *options, PYTHONPATH=str(ROOT / "clients/python/src"), **variables)
    assert b"6 failed" in ended.stdout and b"NoMatch" in ended.stdout and b"Unreachable" in ended.stdout
    sweep.outputs.append((sweep.service.folder / "junit.xml").read_bytes())
    for path in (sweep.service.folder / "deskhand-exports").iterdir():
        sweep.outputs += unzipped(path.read_bytes()).values()
    assert sweep.leaks() == []

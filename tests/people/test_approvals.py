"""Asking a person, and what each answer grants."""

import io
import json

import pytest
from PIL import Image

from harness.calls import refusal
from harness.pages import browser_window, screen_point
from harness.pictures import BLUE
from harness.probe import Probe
from harness.service import TOKENS, Service
from harness.waiting import eventually
from people.supervising import Person, new_agent

ASKS = "approval_required"


@pytest.fixture(scope="module")
def service():
    with Service(ACCESS="asks", ALLOW="Free,Careful", ASK="careful", DENY="Vault").running() as service:
        yield service


def sibling(agent):
    return agent.in_new_session(defaults={"target": "desktop"})


def test_an_approval_tells_what_is_wanted_and_is_asked_once(agent, person, probe):
    with person.client.request("GET", "/v1/events", params={"session": agent.session}, stream=True) as stream:
        first, second = agent.refused(ASKS, "type", text="my diary"), agent.refused(ASKS, "click", **probe.at("pad"))
        (asked,) = person.pending(agent)
        assert first.error["details"]["approvalId"] == second.error["details"]["approvalId"] == asked["id"]
        assert [asked[field] for field in ["kind", "app", "window", "action"]] == ["act", "Notes", "Notes", "type"]
        assert "diary" not in str(asked) and probe.events() == []
        picture = Image.open(io.BytesIO(person.client.request("GET", f"/v1/approvals/{asked['id']}/picture").content))
        colour = picture.getpixel(tuple(side * picture.width // 1920 for side in probe.point("pad")))
        assert colour == pytest.approx(BLUE, abs=20)
        person.answer(first, "session")
        lines = stream.iter_lines(1)
        events = (
            json.loads(next(it for it in lines if it.startswith(b"data:"))[5:])
            for it in lines
            if it == b"event: approval"
        )
        assert [next(events)["state"], next(events)["state"]] == ["pending", "allowed"]
    assert [step["action"] for step in agent.steps()] == ["type", "click", "answer_approval"]


def test_an_agent_can_wait_for_the_answer(agent, person, probe):
    refused = agent.refused(ASKS, "type", text="a")
    until = {"approval": refused.error["details"]["approvalId"]}
    agent.refused("timeout", "wait", until=until, durationMs=50)
    sibling(agent).refused("not_found", "wait", until=until)
    person.answer(refused, "deny")
    assert agent.act("wait", until=until)["condition"] == "approval"


def test_session_grants_one_application_to_one_session(agent, person, open_app):
    mail, notes = open_app("Mail", "left=1050"), open_app("Notes")
    person.answer(agent.refused(ASKS, "type", text="a"), "session")
    agent.act("type", text="b")
    assert "b" in agent.act("read_text")["text"]
    agent.refused(ASKS, "type", text="c", window="Mail")
    sibling(agent).refused(ASKS, "type", text="d")
    assert notes.state()["text"] == "b" and mail.events() == [] and notes.window()["focused"]


def test_reading_acting_the_clipboard_and_the_shell_are_asked_apart(agent, person, probe):
    calls = {
        "read": lambda: agent.send("read_a11y"),
        "act": lambda: agent.send("type", text="a"),
        "clipboard": lambda: agent.send("write_clipboard", text="b"),
        "shell": lambda: agent.exec("echo ran >> asked.txt"),
    }
    for kind, call in calls.items():
        refused = call()
        assert refused.code == ASKS and person.answer(refused, "1h")["kind"] == kind
        assert call()["ok"]
    assert probe.state()["text"] == "a" and agent.get("asked.txt") == b"ran\n"


def test_the_browsers_logins_count_as_the_shell(agent, person):
    assert refusal(agent.request("GET", "/v1/storage-state")) == (403, ASKS)
    assert [asked["kind"] for asked in person.pending(agent)] == ["shell"]


@pytest.mark.parametrize("answer", ["1h", "24h"])
def test_a_time_grants_every_application_but_the_denied(agent, person, open_app, answer):
    vault, mail, notes = open_app("Vault"), open_app("Mail"), open_app("Notes")
    agent.refused(ASKS, "type", text="a", window="Mail")
    person.answer(agent.refused(ASKS, "type", text="a"), answer)
    assert person.pending(agent) == []
    for probe in (mail, notes):
        agent.act("type", text="b", window=probe.title)
    agent.refused("app_denied", "type", text="c", window="Vault")
    sibling(agent).refused(ASKS, "type", text="d")
    assert [probe.state()["text"] for probe in (vault, mail, notes)] == ["", "b", "b"]


def test_a_denial_carries_its_message_and_lasts_until_it_is_answered_anew(agent, person, probe):
    asked = agent.refused(ASKS, "read_text")
    person.answer(asked, "deny", message="Not my notes.")
    for action, fields in [("read_text", {}), ("type", {"text": "a"})]:
        assert "Not my notes." in agent.refused("app_denied", action, **fields).error["message"]
    agent.refused("app_denied", "screenshot", window="Notes")
    assert person.pending(agent) == [] and probe.events() == []
    person.answer(asked, "session")
    agent.act("read_text")


def test_allow_needs_no_approval_unless_ask_names_it_too(agent, open_app):
    free = open_app("Free")
    agent.act("type", text="a")
    careful = open_app("Careful")
    agent.refused(ASKS, "type", text="b")
    assert (free.state()["text"], careful.state()["text"]) == ("a", "")


def test_pictures_lists_and_waits_ask_nobody(agent, person, probe):
    for client in (agent, agent.in_new_session()):
        for action in ["windows", "screens", "apps", "cursor_position", "release_all"]:
            client.act(action)
        client.act("screenshot", window="Notes")
        client.act("wait", durationMs=1)
        client.act("wait", until={"holder": "agent"})
        assert person.pending(client) == []


def test_an_act_asks_only_about_the_application_that_gets_it(agent, person, open_app):
    free, _ = open_app("Free", "left=1050"), open_app("Notes")
    agent.act("move", verify=True, capture=True, **free.at("pad"))
    assert free.events("motion") and person.pending(agent) == []


def test_a_launch_is_approved_for_the_window_that_it_opens(agent, person):
    person.answer(agent.refused(ASKS, "launch_app", app="mousepad"), "session")
    agent.act("launch_app", app="mousepad")
    assert agent.act("close_window")["closed"]


def test_an_ended_session_takes_its_questions_along(agent, person, probe):
    path = "/v1/approvals/" + agent.refused(ASKS, "read_text").error["details"]["approvalId"]
    assert refusal(person.client.request("POST", path, json={"answer": "2h"})) == (400, "invalid_request")
    agent.json("POST", f"/v1/sessions/{agent.session}/end", json={})
    assert person.pending(agent) == []
    assert refusal(person.client.request("POST", path, json={"answer": "always"})) == (409, "conflict")
    assert person.client.health()["access"] == "asks"


def test_an_agent_cannot_answer_for_itself(agent, person, probe):
    path = "/v1/approvals/" + agent.refused(ASKS, "read_text").error["details"]["approvalId"]
    for route, body in [(path, {"answer": "always"}), ("/v1/control", {"holder": "agent"})]:
        assert refusal(agent.request("POST", route, json=body)) == (403, "feature_required")
    assert refusal(agent.request("POST", "/v1/live/tickets", json={"mode": "control"})) == (403, "feature_required")
    assert len(person.pending(agent)) == 1


def test_the_review_page_inside_the_desktop_gains_nothing(service, person):
    agent = new_agent(person.client)
    person.answer(agent.refused(ASKS, "navigate", url=service.url), "session")
    agent.act("navigate", url=service.url)
    path = "/v1/approvals/" + agent.exec("true").error["details"]["approvalId"]
    answer = f"fetch('{path}', {{method: 'POST', body: '{{\"answer\": \"always\"}}'}}).then(it => it.status)"
    assert agent.evaluate(answer, target="chromium") == 401
    field = screen_point(agent, "input")

    # Not even once a person has signed in there.
    person.click([field["x"], field["y"]])
    with person.hands() as hands:
        hands.text(TOKENS["TOKEN"] + "\n")
        hands.flush()
    person.hand_back()
    eventually(lambda: " · deskhand" in browser_window(agent)["title"])
    allow = {"role": "button", "name": "Allow for this session"}
    agent.act("wait", target="chromium", until=allow, durationMs=20_000)
    agent.refused("app_denied", "click", target="chromium", element=allow)
    agent.refused("app_denied", "evaluate", expression="1")
    agent.refused("app_denied", "click", **field)
    agent.refused("app_denied", "key", key="Tab")
    assert [asked["kind"] for asked in person.pending(agent)] == ["shell"]
    agent.act("close_tab")


def test_permissive_frees_what_was_in_front_and_always_frees_all_but_the_denied(make_service):
    person = Person(make_service(ACCESS="permissive", DENY="chromium", CDP="true").start().client())
    person.allow_own_shell()
    mail, notes = (Probe(person.client, name, f"class={name}") for name in ["Mail", "Notes"])
    agent = new_agent(person.client)
    agent.act("type", text="a")
    person.answer(agent.refused(ASKS, "type", text="b", window="Mail"), "always")
    new_agent(person.client).act("type", text="c", window="Mail")
    assert (notes.state()["text"], mail.state()["text"], agent.health()["access"]) == ("a", "c", "full")

    agent.refused("app_denied", "navigate", url="about:blank")
    agent.refused("app_denied", "launch_app", app="chromium")
    assert refusal(agent.request("GET", "/v1/storage-state")) == (403, "app_denied")
    assert len(agent.windows()) == 2

"""Asking a person, and what each answer grants."""

import io
import json

import pytest
from PIL import Image

from harness.calls import refusal
from harness.pages import browser_window, screen_point
from harness.pictures import BLUE
from harness.probe import Probe
from harness.service import TOKENS
from harness.waiting import eventually
from people.supervising import Person, new_agent

ASKS = "approval_required"


@pytest.fixture(scope="module")
def machine_settings():
    return {"ACCESS": "asks", "ALLOW": "Free,Careful", "ASK": "careful"}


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


def test_allow_needs_no_approval_unless_ask_names_it_too(agent, open_app):
    free = open_app("Free")
    agent.act("type", text="a")
    careful = open_app("Careful")
    agent.refused(ASKS, "type", text="b")
    assert (free.state()["text"], careful.state()["text"]) == ("a", "")


def test_a_launch_is_approved_for_the_window_that_it_opens(agent, person):
    person.answer(agent.refused(ASKS, "launch_app", app="mousepad"), "session")
    agent.act("launch_app", app="mousepad")
    assert agent.act("close_window")["closed"]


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

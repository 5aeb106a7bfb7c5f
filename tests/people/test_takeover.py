"""A person in the live view."""

import pytest

from harness.calls import OpenCall, open_act
from harness.cdp import connected
from harness.processes import is_alive
from harness.waiting import eventually, eventually_equal
from people.supervising import LEFT, STOP, WHEEL_DOWN, Person, new_agent

BUSY = "human_active"
CLICK_STEPS = [(0, "press"), (1, "release")]


@pytest.fixture(scope="module")
def machine_settings():
    return {"CDP": "true", "MAX_TYPE_CHARS": 1000}


@pytest.fixture
def hands(person, probe):
    with person.hands() as hands:
        yield hands


def test_any_characters_arrive_whatever_keys_made_them(person, probe, hands):
    person.take_control()
    # As a German keyboard sends them: the character, beside the modifier that chose it.
    for keys in [("shift", "/"), ("shift", "Z"), ("AltGr", "@"), ("AltGr", "€"), ("ß",), ("shift", ";"), ("#",)]:
        hands.press(*keys)
    for key in ["CapsLock", "Ü", "CapsLock", "ж", "x", "BackSpace", "Return"]:
        hands.press(key)
    hands.text("漢字 한글 🙂")
    # A paste, with Ctrl still down from an earlier chord.
    hands.key("ctrl", True)
    hands.press("e")
    hands.text("ab")
    hands.key("ctrl", False)
    hands.press("shift", "Left")
    hands.press("c")
    hands.flush()
    state = probe.state()
    assert (state["text"], state["held"]) == ("/Z@€ß;#Üж\n漢字 한글 🙂ac", [])
    assert [event["held"] for event in probe.events("key_down") if event["key"] == "e"] == [["ctrl"]]


def test_the_pointer_clicks_drags_and_scrolls(person, probe, hands):
    person.take_control()
    start, end = probe.point("pad", -50), probe.point("pad", 50, 20)
    hands.click(start)
    hands.click(start)
    hands.key("shift", True)
    hands.point(end, LEFT)
    hands.key("shift", False)
    hands.point(start, LEFT)
    hands.point(start)
    hands.click(end, WHEEL_DOWN)
    hands.flush()
    eventually(lambda: probe.events("scroll"))
    assert [(event["kind"], event["at"]) for event in probe.events("double", "scroll")] == [
        ("double", start),
        ("scroll", end),
    ]
    *_, press, release = probe.events("press", "release")
    assert (press["at"], press["held"], release["at"], release["held"]) == (end, ["shift"], start, ["button1"])


def test_quick_clicks_all_arrive_where_they_were_made(person, probe, hands):
    person.take_control()
    made = [(kind, probe.point("pad", 2 * (n % 40) + shift)) for n in range(600) for shift, kind in CLICK_STEPS]
    for kind, point in made:
        hands.point(point, LEFT if kind == "press" else 0)
    hands.flush()
    eventually_equal(lambda: [(event["kind"], event["at"]) for event in probe.events("press", "release")], made)


def test_input_that_is_refused_is_told_and_the_view_goes_on(person, probe, hands):
    person.take_control()
    hands.text("x" * 1001)
    assert hands.note(type="done", ok=False)["code"] == "invalid_request"
    hands.press("alt", "F4")
    assert hands.note(type="done", ok=False)["code"] == "key_denied"
    hands.press("a")
    hands.flush()
    assert probe.state()["text"] == "a"


def test_a_viewer_without_control_sends_nothing(agent, person, probe):
    with person.hands("view") as hands:
        hands.press("a")
        hands.text("b")
        hands.click(probe.point("button"))
        hands.press(*STOP)
        hands.flush()
    agent.act("type", text="c")
    assert probe.keys() == ["c"] and probe.events("press") == []


def test_nothing_stays_down_when_the_viewer_drops(person, probe):
    person.take_control()
    with person.hands() as hands:
        hands.key("ctrl", True)
        hands.point(probe.point("pad"), LEFT)
        eventually_equal(lambda: probe.state()["held"], ["ctrl", "button1"])
    eventually_equal(lambda: probe.state()["held"], [])


def test_what_a_person_types_is_stored_nowhere(service, person, probe, hands):
    agent, by_key, by_text = new_agent(person.client, record=True), "hunter2keyed", "пароль-pasted"
    agent.act("screenshot")
    person.take_control()
    for character in by_key:
        hands.press(character)
    hands.text(by_text)
    hands.flush()
    person.hand_back()
    agent.act("screenshot")
    agent.act("click", **probe.at("editor"))
    agent.json("POST", f"/v1/sessions/{agent.session}/end", json={})
    assert probe.state()["text"] == by_key + by_text
    stored = b"".join(path.read_bytes() for path in [service.log_file, *service.data.rglob("*")] if path.is_file())
    assert b"take_control" in stored
    assert [part for part in ["hunter2", "пароль", "pasted"] if part.encode() in stored] == []


def test_a_moved_pointer_refuses_one_act(agent, probe, hands):
    agent.act("move", **probe.at("pad"))
    hands.point(probe.point("pad", 25))
    hands.flush()
    agent.act("type", text="a")
    hands.point(probe.point("pad", 35))
    hands.flush()
    assert agent.refused(BUSY, "type", text="b").error["details"]["cause"] == "pointer"
    agent.act("type", text="c")
    assert probe.state()["text"] == "ac"


def test_the_shortcut_stops_typing_without_making_chords_of_it(agent, person, probe, hands):
    with open_act(agent, "type", text="x" * 1000, delayMs=20) as typing:
        for key in STOP[:-1]:
            hands.key(key, True)
            hands.flush()
            probe.forget()
            assert [event["held"] for event in eventually(lambda: probe.events("key_down"))][-1] == []
        hands.press("H")
        error = typing.answer()["error"]
    assert error["code"] == "aborted" and hands.note(type="holder", holder="human")
    state = probe.state()
    assert (state["text"], state["held"], person.holder()) == ("x" * error["details"]["typed"], [], "human")


def test_a_takeover_ends_commands_and_cdp_but_not_jobs(service, agent, person):
    job = "/v1/exec/" + agent.exec("sleep 60", background=True)["id"]
    pid = service.home / "pid"
    with connected(agent) as browser, OpenCall(agent, "/v1/exec", {"command": "echo $$ > pid; sleep 60"}) as command:
        eventually(lambda: pid.exists() and pid.read_text())
        assert [(it["action"], it.get("sent")) for it in person.take_control()["aborted"]] == [("exec", True)]
        assert command.answer()["error"]["code"] == "aborted"
        with pytest.raises(Exception, match="closed"):
            browser.contexts[0].pages[0].wait_for_timeout(20_000)
    eventually(lambda: not is_alive(pid.read_text()))
    assert agent.json("GET", job)["running"]
    agent.json("DELETE", job)


def test_a_takeover_outlasts_a_restart_until_its_end(make_service):
    def restarted():
        service.kill()
        return Person(service.start().client())

    service = make_service().start()
    taken = Person(service.client()).take_control(ttlSeconds=3600)
    person = restarted()
    assert person.client.json("GET", "/v1/control") == {name: taken[name] for name in ("holder", "by", "until")}
    service.client("DRIVE_TOKEN").refused("human_active", "key", target="desktop", key="shift")
    person.take_control(ttlSeconds=2)
    person = restarted()
    eventually(lambda: person.holder() == "agent")
    assert restarted().holder() == "agent"

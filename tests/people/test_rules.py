"""A denied application, on a machine that otherwise has full access."""

import pytest

from harness import mcp_client
from harness.calls import open_act
from harness.client import Client
from harness.service import Service
from harness.waiting import eventually
from people.supervising import RIGHT, running

ANY_INPUT = ("key_down", "key_up", "press", "release", "scroll", "motion", "clicked")
EDITOR = {"role": "textbox"}


@pytest.fixture(scope="module")
def service():
    with Service(DENY="vault, Thunar", ALLOW="Vault", ASK="Notes").running() as service:
        yield service


@pytest.fixture
def vault(open_app):
    return open_app("Vault", "left=1050")


def test_ask_does_not_apply_under_full_access(agent, probe, person):
    agent.act("type", text="free")
    assert probe.state()["text"] == "free" and person.pending(agent) == []


def test_nothing_reads_or_drives_a_denied_application(agent, vault, person):
    here, named, before = vault.at("button"), {"window": "Vault"}, vault.window()
    calls = [(action, here) for action in ["click", "double_click", "right_click", "move", "mouse_down"]]
    calls += [(f"{verb}_window", named) for verb in ["focus", "minimize", "maximize", "restore", "close"]]
    calls += [(action, fields) for action in ["read_a11y", "read_text"] for fields in [{}, named]]
    calls += [(action, {"element": EDITOR}) for action in ["find", "focus", "click", "screenshot", "scroll"]]
    calls += [("type", {"text": "x", **fields}) for fields in [{}, named, here, {"element": EDITOR}]]
    calls += [
        ("type", {"text": "x", "delivery": "background", **named}),
        ("fill", {"value": "x", "element": EDITOR, "delivery": "background", **named}),
        ("fill", {"value": "x", **vault.at("editor")}),
        ("key", {"key": "a"}),
        ("batch", {"steps": [{"action": "key_down", "key": "shift"}]}),
        ("scroll", {"direction": "down", **here}),
        ("drag", {"from": here, "to": vault.at("pad")}),
        ("invoke_menu", {"path": ["File"]}),
        ("move_window", {"x": 0, "y": 50}),
        ("screenshot", named),
        ("wait_for_text", {"text": "x"}),
        ("wait", {"until": EDITOR}),
    ]
    for action, fields in calls:
        result = agent.send(action, **fields)
        assert result.code == "app_denied" and not result.error["details"].get("sent"), (action, fields, result.text)
        assert result.error["details"]["application"] == "Vault"
    assert vault.events(*ANY_INPUT) == [] and vault.window() == before and person.pending(agent) == []
    assert {step["status"] for step in agent.steps()} == {"refused"}
    assert agent.act("screenshot").pictures


def test_a_denied_application_is_not_launched(agent):
    for name in ["thunar", "File Manager"]:
        agent.refused("app_denied", "launch_app", app=name)
    assert agent.windows() == []


def test_pointer_input_goes_by_the_window_under_the_point_and_keys_by_the_focus(agent, probe, vault, person):
    agent.refused("app_denied", "type", text="no")
    agent.refused("app_denied", "click", modifiers=["alt"], **probe.at("button"))
    agent.act("click", **probe.at("button"))
    agent.act("type", text="yes")
    agent.refused("app_denied", "click", **vault.at("button"))
    assert len(probe.events("clicked")) == 1 and probe.state()["text"] == "yes" and vault.events() == []


def test_a_window_that_covers_another_decides(agent, probe, open_app):
    cover = open_app("Vault")
    agent.refused("app_denied", "click", **probe.at("button"))
    agent.act("click", window="Notes", **probe.at("button"))
    assert len(probe.events("clicked")) == 1 and cover.events() == []


def test_a_menu_belongs_to_its_application_wherever_it_lies(agent, open_app, person):
    notes, vault = open_app("Notes", "left=1010"), open_app("Vault")
    x, y = vault.point("editor", 190)
    over_notes = {"x": x + 60, "y": y + 40, "frame": "screen"}
    assert over_notes["x"] > notes.window()["bounds"]["x"]
    look = lambda: person.client.act("screenshot", target="desktop", scale=1).image.getpixel((x + 60, y + 40))  # noqa: E731
    pad = look()
    person.click([x, y], RIGHT)
    eventually(lambda: look() != pad)
    vault.forget()
    agent.refused("app_denied", "click", **over_notes)
    agent.refused("app_denied", "key", key="Down")
    assert vault.events() == [] and notes.events() == []


def test_a_drag_that_would_end_in_it_never_starts(agent, vault, probe):
    start, end = probe.at("pad"), vault.at("pad")
    agent.refused("app_denied", "drag", **{"from": start, "to": end})
    agent.refused("app_denied", "drag", **{"from": start, "waypoints": [end], "to": probe.at("pad", 30)})
    assert probe.events(*ANY_INPUT) == [] and vault.events(*ANY_INPUT) == []


@pytest.mark.parametrize(
    "action, fields", [("type", {"text": "one\ntwo"}), ("key", {"key": "enter", "repeat": 3})], ids=["type", "key"]
)
def test_keys_stop_when_an_enter_brings_it_up(agent, vault, open_app, action, fields):
    notes = open_app("Notes", f"enter=xdotool windowactivate --sync {vault.window()['id']}")
    details = agent.refused("app_denied", action, **fields).error["details"]
    assert details["sent"] and details.get("typed") == (4 if action == "type" else None)
    assert notes.state()["text"] == ("one\n" if action == "type" else "\n") and vault.keys() == []
    assert agent.steps()[-1]["status"] == "failed", "a refused step is one that did nothing"


def test_each_step_of_a_batch_is_judged_and_its_keys_are_let_go(agent, vault, probe):
    steps = [{"action": "type", "text": "a"}, {"action": "key_down", "key": "shift"}]
    steps += [{"action": "click", **vault.at("button")}, {"action": "type", "text": "b"}]
    assert agent.refused("app_denied", "batch", steps=steps)["completed"] == 2
    state = probe.state()
    assert (state["text"], state["held"], vault.events()) == ("a", [], [])


def test_a_queued_act_is_not_given_to_an_application_that_came_up_meanwhile(agent, open_app):
    mail, notes = open_app("Mail", "left=1050"), open_app("Notes")
    steps = [{"action": "wait", "until": {"title": "Go on"}, "durationMs": 30_000}]
    steps += [{"action": "focus_window", "window": "Mail"}]
    with open_act(agent, "batch", steps=steps) as first:
        running(agent, 2)
        with open_act(agent, "type", text="for notes") as second:
            running(agent, 3)
            agent.shell(f"xdotool set_window --name 'Go on' {notes.window()['id']}")
            assert not first.answer()["isError"]
            assert second.answer()["error"]["code"] == "focus_changed"
    assert mail.keys() == [] and notes.keys() == []


def test_what_an_act_reports_holds_nothing_of_its_tree(person, probe, vault):
    agent = person.client.in_new_session(defaults={"target": "desktop"}, record=True)
    with person.hands() as hands:
        hands.text("the combination")
        hands.flush()
    person.hand_back()
    agent.act("screenshot")
    agent.refused("app_denied", "click", **vault.at("editor"))
    assert "focus" not in agent.act("move", **probe.at("pad"), verify=True)["after"]
    assert vault.state()["text"] == "the combination"
    assert "combination" not in str(agent.steps()) and "textbox" not in str(agent.steps())
    agent.json("POST", f"/v1/sessions/{agent.session}/end", json={})


def test_mcp_and_replay_pass_the_same_gates(agent, open_app, person):
    notes = open_app("Notes")
    agent.act("type", text="again")
    agent.json("POST", f"/v1/sessions/{agent.session}/end", json={})
    vault, other = open_app("Vault"), Client(agent.url, agent.token)
    replayed = other.json("POST", "/v1/replay", json={"session": agent.session})
    assert replayed["difference"]["actual"] == "app_denied"
    with mcp_client.connected(other) as mcp:
        result = mcp.use("type", target="desktop", text="x")
    assert result.is_error and "denied" in result.content[0].text
    assert vault.events() == [] and notes.state()["text"] == "again"


@pytest.mark.parametrize("vendor", ["anthropic", "openai", "gemini"])
def test_a_vendors_turn_passes_the_same_gates(agent, vault, vendor):
    turn = {
        "anthropic": {
            "content": [{"type": "tool_use", "id": "t", "name": "computer", "input": {"action": "key", "text": "a"}}]
        },
        "openai": {"output": [{"type": "computer_call", "call_id": "c", "actions": [{"type": "type", "text": "a"}]}]},
        "gemini": {"parts": [{"functionCall": {"name": "key_combination", "args": {"keys": "a"}}}]},
    }[vendor]
    assert agent.json("POST", f"/v1/providers/{vendor}", json=turn)["deskhand"]["error"]["code"] == "app_denied"
    assert vault.events() == []

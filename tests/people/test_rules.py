"""A denied application, on a machine that otherwise has full access."""

import pytest

from harness.waiting import eventually
from people.supervising import RIGHT

ANY_INPUT = ("key_down", "key_up", "press", "release", "scroll", "motion", "clicked")
EDITOR = {"role": "textbox"}


@pytest.fixture(scope="module")
def machine_settings():
    return {"DENY": "vault, Thunar", "ALLOW": "Vault"}


@pytest.fixture
def vault(open_app):
    return open_app("Vault", "left=1050")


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


@pytest.mark.parametrize(
    "action, fields", [("type", {"text": "one\ntwo"}), ("key", {"key": "enter", "repeat": 3})], ids=["type", "key"]
)
def test_keys_stop_when_an_enter_brings_it_up(agent, vault, open_app, action, fields):
    notes = open_app("Notes", f"enter=xdotool windowactivate --sync {vault.window()['id']}")
    details = agent.refused("app_denied", action, **fields).error["details"]
    assert details["sent"] and details.get("typed") == (4 if action == "type" else None)
    assert notes.state()["text"] == ("one\n" if action == "type" else "\n") and vault.keys() == []
    assert agent.steps()[-1]["status"] == "failed", "a refused step is one that did nothing"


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

"""A Tk program has no tree at all."""

import pytest

from harness.scenes import Parcels, await_text, only, rows, seen
from harness.trees import Form


@pytest.fixture
def parcels(desktop):
    program = Parcels(desktop)
    await_text(desktop, "Nothing booked yet")
    yield program
    program.close()


def book(desktop):
    desktop.act("type", ref=only(desktop.act("read_scene"), shape="box")["ref"], text="Ada Byron")
    for text in ("Tallinn", "Insure it", "Book"):
        desktop.act("click", **seen(text))
    await_text(desktop, "Send one parcel to Ada Byron?")
    desktop.act("click", **seen("Go ahead"))
    await_text(desktop, "Booking 4172 is confirmed")
    for text in ("Parcel", "Print label"):
        desktop.act("click", **seen(text))


def test_a_task_is_done_by_ocr_alone(desktop, parcels):
    assert "read_scene" in desktop.act("read_a11y").text
    book(desktop)
    parcels.got("printed")
    assert parcels.received() == {"booked": {"to": "Ada Byron", "city": "Tallinn", "insured": True}, "printed": True}


def test_the_scene_lists_text_under_its_panels(desktop, parcels):
    scene, window = desktop.act("read_scene"), parcels.window()["bounds"]
    assert scene.text.startswith(f'Application "Parcels", window "{parcels.title}", {window["width"]}x')
    panels = {}
    for node in scene["nodes"]:
        if node["depth"] == 0:
            inside = panels.setdefault(node["shape"], [])
        elif node["source"] == "ocr":
            inside.append(node["name"])
    assert panels["sidebar"] == ["Inbox", "Archive", "Help"]
    assert panels["footer"] == ["Nothing booked yet"]
    assert panels["body"][:-1] == [
        "Recipient:",
        "Lisbon",
        "Oslo",
        "Tallinn",
        "Zagreb",
        "Insure it",
        "Book",
        "Book later",
        "Help",
    ]
    assert all(node["role"] == node["name"] == "" for node in rows(scene, source="visual"))
    inbox = only(scene, name="Inbox")["bounds"]
    assert f"at {inbox['x'] - window['x']},{inbox['y'] - window['y']}" in scene.text
    assert scene["nodes"] == desktop.act("read_scene")["nodes"]

    region = {"x": inbox["x"] - 10, "y": inbox["y"] - 10, "width": 100, "height": 34}
    assert [node["name"] for node in rows(desktop.act("read_scene", region=region), source="ocr")] == ["Inbox"]
    assert desktop.act("read_scene", limit=2)["truncated"]


def test_a_checkbox_shows_its_state(desktop, parcels):
    check = only(desktop.act("read_scene"), shape="check", checked=False)
    desktop.act("click", ref=check["ref"])
    only(desktop.act("read_scene"), shape="check", checked=True)
    desktop.refused("stale_ref", "click", ref=check["ref"])


def test_a_repeated_label_is_ambiguous_until_a_panel_is_named(desktop, parcels):
    refusal = desktop.refused("ambiguous", "click", **seen("Help"))
    assert len(refusal.error["details"]["candidates"]) == 2
    scene = desktop.act("read_scene")
    desktop.act("click", **seen("Help", within={"ref": only(scene, shape="sidebar")["ref"]}))
    parcels.got("side", "Help")
    assert "help" not in parcels.received_up_to_now()
    desktop.act("click", **seen("Help", within={"ref": only(scene, shape="body")["ref"]}))
    parcels.got("help")


def test_what_is_not_there_is_not_guessed(desktop, parcels):
    for text in ("Boo", "Archives", "Look"):
        refusal = desktop.refused("no_match", "click", element={"text": text, "ocr": True}, waitMs=0)
    assert refusal.error["details"]["nearest"][0]["name"] == "Book"
    desktop.refused("no_match", "click", element={"name": "later", "ocr": True}, waitMs=0)
    desktop.refused("invalid_request", "click", element={"role": "button", "text": "Book", "ocr": True})
    desktop.refused("unsupported", "fill", **seen("Recipient"), value="Ada")
    assert parcels.received_up_to_now() == {}


def test_a_click_behind_a_dialog_is_refused(desktop, parcels):
    desktop.act("click", **seen("Book"))
    await_text(desktop, "Go ahead")
    desktop.act("move_window", window="Sure?", x=1100, y=200)
    await_text(desktop, "Book later")
    for where in ({}, {"window": parcels.title}):
        refusal = desktop.refused("not_actionable", "click", **seen("Book later") | {"waitMs": 0}, **where)
        assert "Sure?" in refusal.error["details"]["coveredBy"]
    desktop.act("click", **seen("Cancel"))
    desktop.act("click", **seen("Book later"))
    parcels.got("later")


def test_a_ref_follows_its_window_from_under_another(desktop, parcels):
    later = only(desktop.act("read_scene"), name="Book later")
    desktop.act("move_window", window=parcels.title, x=100, y=100)
    cover = Form(desktop, "gtk3")
    desktop.act("move_window", window=cover.title, x=270, y=100)
    hidden = desktop.act("read_scene", window=parcels.title)
    assert "covers part of it" in hidden.text
    assert {"Inbox", "Archive"} <= {node["name"] for node in hidden["nodes"]}
    over = cover.window()["bounds"]
    places = [node["bounds"] for node in rows(hidden, source="ocr")]
    assert not [it for it in places if 0 < it["x"] - over["x"] < over["width"] and it["y"] < over["y"] + over["height"]]
    desktop.act("click", ref=later["ref"])
    parcels.got("later")
    cover.close()
    desktop.act("minimize_window", window=parcels.title)
    desktop.refused("not_actionable", "read_scene", window=parcels.title)


def test_clicks_on_refs_are_replayed(service):
    desktop = service.client().in_new_session(defaults={"target": "desktop"})
    first = Parcels(service.client())
    await_text(desktop, "Nothing booked yet")
    scene = desktop.act("read_scene")
    for node in (only(scene, name="Book later"), rows(scene, name="Help")[0]):
        desktop.act("click", ref=node["ref"])
    first.got("side", "Help")
    steps = desktop.json("GET", f"/v1/sessions/{desktop.session}/steps")["steps"]
    assert [step["hits"][0].get("ocr") for step in steps if step["action"] == "click"] == [True, None]
    first.close()

    second = Parcels(service.client(), title=first.title)
    assert service.client().json("POST", "/v1/replay", json={"session": desktop.session})["ok"]
    second.got("side", "Help")
    assert second.received() == {"later": True, "side": "Help"}
    second.close()

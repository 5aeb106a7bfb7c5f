"""Refs, names, and what an act reports, in a native application."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.calls import open_act
from harness.client import Client
from harness.trees import labels, named, ref_of
from harness.waiting import eventually


def test_a_ref_stays_with_its_element_and_a_diff_shows_the_rest(desktop, form):
    first = desktop.act("read_a11y")
    go = next(node["ref"] for node in first["nodes"] if node["name"] == "Go")
    desktop.act("click", element={"name": "Insert"})
    changes = desktop.act("read_a11y", diff=True)["changes"]
    assert [change["node"]["name"] for change in changes if change["change"] == "added"] == ["Inserted"]
    assert desktop.act("read_a11y", diff=True)["changes"] == []
    desktop.act("click", ref=go)
    form.got("Go")


def test_a_ref_into_a_recycled_row_is_stale(desktop, form):
    delete = ref_of(desktop, "button", "Delete")
    desktop.act("click", element={"name": "Recycle"})
    desktop.refused("stale_ref", "click", ref=delete)
    assert "Deleted" not in form.received_up_to_now()
    desktop.act("click", ref=ref_of(desktop, "button", "Delete"))
    form.got("Deleted", "Item 3")


def test_no_ref_is_given_out_again_after_a_restart(make_service):
    service, seen = make_service(), []
    for _ in range(2):
        client = service.start().client()
        client.act("launch_app", app="mousepad")
        for old in seen[:1]:
            client.refused("stale_ref", "click", ref=old)
        seen += [node["ref"] for node in client.act("read_a11y", target="desktop")["nodes"]]
        service.stop()
    assert len(seen) == len(set(seen)) > 10


def test_several_matches_are_numbered_and_none_gives_the_nearest(desktop, form):
    candidates = desktop.refused("ambiguous", "click", element={"name": "Delete"}).error["details"]["candidates"]
    assert [(each["nth"], each["description"][-8:]) for each in candidates] == [
        (n + 1, f'"Item {n}"') for n in range(3)
    ]
    desktop.act("click", element={"name": "Delete", "nth": 3})
    form.got("Deleted", "Item 2")
    nearest = desktop.refused("no_match", "click", element=named("button", "Recicle"), waitMs=0).error["details"][
        "nearest"
    ]
    assert len(nearest) == 3 and nearest[0]["name"] == "Recycle"


def test_a_search_that_had_to_stop_says_so(make_service):
    client = make_service(MAX_TREE_NODES=10).start().client()
    client.act("launch_app", app="thunar")
    client.refused("tree_incomplete", "click", target="desktop", element={"name": "No such thing"}, waitMs=0)
    assert client.act("read_a11y", target="desktop")["truncated"]


def test_the_options_of_a_read(desktop, form):
    assert ("text", "deep.txt") in labels(desktop.act("read_a11y", depth=2))
    assert ("button", "Row 59") in labels(desktop.act("read_a11y", all=True))
    assert [name for _, name in labels(desktop.act("read_a11y", root={"role": "list"}))] == [
        "",
        "Apple",
        "Pear",
        "Plum",
    ]
    cut = desktop.act("read_a11y", limit=3)
    assert (len(cut["nodes"]), cut["truncated"], "find" in cut.text) == (3, True, True)
    assert "depth" in desktop.act("read_a11y", depth=99)["notes"][0]
    desktop.act("screenshot", scale=0.5)
    line = next(line for line in desktop.act("read_a11y", points=True).text.splitlines() if '"Go"' in line)
    x, y = map(int, line.split("@")[1].split(","))
    desktop.act("click", x=x, y=y)
    form.got("Go")


def test_two_windows_with_one_title_are_told_apart_by_id(desktop, form):
    first = form.window()["id"]
    desktop.act("click", element={"name": "Twin"})
    twin = eventually(lambda: [window["id"] for window in desktop.windows() if window["id"] != first])[0]
    desktop.shell(f"xprop -id {twin} -remove _NET_WM_PID")
    desktop.refused("ambiguous", "read_a11y", window=form.title)
    assert labels(desktop.act("read_a11y", window=twin))[1:] == [("button", "Only in the twin")]
    assert ("button", "Only in the twin") not in labels(desktop.act("read_a11y", window=first))
    assert ("button", "Only in the twin") in labels(desktop.act("read_a11y", window=first, scope="app"))


def test_a_frozen_application_is_named_and_holds_nothing_else_up(desktop, form):
    window = form.window()
    os.kill(window["pid"], signal.SIGSTOP)
    try:
        assert window["app"] in desktop.refused("timeout", "read_a11y", timeoutMs=60_000).text
        assert desktop.act("screenshot").pictures
        assert not desktop.act("key", key="a")["after"]["settled"]
    finally:
        os.kill(window["pid"], signal.SIGCONT)
    form.got("Name:", "a")
    assert ("button", "Go") in labels(desktop.act("read_a11y"))


def test_an_element_is_awaited_while_its_application_is_busy(desktop, form):
    window, go = form.window(), {"element": {"name": "Go"}, "waitMs": 30_000}
    os.kill(window["pid"], signal.SIGSTOP)
    try:
        for action, fields in [
            ("click", go | {"waitMs": 0}),
            ("click", go | {"timeoutMs": 5000}),
            ("wait", {"until": {"name": "Go", "gone": True}}),
            ("wait_for_text", {"text": "Go", "timeoutMs": 5000}),
        ]:
            assert desktop.refused("timeout", action, **fields).error["details"]["app"] == window["app"]
        with open_act(desktop, "click", **go) as click:
            # By then the click has been left unanswered too.
            for _ in range(2):
                desktop.refused("timeout", "read_a11y")
            os.kill(window["pid"], signal.SIGCONT)
            assert click.answer()["structuredContent"]["ok"]
    finally:
        os.kill(window["pid"], signal.SIGCONT)
    form.got("Go")


@pytest.mark.parametrize(
    ("role", "name", "first", "second"),
    [("textbox", "Name:", "a", ""), ("slider", "Volume", 40, 50), ("combobox", "Fruit", "Plum", "Pear")],
)
def test_a_fill_that_keeps_its_application_busy_was_sent_and_is_awaited(desktop, form, role, name, first, second):
    element = named(role, name)
    with form.stalling():
        error = desktop.refused("timeout", "fill", element=element, value=first).error
        assert (error["details"]["sent"], error["details"]["app"]) == (True, form.window()["app"])
        form.got(name, first)
    with ThreadPoolExecutor() as pool, form.stalling():
        sender = Client(desktop.url, desktop.token, desktop.session)
        filled = pool.submit(sender.act, "fill", element=element, value=second, waitMs=30_000, timeoutMs=60_000)
        form.got(name, second)
        # By then the fill has been left unanswered for longer than a read is.
        for _ in range(2):
            desktop.refused("timeout", "read_a11y")
    assert filled.result()["value"] == second


def test_a_program_without_a_tree_says_so(desktop):
    job = desktop.exec("exec xlogo", background=True)["id"]
    eventually(desktop.windows)
    assert "screenshot" in desktop.act("read_a11y", window="xlogo").text
    assert desktop.act("key", key="a", window="xlogo", verify=True)["verdict"] == "unknown"
    desktop.json("DELETE", f"/v1/exec/{job}")


def test_verify_and_after_say_what_happened(desktop, form):
    assert desktop.act("click", element={"name": "Go"}, verify=True)["verdict"] == "unchanged"
    switched = desktop.act("fill", element=named("switch", "Power"), value=True, verify=True, settleMs=3000)
    form.got("Power")
    assert switched["verdict"] == "changed"
    assert any("checked" in change["node"]["states"] for change in switched["changes"])
    eventually(lambda: desktop.act("focus", element={"name": "Agree"})["after"].get("focus") == 'checkbox "Agree"')
    assert "Agree" not in form.received_up_to_now()


def test_a_window_that_comes_to_the_front_meanwhile_stops_the_act(desktop, form, make_form):
    other = Client(desktop.url, desktop.token, desktop.session)
    behind, locked = form, ref_of(desktop, "button", "Locked")
    make_form()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(other.send, "click", ref=locked, waitMs=30_000)
        # A ref's window is raised only once the element is found.
        eventually(lambda: behind.window()["focused"])
        make_form()
        assert waiting.result().code == "focus_changed"


def test_background_acts_leave_pointer_focus_and_stacking(desktop, form, make_form):
    front = make_form()

    def scene():
        windows = [(each["id"], each["focused"]) for each in desktop.windows()]
        return desktop.act("cursor_position")["screen"], windows, front.received()

    before, behind = scene(), {"window": form.title, "delivery": "background"}
    assert desktop.act("click", element={"name": "Go"}, **behind)["pattern"] == "Action.click"
    desktop.act("key", key="x", **behind)
    form.got("Name:", "x")
    assert desktop.act("type", element={"name": "Name"}, text="漢", **behind)["after"]["changed"]
    desktop.act("fill", element={"name": "Agree"}, value=True, **behind)
    assert desktop.act("click", element={"name": "Pear", "within": {"role": "list"}}, **behind)["via"] == "pointer"
    form.got("Basket", [1])
    assert form.received().items() >= {"Go": True, "Name:": "x漢", "Agree": True}.items()
    assert scene() == before
    launched = desktop.act("launch_app", app="mousepad", delivery="background")["window"]
    assert not launched["focused"] and desktop.windows()[0]["title"] == front.title
    desktop.act("close_window", window=launched["id"])


def test_waits_say_which_condition_held(desktop, form):
    desktop.act("fill", element={"name": "Name"}, value="ready")
    assert desktop.act("wait", until={"name": "Name", "value": "ready", "title": "absent"})["condition"] == "element"
    assert desktop.act("wait", until={"name": "Absent", "title": form.title})["condition"] == "title"
    desktop.act("wait", until={"name": "Delete", "count": 3})
    desktop.refused("timeout", "wait", until={"name": "Go", "gone": True}, durationMs=100)
    desktop.act("click", element={"name": "Recycle"}, settleMs=0)
    desktop.act("wait_for_text", text="item 5")
    desktop.act("wait_for_text", text="Item 0", gone=True)


def test_a_wait_s_remedy_names_the_field_that_lengthens_it(desktop):
    assert "durationMs" in desktop.refused("timeout", "wait", until={"title": "Absent"}, durationMs=10).error["remedy"]


def test_pixels_that_go_to_the_other_target_than_the_last_picture_s_get_a_note(api, web):
    api.act("navigate", url=web.page("Hello"), capture=True)
    api.act("screenshot", target="desktop")
    assert 'target: "desktop"' in api.act("click", x=5, y=5)["notes"][0]

"""The same acts by name in GTK 3, GTK 4 and Qt."""

from harness.trees import labels, named


def test_the_first_read_has_the_controls_and_clicks_hit_off_the_origin(desktop, any_form):
    desktop.act("move_window", x=700, y=90)
    read = desktop.act("read_a11y")
    assert {("textbox", "Name:"), ("checkbox", "Agree"), ("slider", "Volume"), ("button", "Go")} <= set(labels(read))
    assert ("text", "Name:") not in labels(read)
    assert ("button", "Row 59") not in labels(read)
    assert desktop.act("click", element=named("push button", " GO "))["via"] == "pointer"
    any_form.got("Go")


def test_fill_sets_each_kind_of_control_and_reads_it_back(desktop, any_form):
    for role, name, value in [
        ("textbox", "Name:", "é漢🙂"),
        ("slider", "Volume", 40),
        ("spinbutton", "Count", 7),
        ("checkbox", "Agree", True),
        ("combobox", "Fruit", "Plum"),
    ]:
        assert desktop.act("fill", element=named(role, name), value=value)["value"] == value
        any_form.got(name, value)
    assert desktop.act("fill", element={"role": "list"}, value=["Apple", "Plum"])["value"] == ["Apple", "Plum"]
    any_form.got("Basket", [0, 2])


def test_a_value_that_does_not_take_is_an_error(desktop, any_form):
    assert "truncated it" in desktop.refused("not_actionable", "fill", element={"name": "Short"}, value="abcdef").text
    assert "0 to 100" in desktop.refused("invalid_request", "fill", element={"name": "Volume"}, value=101).text
    assert "fill" in desktop.refused("not_actionable", "click", element={"name": "Volume"}).text
    assert "Volume" not in any_form.received_up_to_now()


def test_a_password_is_never_shown(desktop, any_form):
    replies = [desktop.act("fill", element={"name": "Password"}, value="hunter2", verify=True)]
    any_form.got("Password:", "hunter2")
    secret = desktop.act("type", element={"name": "Name"}, text="swordfish", secret=True, verify=True)
    assert "swordfish" not in f"{secret} {secret.text}"
    replies += [desktop.act("read_a11y", all=True), desktop.act("read_text")]
    assert all("hunter2" not in f"{reply} {reply.text}" for reply in replies)
    assert desktop.act("find", element={"text": "hunter2"})["nodes"] == []


def test_typing_goes_to_the_end_of_the_named_field(desktop, any_form):
    desktop.act("fill", element={"name": "Name"}, value="one ")
    desktop.act("click", element={"name": "Go"})
    typed = desktop.act("type", element={"name": "Name"}, text="два 三")
    any_form.got("Name:", "one два 三")
    assert typed["window"]["title"] == any_form.title


def test_what_is_scrolled_away_is_scrolled_to(desktop, any_form):
    for name in ["Row 47", "Row 2"]:
        desktop.act("click", element=named("button", name))
        any_form.got(name)


def test_a_disabled_button_is_refused(desktop, any_form):
    desktop.act("wait", until={"name": "Locked", "states": ["disabled"]}, durationMs=10_000)
    refusal = desktop.refused("not_actionable", "click", element={"name": "Locked"}, waitMs=0)
    assert (refusal.error["details"]["waitingFor"], refusal.error["details"]["sent"]) == ("disabled", False)


def test_a_modal_dialog_that_accessibility_opened_can_be_read_and_answered(desktop, any_form):
    pressed = desktop.act("click", element={"name": "Ask"}, delivery="background", settleMs=3000)
    assert pressed["via"] == "a11y"
    desktop.act("wait", until=named("button", "Yes"), durationMs=10_000)
    assert desktop.act("move", element={"name": "Yes"})["after"]["dialog"] == "Sure?"
    assert "Sure?" in desktop.refused("not_actionable", "click", element={"name": "Go"}, waitMs=0).text
    desktop.act("click", element={"name": "Yes"}, delivery="background")
    any_form.got("Answer")


def test_a_cell_beside_a_gtk_trees_expanders_is_where_it_is_drawn(desktop, make_form):
    form = make_form("outline")
    for nth, name in [(1, "Fruit"), (2, "Pear")]:
        desktop.act("click", element={"role": "checkbox", "nth": nth})
        form.got(name)


PRINTS_ITS_RENDERER = """
import gi
gi.require_version("Gtk", "4.0")
from gi.repository import Gtk
window = Gtk.Window()
Gtk.Widget.realize(window)
print(window.get_renderer().__gtype__.name)
"""


def test_gtk_4_emulates_no_gpu(desktop):
    assert desktop.shell("/usr/bin/python3", stdin=PRINTS_ITS_RENDERER) == "GskCairoRenderer\n"


def test_words_are_selected_and_the_caret_is_placed(desktop, any_form):
    field = {"name": "Name"}
    desktop.act("fill", element=field, value="🙂 one two one")
    desktop.act("click", element={"name": "Go"})
    desktop.refused("ambiguous", "select_text", element=field, text="one")
    assert desktop.act("select_text", element=field, text="one", nth=2)["confirmed"]
    desktop.act("select_text", text="two")
    assert desktop.act("find", element=field)["nodes"][0]["selection"] == "two"
    desktop.act("type", text="2")
    desktop.act("select_text", text="one", nth=1, caret="after")
    desktop.act("type", text=",")
    any_form.got("Name:", "🙂 one, 2 one")

    desktop.act("fill", element={"name": "Password"}, value="hunter2")
    desktop.act("key", key="ctrl+a")
    assert "selection" not in desktop.act("find", element={"name": "Password"})["nodes"][0]
    desktop.refused("unsupported", "select_text", element={"name": "Password"}, text="hunter2")


def test_a_position_counts_from_the_corner_and_rows_show_their_details(desktop, any_form):
    rows = {node["name"]: node for node in desktop.act("read_a11y")["nodes"]}
    assert rows["Volume"]["range"] == rows["Count"]["range"] == [0, 100]
    # GTK 4 makes its options only when the list opens.
    assert rows["Fruit"].get("options") == (None if any_form.toolkit == "gtk4" else ["Apple", "Pear", "Plum"])
    go = rows["Go"]["bounds"]
    desktop.act("click", element={"name": "Go"}, position={"x": 3, "y": 5})
    any_form.got("Go")
    assert desktop.shell("xdotool getmouselocation").startswith(f"x:{go['x'] + 3} y:{go['y'] + 5} ")
    desktop.refused("out_of_bounds", "click", element={"name": "Go"}, position={"x": go["width"], "y": 0})

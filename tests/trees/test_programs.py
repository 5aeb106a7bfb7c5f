"""Whole tasks in real programs, by names alone."""

import pytest

from harness.trees import labels, named, step, until
from harness.waiting import eventually, eventually_equal


@pytest.fixture
def service(make_service):
    """Programs keep state of their own, so each task gets a new machine."""
    return make_service().start()


def saved(desktop, path):
    return desktop.exec(f"cat {path}")["stdout"]


def test_mousepad_saves_into_a_new_folder(desktop):
    steps = [
        step("launch_app", app="mousepad"),
        {"action": "type", "element": {"role": "textbox"}, "text": "Grüße, 世界"},
        step("invoke_menu", path=["File", "Save As"]),
        step("click", "button", "Create Folder"),
        step("fill", "textbox", "Folder Name", value="Letters"),
        step("click", "button", "Create"),
        until(role="button", name="Letters"),
        step("fill", "textbox", "Name", value="note.txt"),
        step("click", "button", "Save"),
        until(title="note.txt"),
    ]
    desktop.act("batch", steps=steps)
    eventually_equal(lambda: saved(desktop, "Letters/note.txt"), "Grüße, 世界")


def test_menus_belong_to_the_window_and_enter_submits_a_dialog(desktop):
    desktop.act("launch_app", app="mousepad")
    desktop.act("type", text="hello")
    nearest = desktop.refused("no_match", "invoke_menu", path=["File", "Safe As"]).error["details"]["nearest"]
    assert nearest[0]["name"].startswith("Save As")
    desktop.act("right_click", element={"role": "textbox"})
    desktop.act("wait", until=named("menuitem", "Select All"), durationMs=10_000)
    desktop.act("key", key="Escape")
    desktop.act(
        "batch", steps=[step("click", "menu", "File"), step("click", "menuitem", "Save As"), until(title="Save As")]
    )
    desktop.act("type", window="Save As", text="typed.txt\n")
    eventually_equal(lambda: saved(desktop, "typed.txt"), "hello")


def test_thunar_renames_a_file_and_drags_it_into_a_folder(desktop):
    desktop.put("work/old.txt", "contents")
    desktop.put("work/archive/.keep", "")
    steps = [
        step("launch_app", app="thunar", open=["work"]),
        {"action": "click", "element": {"name": "old.txt"}, "waitMs": 20_000},
        step("invoke_menu", path=["Edit", "Rename"]),
        until(title="Rename"),
        {"action": "fill", "element": {"role": "textbox", "text": "old.txt"}, "value": "new.txt"},
        step("click", "button", "Rename"),
        until(role="cell", name="new.txt"),
        {"action": "drag", "from": {"element": {"name": "new.txt"}}, "to": {"element": {"name": "archive"}}},
    ]
    desktop.act("batch", steps=steps)
    eventually_equal(lambda: saved(desktop, "work/archive/new.txt"), "contents")


def test_a_file_far_down_a_long_list_is_reached(desktop):
    desktop.shell("mkdir many; for n in $(seq 100 500); do echo $n > many/f$n.txt; done")
    desktop.act("launch_app", app="mousepad")
    steps = [
        step("invoke_menu", path=["File", "Open"]),
        step("click", "option", "Home"),
        step("double_click", "cell", "many"),
    ]
    desktop.act("batch", steps=[*steps, until(name="f100.txt")])
    assert ("cell", "f101.txt") in labels(desktop.act("read_a11y"))
    desktop.act("batch", steps=[step("double_click", "cell", "f432.txt"), until(title="f432.txt")])
    assert desktop.act("read_text", element={"role": "textbox"})["text"] == "432\n"


def test_the_terminal_is_readable(desktop):
    desktop.act("launch_app", app="xfce4-terminal")
    desktop.act("type", element={"role": "terminal"}, text="echo $((6 * 7))é\n")
    desktop.act("wait_for_text", text="42é")
    assert "\n42é\n" in desktop.act("read_text", element={"role": "terminal"})["text"]


def test_the_terminal_leaves_its_program_the_function_keys(desktop):
    desktop.act("launch_app", app="xfce4-terminal")
    desktop.act("type", element={"role": "terminal"}, text="echo $((6 * 7)); cat > keys\n")
    desktop.act("wait_for_text", text="42")
    for key in ["F1", "F10", "F11", "alt+f", "Enter"]:
        desktop.act("key", key=key)
    eventually_equal(lambda: saved(desktop, "keys"), "\x1bOP\x1b[21~\x1b[23~\x1bf\n")


def test_the_widget_factory_is_outlined_and_follows_its_pages(desktop):
    desktop.act("launch_app", app="gtk3-widget-factory")
    roles = {role for role, _ in labels(desktop.act("read_a11y"))}
    assert roles >= {
        "button",
        "checkbox",
        "radio",
        "switch",
        "slider",
        "spinbutton",
        "combobox",
        "tab",
        "row",
        "textbox",
    }
    assert desktop.act("click", element=named("radio", "Page 2"), verify=True)["verdict"] == "changed"
    desktop.act("wait", until={"name": "Andrea", "gone": True}, durationMs=10_000)


def test_a_qt_editor_saves_through_its_menu(desktop):
    steps = [
        step("launch_app", app="featherpad"),
        step("type", text="Qt é漢"),
        step("invoke_menu", path=["File", "Save As"]),
        step("fill", "textbox", "File name", value="qt.txt"),
        step("click", "button", "Save"),
    ]
    desktop.act("batch", steps=steps)
    eventually_equal(lambda: saved(desktop, "qt.txt").strip(), "Qt é漢")


def test_calc_saves_a_formula_as_csv(office):
    steps = [
        step("launch_app", app="LibreOffice Calc", timeoutMs=90_000),
        *(step("fill", "cell", cell, value=value) for cell, value in [("A1", 19), ("A2", 23), ("A3", "=A1+A2")]),
        step("invoke_menu", path=["File", "Save As"]),
        step("fill", "textbox", "Name", value="sum.csv"),
        step("click", "button", "Save"),
        {"action": "click", "element": {"role": "button", "text": "Use Text CSV"}, "waitMs": 20_000},
        step("click", "button", "OK"),
    ]
    assert office.act("batch", steps=steps)["steps"][3]["value"] == "42"
    eventually_equal(lambda: saved(office, "Documents/sum.csv"), "19\n23\n42\n")


def test_calc_keeps_a_value_with_line_breaks_in_its_own_cell(office):
    def cell(name):
        return office.act("find", element=named("cell", name))["nodes"][0].get("value")

    office.act("launch_app", app="LibreOffice Calc", timeoutMs=90_000)
    for name, value in [("A2", "below"), ("B1", "beside")]:
        office.act("fill", element=named("cell", name), value=value, waitMs=30_000)
    for value in ["two\nlines", "below\nbe", "teh second\n\nfourth", "a (b +\nc"]:
        assert office.act("fill", element=named("cell", "A1"), value=value)["value"] == value
    refused = office.refused("not_actionable", "fill", element=named("cell", "A1"), value="a\tb")
    assert refused.error["details"]["sent"] is False
    assert [cell("A2"), cell("B1")] == ["below", "beside"]


def test_calc_s_first_fill_goes_to_its_cell_while_another_window_has_the_focus(make_service):
    """A new profile opens with the tip of the day."""
    api = make_service().start().client().in_new_session(defaults={"target": "desktop"})
    api.shell("printf 'h1,h2\\n' >sheet.csv; soffice --headless --convert-to ods sheet.csv", timeoutMs=120_000)
    api.act("launch_app", app="LibreOffice Calc", open=["sheet.ods"], timeoutMs=90_000)
    api.front_window("Tip of the Day")
    sheet = {"window": "sheet.ods", "waitMs": 30_000}
    assert api.act("fill", element=named("cell", "A2"), value="12.50", **sheet)["value"] == "12.5"
    assert api.act("find", element=named("cell", "A1"), **sheet)["nodes"][0]["value"] == "h1"


def test_calc_s_errors_and_corrections_are_told_apart_from_failures(office):
    office.act("launch_app", app="LibreOffice Calc", timeoutMs=90_000)
    office.act("fill", element=named("cell", "B3"), value="below", waitMs=20_000)
    for value, shown in [("=sum(1;2)", "3"), ("=1/0", "#DIV/0!"), ("teh (c)", "teh (c)"), ("12.50", "12.5"), ("", "")]:
        assert office.act("fill", element=named("cell", "B2"), value=value, waitMs=20_000)["value"] == shown
    assert office.act("find", element=named("cell", "B3"))["nodes"][0]["value"] == "below"
    office.refused("not_actionable", "fill", element=named("cell", "B2"), value="02134")
    assert office.act("fill", element=named("cell", "B2"), value="'02134")["value"] == "02134"


def test_calc_shows_its_visible_cells_far_down(office):
    office.act("launch_app", app="LibreOffice Calc", timeoutMs=90_000)
    office.act("wait", until=named("cell", "A1"), durationMs=30_000)
    office.act("key", key="ctrl+Down")
    office.act("fill", element=named("cell", "B1048570"), value="far", waitMs=20_000, timeoutMs=60_000)
    cells = {node["name"]: node["value"] for node in office.act("read_a11y")["nodes"] if node["role"] == "gridcell"}
    assert cells["B1048570"] == "far" and "A1" not in cells

    office.act("fill", element=named("cell", "B1048571"), value="Needle42")
    office.act("key", key="ctrl+Home")
    office.act("wait", until=named("cell", "A1"), durationMs=30_000)
    wait = office.refused("timeout", "wait", until={"text": "Needle42", "gone": True}, durationMs=100)
    assert "Could not tell" in wait.text, wait.text


def test_writer_is_typed_into_and_read(office):
    office.act("launch_app", app="LibreOffice Writer", timeoutMs=90_000)
    office.act("type", element={"role": "textbox", "within": {"role": "document"}}, text="Dear 世界", waitMs=20_000)
    office.act("wait_for_text", text="Dear 世界")
    office.act("click", element={"name": "Bold"})
    eventually(lambda: office.act("find", element={"name": "Bold", "states": ["pressed"]})["nodes"])


def test_writer_s_menus_and_drop_downs_are_used_by_name(office):
    office.act("launch_app", app="LibreOffice Writer", timeoutMs=90_000)
    office.act("type", element={"role": "textbox", "within": {"role": "document"}}, text="Draft", waitMs=20_000)
    office.act("invoke_menu", path=["Edit", "Undo"])
    office.act("wait", until={"text": "Draft", "gone": True}, durationMs=10_000)
    office.act("invoke_menu", path=["Format", "Page Style"])
    office.act("batch", steps=[step("click", "tab", "Page"), step("fill", "combobox", "Format", value="A5")])
    assert office.act("find", element=named("spinbutton", "Width"))["nodes"][0]["value"] in ("5.83″", "14.80 cm")


def test_chromium_s_own_window_has_the_page_inside_it(desktop, web):
    page = "<label>City <input></label><div style='height:3000px'></div><button onclick='fetch(`/sent`)'>Send</button>"
    url = web.page(page)
    desktop.act("navigate", url=url)
    read = desktop.act("read_a11y")
    assert ("button", "Reload") in labels(read)
    assert ("textbox", "City") in labels(read) or "still be coming" in read.text, read.text
    desktop.act("fill", element=named("textbox", "City"), value="Köln", waitMs=20_000)
    assert desktop.evaluate("document.querySelector('input').value") == "Köln"
    assert desktop.act("click", element=named("button", "Send"))["after"]["url"] == url
    eventually(lambda: web.requests_to("/sent"))

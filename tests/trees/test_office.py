"""LibreOffice by names alone. A task is checked in the file that it saves."""

import io
import re
import zipfile

import pytest

from harness.trees import labels, named, step, until
from harness.waiting import eventually, eventually_equal


@pytest.fixture
def service(make_service):
    """LibreOffice keeps state of its own, so each test gets a new machine."""
    return make_service().start()


def launch(app, *files):
    return step("launch_app", app=f"LibreOffice {app}", timeoutMs=90_000, **({"open": list(files)} if files else {}))


def menu(*path):
    return step("invoke_menu", path=list(path))


def save_as(name):
    return [menu("File", "Save As"), step("fill", "textbox", "Name", value=name), step("click", "button", "Save")]


def drag(source, destination):
    return step("drag", **{"from": {"element": source}, "to": {"element": destination}})


def run(office, *steps):
    for each in steps:
        office.act(**each)


def unzipped(office, path):
    def parts():
        office.shell(f"/usr/bin/python3 -m zipfile -t {path}")
        with zipfile.ZipFile(io.BytesIO(office.get(path))) as archive:
            return {name: archive.read(name).decode(errors="replace") for name in archive.namelist()}

    return eventually(parts)


def cells(office, address, **fields):
    return [line.split("\t") for line in office.act("read_text", range=address, **fields)["text"].split("\n")]


def test_calc_imports_sorts_computes_charts_and_saves(office):
    office.put("stock.csv", "Item,Price,Count\npear,3,10\nfig,7,2\napple,2,5\n")
    sort_key = {"role": "combobox", "within": named("group", "Sort Key 1")}
    run(
        office,
        launch("Calc", "stock.csv"),
        step("click", "button", "OK"),
        until(role="cell", name="A1"),
        step("select_cells", range="A1:C4"),
        menu("Data", "Sort"),
        step("fill", element=sort_key, value="Price", waitMs=20_000),
        step("click", "button", "OK"),
        step("fill", "cell", "D1", value="Total"),
        step("fill", "cell", "D2", value="=PRODUCT(B2:C2)"),
        step("select_cells", range="D2:D4"),
        menu("Sheet", "Fill Cells", "Fill Down"),
        step("select_cells", range="A1:B4"),
        menu("Insert", "Chart"),
        step("click", "button", "Finish"),
        until(role="dialog", gone=True),
        step("click", "cell", "A30"),
        until(role="menuitem", name="Sheet"),
        *save_as("stock.xlsx"),
        step("click", element={"role": "button", "text": "Use Excel"}, waitMs=20_000),
    )
    parts = unzipped(office, "stock.xlsx")
    formulas = re.findall(r"<f[^>]*>(.*?)</f><v>(.*?)</v>", parts["xl/worksheets/sheet1.xml"])
    assert formulas == [("PRODUCT(B2:C2)", "10"), ("PRODUCT(B3:C3)", "30"), ("PRODUCT(B4:C4)", "14")]
    assert re.findall(r"<c:v>([a-z]+)</c:v>", parts["xl/charts/chart1.xml"]) == ["apple", "pear", "fig"]


def test_any_cell_is_filled_read_selected_and_dragged(office):
    def name_box():
        return office.act("find", element=named("combobox", "Name Box"))["nodes"][0]["value"]

    run(office, launch("Calc"), until(role="cell", name="A1"))
    for address, value in [("AZ90000", "far"), ("B200", "1234.5"), ("D200", "=SUM(B200:C200)"), ("B201", "=1/0")]:
        office.act("fill", element=named("cell", address), value=value, timeoutMs=60_000)
    run(
        office, step("select_cells", range="B200"), step("key", key="ctrl+shift+4"), step("select_cells", range="B2:C3")
    )
    in_view = office.act("find", element=named("cell", "C3"))["nodes"]

    shown = [["", "", "", ""], ["", "$1,234.50", "", "1234.5"], ["", "#DIV/0!", "", ""]]
    assert cells(office, "A199:D210") == shown
    assert cells(office, "D200", formulas=True) == [["=SUM(B200:C200)"]]
    assert cells(office, "AY90000:AZ90000") == [["", "far"]]
    assert (name_box(), office.act("find", element=named("cell", "C3"))["nodes"]) == ("B2:C3", in_view)
    office.refused("invalid_request", "select_cells", range="ZZZZ1")

    office.act("key", key="F2")
    eventually(lambda: office.act("find", element=named("button", "Accept", states=["onscreen"]))["nodes"])
    assert "may be errors: B201" in office.act("read_text", range="B200:B201").text
    office.refused("not_actionable", "select_cells", range="A1")
    office.act("key", key="Escape")

    office.act("click", element=named("columnheader", "C"))
    eventually_equal(name_box, "C1:C1048576")
    office.act("click", element=named("cell", "D200"))
    office.act("wait", until=named("textbox", "Input line", value="=SUM(B200:C200)"), durationMs=10_000)
    assert "B200:B201 is now selected" in office.act(**drag(named("cell", "B200"), named("cell", "B201"))).text
    assert "moved B200:B201 to F202:F203" in office.act(**drag(named("cell", "B200"), named("cell", "F202"))).text
    assert cells(office, "F202:F203") == [["$1,234.50"], ["#DIV/0!"]]


def test_frozen_panes_are_one_sheet_and_a_read_keeps_any_selection(office):
    def name_box():
        return office.act("find", element=named("combobox", "Name Box"))["nodes"][0]["value"]

    def selected():
        return [
            node["name"]
            for node in office.act("read_a11y")["nodes"]
            if node["role"] == "gridcell" and "selected" in node.get("states", [])
        ]

    run(office, launch("Calc"), until(role="cell", name="A1"), step("fill", "cell", "B1", value="=1/0"))
    run(office, step("select_cells", range="B2"), menu("View", "Freeze Rows and Columns"))
    for address in ["C1", "AC300", "A150", "AF1"]:
        office.act("fill", element=named("cell", address), value=address.lower(), timeoutMs=60_000)
        assert cells(office, address) == [[address.lower()]]
    assert ("gridcell", "AF1") in labels(office.act("read_a11y"))
    for header, whole in [(named("columnheader", "C"), "C1:C1048576"), (named("rowheader", "7"), "A7:XFD7")]:
        office.act("click", element=header)
        eventually_equal(name_box, whole)

    run(office, step("select_cells", range="D5"), step("click", "cell", "F7", modifiers=["ctrl"]))
    eventually_equal(selected, ["D5", "F7"])
    assert "could not have been put back" in office.act("read_text", range="B1:C1").text
    assert selected() == ["D5", "F7"]
    run(
        office,
        step("select_cells", range="D5:E6"),
        step("click", "button", "Merge and Center Cells"),
        step("click", "cell", "D5"),
    )
    assert cells(office, "B1:C1") == [["#DIV/0!", "c1"]]


def test_a_shift_click_on_a_far_cell_extends_the_selection_or_is_refused(office):
    def shift_click(address):
        return step("click", "cell", address, modifiers=["shift"], timeoutMs=60_000)

    def name_box():
        return office.act("find", element=named("combobox", "Name Box"))["nodes"][0]["value"]

    run(office, launch("Calc"), until(role="cell", name="A1"), step("click", "cell", "C3"), shift_click("BX500"))
    eventually_equal(name_box, "C3:BX500")
    office.refused("not_actionable", **shift_click("C900000") | {"waitMs": 0})
    assert name_box() == "C3:BX500"


def test_writer_finds_words_in_a_long_document_after_the_caret_has_jumped(office):
    office.shell("seq -f 'Line %g is here.' 1000 > long.txt")
    run(office, launch("Writer", "long.txt"), until(text="Line 1 is"))
    for key, repeat in [("ctrl+End", 1), ("ctrl+Home", 1), ("Page_Down", 12), ("ctrl+End", 1), ("ctrl+Home", 1)]:
        office.act("key", key=key, repeat=repeat)
    read = eventually(lambda: "Line 1 is" in (result := office.act("read_text")).text and result)
    assert "Line 20 is" in read.text or "as empty" in read.text
    for fields, line in [
        ({"text": "Line 20 is"}, "Line 20 is here."),
        ({"text": "Line", "nth": 900}, "Line 900 is here."),
    ]:
        office.act("select_text", caret="before", timeoutMs=120_000, **fields)
        run(office, step("key", key="shift+End"), step("key", key="ctrl+c"))
        eventually_equal(lambda: office.act("read_clipboard")["text"], line)


def test_writer_formats_replaces_and_exports(office):
    filler = "".join(f"Line {number}.\n" for number in range(150))
    office.put("report.txt", f"🙂 Report\nDue 31/12/2026.\n{filler}Sales grew in the northern region again.\n")
    run(
        office,
        launch("Writer", "report.txt"),
        until(text="Due 31"),
        step("select_text", text="northern region"),
        step("click", "button", "Bold"),
        step("select_text", text="Report", caret="before"),
        step("fill", "combobox", "Paragraph Style", value="Heading 1"),
        menu("Edit", "Find and Replace"),
        step("fill", "checkbox", "Regular expressions", value=True),
        step("fill", "combobox", "Find", value="([0-9]+)/([0-9]+)/([0-9]+)"),
        step("fill", "combobox", "Replace", value="$3-$2-$1"),
        step("click", "button", "Replace All"),
        until(text="2026-12-31"),
        step("select_text", text="Due", caret="after"),
        step("type", text=" on"),
        step("click", element=named("button", "Close", within=named("dialog", "Find and Replace"))),
        menu("File", "Export As", "Export Directly as PDF"),
        step("fill", "textbox", "Name", value="report.pdf"),
        step("click", "button", "Export"),
        until(role="dialog", gone=True),
        *save_as("report.odt"),
    )
    content = unzipped(office, "report.odt")["content.xml"]
    assert re.findall(r"<text:h [^>]*>(.*?)</text:h>", content) == ["🙂 Report"]
    # Typed text may get a span too, which only numbers the edit.
    bold = re.findall(r'style:name="(\w+)"[^>]*><[^>]*fo:font-weight="bold"', content)
    spans = re.findall(r'<text:span text:style-name="(\w+)">(.*?)</text:span>', content)
    assert [words for style, words in spans if style in bold] == ["northern region"]
    assert "Due on 2026-12-31." in office.act("read_text", path="report.pdf")["text"]

    assert "Could not tell" in office.refused("timeout", "wait", until={"text": "Line 90.", "gone": True}).text
    run(office, step("select_text", text="Line 90. Line 91"), step("key", key="ctrl+c"))
    eventually_equal(lambda: office.act("read_clipboard")["text"], "Line 90.\nLine 91")
    # Neither what is in view nor a part of "Line 100" counts first.
    assert "has 150" in office.refused("no_match", "select_text", text="Line", nth=151, waitMs=0).text
    for fields, line in [
        ({"text": "Line", "nth": 140}, "Line 139."),
        ({"text": "Line", "nth": 1}, "Line 0."),
        ({"text": "Line 10"}, "Line 10."),
    ]:
        run(
            office,
            step("select_text", caret="before", **fields),
            step("key", key="shift+End"),
            step("key", key="ctrl+c"),
        )
        eventually_equal(lambda: office.act("read_clipboard")["text"], line)


def test_impress_adds_slides_and_reorders_them(office):
    def titled(text):
        return step("fill", "textbox", "PresentationTitle", value=text)

    run(office, launch("Impress"), until(title="Select a Template"), step("key", key="Escape"), titled("One"))
    for number, title in enumerate(["Two", "Three", "Four"], 2):
        run(office, menu("Slide", "New Slide"), until(name=f"PageShape: Slide {number}"), titled(title))
    run(
        office,
        drag(named("option", "Slide 4"), named("option", "Slide 2")),
        drag(named("option", "Slide 1"), named("option", "Slide 3")),
        step("select_text", text="On", caret="after"),
        step("type", text="c"),
        step("click", "option", "Slide 1"),
        step("type", "textbox", "PresentationTitle", text="th"),
        *save_as("talk.odp"),
    )
    content = re.sub("</?text:span[^>]*>", "", unzipped(office, "Documents/talk.odp")["content.xml"])
    assert re.findall(r">(Once|Two|Three|Fourth)<", content) == ["Fourth", "Two", "Once", "Three"]

    # Dark lines, and not the white ones that are meant for a dark theme.
    icon = office.act("screenshot", element=named("button", "Find and Replace"), scale=1).image.convert("L")
    assert icon.getextrema()[0] < 80


def deck(count):
    spaces = {"office": "office", "draw": "drawing", "text": "text", "svg": "svg-compatible"}
    names = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in spaces.items())
    frame = '<draw:frame svg:x="2cm" svg:y="2cm" svg:width="20cm" svg:height="5cm"><draw:text-box><text:p>'
    pages = [f"{frame}Topic {number} draft</text:p></draw:text-box></draw:frame>" for number in range(1, count + 1)]
    body = "".join(f"<draw:page>{page}</draw:page>" for page in pages)
    kind = 'office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.presentation"'
    content = f"<office:body><office:presentation>{body}</office:presentation></office:body>"
    return f'<?xml version="1.0"?><office:document {names} {kind}>{content}</office:document>'


def saved_topics(office, path):
    content = unzipped(office, path)["content.xml"].replace("</text:p>", " ")
    return re.findall(r"Topic (\d+ \w+)", re.sub("<[^>]*>", "", content))


def test_impress_takes_keys_in_selected_text_and_a_drop_on_a_slide_that_is_cut_off(office):
    office.put("long.fodp", deck(24))
    run(
        office, launch("Impress", "long.fodp"), until(role="option", name="Slide 3"), step("click", "option", "Slide 3")
    )
    run(
        office,
        until(text="Topic 3"),
        step("select_text", text="draft"),
        step("key", key="Delete"),
        step("type", text="final"),
    )
    assert "Could not tell" in office.refused("timeout", "wait", until=named("option", "Slide 24", gone=True)).text
    last = len(office.act("find", element={"role": "option", "text": "Slide "})["nodes"])
    run(office, drag(named("option", "Slide 4"), named("option", f"Slide {last}")), *save_as("long.odp"))
    topics = [f"{number} {'final' if number == 3 else 'draft'}" for number in range(1, 25)]
    topics.insert(last - 1, topics.pop(3))
    assert saved_topics(office, "long.odp") == topics


def test_a_slide_takes_another_ones_place_from_any_side_in_the_slide_sorter(office):
    office.put("grid.fodp", deck(12))
    run(office, launch("Impress", "grid.fodp"), until(role="option", name="Slide 3"), menu("View", "Slide Sorter"))
    run(office, until(role="option", name="Slide 12"))
    topics = [f"{number} draft" for number in range(1, 13)]
    # In rows of four: along a row, down a column, down to the left, and up to the right.
    for source, destination in [(5, 7), (3, 11), (4, 10), (9, 3)]:
        run(office, drag(named("option", f"Slide {source}"), named("option", f"Slide {destination}")))
        topics.insert(destination - 1, topics.pop(source - 1))
    run(office, *save_as("grid.odp"))
    assert saved_topics(office, "grid.odp") == topics


def test_after_a_clean_no_recovery_is_offered(desktop):
    for _ in range(2):
        desktop.act("batch", steps=[launch("Writer")])
        desktop.front_window("Untitled 1")
        desktop.act("type", text="unsaved")
        desktop.json("POST", "/v1/clean")
        assert desktop.windows() == []

"""Selecting text, pointing at a position or an option, running a script on an element, and marking a picture."""

import pytest
from PIL import ImageChops

from harness.pages import inline_frame, logged, logged_nothing, shadow
from harness.trees import labels, named

SENTENCE = "We 😀 are closed on Monday"
HOLDERS = {
    "text": "<p>We 😀 are <b>closed</b>\n on Monday",
    "editor": "<div contenteditable aria-label=Note><p>Hi<p>We 😀 are clo<i>sed</i> on Monday</div>",
    "field": f"<input aria-label=Note value='{SENTENCE}'>",
    "text area": f"<textarea aria-label=Note>Hi\n{SENTENCE}</textarea>",
    "shadow root": shadow("closed", f"<p>{SENTENCE}"),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_words_are_selected_and_reads_show_them(api, show, holder):
    show(f"<meta charset=utf-8><input autofocus><div style='height:2000px'></div>{HOLDERS[holder]}")
    assert api.act("select_text", text="Closed on")["confirmed"]
    assert api.evaluate("String(getSelection())") == "closed on"
    read = api.act("read_a11y")
    assert 'selected "closed on"' in read.text and "Monday" in read.text


@pytest.mark.parametrize("holder", ["editor", "field", "text area"])
def test_typing_goes_to_the_caret_and_replaces_the_selection(api, show, holder):
    show("<meta charset=utf-8>" + HOLDERS[holder])
    for words, caret, typed in [("Monday", "after", "s"), ("closed", "before", "not "), ("are", None, "were")]:
        api.act("select_text", element={"name": "Note"}, text=words, caret=caret)
        api.act("type", text=typed)
    assert " ".join(api.act("read_text")["text"].split()).endswith("We 😀 were not closed on Mondays")


def test_select_text_counts_occurrences_and_reaches_frames_and_email_fields(api, web, show):
    other_site = web.page("<p contenteditable>one two one", host="localhost")
    show(f"""<iframe src={other_site}></iframe><input type=email aria-label=Mail value=ann@old.test>
        <input type=password value=dummy-pw><p style="user-select:none">Fixed""")
    editor = {"role": "textbox", "text": "two"}
    assert len(api.refused("ambiguous", "select_text", element=editor, text="one").error["details"]["candidates"]) == 2
    api.act("select_text", element=editor, text="one", nth=2)
    api.act("type", text="three")
    assert api.evaluate("it => it.textContent", element=editor) == "one two three"
    api.act("select_text", element={"name": "Mail"}, text="old")
    api.act("type", text="new")
    assert api.evaluate("it => it.value", element={"name": "Mail"}) == "ann@new.test"
    for text in ["dummy-pw", "Fixed"]:
        api.refused("no_match", "select_text", text=text, waitMs=0)


def test_a_mention_is_selected_in_a_modal_dialogs_editor(api, show):
    show("""<dialog><p contenteditable>Ask <b contenteditable=false>@Bob</b> now</dialog>
        <script>document.querySelector('dialog').showModal()</script>""")
    api.act("select_text", text="@Bob")
    api.act("type", text="Ann")
    assert api.act("read_text")["text"].split() == ["Ask", "Ann", "now"]


def test_a_position_counts_from_the_elements_corner(api, show):
    plan = """<div role=img aria-label=Plan style="width:250px;height:3000px;margin:7px"
        onclick="top.log.push([event.offsetX, event.offsetY])"></div>"""
    for page in [plan, inline_frame(plan, "style=margin:33px")]:
        show(page)
        for x, y in [(0, 0), (249, 2900)]:
            api.act("click", element=named("img", "Plan"), position={"x": x, "y": y})
        logged(api, [[0, 0], [249, 2900]])
    outside = api.refused("out_of_bounds", "click", element=named("img", "Plan"), position={"x": 250, "y": 5})
    assert "250x3000" in outside.text


def test_an_option_of_a_select_is_clicked_whether_or_not_its_list_is_open(api, show):
    show("""<select aria-label=Size onchange="log.push(value)">
        <option>Small<optgroup label=More><option>Large<option>Huge<option disabled>Gone</select>
        <select aria-label=Fixed onchange="selectedIndex = 0"><option>Yes<option>No</select>""")
    assert api.act("click", element=named("option", "Large"))["confirmed"]
    api.act("click", element=named("combobox", "Size"))
    assert ("option", "Huge") in labels(api.act("read_a11y"))
    api.act("click", element={"text": "Huge"})
    assert not api.evaluate("document.querySelector('select').matches(':open')")
    assert "disabled" in api.refused("not_actionable", "click", element=named("option", "Gone"), waitMs=0).text
    assert '"Yes"' in api.refused("not_actionable", "click", element=named("option", "No")).text
    logged(api, ["Large", "Huge"])


def test_evaluate_runs_in_the_elements_own_frame_and_world(api, web, show):
    other_site = web.page(
        "<script>answer = 42</script>" + shadow("closed", "<button id=go>Go</button>"), host="localhost"
    )
    show(f"<iframe src={other_site}></iframe>")
    button = named("button", "Go")
    assert api.evaluate("async (it) => [it.id, answer, location.hostname];", element=button) == ["go", 42, "localhost"]
    assert "nothing" in api.refused("script_error", "evaluate", element=button, expression="it => nothing").text
    api.refused("script_error", "evaluate", element=button, expression="it => {")
    api.refused("no_match", "evaluate", element=named("button", "Stop"), expression="() => log.push(1)", waitMs=0)
    logged_nothing(api)


def test_marks_draw_the_refs_of_the_controls_that_show(api, show):
    show(
        """<p>Text<p><button style="margin:99px">Save</button><a href=# style="position:absolute;top:3000px">Far</a>
        <button style="position:fixed;right:0">Covered</button><div style="position:fixed;inset:0 0 0 80%"></div>"""
    )
    plain, marked = api.act("screenshot"), api.act("screenshot", marks=True)
    (save,) = marked["nodes"]
    assert save["ref"] == api.act("find", element=named("button", "Save"))["nodes"][0]["ref"]
    left, top, right, bottom = ImageChops.difference(plain.image, marked.image).getbbox()
    box = save["bounds"]
    assert (left, bottom) == (box["x"], box["y"] + box["height"]) and 0 < box["y"] - top < 20
    assert right >= box["x"] + box["width"]
    assert labels(api.act("screenshot", marks=True, fullPage=True)) == [("button", "Save"), ("link", "Far")]

"""Filling controls, in frames and shadow roots too."""

import pytest

from harness.pages import inline_frame, logged, posted, shadow

FIELDS = """<input name=text value=old><textarea name=area>old</textarea><input name=number type=number step=any>
    <input name=box type=checkbox><input name=off type=checkbox checked><input name=radio type=radio value=r>
    <label><input name=styled type=checkbox hidden>Styled</label><input name=email type=email value=a@b.c>
    <select name=one><option>A<option value=b>Bee</select>
    <select name=many multiple><option>A<option>B<option>C</select>
    <input name=date type=date><input name=time type=time><input name=moment type=datetime-local>
    <input name=range type=range><input name=colour type=color><input name=emptied value=old>"""
FORM = "<form method=post action=/sent><input name=who><input name=box type=checkbox><button>Send</button></form>"


def test_every_kind_of_control_is_filled_and_submitted(api, web, show):
    show(f"<form method=post action=/sent>{FIELDS}<button>Send</button></form>")
    as_given = {"text": "é漢🙂", "email": "x@y.z", "many": ["A", "C"], "date": "2026-02-28", "time": "23:59"}
    as_given |= {"moment": "2026-02-28T10:30", "colour": "#ff8800"}
    others = {"area": "a\nb", "number": 1.5, "box": True, "off": False, "radio": True, "styled": True}
    others |= {"one": "Bee", "range": 70, "emptied": ""}
    steps = [{"action": "fill", "selector": f"[name={name}]", "value": it} for name, it in (as_given | others).items()]
    api.act("batch", steps=[*steps, {"action": "click", "selector": "button"}], settleMs=0)
    as_sent = {"area": "a\r\nb", "number": "1.5", "box": "on", "radio": "r", "styled": "on", "one": "b", "range": "70"}
    assert posted(web, "/sent") == as_given | as_sent


@pytest.mark.parametrize(
    ("control", "value", "code", "cause"),
    [
        ("<input id=it readonly>", "x", "not_actionable", "read-only"),
        ("<input id=it disabled>", "x", "not_actionable", "disabled"),
        ("<input id=it maxlength=2>", "long", "not_actionable", "truncated it"),
        ("<input id=it type=number>", "words", "not_actionable", "was not accepted"),
        ("<input id=it type=date>", "28.2.2026", "invalid_request", "2026-12-31"),
        ("<input id=it type=range max=10>", 11, "invalid_request", "0 to 10"),
        ("<input id=it type=checkbox onclick='return false'>", True, "not_actionable", "was not accepted"),
        ("<select id=it><option>Apple</select>", "Appel", "no_match", "Apple"),
        ("<p id=it>Text</p>", "x", "not_actionable", "no value"),
    ],
)
def test_a_value_that_does_not_take_is_an_error(api, show, control, value, code, cause):
    show(control)
    assert cause in api.refused(code, "fill", selector="#it", value=value, waitMs=50).text


@pytest.mark.parametrize(("kind", "value"), [("text", "new"), ("date", "2026-01-02"), ("range", "7")])
def test_fill_changes_a_frameworks_state(api, show, kind, value):
    # As React does: an assignment is tracked and so is no edit, and the DOM is redrawn from the state.
    show(f"""<input id=it type={kind}><script>
        const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value');
        let tracked = it.value, state = it.value;
        Object.defineProperty(it, 'value', {{ ...native, set(value) {{ native.set.call(it, tracked = value) }} }});
        document.oninput = () => {{ if (it.value != tracked) log.push(state = it.value); it.value = state }};
    </script>""")
    api.act("fill", selector="#it", value=value)
    assert api.evaluate("log.at(-1)") == value


def test_a_reformatted_value_is_noted(api, show):
    show("<input oninput='value = value.toUpperCase()'>")
    result = api.act("fill", selector="input", value="abc")
    assert (result["value"], len(result["notes"])) == ("ABC", 1)


@pytest.mark.parametrize("text", ["one", "one\ntwo", "one\n\n  three", ""])
def test_an_editor_is_filled_exactly(api, show, text):
    show("<div contenteditable oninput='log = [event.isTrusted]'><p>Old <b>text</b></p></div>")
    assert api.act("fill", selector="div", value=text)["value"] == text
    logged(api, [True])


@pytest.mark.parametrize(
    "field", ["<input id=it value=a>", "<input id=it type=email value=a>", "<p id=it contenteditable>a"]
)
def test_type_goes_to_the_end_of_a_field(api, show, field):
    show(field)
    api.act("type", selector="#it", text="bc")
    assert api.evaluate("it.value ?? it.textContent") == "abc"


@pytest.mark.parametrize("editor", ["<body contenteditable>a", "a<script>document.designMode = 'on'</script>"])
def test_a_frame_stands_for_the_editor_inside_it(api, show, editor):
    show(inline_frame(editor))
    api.act("type", selector="iframe", text="b")
    assert api.evaluate("frames[0].document.body.innerText") == "ab"
    api.act("fill", selector="iframe", value="c")
    api.act("type", selector="iframe", text="d")
    assert api.evaluate("frames[0].document.body.innerText") == "cd"


def test_focus_does_nothing_more(api, show):
    show("<input type=checkbox onfocus='log.push(`focus`)' onclick='log.push(`click`)'>")
    assert api.act("focus", selector="input", settleMs=2000)["after"]["focus"] == "checkbox"
    logged(api, ["focus"])


def cross_origin(web, content, host="localhost", attributes=""):
    return f"<iframe {attributes} src={web.page(content, host=host)}></iframe>"


PLACES = {
    "same-origin frame": lambda web: inline_frame(FORM),
    "cross-origin frame": lambda web: cross_origin(web, FORM),
    "nested frames": lambda web: cross_origin(web, cross_origin(web, FORM, "inner.test"), attributes="width=500"),
    "frame far down": lambda web: (
        "<p style=height:3000px></p>" + cross_origin(web, "<p style=height:900px></p>" + FORM)
    ),
    "scaled frame": lambda web: cross_origin(web, FORM, attributes="style='scale:.6;padding:30px;border:9px solid'"),
    "open shadow root": lambda web: shadow("open", FORM),
    "closed shadow roots": lambda web: shadow("closed", shadow("closed", FORM)),
    "frame in a closed root": lambda web: shadow("closed", cross_origin(web, shadow("closed", FORM))),
}


@pytest.mark.parametrize("place", PLACES)
def test_a_form_is_read_filled_and_submitted_inside(api, web, show, place):
    show(PLACES[place](web))
    api.act("fill", selector="[name=who]", value="Ada", settleMs=0)
    api.act("type", selector="[name=who]", text=" L", settleMs=0)
    api.act("fill", selector="[name=box]", value=True, settleMs=0)
    read = api.act("read_combined")
    assert read["text"] == "Ada L [x] Send" and 'value="Ada L"' in read["dom"]
    api.act("click", selector="form button", settleMs=0)
    assert posted(web, "/sent") == {"who": "Ada L", "box": "on"}


def test_a_closed_root_that_comes_later_is_found(api, show):
    show("<div id=host></div>")
    api.act("read_text")
    api.evaluate("host.attachShadow({mode: 'closed'}).innerHTML = '<i onclick=log.push(1)>Late</i>'")
    api.act("click", selector="i")
    logged(api, [1])


def test_field_names_that_shadow_a_forms_properties_do_no_harm(api, web, show):
    names = ["id", "name", "children", "matches", "labels", "parentNode", "action", "value", "type", "placeholder"]
    fields = "".join(f"<input name={name}>" for name in names)
    show(f"<form method=post action=/sent>{fields}<button>Send</button></form><img name=activeElement><img name=body>")
    api.act("fill", selector="[name=id]", value="7")
    assert api.act("read_combined", selector="form")["text"] == "7 Send"
    api.act("click", selector="button")
    assert posted(web, "/sent") == {"id": "7"}


@pytest.mark.parametrize(
    ("handler", "value"),
    [
        ("oninput='value = value.replace(`-`, ``)'", "-4"),
        ("type=number", "2,5"),
        ("type=number onblur='value = Math.min(value, 9)'", "40"),
        ("oninput='value.length == 3 && setTimeout(() => value += `x`, 20)'", "abc"),
        ("type=password oninput='value = value.toUpperCase()'", "dummy"),
    ],
)
def test_another_value_is_no_reformatting(api, show, handler, value):
    show(f"<input {handler}>")
    assert "was not accepted" in api.refused("not_actionable", "fill", selector="input", value=value).text


def test_a_fields_key_handlers_run(api, show):
    show("<input onkeydown='return event.key != `x`' onkeyup='log = [value]'>")
    api.act("fill", selector="input", value="ab")
    logged(api, ["ab"])
    api.refused("not_actionable", "fill", selector="input", value="axb")


SEARCH = """<input role=combobox aria-controls=list aria-expanded=false
    onblur='list.hidden = true; ariaExpanded = false'
    oninput='list.hidden = false; ariaExpanded = true' onkeyup='event.key == `Enter` && log.push(value)'>
    <div id=list role=listbox hidden><p role=option>Popular</div>"""


def test_a_search_field_that_calls_itself_a_combo_box_keeps_free_text(api, show):
    show(SEARCH)
    assert "only typed" in api.act("fill", selector="input", value="rare words").text
    assert api.evaluate("list.hidden")
    api.act("key", key="Enter")
    logged(api, ["rare words"])


def test_a_list_box_gets_exactly_the_options_that_are_named(api, show):
    options = "".join(f"<p role=option aria-selected={str(name == 'A').lower()}>{name}" for name in "ABCC")
    show(f"""<div role=listbox aria-multiselectable=true
        onclick='event.target.ariaSelected = event.target.ariaSelected != `true`'>{options}</div>""")
    api.refused("ambiguous", "fill", element={"role": "listbox"}, value=["B", "C"])
    assert api.act("fill", element={"role": "listbox"}, value=["B"])["value"] == ["B"]
    assert api.evaluate("[...document.querySelectorAll('[aria-selected=true]')].map(it => it.textContent)") == ["B"]


# It draws only the rows in view, a moment after each scroll, and jumps to its choice when it is first scrolled.
VIRTUAL = """<button role=combobox aria-controls=list aria-expanded=false id=combo
    onclick='list.hidden = false; ariaExpanded = true; draw()'>Item 150</button>
    <div id=list role=listbox hidden style='height:200px;overflow:auto;position:relative'
    onscroll='scrollTop = jumps.pop() ?? scrollTop; setTimeout(draw, 20)'
    onclick='combo.textContent = event.target.textContent; hidden = true; combo.ariaExpanded = false'>
    <div id=rows style='height:4000px'></div></div>
    <script>jumps = [3000]; draw = () => rows.innerHTML = Array.from({length: 200}, (_, n) =>
      `<div role=option style='position:absolute;height:20px;top:${20 * n}px'>Item ${n}</div>`)
      .splice(list.scrollTop / 20, 11).join("")</script>"""


def test_no_option_is_skipped_in_a_list_that_scrolls_by_itself(api, show):
    show(VIRTUAL)
    for name in "Item 49", "Item 199", "Item 3":
        api.act("fill", selector="#combo", value=name)
        assert api.evaluate("combo.textContent") == name


def test_the_last_option_is_found_in_a_list_that_is_shorter_while_it_draws(api, show):
    show("""<button role=combobox aria-controls=list aria-expanded=false id=combo
        onclick='list.hidden = false; ariaExpanded = true'>None</button>
        <div id=list role=listbox hidden style='height: 60px; overflow: auto'
        onclick='combo.textContent = event.target.textContent; hidden = true; combo.ariaExpanded = false'>
        <p role=option>Ant<p role=option>Bee<p role=option>Cat</p><p id=rest></div>
        <style>p { margin: 0; height: 30px }</style><script>list.onscroll = () => {
          if (rest.role) return;
          clearTimeout(window.timer);
          rest.hidden = list.scrollTop > 0;
          const draw = () => Object.assign(rest, { role: "option", textContent: "Dog", hidden: false });
          if (rest.hidden) timer = setTimeout(draw, 200);
        }</script>""")
    api.act("fill", selector="#combo", value="Dog")
    assert api.evaluate("combo.textContent") == "Dog"


def test_an_option_that_becomes_another_under_the_pointer_is_not_pressed(api, show):
    show("""<button role=combobox aria-controls=list aria-expanded=false id=combo
        onclick='list.hidden = false; ariaExpanded = true'>None</button>
        <div id=list role=listbox hidden
        onpointermove='onpointermove = null; [one.textContent, two.textContent] = [`Bee`, `Ant`]'
        onclick='log.push(combo.textContent = event.target.textContent); hidden = true; combo.ariaExpanded = false'>
        <p role=option id=one>Ant<p role=option id=two>Bee</div>""")
    api.act("fill", selector="#combo", value="Ant")
    assert api.evaluate("log") == ["Ant"]


def test_a_filter_that_waits_for_a_pause_runs_before_the_choice(api, show):
    show("""<input role=combobox aria-controls=list aria-expanded=false id=combo onclick='draw(``)'
        oninput='clearTimeout(window.timer); timer = setTimeout(() => log.push(draw(value)), 500)'>
        <div id=list role=listbox hidden
        onclick='combo.value = event.target.textContent; log.push(`chosen`); hidden = true; combo.ariaExpanded = false'>
        </div><script>draw = (text) => {
          list.innerHTML = ["Ant", "Bee"].filter((it) => it.includes(text)).map((it) => `<p role=option>${it}`).join``;
          [list.hidden, combo.ariaExpanded] = [false, true];
          return "filtered";
        }</script>""")
    api.act("fill", selector="#combo", value="Bee")
    assert api.evaluate("log") == ["filtered", "chosen"]


def test_an_editor_that_like_monaco_puts_off_a_paste_while_focused_gets_its_text(api, show):
    show("""<div class=monaco-editor><textarea onfocus='isFocused = true' onblur='isFocused = false'
        onpaste='if (!isFocused) value = event.clipboardData.getData(`text/plain`); return false'>old</textarea>""")
    api.act("fill", selector=".monaco-editor", value="if (x):\n  y")
    assert api.evaluate("[document.activeElement.value, isFocused]") == ["if (x):\n  y", True]


@pytest.mark.parametrize("value", [True, False])
def test_a_mixed_checkbox_is_neither_true_nor_false(api, show, value):
    show("<input id=box type=checkbox><script>box.indeterminate = true</script>")
    api.act("fill", selector="#box", value=value)
    assert api.evaluate("[box.checked, box.indeterminate]") == [value, False]


@pytest.mark.parametrize(
    ("labels", "wanted"), [([10, 20, 50, 100], 50), ([0, 5, 2, 1], 1), (["S", "M", "L", "XL"], "L")]
)
def test_a_slider_goes_by_what_it_shows(api, show, labels, wanted):
    show(
        f'<input id=size type=range max=3 value=0 aria-valuetext={labels[0]} oninput="ariaValueText = {labels}[value]">'
    )
    assert api.act("fill", selector="#size", value=wanted)["value"] == str(wanted)
    api.refused("no_match", "fill", selector="#size", value=7 if wanted != "L" else "XS")
    assert api.evaluate("size.valueAsNumber") == labels.index(wanted)
    assert api.act("find", element={"role": "slider"})["nodes"][0]["value"] == str(wanted)


def test_leaving_a_date_picker_does_not_touch_the_next_field(api, show):
    show("""<input id=day class=datepicker onkeydown='event.key == `Tab` && log.push(`tab`)' onchange='log.push(value)'>
        <input id=note value=kept onfocus='log.push(`next`)'>""")
    api.act("fill", selector="#day", value="2026-12-31")
    assert api.evaluate("log") == ["tab", "2026-12-31"]


def test_a_refused_value_comes_with_the_pages_reason(api, show):
    show("<input oninput='value = ``; why.textContent = `Closed today`'><p id=why role=alert>")
    assert 'Alert: "Closed today"' in api.refused("not_actionable", "fill", selector="input", value="a").text


@pytest.mark.parametrize("rest", ["", "<p>One", "<p>One<p>Two"])
def test_a_group_that_names_its_field_can_still_be_searched_within(api, show, rest):
    show(f"<input><div role=group aria-label=Code><textarea id=own></textarea>{rest}</div>")
    api.act("fill", element={"role": "textbox", "within": {"role": "group", "name": "Code"}}, value="a")
    assert api.evaluate("own.value") == "a"

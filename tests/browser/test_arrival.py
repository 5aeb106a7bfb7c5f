"""Clicks and keys go to their element, or the act fails. The page says what it received."""

import pytest

from harness.pages import inline_frame, logged, logged_nothing
from harness.trees import named
from harness.waiting import eventually_equal

SAVE = "<button id=save style='width:160px' onclick='log.push(`save`)'>Save</button>"
VEIL = "<div id=veil hidden style='position:fixed;inset:0' onpointerdown='log.push(0)' onclick='log.push(1)'></div>"


@pytest.mark.parametrize(
    "inner",
    ["<a href=#x id=inner>Archive</a>", "<input type=checkbox id=inner>", "<b id=inner>Archive</b>"],
    ids=["link", "checkbox", "listener"],
)
def test_a_click_on_a_card_avoids_what_is_in_its_middle(api, show, inner):
    show(f"""<div role=link aria-label=Order onclick='log.push(`order`)' style='width:300px;text-align:center'>
        {inner}</div><script>inner.addEventListener('click', e => (e.stopPropagation(), log.push('inner')))</script>""")
    assert api.act("click", element=named("link", "Order"))["confirmed"]
    logged(api, ["order"])


def test_a_card_that_is_all_another_control_is_refused(api, show):
    show("<span role=button aria-label=Order><button onclick='log.push(1)'>Archive</button></span>")
    refusal = api.refused("not_actionable", "click", element={"name": "Order"}, waitMs=0)
    assert "Archive" in refusal.error["details"]["coveredBy"]
    logged_nothing(api)


@pytest.mark.parametrize("event", ["onpointerenter", "onpointerdown"])
def test_a_click_that_an_overlay_would_take_is_stopped(api, show, event):
    show(f"<p {event}='veil.hidden = false' style='width:160px'>{SAVE}</p>{VEIL}")
    api.act("move", x=800, y=500, frame="screen")
    refusal = api.refused("missed", "click", selector="#save", waitMs=0)
    assert refusal.error["details"]["receivedBy"] == "div#veil"
    logged_nothing(api)


def test_a_press_is_stopped_in_a_frame_that_comes_over_the_element(api, show):
    frame = inline_frame("<body onpointerdown='parent.log.push(1)'>", "id=ad style='position:fixed;top:0;left:900px'")
    show(f"<p style='width:160px'>{SAVE}</p>{frame}<script>onpointermove = () => ad.style.left = 0</script>")
    assert api.send("click", selector="#save", waitMs=0).code in ("missed", "not_actionable", None)
    assert api.evaluate("log") in ([], ["save"])


@pytest.mark.parametrize("change", ["gap.hidden = false", "holder.innerHTML = holder.innerHTML"])
def test_a_button_that_moves_or_is_redrawn_between_press_and_release_is_clicked_once(api, show, change):
    show(f"<input onblur='{change}'><div id=gap hidden style='height:90px'></div><p id=holder>{SAVE}")
    api.act("focus", selector="input")
    assert api.act("click", selector="#save")["confirmed"]
    logged(api, ["save"])


@pytest.mark.parametrize("answer", ["veil.hidden = false", "this.remove()"])
def test_a_control_that_acts_on_the_press_gets_one(api, show, answer):
    show(f"<button onmousedown='log.push(`press`); {answer}'>Menu</button>{VEIL}")
    assert api.act("click", element=named("button", "Menu"))["confirmed"]
    logged(api, ["press"])


@pytest.mark.parametrize(("listener", "received"), [("document", []), ("save.parentNode", []), ("save", ["own"])])
def test_a_click_that_a_listener_keeps_from_its_element_is_not_confirmed(api, show, listener, received):
    show(f"""<p><button id=save><b onclick='log.push(`inner`)'>Save</b></button><script>
        {listener}.addEventListener('click', (event) => event.stopPropagation(), true)
        save.addEventListener('click', () => log.push('own'), true)</script>""")
    assert api.act("click", selector="#save")["confirmed"] is bool(received)
    assert api.evaluate("log") == received


def test_a_scaled_checkbox_that_hides_its_input_is_clicked_by_its_label(api, show):
    show("""<label style='display:block;transform:rotate(25deg) scale(2);margin:200px;width:90px'>
        <input type=checkbox id=own style='position:absolute;width:1px;height:1px;clip:rect(0,0,0,0)'>Agree</label>""")
    api.act("fill", element=named("checkbox", "Agree"), value=True)
    assert api.evaluate("own.checked")


def test_a_list_that_ignores_a_still_pointer_takes_the_option_that_is_clicked(api, show):
    options = "".join(f"<div role=option style='height:20px'>Item {number}</div>" for number in range(60))
    show(f"""<div role=listbox style='height:100px;overflow:auto' onclick='log.push(active)'
        onmousemove='if (event.x != window.x) active = event.target.textContent; x = event.x'>{options}</div>""")
    for name in "Item 20", "Item 40":
        api.act("click", element=named("option", name))
    logged(api, ["Item 20", "Item 40"])


def test_pixels_are_only_sent_and_a_frame_without_scripts_confirms(api, show):
    show(SAVE + inline_frame("<input type=checkbox>", "sandbox=allow-same-origin"))
    result = api.act("click", x=30, y=api.evaluate("save.offsetTop") + 5, frame="screen")
    assert (result["confirmed"], result.text[:15]) == (False, "Sent a click to")
    assert api.act("click", selector="input")["confirmed"]
    assert api.evaluate("[log, frames[0].document.querySelector('input').checked]") == [["save"], True]


@pytest.mark.parametrize(
    "style", ["rotate:200deg", "scale:-1 .4", "transform:perspective(300px) rotateY(50deg)", "zoom:1.5"]
)
def test_a_click_lands_through_a_frames_transform(api, show, style):
    keys = "".join(f"<button style='width:30%;height:40px' onclick='top.log.push({n})'>K{n}</button>" for n in range(9))
    show(f"<div style='margin:120px;width:320px;{style}'>{inline_frame(keys, 'style=padding:9px')}</div>")
    for number in (0, 5, 8):
        assert api.act("click", element={"name": f"K{number}"}, settleMs=0)["confirmed"]
    logged(api, [0, 5, 8])


@pytest.mark.parametrize("theft", ["onfocus='once()'", "oninput='value.length == 2 && once()'"])
@pytest.mark.parametrize("request_", [{"action": "type", "text": "Lovelace"}, {"action": "fill", "value": "Lovelace"}])
def test_text_stays_with_its_field_when_the_focus_is_stolen(api, show, theft, request_):
    show(f"""<input id=own {theft}><input id=other onkeydown='event.key.length > 1 || log.push(1)'>
        <script>once = () => {{ once = () => {{}}; setTimeout(() => other.focus()) }}</script>""")
    assert api.act(**request_, selector="#own")["value"] == "Lovelace"
    assert api.evaluate("[own.value, other.value, log]") == ["Lovelace", "", []]


@pytest.mark.parametrize("thief", ["<input id=other>", "<button id=other></button>"])
@pytest.mark.parametrize("field", ["<input id=own type=password value=old>", "<textarea id=own>old</textarea>"])
def test_an_insertion_is_sent_again_if_the_focus_is_stolen_just_before_it(api, show, field, thief):
    show(f"{field}{thief}<script>own.addEventListener('keyup', () => other.focus(), {{once: true}})</script>")
    assert api.act("fill", selector="#own", value="dummy-new")["confirmed"]
    assert api.evaluate("[own.value, other.value]") == ["dummy-new", ""]


def test_fill_replaces_the_text_of_a_field_that_moves_its_caret(api, show):
    show("<input id=own value=old onfocus='setTimeout(() => setSelectionRange(3, 3))'>")
    api.act("fill", selector="#own", value="new")
    assert api.evaluate("own.value") == "new"


@pytest.mark.parametrize("field", ["<input id=own>", "<textarea id=own onkeyup=log.push(1)></textarea>"])
def test_a_finished_fill_lets_a_person_type_elsewhere(api, show, field):
    show(field + "<input id=other>")
    api.act("fill", selector="#own", value="first")
    api.evaluate("other.focus()")
    api.act("focus_window", app="chromium")
    api.act("type", target="desktop", text="second")
    eventually_equal(lambda: api.evaluate("[own.value, other.value]"), ["first", "second"])


def test_text_is_stopped_when_the_focus_cannot_be_taken_back(api, show):
    show("<input id=own oninput='ask.showModal()'><dialog id=ask><input id=other></dialog>")
    assert api.refused("missed", "type", selector="#own", text="abc").error["details"]["receivedBy"] == "input#other"
    assert api.evaluate("[own.value, other.value]") == ["a", ""]


def test_a_code_spreads_over_its_boxes_and_a_tab_moves_on(api, show):
    show("<input maxlength=1 oninput='nextElementSibling.focus()'>" * 3 + "<input id=a><input>")
    assert api.act("type", selector="input:first-of-type", text="123")["confirmed"]
    assert api.act("type", selector="#a", text="x\ty")["confirmed"]
    assert api.evaluate("[...document.querySelectorAll('input')].map(it => it.value)") == [*"123xy"]


def test_type_says_what_the_field_holds(api, show):
    show("<input id=a value=ab maxlength=3><input id=b type=password><input id=c readonly>")
    assert 'It holds "abc".' in api.act("type", selector="#a", text="cd").text
    assert "It holds 6 characters." in api.act("type", selector="#b", text="dummy1").text
    assert "read-only" in api.refused("not_actionable", "type", selector="#c", text="x").text


def test_a_focus_that_does_not_stay_is_missed(api, show):
    show("<input id=a onfocus='setTimeout(() => b.focus())'><input id=b>")
    assert api.refused("missed", "focus", selector="#a").error["details"]["receivedBy"] == "input#b"


ROWS = "".join(f"<p style='height:700px'><button onclick='log.push({n})'>Remove</button>" for n in range(1, 5))


def test_nth_counts_from_the_top_however_the_page_is_scrolled(api, show):
    show(ROWS)
    for nth in (4, 1, 3, 3):
        api.act("click", element=named("button", "Remove", nth=nth), settleMs=0)
    api.evaluate("scrollTo(0, 1000)")
    api.act("click", element=named("button", "Remove", nth=1, states=["onscreen"]), settleMs=0)
    logged(api, [4, 1, 3, 3, 3])
    api.evaluate("scrollTo(0, 700)")
    candidates = api.refused("ambiguous", "click", element={"name": "Remove"}).error["details"]["candidates"]
    assert [candidate["nth"] for candidate in candidates] == [2, 3]


def test_equal_elements_out_of_view_are_mentioned(api, show):
    show(ROWS + "<script>onload = () => scrollTo(0, 1000)</script>")
    assert "Of 4 such elements" in api.act("click", element={"name": "Remove"}).text


def test_text_prefers_a_whole_and_hits_its_own_words(api, show):
    show(f"""<a href=#a onclick='log.push(`part`)'>Sign out everywhere</a>
        <p style='width:300px'>{"A category of things. " * 400}One <i>cat</i> sat. {"More words. " * 400}</p>
        <a href=#b onclick='log.push(`whole`)'>Sign out</a>""")
    api.act("click", element={"text": "sign out"})
    logged(api, ["whole"])
    api.act("double_click", element={"text": "cat"})
    assert api.evaluate("getSelection().toString().trim()") == "cat"


@pytest.mark.parametrize(
    ("layout", "names"),
    [
        ("<div>{0}</div><input id={0}>", ["North", "South", "West"]),
        ("<div><input id={0}><br><small>{0}</small></div>", ["North", "South", "West"]),
        ("<input id={0} style=display:block><div>{0}</div>", ["", "", ""]),
    ],
    ids=["above", "below in a box", "below"],
)
@pytest.mark.parametrize("title", ["", "<div>Regions</div>"])
def test_a_label_is_guessed_only_for_its_own_field(api, show, title, layout, names):
    show(title + "".join(layout.format(name) for name in ["North", "South", "West"]))
    fields = [node for node in api.act("read_a11y")["nodes"] if node["role"] == "textbox"]
    assert [(node["name"], node["states"]) for node in fields] == [(it, ["guessed"] if it else []) for it in names]


@pytest.mark.parametrize(
    "modal",
    ["<dialog id=d>Wait</dialog><script>d.showModal()</script>", "<div style='position:fixed;inset:0'>Wait</div>"],
)
@pytest.mark.parametrize("style", ["", "hidden"])
def test_no_link_is_followed_from_behind_a_modal_dialog(api, web, show, modal, style):
    show(f"<a {style} href=/erase onclick='log.push(1)'>Erase</a>{modal}")
    api.refused("not_actionable", "click", selector="a", waitMs=0)
    logged_nothing(api)


def test_a_hidden_links_own_handler_runs(api, web, show):
    show("<a hidden href=/erase onclick='log.push(1); return false'>Erase</a>")
    assert api.act("click", selector="a", waitMs=0)["via"] == "href"
    logged(api, [1])
    assert not web.requests_to("/erase")


PANE = "<div id={} style='float:left;width:{}px;height:100vh;overflow:auto'><p style='height:5000px'>.</p></div>"


def test_scroll_without_a_place_moves_the_main_scroller(api, show):
    show("<body style='margin:0;overflow:hidden'>" + PANE.format("side", 200) + PANE.format("main", 700))
    api.act("move", selector="#side")
    assert api.act("scroll", direction="down")["confirmed"]
    assert api.evaluate("[side.scrollTop, main.scrollTop]") == [0, 360]
    api.evaluate("main.scrollTop = 0")
    assert not api.act("scroll", direction="up")["confirmed"]


def test_evaluate_ignores_a_to_json_that_a_library_gave_all_arrays(api, show):
    show("<script>Array.prototype.toJSON = () => 'text'</script>")
    assert api.evaluate("({list: [1, [2]], day: new Date(0)})") == {"list": [1, [2]], "day": "1970-01-01T00:00:00.000Z"}


def test_a_grid_cell_whose_text_is_like_an_address_is_read(api, show):
    show("<div role=grid><div role=row><div role=gridcell>P0</div><div role=gridcell>100</div></div></div>")
    assert 'gridcell "P0"' in api.act("read_a11y").text

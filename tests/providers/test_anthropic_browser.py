import re

import pytest

from harness.pages import LOG, browser_window, logged, only_one_tab, posted
from harness.pictures import PHOTOGRAPH, RED, centre_of
from harness.waiting import eventually

from .turns import anthropic_turn, browser, is_near, picture, texts

SHOP = """<title>Shop</title><h1>Kettles</h1><p>Add a kettle to your cart, or search for another.</p>
<form action=/order method=post><input type=search name=q aria-label="Search products">
<label>Colour <select name=colour><option>Red<option>Blue</select></label>
<label><input type=checkbox name=gift> Gift wrap</label><label>Amount <input type=number name=amount></label>
<div style="height: 3000px"></div><button>Add to cart</button></form>"""
PAD = """<div style="position: fixed; left: 300px; top: 200px; width: 200px; height: 100px; background: #f00"></div>
<script>for (const kind of ['mousedown', 'mouseup', 'wheel', 'keydown']) addEventListener(kind, event =>
    log.push([kind, event.key ?? [event.x, event.y, event.button, event.detail, event.shiftKey].join()]));
oncontextmenu = () => false</script>"""


@pytest.fixture
def show(api, web):
    def show(html):
        only_one_tab(api)
        return anthropic_turn(api, browser("navigate", url=web.page(LOG + html)))[0]

    return show


def read(api, name, **input):
    return texts(anthropic_turn(api, browser(name, **input)))[0]


def found(api, query):
    return {"type": "ref", "ref": re.match(r"\[(ref_\d+)\]", read(api, "find", query=query))[1]}


def at(x, y):
    return {"type": "coordinate", "x": x, "y": y}


def test_a_form_is_found_filled_and_sent(api, web, show):
    arrival, state = show(SHOP)
    (tab,) = state["tabs"]
    assert arrival["text"] == f"Navigated to {tab['url']} — Shop (HTTP 200)"
    assert tab["active"] and "state_changes" not in state
    button = found(api, "the add to cart button")
    contents = anthropic_turn(
        api,
        browser("left_click", target=found(api, "search bar")),
        browser("type", text="steel!!"),
        browser("key", text="Backspace Backspace"),
        browser("form_input", target=found(api, "colour dropdown"), value="Blue"),
        browser("form_input", target=found(api, "gift checkbox"), value=True),
        browser("form_input", target=found(api, "amount field"), value=2),
        browser("scroll_to", target=button),
        browser("left_click", target=button),
    )
    assert texts(contents)[-2] == f"Scrolled to {button['ref']}."
    assert posted(web, "/order") == {"q": "steel", "colour": "Blue", "gift": "on", "amount": "2"}
    anthropic_turn(api, browser("hover", target=button), fails="stale_ref")


def test_reading_a_page(api, show):
    show(SHOP)
    visible, controls = read(api, "read_page"), read(api, "read_page", filter="interactive")
    assert 'heading "Kettles"' in visible and "Add to cart" not in visible
    assert re.search(r'^\[ref_\d+\] checkbox "Gift wrap"', controls, re.M) and "Kettles" not in controls
    assert 'button "Add to cart" (offscreen)' in read(api, "read_page", filter="all")
    assert "Kettles" not in read(api, "read_page", ref=found(api, "colour dropdown")["ref"])
    assert "Add a kettle to your cart" in read(api, "get_page_text")
    assert read(api, "javascript_exec", text="({title: document.title})") == '{"title":"Shop"}'


def test_find_reaches_past_the_rows_of_one_read(api, show):
    show("<button>Filler</button>" * 2100 + "<button>Checkout</button>")
    assert '"Checkout"' in read(api, "find", query="checkout button").splitlines()[0]


def test_coordinates_are_the_screenshots_pixels(api, show):
    show(PAD)
    (image, _), (zoomed, _) = anthropic_turn(api, browser("screenshot"), browser("zoom", region=[300, 200, 500, 300]))
    assert centre_of(picture(image["source"]["data"]), RED) == {"x": 400, "y": 250}
    assert [colour for _, colour in picture(zoomed["source"]["data"]).getcolors()] == [RED]
    anthropic_turn(
        api,
        browser("right_click", target=at(400, 250), modifiers="shift"),
        browser("left_click_drag", target=at(450, 260), **{"from": at(310, 210)}),
        browser("left_mouse_down", target=at(320, 220)),
        browser("mouse_move", target=at(330, 230)),
        browser("left_mouse_up", target=at(340, 240)),
        browser("scroll", target=at(350, 250), scroll_direction="down", scroll_amount=1),
        browser("hold_key", text="Control", duration=0.1),
    )
    received = [(kind, what.split(",")[:3]) for kind, what in api.evaluate("log")]
    assert received == [
        ("keydown", ["Shift"]),
        ("mousedown", ["400", "250", "2"]),
        ("mouseup", ["400", "250", "2"]),
        ("mousedown", ["310", "210", "0"]),
        ("mouseup", ["450", "260", "0"]),
        ("mousedown", ["320", "220", "0"]),
        ("mouseup", ["340", "240", "0"]),
        ("wheel", ["350", "250", "0"]),
        ("keydown", ["Control"]),
    ]
    anthropic_turn(api, browser("wait", duration=31), fails="invalid_request")


def test_a_viewport_past_the_picture_limit_is_scaled(api, show):
    show(PAD)
    api.act("key", window=browser_window(api)["id"], key="ctrl+minus", repeat=5)
    try:
        eventually(lambda: api.evaluate("innerWidth") > 3000)
        ((image, _),) = anthropic_turn(api, browser("screenshot"))
        seen = picture(image["source"]["data"])
        assert seen.width == 2000
        anthropic_turn(api, browser("left_click", target=at(**centre_of(seen, RED))))
        assert is_near(map(int, api.evaluate("log.at(-1)[1]").split(",")[:2]), [400, 250], within=3)
    finally:
        api.act("key", target="desktop", key="ctrl+0")


def test_tabs_are_told_in_the_browser_state(api, web, show):
    _, state = show(f"<a target=_blank href={web.page('Second')}>More</a>")
    first = state["tabs"][0]["tab_id"]
    ((_, state),) = anthropic_turn(api, browser("left_click", target=found(api, "more link")))
    second = state["tabs"][1]["tab_id"]
    assert state["state_changes"] == [{"type": "tab_opened", "tab_id": second}]
    assert read(api, "get_page_text", tab_id=first) == "More"
    members = [browser("new_tab"), browser("close_tab", tab_id=second), browser("switch_tab", tab_id=first)]
    (opened,), *_, (listed,) = anthropic_turn(api, *members, browser("list_tabs"))
    third = opened["state_changes"][0]["tab_id"]
    assert [(tab["tab_id"], tab["active"]) for tab in listed["tabs"]] == [(first, True), (third, False)]


def test_a_download_is_told_once_and_can_be_uploaded(api, web, show):
    address = web.route(lambda request: request.answer("1,2", headers={"Content-Disposition": "attachment"}), "/a.csv")
    show(f"<a href={address}>Report</a><input type=file aria-label=Attachment onchange='log.push(files[0].size)'>")
    calls, changes = [browser("left_click", target=found(api, "report"))], []

    def completion():
        (content,) = anthropic_turn(api, calls.pop() if calls else browser("list_tabs"))
        changes.extend(content[-1].get("state_changes", []))
        return next((change for change in changes if change["type"] == "download_completed"), None)

    download = eventually(completion)
    assert (download["url"], download["size_bytes"], api.get(download["path"])) == (address, 3, b"1,2")
    ((_, state),) = anthropic_turn(
        api, browser("file_upload", target=found(api, "attachment"), paths=[download["path"]])
    )
    assert "state_changes" not in state
    logged(api, [3])


def test_logs_give_what_is_new(api, show):
    show("<link rel=icon href=data:,>")
    for member in ["read_console", "read_network"]:
        read(api, member)
    for _ in range(2):
        read(api, "javascript_exec", text="console.log('again'), fetch(location).then(it => it.text())")
        assert read(api, "read_console") == 'log: "again"'
        assert re.fullmatch(r'GET "\S+" 200 \(fetch.*\)', read(api, "read_network"))
    assert read(api, "read_console") == "(empty)"


def test_a_dialog_is_answered_with_keys(api, show):
    show(
        "<button onclick='log.push(confirm(`Sure?`))'>Delete</button><button onclick='log.push(prompt())'>Name</button>"
    )
    delete, name = (browser("left_click", target=found(api, query)) for query in ["delete", "name"])
    ((_, told, _),) = anthropic_turn(api, delete)
    assert 'confirm dialog "Sure?"' in told["text"]
    assert "Escape" in texts(anthropic_turn(api, browser("get_page_text"), fails="dialog_open"))[0]
    anthropic_turn(
        api, browser("key", text="Escape"), delete, browser("key", text="Enter"), name, browser("type", text="a")
    )
    logged(api, [False, True, "a"])


def test_a_download_is_named_in_words_and_never_by_a_tab_member(api, web, show):
    report = web.route(
        lambda request: request.answer("a,b", headers={"Content-Disposition": "attachment; filename=t.csv"})
    )
    show("")
    api.act("navigate", url=report)
    eventually(lambda: api.act("downloads")["downloads"][-1]["state"] == "completed")
    (listed,) = anthropic_turn(api, browser("list_tabs"))
    assert [block["type"] for block in listed] == ["browser_state"] and "state_changes" not in listed[0]
    (seen,) = anthropic_turn(api, browser("screenshot"))
    assert re.match(r'Downloaded "t.*csv" to "/', seen[1]["text"])


def test_a_macs_shortcut_selects_all(api, show):
    show("<input id=i value=old autofocus>")
    api.act("focus", selector="#i")
    anthropic_turn(api, browser("key", text="cmd+a"), browser("type", text="new"))
    assert api.evaluate("i.value") == "new"


def test_a_photograph_is_a_small_jpeg(api, show):
    show(PHOTOGRAPH)
    source = anthropic_turn(api, browser("screenshot"))[0][0]["source"]
    assert source["media_type"] == "image/jpeg" and source["data"].startswith("/9j/") and len(source["data"]) < 600_000

"""A page's tree, and pointing into it."""

import contextlib
import sqlite3

import pytest

from harness.applications import DJANGO_LOGIN, django_admin
from harness.pages import LOG, logged, logged_nothing, posted, shadow
from harness.trees import labels, named, ref_of, step


@pytest.fixture
def show(api, web):
    return lambda html: api.act("navigate", url=web.page(LOG + html))


def test_the_outline_has_what_a_person_would_notice_once(api, show):
    show("""<title>Shop</title><div><div><h1>Cart</h1><p>Hello <b>big</b> world</p></div></div>
        <label>Name <input value=Ada required></label><br>
        <span>Street:</span> <input><br>
        <input type=password aria-label=Secret value=hunter2><input type=checkbox id=c checked><label for=c>Gift</label>
        <select aria-label=Size><option>S<option selected>M</select>
        <ul><li><a href=/x><img alt=Home></a><li>Plain</ul><button hidden>Ghost</button>
        <label>CV <input type=file></label>
        <button disabled style="display:block;margin-top:3000px">Far</button>""")
    lines = [line.split("] ", 1)[-1] for line in api.act("read_a11y").text.splitlines()]
    assert lines[:-1] == [
        'document "Shop"',
        'heading "Cart"',
        'text "Hello big world"',
        'textbox "Name" = "Ada" (required)',
        'textbox "Street:" (guessed)',
        'textbox "Secret" = "••••••••" (password)',
        'checkbox "Gift" (checked)',
        'combobox "Size" = "M" options ["S","M"]',
        "list",
        'link "Home"',
        'listitem "Plain"',
        'button "CV" (file)',
    ]
    assert "hidden" in lines[-1]
    everything = api.act("read_a11y", all=True).text
    assert '"Ghost" (hidden)' in everything and '"Far" (disabled, offscreen)' in everything
    assert labels(api.act("find", selector="h1, ul")) == [("heading", "Cart"), ("list", "")]
    assert api.act("read_text", element={"text": "big"})["text"] == "Hello big world"


def test_frames_shadow_roots_and_click_handlers_are_listed_and_usable(api, web, show):
    inner = web.page(
        "<form method=post action=/sent><label>Card <input name=card></label><button>Pay</button>", host="localhost"
    )
    show(f"""{shadow("open", "<input aria-label=Open oninput='value == ariaLabel && log.push(value)'>")}
        {shadow("closed", "<input aria-label=Closed oninput='value == ariaLabel && log.push(value)'>")}
        <div id=d>Only a handler</div><script>d.addEventListener("click", () => log.push("div"))</script>
        <iframe src="{inner}" style="margin:100px"></iframe>""")
    wanted = {("textbox", "Open"), ("textbox", "Closed"), ("button", "Only a handler"), ("textbox", "Card")}
    assert wanted <= set(labels(api.act("read_a11y")))
    steps = [step("fill", "textbox", name, value=name) for name in ["Open", "Closed", "Card"]]
    api.act("batch", steps=[*steps, step("click", "button", "Only a handler"), step("click", "button", "Pay")])
    logged(api, ["Open", "Closed", "div"])
    assert posted(web, "/sent") == {"card": "Card"}


def test_a_ref_survives_an_insertion_and_not_a_navigation(api, show):
    page = "<button onclick='log.push(id)' id=original>Save</button>"
    show(page)
    save = ref_of(api, "button", "Save")
    api.evaluate("""document.body.insertAdjacentHTML("afterbegin", "<button onclick='log.push(1)'>Save</button>")""")
    api.act("read_a11y")
    api.act("click", ref=save)
    logged(api, ["original"])
    show(page)
    api.refused("stale_ref", "click", ref=save)
    logged_nothing(api)


@pytest.mark.parametrize("row", ["li", "div"])
def test_a_ref_into_a_recycled_row_is_stale(api, show, row):
    show(
        "".join(f"<{row}><span>Item {n}</span> <button onclick='log.push(1)'>Delete</button></{row}>" for n in range(3))
    )
    delete = ref_of(api, "button", "Delete")
    api.evaluate("document.querySelector('span').firstChild.data = 'Item 9'")
    api.refused("stale_ref", "click", ref=delete)
    logged_nothing(api)


def test_what_is_in_view_or_in_a_modal_dialog_is_preferred(api, show):
    button = "<button onclick='log.push({0})' style='display:block;margin-top:{1}px'>{2}</button>".format
    show(
        button(1, 0, "Save")
        + button(2, 3000, "Save")
        + button(3, 3000, "Last")
        + f"<dialog>{button(4, 0, 'Last')}</dialog>"
    )
    api.act("click", element={"name": "Save"})
    api.act("click", element={"name": "Save", "nth": 2})
    api.act("click", element={"name": "Last"})
    api.evaluate("document.querySelector('dialog').showModal()")
    assert api.act("click", element={"name": "Last"}, settleMs=5000)["after"]["focus"] == 'button "Last"'
    logged(api, [1, 2, 3, 4])


def test_a_page_s_own_combo_box_is_filled_and_waited_for(api, show):
    show("""<div id=box role=combobox aria-label=Colour tabindex=0 onclick="list.hidden = false">Red</div>
        <ul id=list role=listbox hidden
            onclick="box.textContent = event.target.textContent; hidden = true; location.hash = 'set'">
        <li role=option>Red<li role=option>Blue</ul>""")
    filled = api.act("fill", element=named("combobox", "Colour"), value="Blue", verify=True)
    assert (filled["value"], filled["verdict"], api.evaluate("box.textContent")) == ("Blue", "changed", "Blue")
    assert api.act("wait", until={"url": "#set"})["condition"] == "url"


def test_django_admin_adds_a_user_by_names(api, tmp_path):
    with django_admin(tmp_path) as url:
        steps = [
            step("navigate", url=url),
            step("fill", "textbox", "Username", value=DJANGO_LOGIN["username"]),
            step("fill", "textbox", "Password", value=DJANGO_LOGIN["password"]),
            step("click", "button", "Log in"),
            step("click", "link", "Users"),
            step("click", "link", "Add user"),
            step("fill", "textbox", "Username", value="ada"),
            step("fill", "textbox", "Password", value="tr0ub4dor-é"),
            step("fill", "textbox", "Password confirmation", value="tr0ub4dor-é"),
            step("click", "button", "Save"),
            step("wait_for_text", text="was added successfully"),
        ]
        api.act("batch", steps=steps)
        # Asked for its listeners in the wrong way, Chromium crashes on a page whose scripts come from its cache.
        for _ in range(6):
            api.act("navigate", url=url + "auth/user/add/", settleMs=0)
            assert ("textbox", "Username:") in labels(api.act("read_a11y"))
    with contextlib.closing(sqlite3.connect(tmp_path / "db.sqlite3")) as database:
        assert database.execute("select username from auth_user order by id").fetchall() == [("admin",), ("ada",)]

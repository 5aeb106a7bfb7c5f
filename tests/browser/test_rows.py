"""What a page's rows tell beyond roles and names, and pointing by that."""

import re

from harness.pages import inline_frame, logged, logged_nothing
from harness.trees import labels, named, ref_of

ICON = "display:inline-block;width:16px;height:16px"


def outline(api, **fields):
    """The lines below the document's, without refs and indentation."""
    return [re.sub(r"\[\d+\] ", "", line).strip() for line in api.act("read_a11y", **fields).text.splitlines()[1:]]


def test_unnamed_controls_have_hints_that_text_matches(api, show):
    show(f"""<body onclick="log.push(event.target.closest('button, circle').dataset.n)"><p>Pictures
        <button data-n=1><i class="fa-solid fa-trash-can fa-fw" style="{ICON}"></i></button>
        <button data-n=2 id=btnAddRow style="{ICON}"></button>
        <button data-n=3><img src="/img/icons/cloud-download.svg?v=2" style="{ICON}"></button>
        <button data-n=4 data-bs-title="Pin it" style="{ICON}"></button>
        <button data-n=5><svg width=16 height=16><use href="/sprite.svg#icon-pencil"/></svg></button>
        <button data-n=6 id=":r1f:" class=css-1x9z7k style="{ICON};background:#22c55e"></button>
        <button data-n=7 id=save>Keep</button>
        <svg width=40 height=20><circle data-n=8 cx=9 cy=9 r=8 fill=red style="cursor:pointer"/></svg>""")
    hints = ["trash can", "add row", "cloud download", "Pin it", "pencil", "green", None, "red circle"]
    assert [node.get("hint") for node in api.act("find", element={"role": "button"})["nodes"]] == hints
    for hint in ["trash", "pencil", "red circle"]:
        api.act("click", element={"text": hint})
    logged(api, ["1", "5", "8"])
    assert 'hint "trash can"' in api.refused("no_match", "click", element=named("button", "trash"), waitMs=0).text


def test_a_card_is_a_row_and_its_click_avoids_its_button(api, show):
    show("""<div onclick="log.push('card')" style="cursor:pointer;width:200px"><b>Ann</b>
        <button style="display:block;width:100%;height:80px" onclick="log.push('star')">Star</button><p>Hello</div>""")
    assert outline(api) == ['button "Ann"', 'button "Star"', 'text "Hello"']
    api.act("click", element=named("button", "Ann"))
    logged(api, ["card"])


def test_a_box_that_listens_for_its_items_gets_the_click_on_the_right_one(api, show):
    for style in ["", "cursor:pointer"]:
        show(f"<div onclick=log.push(event.target.textContent) style='{style}'><p>Wash<p>Dry<p>Fold</div>")
        assert style or outline(api) == ['text "Wash"', 'text "Dry"', 'text "Fold"']
        api.act("click", element={"text": "Fold"})
        logged(api, ["Fold"])


def test_rows_show_kinds_ranges_options_and_marks(api, show):
    show("""<meta charset=utf-8><style>.new::after { content: " new" } .icon::before { content: "\\e900" }</style>
        <input type=date aria-label=Due><textarea aria-label=Notes></textarea>
        <input type=range min=1 max=5 value=2 aria-label=Stars>
        <label>Size<sup>*</sup> <select required><option>S<option>M<option disabled>L</select></label>
        <p>Price <del>$100</del> $80 for 10<sup>3</sup> H<sub>2</sub>O<p class="new icon">Tea
        <p><math><msup><mi>x</mi><mn>2</mn></msup><mo>=</mo><mfrac><mn>1</mn><mn>4</mn></mfrac></math>""")
    price = "Price ~~$100~~ $80 for 10^{3} H_{2}O"
    assert outline(api)[:-1] == [
        'textbox "Due" (date)',
        'textbox "Notes" (multiline)',
        'slider "Stars" = "2" (1 to 5)',
        'combobox "Size" = "S" (required) options ["S","M"]',
        f'text "{price}"',
        'text "Tea new"',
        'text "x^{2}=1/4"',
    ]
    assert price in api.act("read_text")["text"] and "Tea new" in api.act("read_text")["text"]
    api.act("wait_for_text", text="$100 $80")
    for text in ["$100 $80", "~~$100~~"]:
        assert len(api.act("find", element={"text": text})["nodes"]) == 1


def test_a_table_keeps_its_columns(api, show):
    show("""<table><tr><th>Name<th>Paid<th>Owed
        <tr><td rowspan=2>Ann<td><td><div>5</div><div>euros</div>
        <tr><td>5<td>
        <tr><td colspan=2>Bob<td><button>Edit</button> <a href=#>Pay</a></table>""")
    assert api.act("read_text")["text"] == "Name\tPaid\tOwed\nAnn\t\t5 euros\n\t5\t\nBob\t\tEdit Pay"
    assert outline(api)[2:] == [
        'row | cell "Ann" (2 rows) | cell | cell "5 euros"',
        'row | cell "5" (column 2) | cell',
        'row | cell "Bob" (2 columns) | cell: button "Edit", link "Pay"',
    ]


def test_within_finds_a_row_by_its_whole_text_wherever_it_is(api, show):
    for row in ["<tr><td>{}<td>{}", "<div><span>{}</span> {}</div>"]:
        rows = [row.format(name, f"<button onclick='log.push(`{name}`)'>Edit</button>") for name in ["Bobby", "Bob"]]
        gap = "<tr style='height:3000px'>" if "<tr>" in row else "<div style='height:3000px'></div>"
        show(("<table>" if "<tr>" in row else "") + rows[0] + rows[0].replace("Bobby", "Ann") + gap + rows[1])
        api.act("click", element=named("button", "Edit", within={"role": "row", "text": "Bob"}))
        logged(api, ["Bob"])


def test_find_gives_addresses_and_tells_twins_apart(api, show):
    show("""<ul><li>Tea <a href="http://ann:dummy-pw@shop.test/tea">More</a><li>Cake <a href=/cake>More</a></ul>
        <div class=grip style="height:9px"></div>""")
    tea, cake = api.act("find", element=named("link", "More"))["nodes"]
    assert tea["href"].endswith("@shop.test/tea") and "dummy-pw" not in tea["href"] and cake["href"].endswith("/cake")
    assert [tea["context"], cake["context"]] == ['beside text "Tea"', 'beside text "Cake"']
    assert "/cake" not in api.act("read_a11y", all=True).text
    assert labels(api.act("find", selector=".grip")) == [("generic", "")]


def test_a_stale_ref_gives_the_new_one(api, show):
    show("<ul>" + "<li>Tea <b>0</b> <button onclick='previousElementSibling.textContent++'>+</button>" * 2)
    ref = ref_of(api, "button", "+")
    api.act("click", ref=ref)
    api.act("click", ref=api.refused("stale_ref", "click", ref=ref).error["details"]["now"]["ref"])
    assert api.evaluate("[...document.querySelectorAll('b')].map(it => it.textContent)") == ["2", "0"]


def test_a_modal_dialogs_read_leaves_out_what_it_blocks(api, show):
    page = f"<main><h1>Orders</h1>Text <button>New</button>{inline_frame('<button>Inner</button>')}</main>"
    show(f"""{page}<dialog aria-label=Sure><button>Yes</button></dialog>
        <script>document.querySelector('dialog').showModal()</script>""")
    assert outline(api) == [
        'dialog "Sure" (modal)',
        'button "Yes" (focused)',
        "5 more behind the modal dialog; all lists them.",
    ]
    assert 'button "New"' in outline(api, all=True)

    show(f"""{page}<div style="position:fixed;inset:0"></div>
        <div role=dialog aria-modal=true aria-label=Size style="position:fixed;top:300px">Choose</div>
        <div role=listbox aria-label=Sizes style="position:fixed;top:330px"><div role=option>Large</div></div>""")
    assert outline(api)[:-1] == ['dialog "Size" (modal)', 'text "Choose"', 'listbox "Sizes"', 'option "Large"']


def test_a_custom_element_is_filled_through_its_internals(api, show):
    show("""<label for=dark>Dark mode</label><x-switch id=dark tabindex=0 style="display:block;height:20px"></x-switch>
        <script>customElements.define('x-switch', class extends HTMLElement {
            static formAssociated = true;
            #internals = Object.assign(this.attachInternals(), {role: 'switch', ariaChecked: 'false'});
            connectedCallback() { this.onclick = () => log.push(this.#internals.ariaChecked = 'true') }
        })</script>""")
    api.act("fill", element=named("switch", "Dark mode"), value=True)
    logged(api, ["true"])
    assert outline(api) == ['switch "Dark mode" (focused, checked)']


def test_an_image_maps_area_is_a_link(api, show):
    show("""<img usemap=#m alt=Plan width=200 height=100 style="margin-top:2000px"
        src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
        <map name=m><area alt=Kitchen shape=circle coords=150,50,20 href=#
        onclick="log.push(event.isTrusted); return false"></map>""")
    api.act("click", element=named("link", "Kitchen"))
    logged(api, [True])


def test_a_name_never_has_a_password(api, show):
    show("<label><input type=checkbox> Use <input type=password value=dummy-pw> or <input value=Ann></label>")
    assert labels(api.act("find", element={"role": "checkbox"})) == [("checkbox", "Use or Ann")]
    logged_nothing(api)


def test_text_that_is_drawn_as_dots_is_masked_in_every_read(api, show):
    show("""<style>.pin { -webkit-text-security: disc }</style>
        <input class=pin value=dummy1><textarea class=pin>dummy2</textarea><p class=pin>dummy3""")
    for read in ["read_a11y", "read_text", "read_dom"]:
        text = api.act(read).text
        assert "dummy" not in text and text.count("••••••••") == 3


def test_cells_with_an_icon_or_nothing_to_see_keep_their_place(api, show):
    show(f"""<table><tr><td style="visibility:hidden">Ann<td><i class="fa fa-check" style="{ICON}"></i><td>3</table>
        <p style="opacity:0">Error""")
    assert outline(api)[1:-1] == ['row | cell | cell hint "check" | cell "3"']


def test_words_are_clicked_through_what_lies_over_them_for_that(api, show):
    show("""<style>a::after { content: ""; position: absolute; inset: 0 }</style>
        <div style="position:relative"><p>Green tea</p><a href=# onclick="log.push('card')">More</a></div>
        <svg><g><text y=20>Costs</text>
        <rect width=99 height=30 fill-opacity=0 onclick="log.push('legend')" /></g></svg>""")
    for text in ["Green tea", "Costs"]:
        api.act("click", element={"text": text})
    logged(api, ["card", "legend"])


def test_within_finds_a_plain_row_that_is_unlike_the_others(api, show):
    show(
        "<div><div><span>Ann</span></div><div><span>Bob</span> <button onclick=log.push(1)>Remove</button></div></div>"
    )
    api.refused("no_match", "click", element=named("button", "Remove", within={"role": "row", "text": "Ann"}), waitMs=0)
    api.act("click", element=named("button", "Remove", within={"role": "row", "text": "Bob"}))
    logged(api, [1])

"""Pages with more elements than one read holds."""

from harness.pages import logged
from harness.trees import labels, named

ROWS = 10_000


def table(columns):
    cells = "".join(f"<td>v{{0}}c{column}" for column in range(columns))
    row = f"<tr><td>Customer {{0}}{cells}<td><button value={{0}}>Edit</button>"
    body = "".join(row.format(number) for number in range(ROWS))
    return f"""<div id=app style="height:100vh"><h1>Orders</h1>
        <table style="table-layout:fixed;width:100%" onclick="log.push(event.target.value ?? event.target.textContent)">
        {body}</table><label>Comment <input></label></div>
        <div><div style="position:fixed;right:99px;top:200px">Saved</div></div>"""


def test_a_page_of_200000_elements_is_read_searched_and_clicked(api, show):
    show(table(17))
    patient = {"timeoutMs": 60_000}
    assert api.evaluate("document.querySelectorAll('*').length", **patient) > 200_000
    read = api.act("read_a11y", limit=2000, maxChars=100_000, **patient)
    assert {("heading", "Orders"), ("cell", "v3c3"), ("text", "Saved")} <= set(labels(read))
    assert not read.get("truncated")

    api.act("click", element=named("button", "Edit", within={"role": "row", "text": "Customer 9876"}), **patient)
    assert ("cell", "Customer 9877") in labels(api.act("read_a11y", limit=2000, **patient))
    (cell,) = api.act("find", element=named("cell", "v5000c7"), **patient)["nodes"]
    api.act("click", ref=cell["ref"], **patient)
    logged(api, ["9876", "v5000c7"])
    api.act("fill", element=named("textbox", "Comment"), value="Done", **patient)
    api.refused("no_match", "click", element=named("cell", "Customer 10000"), waitMs=0, **patient)
    # Every row has one, so they can't all be read, and that is said.
    assert api.act("find", element=named("button", "Edit"), **patient)["truncated"]
    api.act("navigate", url="about:blank", **patient)


def test_a_ref_far_down_a_long_table_is_replayed_on_its_own_row(api, show):
    show(table(1))
    session = api.in_new_session()
    in_its_row = named("button", "Edit", within={"role": "row", "text": "Customer 7000"})
    session.act("click", ref=session.act("find", element=in_its_row)["nodes"][0]["ref"])
    api.evaluate("scrollTo(0, 0)")
    assert api.json("POST", "/v1/replay", json={"session": session.session})["ok"]
    logged(api, ["7000", "7000"])
    api.act("navigate", url="about:blank")

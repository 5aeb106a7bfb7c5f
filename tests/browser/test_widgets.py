"""Streamlit, NiceGUI and Select2 are used by name, and checked in what their applications received."""

import json
from pathlib import Path

from harness.applications import nicegui, streamlit
from harness.pages import only_one_tab
from harness.trees import named
from harness.waiting import eventually_equal

VALUES = {"Name": "Ada Löw", "Password": "dummy-pw1", "Notes": "one\ntwo", "Price": -12.5, "Team": "Team 147"}
VALUES |= {"Guests": ["Team 47", "Team 90"], "Share": 83, "Day": "2027-02-28", "Agree": True, "Alerts": True}
# These applications are slow on a busy machine.
PATIENT = {"waitMs": 30_000, "timeoutMs": 60_000}


def open_form(api, url):
    only_one_tab(api)
    api.act("navigate", url=url)
    # Each widget's code is loaded by itself.
    for name in [*VALUES, "Large"]:
        api.act("wait", until={"name": name}, durationMs=30_000)


def fill(api, values):
    for name, value in values.items():
        assert api.act("fill", element={"name": name}, value=value, **PATIENT)["confirmed"]


def sent(api, folder, expected):
    api.act("click", element=named("button", "Send"), **PATIENT)
    eventually_equal(lambda: [json.loads(it.read_text() or "0") for it in folder.glob("received.json")], [expected])
    api.act("navigate", url="about:blank")


def test_streamlit_receives_every_kind_of_widget(api, tmp_path):
    with streamlit("streamlit_form.py", tmp_path) as url:
        open_form(api, url)
        api.refused("no_match", "fill", element={"name": "Team"}, value="Nobody", **PATIENT)
        assert "range" in api.refused("not_actionable", "fill", element={"name": "Price"}, value=500).text
        assert "invalid" in api.refused("not_actionable", "fill", element={"name": "Day"}, value="2029-01-01").text
        assert not api.act("find", element={"role": "grid"})["nodes"]
        fill(api, VALUES | {"Start": "14:30", "Large": True})
        sent(api, tmp_path, VALUES | {"Start": "14:30:00", "Size": "Large"})


def test_nicegui_receives_every_kind_of_widget(api, tmp_path):
    values = VALUES | {"Rival": "Team 4", "Hosts": ["Team 9", "Team 399"]}
    code = "def f(x):\n    if (x):\n\treturn [1]\n" * 40
    with nicegui("nicegui_form.py", tmp_path) as url:
        open_form(api, url)
        clamped = api.refused("not_actionable", "fill", element={"name": "Price"}, value=500, settleMs=3000)
        assert '"100"' in clamped.text
        fill(api, values | {"Phone": "5550100", "Large": True})
        api.act("fill", selector=".cm-editor", value=code, **PATIENT)
        sent(api, tmp_path, values | {"Phone": "555-0100", "Size": "Large", "Code": code})


def test_nicegui_receives_a_charts_point_a_deletion_and_a_new_order(api, tmp_path):
    def received(key):
        return json.loads((tmp_path / "received.json").read_text() or "{}").get(key)

    with nicegui("nicegui_board.py", tmp_path) as url:
        only_one_tab(api)
        api.act("navigate", url=url)
        api.act("click", element={"text": "March: 31"}, **PATIENT)
        eventually_equal(lambda: received("point"), "March")

        api.act("click", element={"role": "button", "text": "trash", "within": {"role": "row", "text": "Bob"}})
        eventually_equal(lambda: received("people"), ["Ann", "Bobby", "Cy"])

        for moved, onto, order in [("Wash", "Fold", "Dry Fold Wash Iron"), ("Iron", "Dry", "Iron Dry Fold Wash")]:
            api.act("drag", **{"from": {"element": {"text": moved}}, "to": {"element": {"text": onto}}})
            eventually_equal(lambda: received("order"), order.split())
        api.act("navigate", url="about:blank")


def test_select2_says_that_its_limit_kept_a_choice_out(api, show):
    folder = Path("/usr/share/javascript")
    scripts = "".join((folder / name).read_text() for name in ("jquery/jquery.min.js", "select2.js/select2.min.js"))
    show(f"""<style>{(folder / "select2.js/select2.min.css").read_text()}</style><script>{scripts}</script>
        <select multiple style='width:300px'><option>red<option>green<option>blue</select>
        <script>$('select').select2({{maximumSelectionLength: 2}})</script>""")
    refusal = api.refused("not_actionable", "fill", selector="[role=combobox]", value=["red", "green", "blue"])
    assert "After 2 choices" in refusal.text
    assert api.evaluate("$('select').val()") == ["red", "green"]

"""Forms in Streamlit and NiceGUI are filled by name, and checked in what their servers received."""

import json
import os
from pathlib import Path

from harness.applications import serving
from harness.pages import only_one_tab
from harness.trees import named
from harness.waiting import eventually_equal

PROGRAMS = Path(__file__).parent / "programs"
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
    arguments = ["-m", "streamlit", "run", str(PROGRAMS / "streamlit_form.py"), "--server.port={port}"]
    arguments += ["--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false"]
    with serving(arguments, tmp_path, {"PATH": os.defpath, "HOME": str(tmp_path)}) as url:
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
    with serving([str(PROGRAMS / "nicegui_form.py"), "{port}"], tmp_path, {"PATH": os.defpath}) as url:
        open_form(api, url)
        clamped = api.refused("not_actionable", "fill", element={"name": "Price"}, value=500, settleMs=3000)
        assert '"100"' in clamped.text
        fill(api, values | {"Phone": "5550100", "Large": True})
        api.act("fill", selector=".cm-editor", value=code, **PATIENT)
        sent(api, tmp_path, values | {"Phone": "555-0100", "Size": "Large", "Code": code})

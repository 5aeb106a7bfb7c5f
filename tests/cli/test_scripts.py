"""A run that an agent found once becomes a test, which notices when the application changes."""

import subprocess
import sys

import pytest

from harness.contract import ROOT
from harness.trees import ref_of
from journal.tools import end, export, unique

CLIENT = ROOT / "clients/python/src"
SHOP = """<title>Shop</title><input type=password aria-label=Word><p id=total>Total 0</p>
<button onclick="total.textContent = 'Total ' + (document.querySelector('input').value ? %s : 0)">Add "it"</button>"""


@pytest.fixture
def found(api, web):
    """The session of an agent that looked, tried in vain, pointed by ref and changed tabs. Also its password."""
    password = unique()
    api.json("POST", "/v1/clean")
    api.act("navigate", url=web.page(SHOP % 10, "/shop"))
    (shop,) = api.act("tabs")["tabs"]
    api.act("new_tab", url=web.page("<title>Help</title>"))
    api.act("switch_tab", tab=shop["id"])
    api.act("read_a11y")
    api.refused("no_match", "click", element={"name": "Buy"}, waitMs=0)
    api.act("type", ref=ref_of(api, "textbox", "Word"), text=password)
    api.act("click", ref=ref_of(api, "button", 'Add "it"'))
    api.act("read_text", selector="#total")
    api.shell("echo 007")
    end(api)
    return api, password


def test_a_step_file_passes_and_then_finds_the_wrong_total(cli, found, web, tmp_path, service):
    session, password = found
    written = cli("sessions", "script", session.session)
    (tmp_path / "shop.yaml").write_text(written.out)
    assert "ref:" not in written.out and password not in written.out and "set SECRET_4" in written.err

    service.client().json("POST", "/v1/clean")
    cli("run", "shop.yaml", SECRET_4=password)
    web.page(SHOP % "NaN", "/shop")
    service.client().json("POST", "/v1/clean")
    failed = cli("run", "shop.yaml", "--json", code=1, SECRET_4=password).json
    assert failed["error"]["message"] == 'Expected text to be "Total 10", but it is "Total NaN".'
    (listed,) = cli("sessions", "list", "--text", "total nan", "--limit", "1", "--json").json["sessions"]
    assert listed["id"] == failed["session"]


def test_a_pytest_test_does_the_same(cli, found, web, tmp_path, environment):
    session, password = found
    (tmp_path / "test_shop.py").write_text(cli("sessions", "script", session.session, "--format", "pytest").out)

    def run():
        variables = environment | {
            "SECRET_4": password,
            "PYTHONPATH": str(CLIENT),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        command = [sys.executable, "-m", "pytest", "-p", "deskhand.pytest_plugin"]
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=90).stdout

    assert "1 passed" in (output := run()), output
    web.page(SHOP % "NaN", "/shop")
    assert "assert 'Total NaN' == 'Total 10'" in (output := run()), output


def test_a_replay_of_an_imported_export_lists_what_differs(cli, found, web, tmp_path, service):
    session, password = found
    (tmp_path / "run.zip").write_bytes(export(session))
    copy = cli("sessions", "import", "run.zip").out.strip()
    (typed,) = (
        step["id"] for step in cli("sessions", "steps", copy, "--json").json["steps"] if step["action"] == "type"
    )

    def replay(*options, code):
        service.client().json("POST", "/v1/clean")
        return cli(
            "sessions", "replay", copy, "--secret", f"{typed}=WORD", "--json", *options, code=code, WORD=password
        )

    assert replay("--strict", code=0).json["differences"] == []
    web.page(SHOP % "NaN", "/shop")
    (difference,) = replay(code=0).json["differences"]
    assert (difference["field"], difference["expected"], difference["actual"]) == ("text", "Total 10", "Total NaN")
    assert replay("--strict", code=1).json["difference"] == difference

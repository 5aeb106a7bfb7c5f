"""The examples, each through its framework's real converters, against a stand-in for its vendor's API."""

import re
import subprocess
import sys

import pytest

from harness.contract import ROOT
from harness.pages import only_one_tab, posted
from harness.pictures import GREEN, centre_of
from mcp_door.models import Anthropic, Gemini, StrictOpenai

FORM = """<form method=post action=/order><label>Name <input name=name></label>
<label><input type=checkbox name=gift>Gift</label>
<select name=sizes multiple aria-label=Sizes><option>S<option>M<option>L</select>
<button style="position: fixed; left: 1700px; top: 800px; width: 24px; height: 24px; border: 0; background: #0f0">
</button></form><div style="height: 9000px">"""


def use(action, **fields):
    return "machine_use", {"action": action, **fields}


def ordering(url):
    yield use("navigate", url=url)
    steps = [
        {"action": "fill", "element": {"role": "textbox", "name": "Name"}, "value": "Zoë", "target": "chromium"},
        {"action": "fill", "element": {"name": "Gift"}, "value": "true", "target": "chromium"},
        {"action": "fill", "element": {"name": "Sizes"}, "values": ["S", "L"], "target": "chromium"},
    ]
    yield use("batch", steps=steps, target="chromium")
    _, (whole,) = yield use("screenshot", fullPage=True, target="chromium")
    _, (seen,) = yield use("screenshot", target="chromium")
    assert max(whole.size) <= 1568 and min(seen.size) <= 768

    look = {"action": "screenshot", "target": "desktop"}
    miss = {"action": "click", "element": {"name": "Nope"}, "target": "chromium"}
    text, pictures = yield use("batch", steps=[look, miss], capture=True, target="chromium")
    assert "Nope" in text and not pictures
    yield "write_file", {"path": "empty", "content": ""}
    text, _ = yield "read_file", {"path": "empty"}
    assert "empty" in text

    text, _ = yield "execute", {"command": "echo $WORD-seen", "env": ["WORD=was"], "background": True}
    text, _ = yield "execute", {"id": re.search(r"j_\w+", text)[0], "waitMs": 30_000}
    assert "was-seen" in text
    # Longer than the 5 s that a framework may allow by default.
    text, _ = yield "execute", {"command": "sleep 5.5; echo late"}
    assert "late" in text
    yield use("click", target="chromium", **centre_of(seen.convert("RGB"), GREEN))


@pytest.mark.parametrize(
    ("example", "name", "vendor"),
    [
        ("mcp_anthropic", "scripted", Anthropic),
        ("mcp_openai_agents", "scripted", StrictOpenai),
        ("mcp_langchain", "anthropic:scripted", Anthropic),
        ("mcp_langchain", "google_genai:scripted", Gemini),
    ],
)
def test_an_agent_sends_a_form_and_its_vendor_takes_every_result(api, web, example, name, vendor):
    only_one_tab(api)
    model = vendor(ordering(web.page(FORM)))
    web.route(model, vendor.path)
    keys = {f"{it}_API_KEY": "none" for it in ["ANTHROPIC", "OPENAI", "GOOGLE"]}
    quiet = {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false", "FASTMCP_CHECK_FOR_UPDATES": "off"}
    run = subprocess.run(
        [sys.executable, ROOT / f"examples/{example}.py", name, "Order."],
        env=keys | quiet | {vendor.setting: web.url(""), "DESKHAND_URL": api.url, "DESKHAND_TOKEN": api.token},
        capture_output=True,
        text=True,
        timeout=200,
    )
    for fault in model.faults:
        raise fault
    assert run.stdout.endswith("Finished.\n"), run.stderr
    assert posted(web, "/order") == {"name": "Zoë", "gift": "on", "sizes": ["S", "L"]}

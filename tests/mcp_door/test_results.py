"""What the MCP door does so that no client scales, cuts or refuses a result."""

import base64
import io

import pytest
from PIL import Image

from harness.mcp_client import connected
from harness.pages import LOG, logged, only_one_tab
from harness.pictures import GREEN, PHOTOGRAPH, centre_of

TARGET = """<div style="position: fixed; left: 1800px; top: 850px; width: 12px; height: 12px; background: #0f0"
onclick="log.push('hit')"></div>"""


def picture_in(result):
    return Image.open(io.BytesIO(base64.b64decode(result.content[-1].data)))


@pytest.fixture
def mcp(api):
    only_one_tab(api)
    with connected(api) as mcp:
        yield mcp


@pytest.mark.parametrize("target", ["chromium", "desktop"])
def test_pixels_mean_the_last_picture_that_the_model_got(api, mcp, web, target):
    mcp.use("navigate", url=web.page(LOG + TARGET))
    seen = picture_in(mcp.use("screenshot", target=target))
    assert min(seen.size) <= 768 and max(seen.size) <= 1568
    steps = [{"action": "screenshot", "scale": 0.2}, {"action": "click", "element": {"name": "Nope"}, "waitMs": 0}]
    failed = mcp.use("batch", target=target, steps=steps, capture={"scale": 0.3})
    assert [block.type for block in failed.content] == ["text"] and "leaves out the picture" in failed.content[0].text
    mcp.use("click", **centre_of(seen.convert("RGB"), GREEN))
    logged(api, ["hit"])


def test_only_a_photograph_is_a_jpeg(api, mcp, web):
    mcp.use("navigate", url=web.page("<p style='font: 12px serif'>" + "Small print, and much of it. " * 3000))
    # At a size that fits a message either way.
    assert picture_in(mcp.use("screenshot", scale=0.4)).format == "PNG"
    mcp.use("navigate", url=web.page(PHOTOGRAPH))
    result = mcp.use("screenshot")
    assert (picture_in(result).format, result.content[-1].mime_type) == ("JPEG", "image/jpeg")
    assert api.act("screenshot").pictures[0].startswith(b"\x89PNG")


def test_of_too_many_pictures_the_last_is_kept_and_frames_shrink_to_fit(mcp, web):
    mcp.use("navigate", url=web.page(PHOTOGRAPH.replace("16 * Math.random()", "400 * (Math.random() - 0.5)")))
    result = mcp.use("batch", steps=[{"action": "screenshot"}] * 8)
    assert 1 < len(result.content) < 9 and "leaves out" in result.content[0].text
    assert result.meta["steps"][-1]["frame"]["id"] + "," not in result.content[0].text.split("leaves out")[1]
    video = mcp.use("record", durationMs=900).meta["uri"]
    assert len(mcp.call_tool("read_file", {"path": video}).content) == 7


def test_no_side_is_longer_than_a_model_takes(api, mcp, web):
    mcp.use("navigate", url=web.page("<div style='height: 9000px'>"))
    assert max(picture_in(mcp.use("screenshot", fullPage=True, scale=1)).size) == 2000
    tall = io.BytesIO()
    Image.new("RGB", (10, 9000)).save(tall, "PNG")
    for content in [tall.getvalue(), b"\x89PNG"]:
        assert mcp.call_tool("read_file", {"path": api.put("tall.png", content)}).meta["error"]["code"] == "unsupported"


def test_a_long_text_is_paged_so_that_no_client_cuts_it(mcp, web):
    words = " ".join(f"w{number}" for number in range(20_000))
    mcp.use("navigate", url=web.page(words))
    read, offset = "", 0
    while offset is not None:
        part = mcp.use("read_text", maxChars=1_000_000, offset=offset)
        assert len(part.content[0].text) < 40_000
        read, offset = read + part.content[0].text.split("\nNote:")[0], part.meta.get("nextOffset")
    assert read == words
    assert len(mcp.call_tool("execute", {"command": "seq 100000"}).content[0].text) < 40_000


def test_a_background_command_is_read_and_ended(mcp):
    started = mcp.call_tool("execute", {"command": "echo early; exec sleep 100", "background": True})
    job = {"id": started.meta["id"]}
    while "early" not in (so_far := mcp.call_tool("execute", job | {"waitMs": 50})).content[0].text:
        assert so_far.meta["running"]
    assert mcp.call_tool("execute", job | {"cancel": True}).meta["running"] is False
    assert mcp.call_tool("execute", job | {"command": "true"}).meta["error"]["details"]["field"] == "command"


def test_rest_stays_strict(api):
    assert api.refused("invalid_request", "windows", wait_for_previous=True).error["details"]["field"]
    api.refused("invalid_request", "click", element='{"role": "button"}')

"""The viewport's size and the screen's."""

import pytest

from harness.pages import browser_window, logged
from harness.pictures import GREEN, centre_of
from harness.waiting import eventually, eventually_equal
from journal import tools
from journal.viewer import Viewer

RESPONSIVE = "<meta name=viewport content='width=device-width'>"
CORNER = """<button id=b style="position: fixed; right: 9px; bottom: 9px; width: 40px; height: 40px; border: 0;
background: #0f0" onclick="log.push('hit')"></button>"""
DEVICE = "[innerWidth, innerHeight, devicePixelRatio, matchMedia('(pointer: coarse)').matches]"


@pytest.fixture(autouse=True)
def default_sizes(api):
    yield
    api.act("resize")
    api.act("resize", target="desktop")


def click_the_corner(api, **fields):
    api.act("click", **fields, **centre_of(api.act("screenshot", **fields).image, GREEN))


@pytest.mark.parametrize(
    ("size", "head"),
    [
        ({"width": 390, "height": 844}, ""),
        ({"width": 390, "height": 844, "mobile": True, "deviceScaleFactor": 3}, RESPONSIVE),
        ({"width": 390, "height": 844, "mobile": True}, ""),
        ({"width": 1920, "height": 900}, ""),
        ({"width": 2560, "height": 1440}, ""),
    ],
)
def test_pixels_and_names_both_hit_in_any_viewport(api, show, size, head):
    show(head + CORNER)
    api.act("screenshot")
    resized = api.act("resize", **size)
    is_zoomed_out = "mobile" in size and not head
    assert ("not made for that width" in resized.text) == is_zoomed_out
    if not is_zoomed_out:
        expected = [size["width"], size["height"], size.get("deviceScaleFactor", 1), "mobile" in size]
        assert (
            api.evaluate(DEVICE) == expected and list(api.act("screenshot", keepFrame=True).image.size) == expected[:2]
        )
    api.refused("stale_frame", "click", x=5, y=5)
    click_the_corner(api)
    api.act("click", selector="#b")
    logged(api, ["hit", "hit"])


def test_it_holds_for_other_sites_and_tabs_until_it_is_undone(api, web, show):
    show("")
    default = api.evaluate(DEVICE)
    api.act("resize", width=500, height=600)
    api.act("navigate", url=web.page("", host="far.test"))
    assert api.evaluate(DEVICE)[:2] == [500, 600]
    api.act("new_tab", url=web.page("<script>first = innerWidth</script>"))
    assert api.evaluate("first") == 500
    assert [api.act("resize")[side] for side in ["width", "height"]] == default[:2]
    assert api.evaluate(DEVICE) == default


@pytest.mark.parametrize("size", [(1366, 768), (2560, 1440), (801, 601)])
def test_the_screen_changes_under_running_programs(api, show, size):
    show(CORNER)
    resized = api.act("resize", target="desktop", width=size[0], height=size[1])
    assert "notes" not in resized and browser_window(api)["bounds"]["width"] == size[0]
    assert api.act("screenshot", target="desktop", scale=1).image.size == size
    assert api.act("screens")["screens"][0]["bounds"] == {"x": 0, "y": 0, "width": size[0], "height": size[1]}
    click_the_corner(api, target="desktop")
    logged(api, ["hit"])


def test_videos_and_the_live_view_follow(service, show):
    show("<body style='background: #0f0'>")
    api = service.client().in_new_session(record=True)
    with Viewer(api) as viewer:
        viewer.follow_resizes()
        api.act("resize", target="desktop", width=1000, height=1000)
        eventually(lambda: viewer.colour_at(500, 990) == GREEN and viewer.size == [1000, 1000])
    tools.end(api)
    (video,) = [it for it in api.json("GET", "/v1/recordings")["recordings"] if it["session"] == api.session]
    _, last = tools.frames(api, video["url"])[-1]
    middle, side = last.getpixel((last.width // 2, last.height - 9)), last.getpixel((9, last.height // 2))
    assert tools.is_near(middle, GREEN) and tools.is_near(side, (0, 0, 0))


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"width": 5, "height": 600}, "width"),
        ({"width": 600}, "height"),
        ({"mobile": True}, "width"),
        ({"width": 8000, "height": 8000, "deviceScaleFactor": 4}, "width"),
        ({"width": 800, "height": 5000, "target": "desktop"}, "height"),
    ],
)
def test_an_absurd_size_is_refused_by_its_field(api, fields, field):
    assert api.refused("invalid_request", "resize", **fields).error["details"]["field"] == field


def test_a_reset_goes_back_to_the_default(api, show):
    api.act("resize", width=390, height=844)
    api.act("resize", target="desktop", width=1024, height=768)
    api.json("POST", "/v1/reset", json={})
    show("")
    assert api.health()["screen"] == {"width": 1920, "height": 1080}
    eventually_equal(lambda: api.evaluate("innerWidth"), 1920)

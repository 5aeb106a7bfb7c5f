import io

import pytest
from PIL import Image, ImageChops

from harness.calls import refusal
from harness.pictures import BLUE, GREEN, box_of, centre_of
from harness.waiting import eventually, eventually_equal

REGION = {"x": 100, "y": 50, "width": 400, "height": 300}


def click_the_button_seen(client, probe, **options):
    seen = eventually(lambda: centre_of(client.act("screenshot", **options).image, GREEN))
    probe.forget()
    client.act("click", **seen)
    assert probe.events("clicked")
    assert probe.events("press")[0]["at"] == pytest.approx(probe.point("button"), abs=4)


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ({}, (1440, 810)),
        ({"scale": 1}, (1920, 1080)),
        ({"maxWidth": 640}, (640, 360)),
        ({"region": REGION, "scale": 2}, (800, 600)),
        ({"clip": REGION, "scale": 1}, (400, 300)),
    ],
)
def test_sizes(desktop, options, size):
    shot = desktop.act("screenshot", **options)
    assert shot.image.size == (shot["width"], shot["height"]) == size
    assert shot.pictures[0].startswith(b"\x89PNG")


def test_pixels_are_where_the_application_drew_them(desktop, probe):
    pad = probe.widgets["pad"]
    expected = (pad["x"], pad["y"], pad["x"] + pad["width"], pad["y"] + pad["height"])
    eventually_equal(lambda: box_of(desktop.act("screenshot", scale=1).image, BLUE), expected)


def test_quality_gives_a_jpeg(desktop, probe):
    coarse, fine = (desktop.act("screenshot", scale=1, quality=quality) for quality in (10, 95))
    assert fine.pictures[0].startswith(b"\xff\xd8") and len(coarse.pictures[0]) < len(fine.pictures[0])
    assert fine.image.getpixel(tuple(probe.point("pad"))) == pytest.approx(BLUE, abs=4)


def test_the_cursor_is_drawn_only_when_asked(desktop, probe):
    desktop.act("move", **probe.at("pad"))
    x, y = probe.point("pad")
    around = {"region": {"x": x - 50, "y": y - 50, "width": 100, "height": 100}, "frame": "screen", "scale": 1}
    without, drawn = (desktop.act("screenshot", cursor=cursor, **around).image for cursor in (False, True))
    assert without.getcolors() == [(100 * 100, BLUE)]
    assert ImageChops.difference(without, drawn).getbbox()[:2] == pytest.approx((50, 50), abs=10)


def test_a_click_means_pixels_of_the_last_picture(desktop, probe):
    click_the_button_seen(desktop, probe)
    click_the_button_seen(desktop, probe, scale=0.33)
    # This region is in pixels of the picture before it.
    click_the_button_seen(desktop, probe, region={"x": 30, "y": 120, "width": 200, "height": 150}, scale=2)


def test_two_sessions_each_hit_what_they_saw(desktop, probe):
    other = desktop.in_new_session(defaults={"target": "desktop"})
    seen = [
        centre_of(client.act("screenshot", scale=scale).image, GREEN) for client, scale in [(desktop, 0.4), (other, 1)]
    ]
    desktop.act("click", **seen[0])
    other.act("click", **seen[1])
    assert len(probe.events("clicked")) == 2


@pytest.mark.parametrize("decoration", ["framed", "self-decorated"])
def test_a_click_in_a_picture_of_one_window_hits(desktop, make_probe, decoration):
    probe = make_probe("Probe", decoration)
    click_the_button_seen(desktop, probe, window="Probe")
    shot = desktop.act("screenshot", window="Probe", scale=1)
    # The window's 800 pixels and at most a thin border: no shadow, and no desktop around it.
    assert 800 <= shot["width"] <= 816


def test_keep_frame_leaves_the_frame_and_an_id_overrides_it(desktop, probe):
    first = desktop.act("screenshot", scale=0.5)
    kept = desktop.act("screenshot", scale=1, keepFrame=True)
    desktop.act("click", **centre_of(first.image, GREEN))
    desktop.act("click", **centre_of(kept.image, GREEN), frame=kept["frame"]["id"])
    assert len(probe.events("clicked")) == 2


def test_the_text_warns_when_the_frame_changes(desktop):
    texts = [desktop.act("screenshot", scale=scale).text for scale in (0.2, 0.2, 0.3)]
    assert ["frame changed" in text for text in texts] == [False, False, True]


def test_pixels_need_a_frame_of_this_session(desktop, probe):
    foreign = desktop.in_new_session().act("screenshot", target="desktop")["frame"]["id"]
    desktop.refused("frame_required", "click", x=300, y=300)
    desktop.refused("stale_frame", "click", x=300, y=300, frame=foreign)
    assert probe.events() == []


def test_a_picture_of_a_window_that_moved_is_stale(desktop, probe):
    seen, before = centre_of(desktop.act("screenshot", window="Probe").image, GREEN), probe.window()["bounds"]
    desktop.act("click", **probe.at("shift"))
    eventually(lambda: probe.window()["bounds"] != before)
    probe.forget()
    desktop.refused("stale_frame", "click", **seen)
    assert probe.events() == []


def test_get_screenshot_gives_bytes_and_a_frame_to_click_in(api, probe):
    response = api.request("GET", "/v1/screenshot", params={"scale": 0.5})
    image = Image.open(io.BytesIO(response.content)).convert("RGB")
    assert (response.headers["content-type"], image.size) == ("image/png", (960, 540))
    api.act("click", **centre_of(image, GREEN), frame=response.headers["x-deskhand-frame"])
    assert probe.events("clicked")


def test_get_screenshot_takes_and_checks_options(api):
    assert api.request("GET", "/v1/screenshot", params={"quality": 50}).headers["content-type"] == "image/jpeg"
    for name, value in [("scale", "big"), ("scale", "nan"), ("scael", 1), ("quality", 0)]:
        response = api.request("GET", "/v1/screenshot", params={name: value})
        assert refusal(response) == (400, "invalid_request") and name in response.json()["error"]["message"]


def test_a_picture_from_before_a_resize_is_stale(make_service):
    client = make_service().start().client().in_new_session(defaults={"target": "desktop"})
    client.act("screenshot")
    client.shell("xrandr --newmode small 0 1280 0 0 0 720 0 0 0 && xrandr --addmode screen small && xrandr -s 1280x720")
    client.refused("stale_frame", "click", x=100, y=100)
    assert client.act("screenshot", scale=1).image.size == (1280, 720)

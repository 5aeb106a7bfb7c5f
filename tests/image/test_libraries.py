"""The image's FFmpeg and Tesseract, which are newer than those of the other tests."""

import re

import pytest
from PIL import ImageChops, ImageStat

from image.containers import IMAGE, run
from journal.tools import frames


@pytest.fixture(scope="module")
def api(plain):
    api = plain.client()
    api.act("launch_app", app="mousepad", timeoutMs=60_000)
    api.act("type", target="desktop", text="Seven parcels for Lisbon\n")
    return api


def test_no_command_needs_them_to_start():
    linked = run("docker", "run", "--rm", "--network=none", "--entrypoint=ldd", IMAGE, "/usr/local/bin/deskhand")
    assert "libc.so" in linked
    assert re.findall(r"libav\w+|libsw\w+|libtesseract", linked) == []


def test_text_is_read_from_pixels(api):
    api.act("wait", target="desktop", until={"text": "parcels for Lisbon", "ocr": True}, durationMs=20_000)
    assert "Lisbon" in api.act("read_scene", target="desktop", tree=False).text


@pytest.mark.parametrize("format", ["webm", "mp4"])
def test_a_clip_shows_the_screen(api, format):
    clip = api.act("record", target="desktop", durationMs=300, format=format)
    ((_, last),) = frames(api, clip["url"], count=1, maxWidth=8192)
    screen = api.act("screenshot", target="desktop", scale=1).image
    assert ImageStat.Stat(ImageChops.difference(last.convert("L"), screen.convert("L"))).mean[0] < 5

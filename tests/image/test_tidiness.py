"""A first start shows a desktop with nothing in the way, nothing missing and nothing that moves."""

import time

import pytest

from harness.waiting import eventually
from image.containers import IMAGE, run

SAMPLES = {
    "Chinese": "汉语漢語",
    "Japanese": "ひらカタ働",
    "Korean": "한국어",
    "Thai": "ภาษาไทย",
    "Arabic": "العربية",
    "Hebrew": "עברית",
    "Devanagari": "हनद",
    "emoji": "🙂👍🦀",
}

# A character without a glyph is drawn as the same box as one that Unicode has not assigned.
WITHOUT_GLYPHS = """(text => {
  const drawn = (character) => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 64 });
    Object.assign(canvas.getContext("2d"), { font: "32px sans-serif" }).fillText(character, 8, 44);
    return canvas.toDataURL();
  };
  return [...text].filter((character) => [drawn("\\u0378"), drawn(" ")].includes(drawn(character))).join("");
})"""

IDLE_SETTINGS = """
from ctypes import *
x11, ext = CDLL("libX11.so.6"), CDLL("libXext.so.6")
x11.XOpenDisplay.restype = c_void_p
display, timeout, other, powers_down = c_void_p(x11.XOpenDisplay(None)), c_int(-1), c_int(), c_bool()
x11.XGetScreenSaver(display, byref(timeout), byref(other), byref(other), byref(other))
if ext.DPMSQueryExtension(display, byref(other), byref(other)):
    ext.DPMSInfo(display, byref(other), byref(powers_down))
print(timeout.value, powers_down.value)
"""

RED_BY_WEBGL = """(() => {
  const gl = document.createElement("canvas").getContext("webgl2"), pixel = new Uint8Array(4);
  gl.clearColor(1, 0, 0, 1);
  gl.clear(gl.COLOR_BUFFER_BIT);
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
  return [...pixel];
})()"""

# Longer than a caret's blink.
STILL_SECONDS = 1.5


@pytest.fixture(scope="module")
def api(plain):
    return plain.client()


def test_no_window_opens_by_itself(api):
    assert api.windows() == []


def test_the_image_is_small_and_its_packages_are_consistent():
    assert int(run("docker", "image", "inspect", "--format={{.Size}}", IMAGE)) <= 1.2e9
    run("docker", "run", "--rm", "--network=none", "--entrypoint=apt-get", IMAGE, "check")


def test_no_program_had_to_scan_the_fonts(api):
    assert api.shell("find ~ -name '*.cache-*'") == ""


def test_nothing_blanks_or_locks_an_idle_screen(api):
    assert api.shell("python3 -", stdin=IDLE_SETTINGS).split() == ["0", "False"]
    programs = api.shell("ls /usr/bin /usr/libexec").split()
    unwanted = ("xfce4-screensaver", "xscreensaver", "locker", "keyring", "power-manager")
    assert [program for program in programs if any(word in program for word in unwanted)] == []


def test_every_menu_entry_has_its_icon(api):
    entries = "$(grep -L ^NoDisplay=true /usr/share/applications/*.desktop)"
    entries += " /usr/share/desktop-directories/xfce-{accessories,network,settings,system}.directory"
    wanted = set(api.shell(f"sed -n 's/^Icon=//p' {entries}").split())
    files = api.shell("find /usr/share/icons /usr/share/pixmaps -printf '%f\\n'").split()
    assert "applications-internet" in wanted
    assert wanted - {name.rpartition(".")[0] for name in files} == set()


@pytest.mark.parametrize("app", ["mousepad", "thunar", "xfce4-terminal", "chromium"])
def test_an_application_opens_one_window_that_comes_to_rest(api, app):
    def is_still():
        pictures, until = set(), time.monotonic() + STILL_SECONDS
        while time.monotonic() < until and len(pictures) < 2:
            pictures.add(api.act("screenshot", target="desktop").pictures[0])
            api.act("wait", durationMs=100)
        return len(pictures) == 1

    before = {window["id"] for window in api.windows()}
    opened = api.act("launch_app", app=app, timeoutMs=60_000)["window"]
    # Less than the 10 s after which GTK stops a blinking caret.
    eventually(is_still, limit=8)
    assert {window["id"] for window in api.windows()} - before == {opened["id"]}


def test_pages_have_glyphs_for_the_world_s_scripts(api):
    api.act("navigate", url="about:blank")
    assert api.evaluate(f"{WITHOUT_GLYPHS}('a\\u0379')") == "\u0379"
    missing = {name: api.evaluate(f"{WITHOUT_GLYPHS}('{text}')") for name, text in SAMPLES.items()}
    assert missing == dict.fromkeys(SAMPLES, "")


def test_webgl_draws_without_mesa(api):
    api.act("navigate", url="about:blank")
    assert api.evaluate(RED_BY_WEBGL) == [255, 0, 0, 255]


def test_the_x_server_loads_no_driver_for_a_glx_that_could_not_work(api):
    mapped = api.shell("cat /proc/$(pidof Xvfb)/maps")
    assert "libpixman" in mapped and "/dri/" not in mapped

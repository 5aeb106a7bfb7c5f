"""A page's picture has the page's pixels, whatever else is on the screen."""

import io
import shlex

import pytest
from PIL import Image, ImageChops

from harness.cdp import connected
from harness.pages import browser_window, front_tab, screen_point
from harness.waiting import eventually, eventually_equal

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
GREEN_PAGE = "<body style=background:#0f0>"
UNSEEN_LINK = "<a href=/somewhere/far/away style=position:fixed;left:0;top:0;width:300px;height:300px></a>"
BOX = "<div id={} style='position:absolute;left:100px;top:{}px;width:50px;height:40px;background:red'></div>"

# Paints a black square on the X screen itself, in no window, where DevTools can't see it.
SCRIBBLE = """
from ctypes import CDLL, c_void_p as pointer
x = CDLL("libX11.so.6")
x.XOpenDisplay.restype = x.XCreateGC.restype = pointer
display = pointer(x.XOpenDisplay(None))
root = x.XDefaultRootWindow(display)
pen = pointer(x.XCreateGC(display, root, 0, None))
x.XSetSubwindowMode(display, pen, 1)
x.XFillRectangle(display, root, pen, 900, 600, 10, 10)
x.XSync(display, 0)
"""


@pytest.fixture(scope="module")
def machine_settings():
    return {"CDP": "true"}


def colours(result):
    return {colour for _, colour in result.image.getcolors(1 << 24)}


def settled_colours(api):
    """Only a settled page's picture may come from the screen."""
    return colours(api.act("evaluate", expression="0", settleMs=5000, capture=True))


def screen_shows_more_than_the_page(api):
    x, y, width, height = api.evaluate("[screenX, screenY + outerHeight - innerHeight, innerWidth, innerHeight]")
    region = {"x": x, "y": y, "width": width, "height": height}
    return colours(api.act("screenshot", target="desktop", scale=1, region=region, frame="screen")) != {GREEN}


def test_a_settled_page_is_cut_from_the_screen(api, web):
    def rarest_colour():
        api.shell(f"python3 -c {shlex.quote(SCRIBBLE)}")
        return min(api.act("screenshot").image.getcolors())

    api.act("navigate", url=web.page(GREEN_PAGE), settleMs=5000)
    # A browser that has just started may still paint over the square, or show a bubble, which rules the screen out.
    eventually_equal(rarest_colour, (100, (0, 0, 0)))


def test_the_picture_equals_that_of_devtools(api, web):
    page = "<body style='height:3000px;background:linear-gradient(45deg,red,blue)'><h1>Жук 漢字</h1><button>Go</button>"
    api.act("navigate", url=web.page(page), settleMs=5000)
    ours = api.act("screenshot").image
    with connected(api) as browser:
        theirs = Image.open(io.BytesIO(browser.contexts[0].pages[0].screenshot())).convert("RGB")
    assert (ours.size, ImageChops.difference(ours, theirs).getbbox()) == (theirs.size, None)


@pytest.mark.parametrize("settling", [{}, {"settleMs": 0}], ids=["settled", "unsettled"])
def test_a_picture_straight_after_a_change_shows_it(api, web, show, settling):
    show("<script>onclick = () => document.body.style.background = ['blue', 'red'][log.push(1) % 2]</script>")
    for colour in [RED, BLUE] * 4:
        assert api.act("click", x=9, y=9, frame="screen", capture=True, **settling).image.getpixel((9, 9)) == colour
    for colour in [RED, BLUE] * 2:
        url = web.page(f"<body style='background:rgb{colour}'>")
        assert colours(api.act("navigate", url=url, capture=True, **settling)) == {colour}


def test_a_picture_after_a_wait_shows_what_was_awaited(api, show):
    show("<body style=height:50px>")
    for number, colour in enumerate([RED, BLUE] * 3):
        change = f"document.body.id = 'n{number}'; document.body.style.background = 'rgb{colour}'"
        api.act("evaluate", expression=f"setTimeout(() => {{ {change} }}, 400)")
        steps = [{"action": "wait_for_selector", "selector": f"#n{number}"}, {"action": "screenshot"}]
        assert colours(api.act("batch", steps=steps)) == {colour}


def test_a_covering_window_is_not_in_the_picture(api, desktop, web):
    api.act("navigate", url=web.page(GREEN_PAGE))
    window = api.act("launch_app", app="Mousepad")["window"]
    try:
        eventually(lambda: screen_shows_more_than_the_page(api))
        assert colours(api.act("screenshot")) == {GREEN}
        assert api.windows()[0]["id"] == window["id"]
    finally:
        desktop.act("key", window=window["id"], key="ctrl+q")
        eventually(lambda: len(api.windows()) == 1)


@pytest.mark.parametrize("key", ["Menu", "ctrl+f", "alt+e", "ctrl+d"], ids=["context menu", "find", "menu", "bookmark"])
def test_the_browsers_own_pop_ups_are_not_in_the_picture(api, desktop, web, key):
    api.act("navigate", url=web.page(GREEN_PAGE + "<p id=it style=height:300px>"))
    api.act("click", **screen_point(api, "#it"))
    desktop.act("key", key=key)
    try:
        eventually(lambda: screen_shows_more_than_the_page(api))
        assert settled_colours(api) == {GREEN}
    finally:
        desktop.act("key", key="Escape")


@pytest.mark.parametrize("mode", [None, "closed"], ids=["link", "link in a shadow root"])
@pytest.mark.parametrize("target", ["chromium", "desktop"])
def test_the_status_bubble_is_not_in_the_picture(api, web, mode, target):
    link = f"<div><template shadowrootmode={mode}>{UNSEEN_LINK}</template></div>" if mode else UNSEEN_LINK
    api.act("navigate", url=web.page(GREEN_PAGE + link))
    api.act("move", target=target, frame="screen", x=100, y=250)
    eventually(lambda: screen_shows_more_than_the_page(api))
    assert settled_colours(api) == {GREEN}
    # The bubble stays for a while after the pointer has left.
    api.act("move", target=target, frame="screen", x=600, y=600, settleMs=0)
    assert settled_colours(api) == {GREEN}


def test_a_permission_prompt_is_not_in_the_picture(api, web):
    api.act("navigate", url=web.page(GREEN_PAGE))
    api.evaluate("void navigator.geolocation.getCurrentPosition(() => {})")
    eventually(lambda: screen_shows_more_than_the_page(api))
    assert settled_colours(api) == {GREEN}


def test_a_background_tab_is_pictured_and_stays_behind(api, web, show):
    show(GREEN_PAGE)
    behind = front_tab(api)["id"]
    front = api.act("new_tab", url=web.page("<body style=background:red>"))["tab"]["id"]
    assert colours(api.act("screenshot", tab=behind)) == {GREEN}
    api.evaluate("document.body.style.background = 'blue'", tab=behind)
    assert colours(api.act("screenshot", tab=behind)) == {BLUE}
    assert (front_tab(api)["id"], colours(api.act("screenshot"))) == (front, {RED})
    assert colours(api.act("switch_tab", tab=behind, capture=True)) == {BLUE}


def test_a_zoomed_page_is_pictured_and_clicked_in_the_same_pixels(api, desktop, show):
    show(
        BOX.format("it", 200) + BOX.format("far", 2000) + "<script>it.onclick = () => log.push(1)</script>",
        host="zoomed.test",
    )
    for _ in range(3):
        desktop.act("key", window=browser_window(api)["id"], key="ctrl+equal")
    eventually(lambda: api.evaluate("devicePixelRatio") == 1.5)
    for selector in "#it", "#far":
        assert api.act("screenshot", selector=selector).image.getpixel((25, 20)) == RED
    image = api.act("screenshot").image
    assert [image.getpixel(point) for point in [(103, 203), (146, 236), (96, 196), (154, 244)]] == [
        RED,
        RED,
        WHITE,
        WHITE,
    ]
    api.act("click", x=146, y=236)
    api.act("click", selector="#it")
    assert api.evaluate("log") == [1, 1]


@pytest.mark.parametrize("top", [200, 3000])
def test_an_element_is_pictured_without_scrolling(api, show, top):
    show(BOX.format("it", top))
    result = api.act("screenshot", selector="#it")
    assert (result.image.size, colours(result), api.evaluate("scrollY")) == ((50, 40), {RED}, 0)


def test_a_clip_and_the_full_page(api, show):
    show(BOX.format("it", 200) + BOX.format("far", 3000))
    clipped = api.act("screenshot", clip={"x": 100, "y": 200, "width": 50, "height": 40})
    assert (clipped.image.size, colours(clipped)) == ((50, 40), {RED})
    api.evaluate("scrollTo(0, 500)")
    whole = api.act("screenshot", fullPage=True).image
    assert (whole.height, whole.getpixel((100, 200)), whole.getpixel((149, 3039))) == (3040, RED, RED)
    assert api.evaluate("scrollY") == 500

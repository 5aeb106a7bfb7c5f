"""The pointer on pages, and the wait until an element is ready for it."""

import pytest
import requests

from harness.pages import LOG, logged, logged_nothing, screen_point
from harness.waiting import eventually

BUTTON = "<button id=it onclick=log.push(event.isTrusted) {}>Go</button>"
TALL = "<div style=height:3000px></div>"
PLAIN = BUTTON.format("")
REACHABLE = {
    "far down": TALL + PLAIN,
    "far down, scrolling smoothly": "<style>html{scroll-behavior:smooth}</style>" + TALL + PLAIN,
    "in nested scrollers": f"{TALL}<div style=height:300px;overflow:auto>{TALL}"
    f"<div style=height:99px;overflow:auto>{TALL}{PLAIN}</div></div>",
    "a div with a handler": "<div id=it onclick=log.push(true)>Go</div>",
    "beside a bar across the middle": f"{TALL}{PLAIN}{TALL}<div style='position:fixed;inset:30% 0'></div>",
    "enabled later": BUTTON.format("disabled") + "<script>setTimeout(() => it.disabled = false, 300)</script>",
    "added later": f"<body><script>setTimeout(() => document.body.innerHTML = `{PLAIN}`, 300)</script>",
    "sliding in": BUTTON.format("") + "<script>it.animate({marginLeft: ['900px', 0]}, 500)</script>",
    "taller than the view": BUTTON.format("style=height:5000px"),
}


@pytest.mark.parametrize("case", REACHABLE)
def test_an_element_is_made_ready_and_really_clicked(api, show, case):
    show(REACHABLE[case])
    api.act("click", selector="#it", settleMs=0)
    logged(api, [True])


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (PLAIN + "<div id=banner style='position:fixed;inset:0 0 80%'><p>Cookies</p></div>", "banner"),
        (BUTTON.format("disabled"), "disabled"),
        (BUTTON.format("hidden"), "visible"),
        # Without a start time it stands still until its first frame is drawn, and may rightly be clicked.
        (
            PLAIN + "<script>it.animate({marginLeft: [0, '1500px']}, {duration: 5000, iterations: 99}).startTime = 0"
            "</script>",
            "moving",
        ),
        ("<input id=it type=range onclick=log.push(1)>", "fill"),
    ],
)
def test_a_refusal_says_what_was_in_the_way(api, show, html, cause):
    show(html)
    assert cause in api.refused("not_actionable", "click", selector="#it", waitMs=200).text
    logged_nothing(api)


def test_selectors_that_match_none_or_several(api, show):
    show("<button id=save>A</button><button>B</button>")
    assert "#save" in api.refused("no_match", "click", selector="#safe", waitMs=0).error["details"]["nearest"]
    assert len(api.refused("ambiguous", "click", selector="button").error["details"]["candidates"]) == 2
    api.refused("invalid_request", "click", selector="button[")


def test_buttons_counts_and_modifiers(api, show):
    show("<p onmousedown=log.push([event.button,event.detail,event.shiftKey]) oncontextmenu='return false'>Here")
    clicks = [{"action": "click"}] * 2 + [{"action": "double_click"}, {"action": "right_click"}]
    clicks += [{"action": "move"}] * 2 + [{"action": "click", "button": "middle", "modifiers": ["shift"]}]
    api.act("batch", steps=[click | {"selector": "p"} for click in clicks], settleMs=0)
    logged(api, [[0, 1, False]] * 3 + [[0, 2, False], [2, 1, False], [1, 1, True]])


def test_move_opens_a_hover_menu(api, show):
    show(f"<style>nav:not(:hover) button{{display:none}}</style><nav style=margin:200px>Menu{PLAIN}</nav>")
    api.act("move", selector="nav")
    api.act("click", selector="#it")
    logged(api, [True])


DRAGGED = "<p id=card draggable=true ondragstart='event.dataTransfer.setData(`text`, `card`)'>Card</p>"
ZONE = """<div id=zone style=height:200px ondragover='return false'
    ondrop='log.push(event.dataTransfer.getData(`text`)); return false'>Zone</div>"""


@pytest.mark.parametrize("gap", ["", TALL], ids=["near", "far"])
def test_html5_drag_and_drop(api, show, gap):
    show(DRAGGED + gap + ZONE)
    for _ in range(2):
        api.act("drag", to={"selector": "#zone"}, **{"from": {"selector": "#card"}})
    logged(api, ["card", "card"])


def test_html5_drag_and_drop_on_the_desktop(api, show):
    show(DRAGGED + ZONE)
    start, end = ({name: screen_point(api, it)[name] for name in ("x", "y", "frame")} for it in ("#card", "#zone"))
    api.act("drag", target="desktop", to=end, **{"from": start})
    logged(api, ["card"])


def test_nothing_stays_down_when_a_client_leaves_mid_drag(api, show):
    show("<p id=a>A<p id=b>B<script>onpointerdown = onpointerup = event => log.push(event.type)</script>")
    drag = {"action": "drag", "from": {"selector": "#a"}, "to": {"selector": "#b"}, "holdMs": 30000}
    with pytest.raises(requests.Timeout):
        api.request("POST", "/v1/actions", json=drag, timeout=2)
    logged(api, ["pointerdown", "pointerup"])


@pytest.mark.parametrize(("direction", "moved"), [("right", [240, 0, 0]), ("down", [0, 240, 0])])
def test_scroll_moves_the_pane_at_that_point(api, show, direction, moved):
    show(f"<div id=pane style=width:400px;height:300px;overflow:auto><p style=width:3000px;height:3000px></div>{TALL}")
    api.act("scroll", selector="#pane", direction=direction, amount=2, settleMs=3000)
    assert api.evaluate("[pane.scrollLeft, pane.scrollTop, scrollY]") == moved


def test_two_sessions_click_what_they_saw_at_their_own_scales(api, service, show):
    show(BUTTON.format("style=position:fixed;left:800px;top:400px;width:20px;height:20px"))
    sessions = {0.5: api, 1.5: service.client().in_new_session()}
    for scale, session in sessions.items():
        session.act("screenshot", scale=scale)
    for scale, session in sessions.items():
        session.act("click", x=round(810 * scale), y=round(410 * scale))
    logged(api, [True, True])


def test_a_point_of_a_full_page_picture_is_scrolled_to(api, web, show):
    show(TALL + BUTTON.format("style=position:absolute;left:0;top:2500px"))
    api.act("screenshot", fullPage=True, scale=0.5)
    api.act("click", x=5, y=1255)
    logged(api, [True])
    api.act("new_tab")
    api.refused("stale_frame", "click", x=5, y=5)


@pytest.mark.parametrize("settling", [{}, {"settleMs": 0}], ids=["settled", "unsettled"])
def test_a_desktop_click_straight_after_navigate_lands(api, web, show, settling):
    page = BUTTON.format("style=position:fixed;inset:0;width:100%")
    show(page)
    point = screen_point(api, "#it")
    for number in range(6):
        navigate = {"action": "navigate", "url": web.page(LOG + page, host=f"site{number}.test"), **settling}
        api.act("batch", steps=[navigate, {"action": "click", **point, "x": point["x"] + 20 * number, "settleMs": 0}])
        assert eventually(lambda: api.evaluate("log")) == [True]

"""Inspect's computer(), with a real application and a real page saying what they received."""

import base64
import io
from typing import get_args

from inspect_ai.tool._tools._computer._computer import Action
from PIL import Image

from harness.client import Client
from harness.pictures import GREEN
from harness.probe import Probe
from harness.waiting import eventually, eventually_equal

from .evals import current, run, steps_of, succeeded, use


def picture(answer):
    assert answer.error is None, answer.error
    head, _, data = answer.content[-1].image.partition(",")
    image = Image.open(io.BytesIO(base64.b64decode(data)))
    assert (head, image.format) == ("data:image/png;base64", "PNG")
    return image.convert("RGB")


def pointing(probe):
    pad, beside = probe.point("pad"), probe.point("pad", 80, 40)
    shot = picture((yield use("screenshot")))
    x, y = probe.point("button")
    assert shot.size == (1366, 768) and shot.getpixel((x, y)) == GREEN
    zoomed = picture((yield use("zoom", region=[x - 16, y - 9, x + 16, y + 9])))
    assert zoomed.getcolors() == [(32 * 18, GREEN)]

    for kind in ["left", "right", "middle", "back", "forward", "double"]:
        assert picture((yield use(f"{kind}_click", coordinate=pad))).size == (1366, 768)
    yield use("triple_click", coordinate=beside)
    presses = [(event["button"], event["at"]) for event in probe.events("press")]
    assert presses == [(button, pad) for button in [1, 3, 2, 8, 9, 1, 1]] + [(1, beside)] * 3
    assert [event["kind"] for event in probe.events("double", "triple")] == ["double", "double", "triple"]

    probe.forget()
    yield use("left_click_drag", start_coordinate=beside, coordinate=pad)
    assert (yield use("cursor_position")).text == f"X={pad[0]},Y={pad[1]}"
    yield use("back_click")
    yield use("left_mouse_down")
    yield use("mouse_move", coordinate=beside)
    yield use("left_mouse_up")
    yield use("right_click")
    buttons = [(event["button"], event["at"]) for event in probe.events("press", "release")]
    assert buttons == [(1, beside), (1, pad), (8, pad), (8, pad), (1, pad), (1, beside), (3, beside), (3, beside)]
    yield use("scroll", scroll_direction="left", scroll_amount=2, coordinate=pad)
    eventually_equal(lambda: [(it["direction"], it["at"]) for it in probe.events("scroll")], [("left", pad)] * 2)


def typing(probe):
    yield use("type", text="--text=Grüße $(x) 🙂", coordinate=probe.point("editor"), press_enter=True)
    yield use("key", text="A b comma KP_Add")
    yield use("key", text="BackSpace", repeat=2)
    yield use("key", text="-")
    assert probe.state()["text"] == "--text=Grüße $(x) 🙂\nAb-"
    probe.forget()
    yield use("hold_key", text="shift", duration=1)
    down, up = probe.events("key_down", "key_up")
    assert (down["key"], up["kind"]) == ("Shift_L", "key_up") and up["time"] - down["time"] >= 990
    picture((yield use("wait", duration=1)))


def failing(probe):
    probe.forget()
    for call, cause in [
        (use("left_click", coordinate=[1366, 10]), "out_of_bounds"),
        (use("back_click", coordinate=[-1, 10]), "out_of_bounds"),
        (use("key", text="NoSuchKey"), "NoSuchKey"),
        (use("key", text="alt+F4"), "key_denied"),
        (use("zoom", region=[50, 50, 10, 10]), "region"),
        (("computer", {"actions": [{"action": "left_click", "coordinate": ["a", 1]}]}), "coordinate"),
    ]:
        assert cause in (yield call).error.message
    assert probe.events() == []


def browsing(client, web, closed_url):
    picture((yield use("open_web_browser")))
    assert client.front_window()["app"].lower() == "chromium"
    assert "navigation_failed" in (yield use("navigate", text=closed_url)).error.message
    # The service's own choice for such a screen would be a JPEG.
    noise = """<canvas id=c width=1300 height=700></canvas><script>const g = c.getContext("2d");
        const it = g.createImageData(1300, 700); it.data.forEach((_, at) => it.data[at] = Math.random() * 255);
        g.putImageData(it, 0, 0); onclick = () => fetch("/clicked")</script>"""
    picture((yield use("navigate", text=web.page(noise))))
    again = [{"action": "open_web_browser"}, {"action": "left_click", "coordinate": [600, 400]}]
    picture((yield "computer", {"actions": again}))
    eventually(lambda: web.requests_to("/clicked"))


def test_every_action_arrives_or_fails_as_a_tool_error(service, maker, web, closed_url):
    def script():
        client = Client(service.url, current().lease.token)
        probe = Probe(client)
        yield from pointing(probe)
        yield from typing(probe)
        yield from failing(probe)
        yield from browsing(client, web, closed_url)

    (sample,) = succeeded(run(script)).samples
    calls = [call for message in sample.messages if message.role == "assistant" for call in message.tool_calls or []]
    assert {call.arguments.get("action") for call in calls} >= set(get_args(Action))
    steps = steps_of(sample, maker)
    assert {"click", "drag", "scroll", "type", "key", "navigate"} <= {step["action"] for step in steps}
    assert len({step["token"] for step in steps}) == 1 and steps[0]["token"] != sample.metadata["deskhand"]["lease"]

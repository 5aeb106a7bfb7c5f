"""Pages that are drawn on a canvas, wholly or in part."""

import pytest

from harness.pages import logged, logged_nothing
from harness.scenes import PROGRAMS, await_text, only, rows, seen


@pytest.fixture
def board(api, web):
    api.act("navigate", url=web.page((PROGRAMS / "board.html").read_text()))
    api.act("move", x=1200, y=800, frame="screen")
    await_text(api, "3 tasks left")
    return api.act("read_scene")


def change(api, script):
    api.act("evaluate", expression=f"{script}; draw(); new Promise(requestAnimationFrame)")


def test_a_task_is_done_by_ocr_alone(api, board):
    assert "read_scene" in api.act("read_a11y").text
    api.act("type", **seen("New task"), text="Buy stamps")
    api.act("click", **seen("Add"))
    api.act("wait_for_text", text="4 tasks left", ocr=True)
    api.act("click", **seen("Delete", nth=2))
    api.act("wait", until={"text": "Renew passport", "ocr": True, "gone": True}, durationMs=20_000)
    api.act("drag", **{"from": seen("Call the bank"), "to": seen("Drop here")})
    await_text(api, "2 tasks left")
    assert api.evaluate("state.tasks") == ["Water the plants", "Buy stamps"]


def test_text_that_may_be_a_misreading_keeps_a_label_from_being_gone(api, board):
    change(api, "state.tasks[1] = 'Renew pasport'")
    await_text(api, "Renew pasport")
    result = api.refused(
        "timeout", "wait", until={"text": "Renew passport", "ocr": True, "gone": True}, durationMs=3000
    )
    assert 'OCR read "Renew pasport"' in result.text


def test_refs_work_on_every_pointer_action(api, board):
    save, done = (only(board, name=name)["ref"] for name in ("Save", "Drop here when done"))
    # The first lights the button up, which doesn't make the ref stale.
    for action in ("move", "click", "double_click", "right_click", "mouse_down", "mouse_up"):
        api.act(action, ref=save)
    api.act("scroll", ref=save, direction="down", amount=1)
    api.act("drag", **{"from": {"ref": save}, "to": {"ref": done}})
    api.act("click", ref=only(board, shape="icon")["ref"])
    clicks = ["click save"] * 3
    logged(api, [*clicks, "right save", "click save", "wheel save", "drag save to done", "click play"])
    assert api.act("screenshot", ref=done)["width"] == only(board, ref=done)["bounds"]["width"]


@pytest.mark.parametrize("script", ["state.save = 'Sane'", "state.save = 'Save all'", "state.colour = '#7a828e'"])
def test_a_ref_is_refused_once_its_pixels_changed(api, board, script):
    change(api, script)
    api.refused("stale_ref", "click", ref=only(board, name="Save")["ref"])
    logged_nothing(api)


def test_a_ref_is_refused_when_the_same_pixels_serve_another_row(api, board):
    first = rows(board, name="Delete")[0]["ref"]
    api.act("click", ref=first)
    api.refused("stale_ref", "click", ref=first)
    assert api.evaluate("state.tasks") == ["Renew passport", "Call the bank"]


def test_a_switch_shows_its_state(api, board):
    api.act("click", ref=only(board, shape="switch", checked=False)["ref"])
    assert api.evaluate("state.alerts")
    only(api.act("read_scene"), shape="switch", checked=True)


def test_large_round_letters_are_no_checkboxes(api, web):
    lines = {20: "Common options", 24: "Donation for November", 30: "Notes on the moon"}
    page = "".join(f"<p style='font: {size}px Noto Sans'>{text}" for size, text in lines.items())
    api.act("navigate", url=web.page(page))
    for text in lines.values():
        await_text(api, text)
    assert not rows(api.act("read_scene", tree=False), shape="check")


def test_doubtful_text_is_no_match(api, web):
    def page(blur):
        api.act("navigate", url=web.page(f"<p style='font: 13px sans-serif; filter: blur({blur}px)'>Transfer money"))

    page(0)
    api.act("click", **seen("Transfer money"))
    page(2)
    api.refused("no_match", "click", element={"text": "Transfer money", "ocr": True}, waitMs=0)


def test_the_tree_is_laid_over_the_pixels(api, web):
    page = """<body style="font: 15px sans-serif">
      <p><button>Publish</button> <label><input type="checkbox" checked> Notify readers</label>
      <p><button aria-label="Discard"><span aria-hidden="true">Keep forever</span></button>
      <p><input type="password" value="hunter2" aria-label="Secret">
      <p><span role="button" aria-label="Mode"
        style="display: block; width: 46px; background: #27f; border-radius: 12px">
        <span style="display: block; margin-left: 25px; padding: 3px 0"><span style="display: block; width: 18px;
          height: 18px; border-radius: 9px; background: white"></span></span></span>
      <p><canvas id="chart" onclick="log.push('chart')"></canvas>
      <script>log = []; pen = chart.getContext("2d"); pen.font = "15px sans-serif";
        pen.fillText("Quarterly sales", 20, 30)
      </script>"""
    api.act("navigate", url=web.page(page))
    await_text(api, "Quarterly sales")
    scene = api.act("read_scene")
    assert [(node["source"], node["name"]) for node in rows(scene, depth=1) if node["name"]] == [
        *(("a11y", name) for name in ("Publish", "Notify readers", "Discard", "Secret", "Mode")),
        ("ocr", "Quarterly sales"),
    ]
    assert not rows(scene, source="visual", depth=1)
    assert only(scene, uncertain=True) == only(scene, name="Discard", shown="Keep forever")
    only(scene, name="Mode", role="button", shape="switch", checked=True)
    only(api.act("read_scene", tree=False), name="Publish", source="ocr")

    body = {"ref": only(scene, shape="body")["ref"]}
    api.act("click", element={"role": "checkbox", "within": body})
    api.act("fill", ref=only(scene, name="Secret")["ref"], value="other")
    api.act("click", **seen("sales"))
    logged(api, ["chart"])
    assert api.act("find", **seen("Keep", within={"name": "Discard"}))["nodes"][0]["name"] == "Keep"


def test_a_read_that_runs_out_of_time_leaves_ocr_usable(api, web):
    words = " ".join(f"entry{number * 7919}" for number in range(1500))
    api.act("navigate", url=web.page(f"<p style='font: 13px sans-serif'>{words}"))
    api.refused("timeout", "read_scene", tree=False, timeoutMs=150)
    api.act("navigate", url=web.page("<p>Short page"))
    await_text(api, "Short page")

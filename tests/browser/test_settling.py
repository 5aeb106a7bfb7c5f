"""An edit settles as soon as its page is idle. Neither late work nor a late paint may get past that."""

import pytest

from harness.pages import inline_frame, logged

GREEN = (0, 255, 0)
HAS_WORK = "dispatchEvent(new Event('deskhandidle', {cancelable: true}))"
UNDO = "field.value = 'old'"
FADE = "Object.assign(field.style, {transition: 'color .5s', color: 'red'})"


@pytest.mark.parametrize(
    ("work", "is_due_soon"),
    [
        ("setTimeout(() => {}, 50)", True),
        ("setTimeout('0')", True),
        ("setInterval(() => {}, 50)", True),
        ("requestAnimationFrame(() => {})", True),
        ("requestIdleCallback(() => {})", True),
        ("scheduler.postTask(() => {}, {delay: 50})", True),
        ("new BroadcastChannel('a').postMessage(1)", True),
        ("new Worker('data:text/javascript,').postMessage(1)", True),
        ("setTimeout(() => {}, 60_000)", False),
        ("clearInterval(setTimeout(() => {}, 50))", False),
        ("clearTimeout(setInterval(() => {}, 50))", False),
        ("cancelAnimationFrame(requestAnimationFrame(() => {}))", False),
    ],
)
def test_the_page_knows_whether_work_is_due_soon(api, show, work, is_due_soon):
    show("")
    assert api.evaluate(f"[{HAS_WORK}, ({work}, {HAS_WORK})]") == [False, is_due_soon]


def test_timers_work_as_before(api, show):
    show("""<script>
        clearTimeout(setTimeout(() => log.push('cancelled')))
        setTimeout((...all) => log.push(all), 0, 1, 2)
        const id = setInterval(() => (log.push('tick'), clearInterval(id)), 5)
        setTimeout('log.push(`text`)', 50)</script>""")
    logged(api, [[1, 2], "tick", "text"])


@pytest.mark.parametrize(
    "script",
    [
        f"field.oninput = () => setTimeout(() => {UNDO}, 40)",
        f"field.oninput = () => requestAnimationFrame(() => requestAnimationFrame(() => {UNDO}))",
        f"const {{port1, port2}} = new MessageChannel(); port2.onmessage = () => {UNDO}\n"
        "field.oninput = () => port1.postMessage(1)",
        f"field.oninput = () => fetch('/check').then(() => {UNDO})",
        f"let edited; field.oninput = () => (edited = true); setInterval(() => edited && ({UNDO}), 40)",
        f"field.oninput = () => (AbortSignal.timeout(40).onabort = () => {UNDO})",
        f"document.addEventListener('input', () => (AbortSignal.timeout(40).onabort = () => {UNDO}))",
        f"setInterval(() => field.value === 'new' && ({UNDO}), 40)",
        f"field.oninput = () => crypto.subtle.digest('SHA-256', new Uint8Array(99_999)).then(() => {UNDO})",
        f"field.oninput = () => {FADE}; document.addEventListener('transitionend', () => {UNDO})",
        f"field.oninput = () => ({FADE}, field.getAnimations()[0].finished.then(() => {UNDO}))",
        f"field.oninput = () => ({FADE}, (field.getAnimations()[0].onfinish = () => {UNDO}))",
    ],
    ids=[
        *("timer", "frames", "task", "request", "older interval", "unhooked", "delegated", "polling", "digest"),
        *("transition's event", "transition's promise", "transition's handler"),
    ],
)
@pytest.mark.parametrize("is_framed", [False, True], ids=["page", "frame"])
def test_a_value_that_the_page_takes_back_is_no_success(api, show, script, is_framed):
    form = f"<input id=field aria-label=Code value=old><script>{script}</script>"
    show(inline_frame(form) if is_framed else form)
    refusal = api.refused("not_actionable", "fill", element={"name": "Code"}, value="new", settleMs=5000)
    assert '"old"' in refusal.error["message"]


def test_an_edit_that_no_script_hears_need_not_wait_for_still_frames(api, show):
    show("""<input id=first><input id=second><p id=clock></p><script>
        const tick = () => (clock.innerHTML = `<b>${Date.now()}</b>`, (AbortSignal.timeout(5).onabort = tick))
        tick()</script>""")
    for field in ("#first", "#second"):
        assert api.act("fill", selector=field, value="a", settleMs=5000)["after"]["settled"]


def test_a_value_that_the_field_before_takes_back_is_no_success(api, show):
    show(f"""<input id=first onblur='check()'><input id=field value=old><script>
        const later = (work) => (AbortSignal.timeout(25).onabort = work)
        const check = () => later(field.value === 'new' ? () => {UNDO} : check)</script>""")
    api.act("focus", selector="#first")
    api.refused("not_actionable", "fill", selector="#field", value="new", settleMs=5000)


def test_a_click_reports_what_the_end_of_its_buttons_transition_brings(api, show):
    show("""<button style='transition:color .5s' onclick='style.color = `red`' ontransitionend='said.hidden = false'>
        Pay</button><p id=said role=alert hidden>Declined""")
    assert "Declined" in str(api.act("click", selector="button", settleMs=5000)["after"]["noticed"])


@pytest.mark.parametrize(
    ("style", "handler"),
    [
        ("transition:background-color .4s", "document.body.style.backgroundColor = `#0f0`"),
        ("", "document.startViewTransition(() => (document.body.style.background = `#0f0`))"),
    ],
    ids=["colour", "view"],
)
@pytest.mark.parametrize("target", ["chromium", "desktop"])
def test_a_picture_after_a_fill_shows_the_end_of_its_transition(api, show, target, style, handler):
    show(f"<body style='background:red;{style}'><input oninput='{handler}'>")
    api.act("focus_window", app="chromium")
    api.act("fill", selector="input", value="a", settleMs=5000)
    picture = api.act("screenshot", target=target).image
    assert picture.getpixel((picture.width // 2, picture.height // 2))[:3] == GREEN


@pytest.mark.parametrize(("style", "is_settled"), [("color = `red`", True), ("width = `500px`", False)])
def test_only_a_decoration_may_outlast_the_reply(api, show, style, is_settled):
    show(f"<input oninput='panel.style.{style}'><div id=panel style='width:9px;transition:all 60s'>Panel</div>")
    assert api.act("fill", selector="input", value="a", settleMs=2000)["after"]["settled"] is is_settled


def test_a_canvas_that_a_click_leaves_alone_is_unchanged_though_an_earlier_fill_still_paints(api, show):
    show("""<body style='background:red;transition:background-color .4s'><canvas onmousedown='return false'></canvas>
        <input oninput='document.body.style.backgroundColor = `#0f0`' style='caret-color:transparent'>""")
    api.act("focus_window", app="chromium")
    api.act("fill", selector="input", value="a", settleMs=5000)
    assert api.act("click", selector="canvas", settleMs=5000)["after"]["changed"] is False


def test_a_sliding_button_is_clicked_only_once_it_stands(api, show):
    show("<button style='position:relative' onclick='log.push(this.getAnimations().length)'>Go</button>")
    # An animation stands at its start for a frame or more, and a click is right to land then.
    slide = """const slide = document.querySelector('button').animate({left: ['0', '900px']}, 600);
        while (slide.pending || slide.currentTime === 0) await new Promise(requestAnimationFrame)"""
    api.act("evaluate", expression=slide, settleMs=0)
    api.act("click", selector="button")
    logged(api, [0])

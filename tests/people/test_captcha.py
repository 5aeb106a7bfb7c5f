"""Pages on loopback that have the structure of each widget, and nothing of the services behind them."""

import pytest

from harness.calls import open_act
from harness.pages import inline_frame, logged, screen_point, shadow
from harness.waiting import eventually
from people.supervising import running

FORM = """<title>Sign up</title><script>log = []</script>
<input id=name> <button id=send onclick="log.push('sent')">Send</button>"""
BOX = "width=304 height=78"
RECAPTCHA = f"""<div class=g-recaptcha><iframe title=reCAPTCHA {BOX} src="/recaptcha/api2/anchor?size=normal"></iframe>
<textarea name=g-recaptcha-response hidden></textarea></div>"""
TURNSTILE_FRAME = f'<iframe {BOX} src="/cdn-cgi/challenge-platform/h/b/turnstile/if/ov2"></iframe>'
ROBOT_BOX = "<label><input type=checkbox id=robot> I'm not a robot</label>"
CHECKS = {
    "reCAPTCHA": (RECAPTCHA, "A reCAPTCHA"),
    "its puzzle": ('<iframe width=400 height=500 src="/recaptcha/enterprise/bframe?k=1"></iframe>', "A reCAPTCHA"),
    "hCaptcha": (f'<iframe {BOX} src="/captcha/v1/static/hcaptcha.html#frame=checkbox"></iframe>', "An hCaptcha"),
    "Turnstile": (
        f"<div>{shadow('closed', TURNSTILE_FRAME)}<input type=hidden name=cf-turnstile-response></div>",
        "A Turnstile check",
    ),
    "a picture": ('<form><img src="/captcha.png" width=150 height=40><input name=captcha></form>', "A human check"),
    "a checkbox": (ROBOT_BOX, "A human check"),
    "in a frame": (inline_frame(RECAPTCHA, "width=400 height=200"), "A reCAPTCHA"),
    "in a component": (shadow("open", RECAPTCHA), "A reCAPTCHA"),
}
NO_CHECKS = {
    "solved": RECAPTCHA.replace("hidden>", "hidden>an-answer"),
    "a badge": '<div class=grecaptcha-badge><iframe width=256 height=60 src="/recaptcha/api2/anchor?size=invisible">',
    "a button that runs one": "<button class=g-recaptcha data-sitekey=k style='width: 200px'>Submit</button>",
    "not displayed": f"<div hidden>{RECAPTCHA}</div>",
    "invisible": f"<div style='visibility: hidden'>{RECAPTCHA}</div>",
    "parked": f"<div style='position: absolute; top: -10000px'>{RECAPTCHA}</div>",
    "in a hidden frame": inline_frame(RECAPTCHA, "hidden"),
    "an article": """<h1>How a CAPTCHA works</h1><p>reCAPTCHA, hCaptcha and Turnstile ask you to tick
        <q>I'm not a robot</q>, or say <b>Verify you are human</b>. <code>&lt;div class="g-recaptcha"></code>
        <img src="/captcha-example.png" alt="A captcha" width=200 height=60>
        <form><input name=search value=captcha></form><a href="/recaptcha/api2/anchor">More</a>""",
}


@pytest.fixture
def agent(api):
    yield api
    api.json("POST", f"/v1/sessions/{api.session}/end", json={})


@pytest.mark.parametrize("name", CHECKS)
def test_a_check_stops_input_and_calls_for_a_person(agent, person, web, name):
    widget, kind = CHECKS[name]
    assert kind in agent.act("navigate", url=web.page(FORM + widget)).text
    assert kind in agent.refused("captcha", "click", selector="#send").error["message"]
    (call,) = person.pending(agent)
    assert (call["kind"], call["app"], call["window"], call["hasPicture"]) == ("help", "Chromium", "Sign up", True)


@pytest.mark.parametrize("name", NO_CHECKS)
def test_what_asks_nothing_of_a_person_stops_nothing(agent, person, web, name):
    assert "shows on the page" not in agent.act("navigate", url=web.page(FORM + NO_CHECKS[name])).text
    agent.act("click", selector="#send")
    logged(agent, ["sent"])
    assert person.pending(agent) == []


def test_one_in_a_frame_of_another_site_counts(agent, web):
    frame = f'<iframe width=400 height=200 src="{web.page(RECAPTCHA, host="other.test")}"></iframe>'
    agent.act("navigate", url=web.page(FORM + frame))
    agent.refused("captcha", "click", selector="#send")


def test_one_below_the_fold_counts_once_an_act_scrolls_to_it(agent, web):
    agent.act("navigate", url=web.page(FORM + "<div style='height: 3000px'></div>" + ROBOT_BOX))
    agent.act("fill", selector="#name", value="Ada")
    agent.refused("captcha", "click", selector="#robot")
    assert "checked" not in agent.act("find", selector="#robot")["nodes"][0].get("states", [])


def test_no_input_reaches_the_page_but_it_can_be_read_and_left(agent, person, web):
    told = "<script>onkeydown = onmousedown = oninput = event => { fetch('/got?' + event.key) }</script>"
    agent.act("navigate", url=web.page(FORM + told))
    send = screen_point(agent, "#send")
    agent.act("navigate", url=web.page(FORM + told + ROBOT_BOX + "<script>document.all.name.focus()</script>"))
    for action, fields in [
        ("type", {"text": "a"}),
        ("key", {"key": "Space", "selector": "#robot"}),
        ("fill", {"selector": "#robot", "value": True}),
        ("fill", {"selector": "#name", "value": "a"}),
        ("drag", {"from": {"selector": "#name"}, "to": {"selector": "#send"}}),
        ("evaluate", {"expression": "fetch('/got')"}),
        ("click", send),
        ("type", {"text": "a", **send}),
        ("click", {"target": "desktop", "element": {"role": "checkbox"}, "delivery": "background", "waitMs": 20_000}),
    ]:
        assert not agent.refused("captcha", action, **fields).error["details"]["sent"], action
    assert "robot" in agent.act("read_text")["text"] and agent.act("screenshot").pictures
    assert len(person.pending(agent)) == 1

    agent.act("key", target="desktop", key="ctrl+l")
    agent.act("type", target="desktop", text=web.page("Elsewhere", "/elsewhere") + "\n")
    eventually(lambda: web.requests_to("/elsewhere"))
    assert {request.path for request in web.requests_to("/got")} <= {"/got?Control", "/got?l"}
    agent.act("wait_for_text", text="Elsewhere")
    agent.act("click", selector="body")
    assert person.pending(agent) == []


def test_a_person_solves_it_and_the_agent_goes_on(agent, person, web):
    agent.act("navigate", url=web.page(FORM + ROBOT_BOX.replace("<label>", "<label hidden>")))
    agent.evaluate("document.querySelector('label').style = 'display: inline; visibility: hidden'")
    box = screen_point(agent, "#robot")
    agent.evaluate("document.querySelector('label').style.visibility = ''")
    agent.refused("captcha", "click", selector="#send")
    agent.refused("timeout", "wait", until={"holder": "agent"}, durationMs=50)
    with open_act(agent, "wait", until={"holder": "agent"}, durationMs=30_000) as wait:
        running(agent)
        person.click([box["x"], box["y"]])
        assert not wait.answer()["isError"]
    agent.act("wait_for_selector", selector="#robot:checked")
    agent.act("click", selector="#send")
    logged(agent, ["sent"])


def test_report_mode_only_adds_a_note(make_service, web):
    agent = make_service(CAPTCHA="report").start().client()
    agent.act("navigate", url=web.page(FORM + RECAPTCHA))
    assert "A reCAPTCHA" in agent.act("click", selector="#send").text
    assert eventually(lambda: agent.evaluate("log")) == ["sent"]
    assert agent.json("GET", "/v1/approvals")["approvals"] == []

//! What follows once a page has a human check. Recognizing one takes a real browser.

use fake::{Page, Widget};
use serde_json::{Value, json};

use crate::client::{Client, list, text};
use crate::people::{Hands, Person, approval_path, assert_untouched, await_running, merged, typing};
use crate::rig::Rig;

const CHECK: &str = "A reCAPTCHA";

fn sign_up(rig: &Rig) -> (Client, Page) {
    let page = rig.world.open_tab("Sign up", [Widget::text("name"), Widget::button("send"), Widget::checkbox("robot")]);
    (rig.admin().in_new_session(json!({})), page)
}

fn click_send() -> Value {
    json!({"action": "click", "selector": "#send"})
}

/// A request's fields for a widget of the page, on the desktop.
fn on_screen(agent: &Client, page: &Page, widget: &str) -> Value {
    let windows = agent.act(json!({"action": "windows"}));
    let bounds = &windows["windows"][0]["bounds"];
    let number = |field: &str| bounds[field].as_i64().expect("a number") as i32;
    let viewport = agent.act(json!({"action": "screenshot", "target": "chromium", "scale": 1}));
    let bar_height = number("height") - viewport["frame"]["height"].as_i64().expect("a height") as i32;
    let point = page.point(widget);
    json!({"target": "desktop", "x": number("x") + point.x, "y": number("y") + bar_height + point.y, "frame": "screen"})
}

#[test]
fn a_check_stops_input_and_calls_for_a_person() {
    let rig = Rig::new();
    let (agent, page) = sign_up(&rig);
    page.set_captcha(Some(CHECK));
    assert!(text(&agent.refused("captcha", click_send()).error()["message"]).contains(CHECK));
    let pending = Person::at(&rig).pending(&agent);
    let [call] = &pending[..] else { panic!("{pending:?}") };
    assert_eq!(["kind", "app", "window"].map(|field| &call[field]), ["help", "Chromium", "Sign up"]);
    assert_eq!(call["hasPicture"], true);
    assert_untouched(&page);
}

#[test]
fn no_input_reaches_the_page_but_it_can_be_read_and_left() {
    let rig = Rig::new();
    let person = Person::at(&rig);
    let (agent, page) = sign_up(&rig);
    let send = on_screen(&agent, &page, "send");
    page.focus("name");
    page.set_captcha(Some(CHECK));
    for action in [
        typing("a"),
        json!({"action": "key", "key": "Space", "selector": "#robot"}),
        json!({"action": "fill", "selector": "#robot", "value": true}),
        json!({"action": "fill", "selector": "#name", "value": "a"}),
        json!({"action": "drag", "from": {"selector": "#name"}, "to": {"selector": "#send"}}),
        json!({"action": "evaluate", "expression": "1"}),
        merged(json!({"action": "click"}), &send),
        merged(typing("a"), &send),
    ] {
        assert_eq!(agent.refused("captcha", action.clone()).details()["sent"], false, "{action}");
    }
    assert!(text(&agent.act(json!({"action": "read_text"}))["text"]).contains("robot"));
    assert_eq!(agent.act(json!({"action": "screenshot"})).pictures().len(), 1);
    assert_eq!(person.pending(&agent).len(), 1);
    assert!(page.events().iter().all(|event| event.is_focus_change()), "{:?}", page.events());

    agent.act(json!({"action": "key", "target": "desktop", "key": "ctrl+l"}));
    rig.world.serve("http://elsewhere.test/", "Elsewhere", [Widget::button("send")]);
    agent.act(json!({"action": "navigate", "url": "http://elsewhere.test/"}));
    agent.act(click_send());
    assert!(person.pending(&agent).is_empty());
}

#[test]
fn a_person_solves_it_and_the_agent_goes_on() {
    let rig = Rig::new();
    let person = Person::at(&rig);
    let (agent, page) = sign_up(&rig);
    let robot = serde_json::from_value(on_screen(&agent, &page, "robot")).expect("a point");
    page.set_captcha(Some(CHECK));
    page.on(fake::Cue::click("robot"), |page| page.set_captcha(None));
    agent.refused("captcha", click_send());
    agent.refused("timeout", json!({"action": "wait", "until": {"holder": "agent"}, "durationMs": 50}));

    let wait = agent.start(json!({"action": "wait", "until": {"holder": "agent"}, "durationMs": 30_000}));
    await_running(&agent, 1);
    person.take_control();
    Hands::at(&rig).click(robot);
    person.hand_back();
    wait.wait().succeeded();
    agent.act(click_send());
    assert_eq!(page.clicks(), ["robot", "send"]);
}

#[test]
fn the_agent_can_call_for_a_person_itself() {
    let rig = Rig::new();
    let person = Person::at(&rig);
    let (agent, page) = sign_up(&rig);
    for action in [
        click_send(),
        merged(json!({"action": "click"}), &on_screen(&agent, &page, "send")),
        json!({"action": "batch", "steps": [click_send()]}),
    ] {
        let refused = agent.refused("captcha", merged(action, &json!({"captcha": true})));
        let pending = person.pending(&agent);
        let [call] = &pending[..] else { panic!("{pending:?}") };
        assert_eq!(call["app"], "Chromium");
        assert!(text(&call["window"]).starts_with("Sign up"));
        let granted = rig.admin().request("POST", &approval_path(&refused), json!({"answer": "always"}));
        assert_eq!(granted.failed("invalid_request").status, 400);
        person.answer(&refused, "deny");
        agent.act(json!({"action": "wait", "until": {"holder": "agent"}}));
    }
    assert_untouched(&page);
}

#[test]
fn report_mode_only_adds_a_note() {
    let rig = Rig::with(|settings| settings.blocks_captchas = false);
    let (agent, page) = sign_up(&rig);
    page.set_captcha(Some(CHECK));
    assert!(agent.act(click_send()).text().contains(CHECK));
    assert_eq!(page.clicks(), ["send"]);
    assert!(list(&agent.get("/v1/approvals")["approvals"]).is_empty());
}

//! Actions with their locators, and queries, as a model or a program may get them wrong.

#[path = "../../../tests/fuzzing/fuzzer.rs"]
mod fuzzer;
#[path = "../../../tests/fuzzing/json.rs"]
mod json;

use deskhand_protocol::resources::ScreenshotQuery;
use deskhand_protocol::{Request, parse_body, query_as_body};
use model::Error;
use serde_json::{Value, json};

fn sound_actions() -> Vec<Value> {
    let element = json!({"role": "button", "name": "Save", "states": ["enabled"], "nth": 2, "within": {"text": "a", "within": {"ref": 7}}});
    let region = json!({"x": 1, "y": 2, "width": 30, "height": 40});
    let mut actions = vec![
        json!({"action": "click", "element": element, "count": 2, "waitMs": 5, "capture": {"scale": 0.5, "region": region}}),
        json!({"action": "click", "x": 1, "y": 2.5, "frame": "screen", "button": "middle", "modifiers": ["ctrl"], "window": "w"}),
        json!({"action": "fill", "selector": "a >>> b", "value": ["one", "two"], "tab": "t1", "secret": true}),
        json!({"action": "drag", "from": {"ref": 3}, "waypoints": [{"x": 1, "y": 1}], "to": {"element": {"text": "b", "ocr": true}}}),
        json!({"action": "wait", "durationMs": 9, "until": {"role": "status", "within": element, "value": 3, "gone": true}}),
        json!({"action": "read_a11y", "root": element, "depth": 3, "scope": "app", "maxChars": 100, "target": "desktop"}),
        json!({"action": "screenshot", "clip": region, "screen": 1, "quality": 80, "maxWidth": 600}),
        json!({"action": "scroll", "direction": "up", "amount": 4, "timeoutMs": 100, "label": "a"}),
        json!({"action": "move_window", "x": -5, "width": 300, "settleMs": 0}),
        json!({"action": "type", "text": "né", "delayMs": 1, "ref": 4, "delivery": "background"}),
        json!({"action": "key", "key": "a", "repeat": 2, "verify": true}),
        json!({"action": "navigate", "url": "a.test", "waitUntil": "load"}),
    ];
    actions
        .push(json!({"action": "batch", "window": "w", "settleMs": 5, "steps": [actions[0], actions[7], actions[11]]}));
    actions
}

fn check_refusal(error: &Error) {
    assert_eq!(error.code.http_status(), 400, "{error}");
    assert!(error.details["field"].as_str().is_some_and(|field| field != "."), "{error}");
    assert!(error.message.len() < 2000, "{error}");
}

/// What the engine takes for granted.
fn check_aims(request: &Request) {
    for (_, aim) in request.aims() {
        let at = &aim.element;
        let ways = [aim.pixel.x.is_some(), at.selector.is_some(), at.reference.is_some(), at.element.is_some()];
        assert!(ways.iter().filter(|is_given| **is_given).count() <= 1);
        assert_eq!(aim.pixel.x.is_some(), aim.pixel.y.is_some());
        for locator in std::iter::successors(at.element.as_ref(), |locator| locator.within.as_deref()) {
            assert!(locator.is_given() && locator.nth != Some(0));
            assert!(locator.reference.is_none() || (locator.within.is_none() && locator.name.is_none()));
            assert_eq!(locator.ocr == Some(true), locator.ocr_words().is_some());
        }
    }
}

#[test]
fn an_integer_too_large_for_its_type_is_refused_by_name() {
    let query = query_as_body::<ScreenshotQuery>(vec![("screen".into(), "4294967296".into())]).unwrap_err();
    let action = Request::parse(json!({"action": "screenshot", "screen": 1e14}), 25).err().unwrap();
    for error in [query, action] {
        assert_eq!(error.details["field"], "screen");
        assert!(error.message.contains("at most 4294967295"), "{error}");
    }
}

#[test]
fn fuzz_actions() {
    let samples = sound_actions();
    for sound in &samples {
        assert_eq!(Request::parse(sound.clone(), 25).unwrap().body, *sound);
    }
    fuzzer::fuzz("actions", 3000, |fuzzer| {
        let Ok(request) = Request::parse(fuzzer.json(&samples), 25).inspect_err(check_refusal) else { return false };
        // The journal keeps each body, and a replay sends it by itself.
        for part in request.steps.iter().chain([&request]) {
            check_aims(part);
            let again = Request::parse(part.body.clone(), 25).unwrap();
            assert_eq!(again.body, part.body);
            assert_eq!(format!("{:?}", (&again.action, &again.aim)), format!("{:?}", (&part.action, &part.aim)));
        }
        true
    });
}

#[test]
fn fuzz_queries() {
    let samples =
        ["scale=0.5", "region=1,2,30,40&", r#"element={"name":"a,b,c,d"}"#, "window=12&cursor=true", "screen=1"];
    fuzzer::fuzz("queries", 3000, |fuzzer| {
        let query = fuzzer.text(&samples);
        let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
        let pairs: Vec<(String, String)> = pairs.map(|(name, value)| (name.into(), value.into())).collect();
        let parsed = query_as_body::<ScreenshotQuery>(pairs.clone()).and_then(parse_body::<ScreenshotQuery>);
        let Ok(parsed) = parsed.inspect_err(check_refusal) else { return false };
        let window = pairs.into_iter().find(|(name, _)| name == "window").map(|(_, title)| title);
        assert_eq!(parsed.shot.window.window, window, "text stays text, whatever it looks like");
        true
    });
}

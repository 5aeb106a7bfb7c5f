//! A bad request is refused with its cause, and nothing is sent.

use fake::{SCREEN_SIZE, Widget};
use serde_json::{Value, json};

use crate::client::text;
use crate::rig::Rig;

const INVALID: &str = "invalid_request";
const OUTSIDE: &str = "out_of_bounds";

/// An action at a point of the screen. `fields` are added, or replace the point's.
fn pointing(action: &str, fields: Value) -> Value {
    let mut request = json!({"action": action, "x": 40, "y": 30, "frame": "screen"});
    for (name, value) in fields.as_object().expect("fields") {
        request[name] = value.clone();
    }
    request
}

#[test]
fn a_bad_field_is_named() {
    let rig = Rig::with(|settings| settings.limits.max_picture_pixels = 1_000_000);
    rig.world.open_window("Editor", [Widget::text("Text")]);
    let desktop = rig.admin().in_new_session(json!({"defaults": {"target": "desktop"}}));
    let on = json!({"x": 40, "y": 30, "frame": "screen"});
    let off = json!({"x": SCREEN_SIZE.width, "y": 30, "frame": "screen"});
    let key = json!({"action": "key", "key": "a"});
    let click = |fields| pointing("click", fields);
    let region = |x, width| json!({"action": "screenshot", "region": {"x": x, "y": 0, "width": width, "height": 9}});
    let batch = |steps| json!({"action": "batch", "steps": steps});
    for (action, code, said) in [
        (pointing("clik", json!({})), INVALID, r#"The nearest is "click""#),
        (click(json!({"buton": "left"})), INVALID, r#"buton: unknown field "buton". The nearest is "button""#),
        (click(json!({"button": "lft"})), INVALID, "button:"),
        (click(json!({"x": "40"})), INVALID, "x:"),
        (click(json!({"count": 1000})), INVALID, "count:"),
        (click(json!({"modifiers": ["nosuchkey"]})), INVALID, "modifiers"),
        (click(json!({"capture": {"scale": 0}})), INVALID, "capture.scale:"),
        (click(json!({"timeoutMs": 0})), INVALID, "timeoutMs:"),
        (json!({"action": "click", "x": 40}), INVALID, "y:"),
        (click(off.clone()), OUTSIDE, "x"),
        (click(json!({"y": -1})), OUTSIDE, "y"),
        (click(json!({"x": 1e300})), OUTSIDE, "x"),
        (json!({"action": "click", "target": "desktop", "selector": "#a"}), "unsupported", "selector"),
        (json!({"action": "drag", "from": on, "to": off}), OUTSIDE, "to"),
        (json!({"action": "drag", "from": on, "to": on, "waypoints": [on, off]}), OUTSIDE, "waypoints[1]"),
        (pointing("scroll", json!({"direction": "down", "amount": 1_000_000_000})), INVALID, "amount:"),
        (json!({"action": "type", "text": "a".repeat(20_001)}), INVALID, "text:"),
        (json!({"action": "type", "text": "a\0b"}), INVALID, "text:"),
        (json!({"action": "type", "text": null}), INVALID, "text:"),
        (json!({"action": "type", "text": "a", "window": "No such title"}), "no_match", "window:"),
        (json!({"action": "key", "key": ""}), INVALID, "key:"),
        (json!({"action": "key", "key": "a", "repeat": 1_000_000_000_000_u64}), INVALID, "repeat:"),
        (json!({"action": "screenshot", "scale": 16}), INVALID, "scale:"),
        (json!({"action": "screenshot", "scale": -1}), INVALID, "scale:"),
        (region(0, 1_000_000_000), INVALID, "region.width:"),
        (region(5000, 9), OUTSIDE, "region"),
        (batch(json!([key, {"action": "type"}])), INVALID, "steps[1].text:"),
        (batch(json!(vec![&key; 26])), INVALID, "steps:"),
        (batch(json!([{"action": "batch", "steps": [key]}])), INVALID, "steps[0]"),
    ] {
        let refusal = desktop.request("POST", "/v1/actions", action).failed(code);
        let error = refusal.error();
        assert!(text(&error["message"]).contains(said), "{said}: {error}");
        assert!(refusal.text().len() < 1000, "{error}");
        assert!(!text(&refusal.details()["field"]).is_empty() && !text(&error["remedy"]).is_empty(), "{error}");
        assert_eq!(rig.world.event_count(), 0, "{error}");
    }
}

#[test]
fn a_broken_body_is_refused_in_the_envelope() {
    let rig = Rig::new();
    let deep = b"[".repeat(100_000);
    let half_a_surrogate_pair = br#"{"text": "\ud800"}"#;
    let bodies: [&[u8]; 6] =
        [br#"{"action": "key", "key": "a""#, b"[]", b"null", b"\xff\xfe", &deep, half_a_surrogate_pair];
    for path in ["/v1/actions", "/v1/exec"] {
        for body in bodies {
            let refusal = rig.admin().start_with_body("POST", path, body.to_vec().into()).wait().failed(INVALID);
            assert_eq!(refusal.details()["field"], "body", "{}", refusal.text());
            assert_eq!(refusal.body["isError"], true);
        }
    }
    assert_eq!(rig.world.event_count(), 0);
}

#[test]
fn other_routes_name_the_field_too() {
    let rig = Rig::new();
    for (path, body, field) in [
        ("/v1/exec", json!({}), "command"),
        ("/v1/exec", json!({"command": "true", "timeout": 5}), "timeout"),
        ("/v1/exec", json!({"command": "true", "env": {"A": 1}}), "env.A"),
        ("/v1/sessions", json!({"defaults": {"target": "phone"}}), "defaults.target"),
        ("/v1/sessions", json!({"metadata": {"a": "x".repeat(100_000)}}), "metadata"),
    ] {
        let refusal = rig.admin().request("POST", path, body).failed(INVALID);
        assert_eq!((refusal.status, text(&refusal.details()["field"])), (400, field));
    }
}

#[test]
fn an_unknown_route_names_the_nearest() {
    let rig = Rig::new();
    let refusal = rig.admin().request("POST", "/v1/action", Value::Null).failed("not_found");
    assert_eq!(refusal.status, 404);
    assert!(text(&refusal.error()["message"]).contains("POST /v1/actions"));
}

#[test]
fn null_means_absent() {
    let rig = Rig::new();
    let desktop = rig.admin().in_new_session(json!({"defaults": {"target": "desktop"}}));
    let picture = desktop.act(json!({"action": "screenshot", "scale": null, "window": null, "target": null}));
    assert_eq!(picture["frame"]["scale"], 0.75);
}

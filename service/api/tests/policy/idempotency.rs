//! `Idempotency-Key`: a call that is sent again never acts twice.

use std::time::Duration;

use fake::{AppWindow, EventKind, Widget};
use serde_json::{Value, json};

use crate::client::{Client, Response, text};
use crate::history::{outcomes, run_sql, session_path};
use crate::rig::{DRIVE_TOKEN, Rig};
use crate::waiting::eventually;

const KEY_HEADER: &str = "idempotency-key";

/// The client has a key.
fn with_an_editor() -> (Rig, AppWindow, Client) {
    let rig = Rig::new();
    let editor = rig.world.open_window("Editor", [Widget::text("Text")]);
    let keyed = new_session(&rig).with_header(KEY_HEADER, "first");
    (rig, editor, keyed)
}

fn new_session(rig: &Rig) -> Client {
    rig.admin().in_new_session(json!({"defaults": {"target": "desktop"}}))
}

fn typing(text: &str) -> Value {
    json!({"action": "type", "text": text, "capture": {"scale": 0.1}})
}

#[track_caller]
fn check_conflict(response: Response) {
    assert_eq!(response.failed("conflict").status, 409);
}

#[test]
fn the_same_call_gets_the_first_answer_and_another_is_a_conflict() {
    let (rig, editor, keyed) = with_an_editor();
    let first = keyed.act(typing("a"));
    let second = keyed.act(typing("a"));
    assert_eq!(first.bytes, second.bytes);
    assert!(!first.headers.contains_key("idempotent-replayed"));
    assert_eq!(second.headers["idempotent-replayed"], "true");

    check_conflict(keyed.send(typing("b")));
    check_conflict(new_session(&rig).with_header(KEY_HEADER, "first").send(typing("a")));
    check_conflict(keyed.request("POST", "/v1/exec", typing("a")));
    assert_eq!(editor.typed(), "a");
    assert_eq!(outcomes(&keyed), ["type ok", "type refused", "exec refused"]);
    let refused = &keyed.steps()[1];
    assert_eq!(refused["request"]["text"], json!({"withheld": 1}));
    assert!(text(&refused["error"]["message"]).contains("another request"));
}

#[test]
fn calls_at_once_act_once() {
    let (_rig, editor, keyed) = with_an_editor();
    let calls = [(); 8].map(|()| keyed.start(json!({"action": "type", "text": "abcde", "delayMs": 20})));
    let answers = calls.map(|call| call.wait().succeeded().bytes);
    assert!(answers.iter().all(|answer| *answer == answers[0]));
    assert_eq!(editor.typed(), "abcde");
}

#[test]
fn a_keyed_call_goes_on_without_its_client() {
    let (rig, editor, keyed) = with_an_editor();
    let wait = json!({"action": "wait", "until": {"title": "Go on"}, "durationMs": 30_000});
    let batch = json!({"action": "batch", "steps": [typing("a"), wait, typing("b")]});
    let call = keyed.start(batch.clone());
    eventually(|| outcomes(&keyed).last().is_some_and(|outcome| outcome == "wait running"));
    call.hang_up();
    editor.set_title("Go on");
    eventually(|| editor.typed() == "ab");
    let events = rig.world.event_count();
    assert_eq!(keyed.act(batch)["completed"], 3);
    assert_eq!(rig.world.event_count(), events);
}

#[test]
fn an_ended_session_repeats_its_answers_and_runs_nothing_new() {
    let (rig, editor, keyed) = with_an_editor();
    let first = keyed.act(typing("a"));
    rig.admin().post(&session_path(&keyed, "/end"), Value::Null);
    assert_eq!(keyed.act(typing("a")).bytes, first.bytes);
    check_conflict(keyed.with_header(KEY_HEADER, "unused").send(typing("b")));
    assert_eq!(editor.typed(), "a");
    new_session(&rig).with_header(KEY_HEADER, "unused").act(typing("b"));
    assert_eq!(editor.typed(), "ab");
}

#[test]
fn a_refusal_leaves_the_key_unused() {
    let (_rig, editor, keyed) = with_an_editor();
    keyed.refused("invalid_request", json!({"action": "kee"}));
    keyed.refused("key_denied", json!({"action": "key", "key": "alt+f4"}));
    keyed.refused("frame_required", json!({"action": "click", "x": 1, "y": 1}));
    keyed.act(json!({"action": "key", "key": "a"}));
    assert_eq!(editor.keys(), ["a"]);
}

#[test]
fn a_failure_after_input_uses_the_key_up() {
    let (_rig, editor, keyed) = with_an_editor();
    let steps = json!([{"action": "key", "key": "a"}, {"action": "click", "x": 1, "y": 1}]);
    for _ in 0..2 {
        assert_eq!(keyed.refused("frame_required", json!({"action": "batch", "steps": steps})).status, 400);
    }
    assert_eq!(editor.keys(), ["a"]);
}

#[test]
fn a_script_that_throws_is_not_run_again() {
    let rig = Rig::new();
    let page = rig.world.open_tab("Page", []);
    let keyed = rig.admin().with_header(KEY_HEADER, "first");
    for _ in 0..2 {
        let failure = keyed.refused("script_error", json!({"action": "evaluate", "expression": "throw 'no'"}));
        assert_eq!(failure.status, 422);
    }
    assert_eq!(page.events().iter().filter(|event| matches!(event.kind, EventKind::Evaluated(_))).count(), 1);
}

#[test]
fn a_key_is_one_tokens_and_lasts_a_day() {
    let rig = Rig::new();
    let session_of =
        |client: Client| client.with_header(KEY_HEADER, "first").post("/v1/sessions", json!({}))["id"].take();
    let first = session_of(rig.admin());
    assert_ne!(session_of(rig.client(DRIVE_TOKEN)), first);
    assert_eq!(session_of(rig.admin()), first);
    for (hours, is_kept) in [(23, true), (2, false)] {
        let age_ms = Duration::from_hours(hours).as_millis().to_string();
        run_sql(&rig, "UPDATE idempotency_keys SET started_ms = started_ms - CAST(? AS INTEGER)", &age_ms);
        assert_eq!(session_of(rig.admin()) == first, is_kept);
    }
}

//! Caps follow their settings.

use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fake::EventKind;
use model::Input;
use protocol::Limits;
use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::history::session_path;
use crate::rig::{READ_TOKEN, Rig};
use crate::waiting::eventually;

const MAX_PLACEHOLDER_BYTES: usize = 100;

fn limited(change: impl FnOnce(&mut Limits)) -> (Rig, Client) {
    let rig = Rig::with(|settings| change(&mut settings.limits));
    let desktop = rig.admin().in_new_session(json!({"defaults": {"target": "desktop"}}));
    (rig, desktop)
}

fn screenshots(count: usize) -> Value {
    json!({"action": "batch", "steps": vec![json!({"action": "screenshot", "target": "desktop"}); count]})
}

/// The size of each PNG in an answer, whether it is plain base64 or a data URL.
fn picture_sizes(answer: &Value) -> Vec<usize> {
    match answer {
        Value::String(text) => {
            let base64 = text.trim_start_matches("data:image/png;base64,");
            let picture = BASE64_STANDARD.decode(base64).ok().filter(|bytes| bytes.starts_with(b"\x89PNG"));
            picture.iter().map(Vec::len).collect()
        }
        Value::Array(items) => items.iter().flat_map(picture_sizes).collect(),
        Value::Object(fields) => fields.values().flat_map(picture_sizes).collect(),
        _ => Vec::new(),
    }
}

/// The caps are given in pictures of the empty desktop.
fn with_room_for_pictures(in_one_reply: u64, in_all_replies: u64) -> (Rig, Client) {
    let picture_bytes = picture_sizes(&Rig::new().admin().act(screenshots(1)).body)[0] as u64;
    limited(|limits| {
        limits.max_reply_picture_bytes = in_one_reply * picture_bytes;
        limits.max_open_picture_bytes = in_all_replies * picture_bytes;
    })
}

#[test]
fn bodies_text_steps_and_pixels() {
    let (rig, desktop) = limited(|limits| {
        limits.max_body_bytes = 5000;
        limits.max_type_chars = 5;
        limits.max_batch_steps = 2;
        limits.max_picture_pixels = 90_000;
    });
    desktop.refused("too_large", json!({"action": "wait", "label": "x".repeat(6000)}));
    for (action, said) in [
        (json!({"action": "type", "text": "sixsix"}), "at most 5"),
        (screenshots(3), "at most 2"),
        (json!({"action": "screenshot", "scale": 1}), "90000"),
    ] {
        let refusal = desktop.refused("invalid_request", action);
        assert!(refusal.text().contains(said), "{}", refusal.text());
    }
    assert_eq!(rig.world.event_count(), 0);
}

#[test]
fn a_duration_is_clamped_with_a_note() {
    let (_rig, desktop) = limited(|limits| limits.max_duration_ms = 10);
    let waited = desktop.act(json!({"action": "wait", "durationMs": 1_000_000_000}));
    assert!(text(&waited["notes"][0]).contains("durationMs"));
}

#[test]
fn a_batch_ends_at_its_time() {
    let (_rig, desktop) = limited(|limits| limits.max_batch_ms = 200);
    let wait = json!({"action": "wait", "durationMs": 150});
    let batch = desktop.refused("timeout", json!({"action": "batch", "steps": [wait, wait]}));
    assert!(batch["completed"].as_u64().is_some_and(|completed| completed < 2), "{}", batch.body);
}

#[test]
fn old_frames_are_forgotten() {
    let (rig, desktop) = limited(|limits| limits.max_frames = 2);
    let frames = [(); 3].map(|()| desktop.act(json!({"action": "screenshot"}))["frame"]["id"].clone());
    desktop.refused("stale_frame", json!({"action": "move", "x": 50, "y": 50, "frame": frames[0]}));
    assert_eq!(rig.world.event_count(), 0);
    desktop.act(json!({"action": "move", "x": 50, "y": 50, "frame": frames[1]}));
}

#[test]
fn what_is_held_across_calls_is_let_go_in_time() {
    let max_hold = Duration::from_millis(200);
    let rig = Rig::with(|settings| {
        settings.hold_keys_across_calls = true;
        settings.limits.max_hold_ms = max_hold.as_millis() as u64;
    });
    let desktop = rig.admin().in_new_session(json!({"defaults": {"target": "desktop"}}));
    for press in [
        json!({"action": "key_down", "key": "shift", "settleMs": 0}),
        json!({"action": "mouse_down", "x": 50, "y": 50, "frame": "screen", "settleMs": 0}),
    ] {
        let started = Instant::now();
        desktop.act(press);
        eventually(|| rig.world.held().is_empty());
        assert!(started.elapsed() >= max_hold);
        let last = rig.world.take_events().pop().expect("input");
        assert!(matches!(last.kind, EventKind::Input(Input::Up(_))), "{last:?}");
    }
}

#[test]
fn each_token_has_its_own_cap_on_streams() {
    let (rig, desktop) = limited(|limits| limits.max_streams = 2);
    let streams = [(); 2].map(|()| desktop.open("GET", "/v1/events", Value::Null));
    desktop.refused("busy", json!({"action": "windows"}));
    rig.client(READ_TOKEN).act(json!({"action": "windows"}));
    drop(streams);
    desktop.act(json!({"action": "windows"}));
}

#[test]
fn a_session_that_ends_makes_room_for_another() {
    let (rig, _) = limited(|limits| limits.max_sessions = 3);
    let reader = rig.client(READ_TOKEN);
    let sessions = [(); 3].map(|()| reader.in_new_session(json!({})));
    assert_eq!(reader.request("POST", "/v1/sessions", Value::Null).failed("busy").status, 429);
    reader.post(&session_path(&sessions[0], "/end"), Value::Null);
    reader.post("/v1/sessions", Value::Null);
}

#[test]
fn a_reply_stops_at_the_picture_that_passes_its_cap() {
    let (rig, desktop) = with_room_for_pictures(5, 100);
    let cap = rig.settings.limits.max_reply_picture_bytes;
    let batch = desktop.refused("too_large", screenshots(25));
    assert_eq!(batch["completed"], 5);
    assert_eq!(batch.pictures().len(), 5);
    assert!(picture_sizes(&batch.body).iter().sum::<usize>() as u64 <= cap);

    assert_eq!(desktop.refused("too_large", json!({"action": "screenshot", "scale": 4.9})).details()["limit"], cap);
    let pressed = desktop.act(json!({"action": "key", "key": "shift", "capture": {"scale": 4.9}}));
    assert!(pressed.pictures().is_empty());
    assert!(text(&pressed["notes"][0]).contains("cap"), "{}", pressed.body);

    let params = json!({"name": "machine_use", "arguments": screenshots(25)});
    let answer = desktop.post("/mcp", json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}));
    assert!(text(&answer["result"]["content"][0]["text"]).contains("cap is"), "{answer}");
}

#[test]
fn a_models_turn_is_bounded_with_the_pictures_that_it_repeats() {
    let (rig, desktop) = with_room_for_pictures(10, 100);
    let cap = rig.settings.limits.max_reply_picture_bytes as usize;
    let call =
        json!({"type": "computer_call", "call_id": "c", "actions": [{"type": "keypress", "keys": ["ALT", "F4"]}]});
    let part = json!({"functionCall": {"name": "hotkey", "args": {"keys": ["alt", "f4"]}}});
    for (vendor, turn) in [("openai", json!({"output": vec![call; 64]})), ("gemini", json!({"parts": vec![part; 64]}))]
    {
        let sizes = picture_sizes(&desktop.post(&format!("/v1/providers/{vendor}"), turn));
        // A call that must have a picture gets a placeholder of one pixel once there is no room.
        let total: usize = sizes.iter().filter(|size| **size > MAX_PLACEHOLDER_BYTES).sum();
        assert!(cap / 2 < total && total <= cap, "{vendor}: {sizes:?} with a cap of {cap}");
    }
}

#[test]
fn replies_that_nobody_reads_count_until_their_clients_leave() {
    let (rig, desktop) = with_room_for_pictures(5, 6);
    let unread = rig.admin().open("POST", "/v1/actions", screenshots(5));
    assert_eq!(unread.status, 200);
    let refusal = desktop.refused("busy", screenshots(3));
    assert_eq!(refusal.details()["limit"], rig.settings.limits.max_open_picture_bytes);
    drop((unread, refusal));
    eventually(|| desktop.send(screenshots(5))["ok"] == true);
}

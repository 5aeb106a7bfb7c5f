//! Whose a session is, and what it remembers.

use serde_json::{Value, json};

use crate::client::list;
use crate::history::{session_info, session_path};
use crate::rig::{DRIVE_TOKEN, READ_TOKEN, Rig};

#[test]
fn a_session_from_start_to_end() {
    let rig = Rig::new();
    let client = rig.admin().in_new_session(json!({"label": "checkout", "metadata": {"run": [1, null]}}));
    let started = session_info(&client);
    assert_eq!(started["label"], "checkout");
    assert_eq!(started["metadata"], json!({"run": [1, null]}));
    assert!(started["endedAt"].is_null());
    assert!(list(&client.get("/v1/sessions")["sessions"]).contains(&started));

    let end = session_path(&client, "/end");
    let ended = client.post(&end, json!({"outcome": "passed"}));
    assert_eq!(ended["outcome"], "passed");
    assert!(ended["endedAt"].is_string());
    assert_eq!(client.post(&end, json!({"outcome": "failed"})), ended);
    client.refused("conflict", json!({"action": "windows"}));
}

#[test]
fn a_session_is_not_found_by_another_token() {
    let rig = Rig::new();
    let theirs = rig.client(DRIVE_TOKEN).in_new_session(json!({}));
    let reader = rig.client(READ_TOKEN);
    for (method, rest) in [("GET", ""), ("POST", "/end")] {
        assert_eq!(reader.request(method, &session_path(&theirs, rest), Value::Null).failed("not_found").status, 404);
    }
    reader.in_session(theirs.session()).refused("not_found", json!({"action": "windows"}));
    assert!(!reader.get("/v1/sessions").to_string().contains(theirs.session()));
    assert_eq!(rig.admin().get(&session_path(&theirs, ""))["id"], theirs.session(), "the admin reviews everyone's");
}

#[test]
fn the_default_target_is_chromium_unless_the_session_says_otherwise() {
    let rig = Rig::new();
    let screenshot = json!({"action": "screenshot"});
    assert!(rig.admin().in_new_session(json!({})).refused("no_page", screenshot.clone()).text().contains("navigate"));
    let desktop = rig.admin().in_new_session(json!({"defaults": {"target": "desktop"}}));
    assert_eq!(desktop.act(screenshot).pictures().len(), 1);
}

#[test]
fn each_token_has_a_default_session_with_its_own_frame() {
    let rig = Rig::new();
    let driver = rig.client(DRIVE_TOKEN);
    let move_pointer = json!({"action": "move", "target": "desktop", "x": 50, "y": 50});
    rig.admin().act(json!({"action": "screenshot", "target": "desktop", "scale": 0.5}));
    driver.refused("frame_required", move_pointer.clone());
    assert_eq!(rig.world.event_count(), 0);
    rig.admin().act(move_pointer);
    let position = driver.act(json!({"action": "cursor_position"}));
    for axis in ["x", "y"] {
        assert!(position["screen"][axis].as_i64().is_some_and(|at| at.abs_diff(100) <= 1), "{}", position.body);
    }
}

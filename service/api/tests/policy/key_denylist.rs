//! Chords that no call may press.

use fake::AppWindow;
use serde_json::{Value, json};

use crate::client::Client;
use crate::people::{assert_untouched, clicking, merged, on_the_desktop, open_app, typing};
use crate::rig::{DRIVE_TOKEN, Rig};

const BUILT_IN: [&str; 10] = [
    "ctrl+alt+del",
    "ctrl+alt+f1",
    "ctrl+alt+f12",
    "ctrl+alt+backspace",
    "ctrl+alt+t",
    "alt+f4",
    "alt+sysrq",
    "super+l",
    "super+r",
    "super+d",
];
const RESPELLED: [&str; 8] =
    ["alt-f4", "F4+ALT", "Alt_R+F4", "shift+alt+f4", "Control+Alt+Delete", "win+L", "cmd+d", "meta+r"];

fn machine_with_notes() -> (Rig, Client, AppWindow) {
    let rig = Rig::with(|settings| {
        settings.deny_keys = vec!["ctrl+q"];
        settings.hold_keys_across_calls = true;
    });
    let agent = on_the_desktop(&rig.admin());
    let notes = open_app(&rig, "Notes");
    (rig, agent, notes)
}

fn key(chord: &str) -> Value {
    json!({"action": "key", "key": chord})
}

fn key_down(name: &str) -> Value {
    json!({"action": "key_down", "key": name})
}

#[test]
fn a_denied_chord_presses_nothing() {
    let (_rig, agent, notes) = machine_with_notes();
    for chord in BUILT_IN.into_iter().chain(RESPELLED).chain(["ctrl+q"]) {
        let answer = agent.send(key(chord));
        assert_eq!((answer.status, answer.code()), (403, "key_denied"), "{chord}");
    }
    assert_untouched(&notes);
}

#[test]
fn a_batch_is_refused_before_its_first_step() {
    let (_rig, agent, notes) = machine_with_notes();
    for steps in [
        json!([key("a"), key_down("alt"), key("F4")]),
        json!([key("a"), key_down("F4"), key_down("alt")]),
        json!([key("a"), key_down("super"), typing("old")]),
        json!([key("a"), merged(clicking(&notes, "pad"), &json!({"modifiers": ["alt", "f4"]}))]),
    ] {
        agent.refused("key_denied", json!({"action": "batch", "steps": steps}));
    }
    assert_untouched(&notes);
}

#[test]
fn keys_held_by_an_earlier_call_count_where_keys_are_injected() {
    let (rig, agent, notes) = machine_with_notes();
    agent.act(key_down("alt"));
    rig.client(DRIVE_TOKEN).refused("key_denied", json!({"action": "key", "target": "desktop", "key": "F4"}));
    assert_eq!(notes.keys(), ["alt"]);
}

#[test]
fn the_keys_of_a_denied_chord_work_one_after_the_other() {
    let (_rig, agent, notes) = machine_with_notes();
    agent.act(json!({"action": "batch", "steps": [key_down("alt"), {"action": "key_up", "key": "alt"}, key("F4")]}));
    assert_eq!(notes.keys(), ["alt", "F4"]);
}

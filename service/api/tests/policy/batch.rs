//! Steps that run in one call.

use fake::{AppWindow, EventKind};
use model::{Button, Control, Input};
use serde_json::{Value, json};

use crate::client::{Client, list, text};
use crate::people::{assert_untouched, at, clicking, merged, on_the_desktop, open_app, typing};
use crate::rig::Rig;

const LEFT: Control = Control::Button(Button::Left);

fn machine_with_notes() -> (Rig, Client, AppWindow) {
    let rig = Rig::new();
    let agent = on_the_desktop(&rig.admin());
    let notes = open_app(&rig, "Notes");
    (rig, agent, notes)
}

fn failing() -> Value {
    json!({"action": "focus_window", "window": "No such title"})
}

/// Each key or button that went down (`true`) or up.
fn presses(app: &AppWindow) -> Vec<(Control, bool)> {
    let press = |kind| match kind {
        EventKind::Input(Input::Down(control)) => Some((control, true)),
        EventKind::Input(Input::Up(control)) => Some((control, false)),
        _ => None,
    };
    app.events().into_iter().filter_map(|event| press(event.kind)).collect()
}

#[test]
fn steps_run_in_order_and_each_reports() {
    for name in ["batch", "sequence"] {
        let (_rig, agent, notes) = machine_with_notes();
        let steps = json!([typing("ab"), {"action": "key", "key": "BackSpace"}, typing("c"), {"action": "windows"}]);
        let answer = agent.act(json!({"action": name, "steps": steps}));
        assert_eq!(notes.value("editor"), "ac");
        assert_eq!(answer["completed"], 4);
        assert!(
            list(&answer["steps"]).iter().all(|step| step["ok"] == true && step["durationMs"].as_f64() > Some(0.0))
        );
        assert_eq!(answer["steps"][3]["windows"][0]["title"], "Notes");
    }
}

#[test]
fn steps_inherit_the_window_and_settling() {
    let rig = Rig::new();
    let first = open_app(&rig, "First");
    let second = open_app(&rig, "Second");
    let steps = json!([typing("a"), {"action": "type", "text": "b", "window": "Second", "settleMs": 50}, typing("c")]);
    let answer = rig.admin().act(json!({"action": "batch", "window": "First", "settleMs": 0, "steps": steps}));
    assert_eq!([first.value("editor"), second.value("editor")], ["ac", "b"]);
    let have_settled: Vec<_> = list(&answer["steps"]).iter().map(|step| step.get("after").is_some()).collect();
    assert_eq!(have_settled, [false, true, false]);
}

#[test]
fn it_stops_at_the_first_failure_and_still_captures() {
    let (_rig, agent, notes) = machine_with_notes();
    let steps = [typing("a"), failing(), typing("b")];
    let answer = agent.refused("no_match", json!({"action": "batch", "steps": steps, "capture": true}));
    assert_eq!(answer.status, 422);
    assert_eq!(answer["completed"], 1);
    assert_eq!(notes.value("editor"), "a");
    assert!(text(&answer.error()["message"]).contains("1 step had been done"));
    assert_eq!(answer.pictures().len(), 1);
}

#[test]
fn a_held_key_applies_to_later_steps_and_is_released_afterwards() {
    let ctrl = Control::Key("ctrl".parse().expect("a key's name"));
    for last in [None, Some(failing())] {
        let (_rig, agent, notes) = machine_with_notes();
        let mut steps = vec![json!({"action": "key_down", "key": "ctrl"}), clicking(&notes, "pad")];
        steps.extend(last);
        assert_eq!(agent.send(json!({"action": "batch", "steps": steps}))["completed"], 2);
        assert_eq!(presses(&notes), [(ctrl, true), (LEFT, true), (LEFT, false), (ctrl, false)]);
    }
}

#[test]
fn key_up_ends_the_hold() {
    let (_rig, agent, notes) = machine_with_notes();
    agent.act(json!({"action": "batch", "steps": [
        {"action": "key_down", "key": "shift"},
        {"action": "key", "key": "a"},
        {"action": "key_up", "key": "shift"},
        {"action": "key", "key": "b"},
    ]}));
    assert_eq!(notes.value("editor"), "Ab");
}

#[test]
fn a_failure_lets_go_of_a_button_too() {
    let (_rig, agent, notes) = machine_with_notes();
    let steps = [merged(json!({"action": "mouse_down"}), &at(&notes, "pad")), failing()];
    agent.refused("no_match", json!({"action": "batch", "steps": steps}));
    assert_eq!(presses(&notes), [(LEFT, true), (LEFT, false)]);
}

#[test]
fn a_time_out_says_what_was_done_and_sends_no_more() {
    let (_rig, agent, notes) = machine_with_notes();
    let slow = json!({"action": "type", "text": "abc", "delayMs": 10_000, "timeoutMs": 1500});
    assert!(text(&agent.refused("timeout", slow).error()["message"]).contains("1 of 3 characters had been sent"));
    assert_eq!(notes.value("editor"), "a");
}

#[test]
fn keys_are_held_only_inside_a_batch() {
    let (_rig, agent, notes) = machine_with_notes();
    for action in ["key_down", "key_up"] {
        assert!(agent.refused("key_denied", json!({"action": action, "key": "shift"})).text().contains("batch"));
    }
    assert_untouched(&notes);
}

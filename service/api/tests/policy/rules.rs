//! A denied application, on a machine that otherwise has full access.

use fake::{AppWindow, Cue};
use model::Rect;
use serde_json::{Value, json};

use crate::client::{Client, list, text};
use crate::people::{
    Person, assert_untouched, at, await_running, clicking, end_session, merged, new_agent, open_app, typing,
};
use crate::rig::Rig;
use crate::waiting::eventually;

const DENIED: &str = "app_denied";

fn machine_with_rules() -> (Rig, Client) {
    let rig = Rig::with(|settings| {
        settings.rules.deny = vec!["vault".into(), " Thunar".into()];
        settings.rules.allow = vec!["Vault".into()];
        settings.rules.ask = vec!["Notes".into()];
    });
    let agent = new_agent(&rig);
    (rig, agent)
}

fn windows(client: &Client) -> Value {
    client.act(json!({"action": "windows"}))["windows"].clone()
}

#[test]
fn ask_does_not_apply_under_full_access() {
    let (rig, agent) = machine_with_rules();
    let notes = open_app(&rig, "Notes");
    agent.act(typing("free"));
    assert_eq!(notes.value("editor"), "free");
    assert!(Person::at(&rig).pending(&agent).is_empty());
}

/// Every way to read or drive `vault`, which has the focus.
fn actions_on(vault: &AppWindow) -> Vec<Value> {
    let here = at(vault, "button");
    let named = json!({"window": "Vault"});
    let editor = json!({"element": {"role": "textbox"}});
    let mut actions = Vec::new();
    let mut add = |names: &[&str], fields: &Value| {
        actions.extend(names.iter().map(|name| merged(json!({"action": name}), fields)));
    };
    add(&["click", "double_click", "right_click", "move", "mouse_down"], &here);
    add(&["focus_window", "minimize_window", "maximize_window", "restore_window", "close_window"], &named);
    add(&["read_a11y", "read_text"], &json!({}));
    add(&["read_a11y", "read_text", "screenshot"], &named);
    add(&["find", "focus", "click", "screenshot", "scroll"], &editor);
    actions.extend([&json!({}), &named, &here, &editor].map(|fields| merged(typing("x"), fields)));
    actions.extend([
        json!({"action": "type", "text": "x", "delivery": "background", "window": "Vault"}),
        merged(json!({"action": "fill", "value": "x", "delivery": "background", "window": "Vault"}), &editor),
        merged(json!({"action": "fill", "value": "x"}), &at(vault, "editor")),
        json!({"action": "key", "key": "a"}),
        json!({"action": "batch", "steps": [{"action": "key_down", "key": "shift"}]}),
        merged(json!({"action": "scroll", "direction": "down"}), &here),
        json!({"action": "drag", "from": here, "to": at(vault, "pad")}),
        json!({"action": "invoke_menu", "path": ["File"]}),
        json!({"action": "move_window", "x": 0, "y": 50}),
        json!({"action": "wait_for_text", "text": "x"}),
        json!({"action": "wait", "until": {"role": "textbox"}}),
    ]);
    actions
}

#[test]
fn nothing_reads_or_drives_a_denied_application() {
    let (rig, agent) = machine_with_rules();
    let vault = open_app(&rig, "Vault");
    let before = windows(&rig.admin());
    for action in actions_on(&vault) {
        let answer = agent.send(action.clone());
        assert_eq!(answer.code(), DENIED, "{action}: {}", answer.text());
        assert_ne!(answer.details()["sent"], true, "{action}");
        assert_eq!(answer.details()["application"], "Vault", "{action}");
    }
    assert_untouched(&vault);
    assert_eq!(windows(&rig.admin()), before);
    assert!(Person::at(&rig).pending(&agent).is_empty());
    assert!(agent.steps().iter().all(|step| step["status"] == "refused"));
    assert_eq!(agent.act(json!({"action": "screenshot"})).pictures().len(), 1);
}

#[test]
fn a_denied_application_is_not_launched() {
    let (rig, agent) = machine_with_rules();
    rig.world.install("Thunar", []);
    agent.refused(DENIED, json!({"action": "launch_app", "app": "thunar"}));
    assert!(list(&windows(&agent)).is_empty());
}

#[test]
fn pointer_input_goes_by_the_window_under_the_point_and_keys_by_the_focus() {
    let (rig, agent) = machine_with_rules();
    let notes = open_app(&rig, "Notes");
    let vault = open_app(&rig, "Vault");
    agent.refused(DENIED, typing("no"));
    agent.refused(DENIED, merged(clicking(&notes, "editor"), &json!({"modifiers": ["alt"]})));
    agent.act(clicking(&notes, "editor"));
    agent.act(typing("yes"));
    agent.refused(DENIED, clicking(&vault, "button"));
    assert_eq!(notes.clicks(), ["editor"]);
    assert_eq!(notes.value("editor"), "yes");
    assert_untouched(&vault);
}

#[test]
fn a_window_that_covers_another_decides() {
    let (rig, agent) = machine_with_rules();
    let notes = open_app(&rig, "Notes");
    let cover = open_app(&rig, "Vault");
    cover.move_to(Rect::from(fake::SCREEN_SIZE));
    agent.refused(DENIED, clicking(&notes, "button"));
    agent.act(merged(clicking(&notes, "button"), &json!({"window": "Notes"})));
    assert_eq!(notes.clicks(), ["button"]);
    assert_untouched(&cover);
}

#[test]
fn a_drag_that_would_end_in_it_never_starts() {
    let (rig, agent) = machine_with_rules();
    let vault = open_app(&rig, "Vault");
    let notes = open_app(&rig, "Notes");
    let from = at(&notes, "pad");
    let denied = at(&vault, "pad");
    agent.refused(DENIED, json!({"action": "drag", "from": from, "to": denied}));
    agent.refused(DENIED, json!({"action": "drag", "from": from, "waypoints": [denied], "to": at(&notes, "editor")}));
    assert_untouched(&notes);
    assert_untouched(&vault);
}

#[test]
fn keys_stop_when_an_enter_brings_it_up() {
    for (action, typed, arrived) in [
        (typing("one\ntwo"), json!(4), &["o", "n", "e", "Return"][..]),
        (json!({"action": "key", "key": "enter", "repeat": 3}), Value::Null, &["Return"][..]),
    ] {
        let (rig, agent) = machine_with_rules();
        let vault = open_app(&rig, "Vault");
        let notes = open_app(&rig, "Notes");
        let raised = vault.clone();
        notes.on(Cue::key("Return"), move |_| raised.raise());
        let refused = agent.refused(DENIED, action);
        assert_eq!(refused.details()["sent"], true);
        assert_eq!(refused.details()["typed"], typed);
        assert_eq!(notes.keys(), arrived);
        assert!(vault.keys().is_empty());
        assert_eq!(agent.steps()[0]["status"], "failed", "a refused step is one that did nothing");
    }
}

#[test]
fn each_step_of_a_batch_is_judged_and_its_keys_are_let_go() {
    let (rig, agent) = machine_with_rules();
    let vault = open_app(&rig, "Vault");
    let notes = open_app(&rig, "Notes");
    let steps = json!([typing("a"), {"action": "key_down", "key": "shift"}, clicking(&vault, "button"), typing("b")]);
    assert_eq!(agent.refused(DENIED, json!({"action": "batch", "steps": steps}))["completed"], 2);
    assert_eq!(notes.value("editor"), "a");
    assert_eq!(rig.world.held(), []);
    assert_untouched(&vault);
}

#[test]
fn a_queued_act_is_not_given_to_an_application_that_came_up_meanwhile() {
    let (rig, agent) = machine_with_rules();
    let mail = open_app(&rig, "Mail");
    let notes = open_app(&rig, "Notes");
    let first = agent.start(json!({"action": "batch", "steps": [
        {"action": "wait", "until": {"title": "Go on"}, "durationMs": 30_000},
        {"action": "focus_window", "window": "Mail"},
    ]}));
    await_running(&agent, 2);
    let second = agent.start(typing("for notes"));
    eventually(|| rig.machine().engine.queued_acts() == 2);
    notes.set_title("Go on");
    first.wait().succeeded();
    second.wait().failed("focus_changed");
    assert!(mail.keys().is_empty() && notes.keys().is_empty());
}

#[test]
fn mcp_and_replay_pass_the_same_gates() {
    let (rig, agent) = machine_with_rules();
    let notes = open_app(&rig, "Notes");
    agent.act(typing("again"));
    end_session(&agent);
    let vault = open_app(&rig, "Vault");
    let other = agent.without_header("x-deskhand-session");
    assert_eq!(other.post("/v1/replay", json!({"session": agent.session()}))["difference"]["actual"], DENIED);

    let call = json!({"name": "machine_use", "arguments": {"action": "type", "target": "desktop", "text": "x"}});
    let answer = other.post("/mcp", json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}));
    assert_eq!(answer["result"]["isError"], true, "{answer}");
    assert!(text(&answer["result"]["content"][0]["text"]).contains("denied"));
    assert_untouched(&vault);
    assert_eq!(notes.value("editor"), "again");
}

#[test]
fn a_vendors_turn_passes_the_same_gates() {
    let (rig, agent) = machine_with_rules();
    let vault = open_app(&rig, "Vault");
    let tool_use = json!({"type": "tool_use", "id": "t", "name": "computer", "input": {"action": "key", "text": "a"}});
    let computer_call = json!({"type": "computer_call", "call_id": "c", "actions": [{"type": "type", "text": "a"}]});
    for (vendor, turn) in [
        ("anthropic", json!({"content": [tool_use]})),
        ("openai", json!({"output": [computer_call]})),
        ("gemini", json!({"parts": [{"functionCall": {"name": "key_combination", "args": {"keys": "a"}}}]})),
    ] {
        let answer = agent.post(&format!("/v1/providers/{vendor}"), turn);
        assert_eq!(answer["deskhand"]["error"]["code"], DENIED, "{vendor}");
    }
    assert_untouched(&vault);
}

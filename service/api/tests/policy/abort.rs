//! Abort says what had landed, and leaves nothing held.

use fake::{Contents, Widget};
use model::Control;
use serde_json::{Value, json};

use crate::client::{Client, Pending, list};
use crate::people::{Person, at, await_running, column, merged, new_agent, on_the_desktop, open_app, typing};
use crate::rig::Rig;
use crate::waiting::eventually;

/// Runs `test` on a window and on a page. It gets an agent whose session has that target.
fn on_both_targets(test: impl Fn(&Rig, &Client, &Contents)) {
    let rig = Rig::new();
    test(&rig, &new_agent(&rig), &open_app(&rig, "Notes"));

    let page = rig.world.open_tab("Notes", [Widget::text("editor"), Widget::button("button"), Widget::label("pad")]);
    page.focus("editor");
    test(&rig, &new_agent(&rig).in_new_session(json!({})), &page);
}

/// What the abort reports of the call, which must say the same itself.
#[track_caller]
fn abort(rig: &Rig, call: Pending) -> Value {
    let stopped = rig.admin().post("/v1/abort", Value::Null);
    let [aborted] = list(&stopped["aborted"]) else { panic!("{stopped}") };
    let answer = call.wait().failed("aborted");
    assert_eq!(answer.details()["typed"].as_u64().unwrap_or(0), aborted["typed"].as_u64().unwrap_or(0));
    aborted.clone()
}

#[test]
fn typing_stops_at_the_count_that_is_reported() {
    let text = "Stop This, Please! ".repeat(1000);
    for delay in [0, 5] {
        on_both_targets(|rig, agent, app| {
            let call = agent.start(json!({"action": "type", "text": text, "delayMs": delay}));
            eventually(|| app.typed().starts_with(&text[..3]));
            let aborted = abort(rig, call);
            let typed = aborted["typed"].as_u64().expect("a count") as usize;
            assert_eq!(aborted["sent"], true);
            assert_eq!(aborted["session"], agent.session());
            assert!(0 < typed && typed < text.len(), "{typed}");
            assert_eq!(app.value("editor"), text[..typed]);
            assert_eq!(rig.world.held(), []);
            assert_eq!(Person::at(rig).holder(), "agent");
        });
    }
}

#[test]
fn a_drag_lets_go_of_its_button_and_keys() {
    on_both_targets(|rig, agent, app| {
        let path = json!({"from": at(app, "pad"), "to": at(app, "editor")});
        let call = agent.start(merged(json!({"action": "drag", "modifiers": ["shift"], "holdMs": 20_000}), &path));
        eventually(|| rig.world.held().iter().any(|control| matches!(control, Control::Button(_))));
        assert_eq!(rig.world.held().len(), 2);
        assert_eq!(abort(rig, call)["action"], "drag");
        assert_eq!(rig.world.held(), []);
    });
}

#[test]
fn a_batch_stops_between_its_steps() {
    on_both_targets(|rig, agent, app| {
        let call = agent.start(json!({"action": "batch", "steps": [
            typing("a"),
            {"action": "key_down", "key": "shift"},
            merged(json!({"action": "mouse_down"}), &at(app, "pad")),
            {"action": "wait", "durationMs": 20_000},
            typing("b"),
        ]}));
        eventually(|| agent.steps().last().is_some_and(|step| step["action"] == "wait"));
        let aborted = abort(rig, call);
        assert_eq!(aborted["completed"], 3);
        assert_eq!(aborted["sent"], true);
        assert_eq!(app.typed(), "a");
        assert_eq!(rig.world.held(), []);
    });
}

#[test]
fn waits_and_queued_acts_end_and_send_nothing() {
    let rig = Rig::new();
    let agent = new_agent(&rig);
    let notes = open_app(&rig, "Notes");
    let mut calls = vec![agent.start(json!({"action": "key", "key": "shift", "holdMs": 20_000}))];
    eventually(|| !notes.keys().is_empty());
    for action in [
        typing("queued"),
        json!({"action": "wait", "durationMs": 20_000}),
        json!({"action": "wait_for_text", "text": "never", "timeoutMs": 20_000}),
    ] {
        calls.push(agent.start(action));
        await_running(&agent, calls.len());
    }

    let stopped = agent.post("/v1/abort", Value::Null);
    for call in calls {
        call.wait().failed("aborted");
    }
    assert_eq!(column(list(&stopped["aborted"]), "action"), ["key", "type", "wait", "wait_for_text"]);
    assert_eq!(column(list(&stopped["aborted"]), "sent"), [true, false, false, false]);
    assert_eq!(notes.keys(), ["shift"]);
    assert_eq!(rig.world.held(), []);
}

#[test]
fn what_an_earlier_call_left_down_is_let_go() {
    let rig = Rig::new();
    let agent = new_agent(&rig);
    let notes = open_app(&rig, "Notes");
    agent.act(merged(json!({"action": "mouse_down"}), &at(&notes, "pad")));
    assert_eq!(agent.post("/v1/abort", Value::Null), json!({"aborted": [], "released": ["left button"]}));
    assert_eq!(rig.world.held(), []);
    agent.act(typing("on"));
    assert_eq!(notes.value("editor"), "on");
}

#[test]
fn a_replay_does_not_go_on_after_it() {
    let rig = Rig::new();
    let agent = new_agent(&rig);
    let notes = open_app(&rig, "Notes");
    agent.act(json!({"action": "key", "key": "shift", "holdMs": 3000}));
    agent.act(typing("b"));
    rig.world.take_events();

    let replay = on_the_desktop(&agent).start_request("POST", "/v1/replay", json!({"session": agent.session()}));
    eventually(|| !notes.keys().is_empty());
    rig.admin().post("/v1/abort", Value::Null);
    replay.wait().failed("aborted");
    assert_eq!(notes.keys(), ["shift"]);
    assert_eq!(rig.world.held(), []);
}

//! One act at a time, in order of arrival, with bounds.

use fake::AppWindow;
use serde_json::json;

use crate::client::{Client, Pending};
use crate::people::{PAST_THE_GATES, assert_untouched, exec, on_the_desktop, open_app, typing};
use crate::rig::{DRIVE_TOKEN, Rig};
use crate::waiting::eventually;

/// Another token's act, which keeps the input lock until it is hung up on.
fn hold_the_lock(rig: &Rig) -> (Client, AppWindow, Pending) {
    let notes = open_app(rig, "Notes");
    let steps = json!([{"action": "key", "key": "F7"}, {"action": "wait", "durationMs": 30_000}]);
    let holder = rig.client(DRIVE_TOKEN).start(json!({"action": "batch", "target": "desktop", "steps": steps}));
    eventually(|| notes.events().len() == 2);
    rig.world.take_events();
    (on_the_desktop(&rig.admin()), notes, holder)
}

#[track_caller]
fn await_queue_length(rig: &Rig, length: u64) {
    eventually(|| rig.machine().engine.queued_acts() == length);
}

/// Returns once it waits for its turn.
#[track_caller]
fn queue(rig: &Rig, agent: &Client, text: &str) -> Pending {
    let length = rig.machine().engine.queued_acts();
    let call = agent.start(typing(text));
    await_queue_length(rig, length + 1);
    call
}

#[test]
fn reads_the_shell_and_release_all_do_not_wait() {
    let rig = Rig::new();
    let (agent, _, holder) = hold_the_lock(&rig);
    for action in ["screenshot", "windows", "cursor_position", "release_all"] {
        assert_eq!(agent.act(json!({"action": action}))["timings"].get("queueMs"), None);
    }
    exec(&agent).failed(PAST_THE_GATES);
    assert!(!holder.is_finished());
}

#[test]
fn waiting_too_long_is_busy_and_sends_nothing() {
    let rig = Rig::with(|settings| settings.limits.max_queue_wait_ms = 20);
    let (agent, notes, holder) = hold_the_lock(&rig);
    assert_eq!(agent.refused("busy", typing("late")).status, 429);
    holder.hang_up();
    await_queue_length(&rig, 0);
    agent.act(typing("next"));
    assert_eq!(notes.value("editor"), "next");
}

#[test]
fn acts_run_in_order_of_arrival_and_one_too_many_is_busy() {
    let rig = Rig::with(|settings| settings.limits.max_queued_acts = 4);
    let (agent, notes, holder) = hold_the_lock(&rig);
    let calls = ["000", "111", "222", "333"].map(|text| queue(&rig, &agent, text));
    assert!(agent.refused("busy", typing("x")).text().contains("cap"));
    assert_untouched(&notes);
    holder.hang_up();
    for call in calls {
        call.wait().succeeded();
    }
    assert_eq!(notes.value("editor"), "000111222333");
}

#[test]
fn an_act_whose_client_left_the_queue_is_never_sent() {
    let rig = Rig::new();
    let (agent, notes, holder) = hold_the_lock(&rig);
    let gone = queue(&rig, &agent, "gone");
    let staying = queue(&rig, &agent, "stays");
    gone.hang_up();
    await_queue_length(&rig, 2);
    let last = queue(&rig, &agent, "!");
    holder.hang_up();
    staying.wait().succeeded();
    last.wait().succeeded();
    assert_eq!(notes.value("editor"), "stays!");
}

#[test]
fn no_input_comes_between_the_steps_of_a_batch() {
    let rig = Rig::new();
    let agent = on_the_desktop(&rig.admin());
    let notes = open_app(&rig, "Notes");
    let wait = json!({"action": "wait", "until": {"title": "Go on"}, "durationMs": 30_000});
    let batch = agent.start(json!({"action": "batch", "steps": [typing("a"), wait, typing("b")]}));
    eventually(|| notes.typed() == "a");
    let later = queue(&rig, &agent, "c");
    notes.set_title("Go on");
    batch.wait().succeeded();
    later.wait().succeeded();
    assert_eq!(notes.value("editor"), "abc");
}

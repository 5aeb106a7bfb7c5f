//! A person who takes control, or uses the desktop without taking it.

use std::time::{Duration, Instant};

use fake::{Cue, EventKind, Widget};
use model::Point;
use serde_json::{Value, json};

use crate::client::text;
use crate::people::{Hands, Person, at, await_running, column, exec, merged, new_agent, open_app, typing};
use crate::rig::{DRIVE_TOKEN, Rig};
use crate::waiting::eventually;

const HUMAN_ACTIVE: &str = "human_active";

fn wait_for_the_hand_back(duration_ms: u32) -> Value {
    json!({"action": "wait", "until": {"holder": "agent"}, "durationMs": duration_ms})
}

#[test]
fn the_agent_may_only_look_and_wait_until_the_hand_back() {
    let rig = Rig::new();
    let agent = new_agent(&rig);
    let person = Person::at(&rig);
    let notes = open_app(&rig, "Notes");
    agent.act(typing("first"));
    assert_eq!(person.take_control()["by"], "admin");
    for action in [typing("b"), json!({"action": "release_all"}), json!({"action": "navigate", "url": "about:blank"})] {
        assert!(text(&agent.refused(HUMAN_ACTIVE, action).error()["remedy"]).contains("holder"));
    }
    exec(&agent).failed(HUMAN_ACTIVE);
    assert_eq!(agent.request("GET", "/v1/storage-state", Value::Null).failed(HUMAN_ACTIVE).status, 409);
    assert!(text(&agent.act(json!({"action": "read_text"}))["text"]).contains("first"));
    assert_eq!(agent.get("/v1/health")["holder"], "human");

    agent.refused("timeout", wait_for_the_hand_back(50));
    let wait = agent.start(wait_for_the_hand_back(30_000));
    await_running(&agent, 1);
    assert_eq!(rig.admin().post("/v1/abort", Value::Null)["aborted"], json!([]));
    person.hand_back();
    assert_eq!(wait.wait()["condition"], "holder");
    agent.act(typing(" again"));
    assert_eq!(notes.value("editor"), "first again");
    let of_a_person: Vec<_> = agent.steps().into_iter().filter(|step| step["kind"] == "person").collect();
    assert_eq!(column(&of_a_person, "action"), ["take_control", "hand_back"]);
}

#[test]
fn control_with_a_time_limit_ends_by_itself() {
    let rig = Rig::new();
    let person = Person::at(&rig);
    assert!(person.take_control_for(1)["until"].is_string());
    new_agent(&rig).act(wait_for_the_hand_back(20_000));
    assert_eq!(person.holder(), "agent");
}

#[test]
fn an_act_waits_for_a_pause_in_typing_and_gives_up_if_none_comes() {
    let rig = Rig::new();
    let agent = new_agent(&rig);
    let notes = open_app(&rig, "Notes");
    let mut hands = Hands::at(&rig);
    let before_the_key = Instant::now();
    hands.press("a");
    agent.act(typing("b"));
    assert!(before_the_key.elapsed() >= Duration::from_millis(1400));
    assert_eq!(notes.typed(), "ab");

    hands.press("a");
    let call = agent.start(typing("c"));
    eventually(|| {
        hands.press("a");
        call.is_finished()
    });
    assert_eq!(call.wait().failed(HUMAN_ACTIVE).details()["cause"], "typing");
    assert!(!notes.typed().contains('c'));
}

#[test]
fn an_act_looks_again_just_before_its_input() {
    let rig = Rig::new();
    let agent = new_agent(&rig);
    let notes = open_app(&rig, "Notes");
    // The person's own click shows what the act was waiting for.
    notes.on(Cue::click("button"), |notes| notes.add(Widget::button("Yes")));
    let mut notices = rig.machine().services.notes.subscribe();
    let click = agent.start(json!({"action": "click", "element": {"name": "Yes"}, "waitMs": 20_000}));
    // Viewers are told when its turn has come.
    eventually(|| notices.try_recv().is_ok());
    Hands::at(&rig).click(notes.point("button"));
    click.wait().failed(HUMAN_ACTIVE);
    assert_eq!(notes.clicks(), ["button"]);
}

#[test]
fn a_moved_pointer_refuses_one_act() {
    let rig = Rig::new();
    let agent = new_agent(&rig);
    let notes = open_app(&rig, "Notes");
    let mut hands = Hands::at(&rig);
    let pad = notes.point("pad");
    agent.act(merged(json!({"action": "move"}), &at(&notes, "pad")));
    hands.point(Point::new(pad.x + 25, pad.y), 0);
    agent.act(typing("a"));
    hands.point(Point::new(pad.x + 35, pad.y), 0);
    assert_eq!(agent.refused(HUMAN_ACTIVE, typing("b")).details()["cause"], "pointer");
    agent.act(typing("c"));
    assert_eq!(notes.value("editor"), "ac");
}

#[test]
fn nothing_stays_down_when_the_viewer_drops() {
    let rig = Rig::new();
    let notes = open_app(&rig, "Notes");
    Person::at(&rig).take_control();
    let mut hands = Hands::at(&rig);
    hands.key("ctrl", true);
    hands.point(notes.point("pad"), 1);
    assert_eq!(rig.world.held().len(), 2);
    drop(hands);
    eventually(|| rig.world.held().is_empty());
}

#[test]
fn the_shortcut_stops_typing_without_making_chords_of_it() {
    let rig = Rig::new();
    let notes = open_app(&rig, "Notes");
    let mut hands = Hands::at(&rig);
    let call = new_agent(&rig).start(json!({"action": "type", "text": "x".repeat(1000), "delayMs": 20}));
    for modifier in ["ctrl", "alt", "shift"] {
        hands.key(modifier, true);
        let typed = notes.typed().len();
        eventually(|| notes.typed().len() > typed);
    }
    hands.press("h");
    let typed = call.wait().failed("aborted").details()["typed"].as_u64().expect("a count");
    assert_eq!(notes.value("editor"), "x".repeat(typed as usize));
    assert!(notes.events().iter().all(|event| matches!(event.kind, EventKind::Typed('x'))));
    assert_eq!(Person::at(&rig).holder(), "human");
}

#[test]
fn a_takeover_outlasts_a_restart_until_its_end() {
    for restart in [Rig::restart, Rig::crash_and_restart] {
        let mut rig = Rig::new();
        let person = Person::at(&rig);
        let taken = person.take_control_for(3600);
        restart(&mut rig);
        assert_eq!(rig.admin().get("/v1/control"), json!({"holder": "human", "by": "admin", "until": taken["until"]}));
        rig.client(DRIVE_TOKEN).refused(HUMAN_ACTIVE, json!({"action": "key", "target": "desktop", "key": "shift"}));

        person.take_control_for(1);
        restart(&mut rig);
        eventually(|| person.holder() == "agent");
        restart(&mut rig);
        assert_eq!(person.holder(), "agent");
    }
}

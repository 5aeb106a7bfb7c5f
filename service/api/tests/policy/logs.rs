//! Which step keeps what pages and applications report, and who may see it.

use fake::{Cue, Widget, World};
use model::{LogEntry, LogKind, MASK};
use serde_json::{Value, json};

use crate::client::{Client, list, text};
use crate::history::{export, files_in, found_in, session_path, unique, unzipped};
use crate::people::{Person, end_session};
use crate::rig::{READ_TOKEN, Rig};
use crate::waiting::eventually;

fn throw(world: &World, text: &str) {
    world.activity.add(LogEntry { is_error: true, ..LogEntry::new(LogKind::Exception, "t1", text.into()) });
}

fn click(name: &str) -> Value {
    json!({"action": "click", "element": {"name": name}, "waitMs": 0})
}

/// The texts of each step's logs.
fn logs_of(client: &Client) -> Vec<Vec<String>> {
    let texts =
        |step: &Value| step["logs"].as_array().into_iter().flatten().map(|it| text(&it["text"]).into()).collect();
    client.steps().iter().map(texts).collect()
}

fn shop(rig: &Rig) -> (fake::Page, Client) {
    let page = rig.world.open_tab("Shop", [Widget::button("Add"), Widget::password("Word")]);
    (page, rig.admin().in_new_session(json!({})))
}

#[test]
fn an_entry_is_kept_once_in_the_step_of_its_time() {
    let rig = Rig::new();
    let (page, session) = shop(&rig);
    throw(&rig.world, "before the session");
    let world = rig.world.clone();
    page.on(Cue::click("Add"), move |_| throw(&world, "during"));
    session.act(click("Add"));
    throw(&rig.world, "between");
    session.act(json!({"action": "tabs"}));
    throw(&rig.world, "with no further call");
    eventually(|| logs_of(&session)[1].len() == 1);
    throw(&rig.world, "at the end");
    end_session(&session);
    throw(&rig.world, "afterwards");
    export(&session);

    assert_eq!(logs_of(&session), [["during", "between"], ["with no further call", "at the end"]]);
}

#[test]
fn another_token_s_read_takes_nothing() {
    let rig = Rig::new();
    let (_page, session) = shop(&rig);
    let onlooker = rig.client(READ_TOKEN).in_new_session(json!({}));
    session.act(click("Add"));
    onlooker.act(json!({"action": "tabs"}));
    onlooker.refused("feature_required", click("Add"));
    throw(&rig.world, "late");
    end_session(&session);

    assert_eq!(logs_of(&session), [["late"]]);
    assert!(logs_of(&onlooker).concat().is_empty());
}

#[test]
fn a_password_is_masked_in_what_its_own_typing_caused() {
    let rig = Rig::new();
    let (page, session) = shop(&rig);
    let password = unique();
    let (world, told) = (rig.world.clone(), format!("wrong: {password}"));
    page.on(Cue::key("w"), move |_| throw(&world, &told));
    session.act(json!({"action": "type", "element": {"name": "Word"}, "text": password}));
    end_session(&session);

    assert_eq!(logs_of(&session), [[format!("wrong: {MASK}")]]);
    let stored = [files_in(rig.data.path()), unzipped(&export(&session))].concat();
    assert!(found_in(&stored, &[&password]).is_empty());
}

#[test]
fn nothing_is_kept_of_a_person_s_time_or_of_a_denied_application() {
    let rig = Rig::with(|settings| settings.rules.deny = vec!["vault".into()]);
    let (_page, session) = shop(&rig);
    session.act(click("Add"));
    let of_the_vault = LogEntry::new(LogKind::Exit, "Vault", "the vault's".into());
    rig.world.activity.add(LogEntry { is_error: true, classes: vec!["Vault".into()], ..of_the_vault });
    assert!(session.refused("no_match", click("Pay")).details()["errors"].is_null());
    let person = Person::at(&rig);
    person.take_control();
    throw(&rig.world, "the person's");
    person.hand_back();
    end_session(&session);

    assert!(logs_of(&session).concat().is_empty());
}

#[test]
fn a_wait_that_times_out_names_the_errors_since_the_last_act() {
    let rig = Rig::new();
    let (_page, session) = shop(&rig);
    let wait = json!({"action": "wait", "until": {"name": "Total"}, "durationMs": 20});
    throw(&rig.world, "old");
    session.act(click("Add"));
    assert!(text(&session.refused("timeout", wait.clone()).error()["remedy"]).contains("larger"));
    throw(&rig.world, "total is not defined\n    at add");

    let failed = session.refused("timeout", wait);
    assert_eq!(failed.details()["errors"], json!(["total is not defined"]));
    assert!(failed.text().contains("total is not defined") && !failed.text().contains("larger"), "{}", failed.text());
}

#[test]
fn only_a_recorded_session_keeps_the_tree_of_a_failure() {
    let rig = Rig::new();
    let (_page, plain) = shop(&rig);
    let recorded = rig.admin().in_new_session(json!({"record": true}));
    for session in [&plain, &recorded] {
        session.act(click("Add"));
        session.refused("no_match", click("Pay"));
        session.post(&session_path(session, "/notes"), json!({"kind": "failure", "text": "no"}));
    }
    let has_tree = |step: &Value| step["tree"].as_str().is_some_and(|tree| tree.contains("button \"Add\""));
    assert_eq!(Vec::from_iter(plain.steps().iter().map(has_tree)), [false; 3]);
    assert_eq!(Vec::from_iter(recorded.steps().iter().map(has_tree)), [false, true, true]);
    assert_eq!(list(&recorded.get(&session_path(&recorded, "/steps?failed=true"))["steps"]).len(), 2);
}

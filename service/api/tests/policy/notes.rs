//! What a caller adds to a session, and finding sessions by it.

use fake::Widget;
use model::MASK;
use serde_json::{Value, json};

use crate::client::{Client, list, text};
use crate::history::{export, files_in, found_in, last_step, session_info, session_path, unique, unzipped};
use crate::people::column;
use crate::rig::{ADMIN_TOKEN, DRIVE_TOKEN, Rig};

fn note(session: &Client, note: Value) -> Value {
    session.post(&session_path(session, "/notes"), note)
}

fn found(client: &Client, query: &str) -> Vec<Value> {
    column(list(&client.get(&format!("/v1/sessions?{query}"))["sessions"]), "label")
}

#[test]
fn only_a_failure_counts_as_one_and_it_may_come_after_the_end() {
    let rig = Rig::new();
    let session = rig.admin().in_new_session(json!({}));
    note(&session, json!({"kind": "thought", "text": "hm"}));
    note(&session, json!({"kind": "info", "text": "so"}));
    assert_eq!(session.post(&session_path(&session, "/end"), json!({"score": 1}))["score"], 1.0);
    let source = json!({"file": "test_a.py", "line": 7, "code": "assert total == 10"});
    let step = note(&session, json!({"kind": "failure", "text": "got NaN", "source": source}));
    session.post(&session_path(&session, "/score"), json!({"score": 0.25}));

    assert_eq!((&step, &step["result"]["source"]), (&last_step(&session), &source));
    assert_eq!(column(&session.steps(), "kind"), ["thought", "info", "failure"]);
    let info = session_info(&session);
    assert_eq!((&info["failureCount"], &info["score"]), (&json!(1), &json!(0.25)));
}

#[test]
fn another_token_can_neither_note_nor_score() {
    let rig = Rig::new();
    let theirs = rig.client(DRIVE_TOKEN).in_new_session(json!({}));
    for (rest, body) in [("/notes", json!({"kind": "info", "text": "a"})), ("/score", json!({"score": 1}))] {
        rig.admin().request("POST", &session_path(&theirs, rest), body).failed("not_found");
    }
}

#[test]
fn an_attachment_is_masked_and_never_served_as_a_page() {
    let rig = Rig::new();
    let session = rig.admin().in_new_session(json!({}));
    let attachment = json!({"name": "../report.html", "text": format!("<b>{ADMIN_TOKEN}</b>")});
    let step = note(&session, json!({"kind": "info", "text": ADMIN_TOKEN, "attachment": attachment}));

    let path = session_path(&session, &format!("/attachments/{}", text(&step["attachment"]["file"])));
    assert!(path.ends_with(".txt"), "{path}");
    assert_eq!(session.open("GET", &path, Value::Null).read(), format!("<b>{MASK}</b>"));
    assert!(found_in(&unzipped(&export(&session)), &[ADMIN_TOKEN]).is_empty());
    for bad in [json!({"name": "a"}), json!({"name": "a", "data": "?"}), json!({"name": "a", "data": "", "text": ""})] {
        let body = json!({"kind": "info", "text": "a", "attachment": bad});
        session.request("POST", &session_path(&session, "/notes"), body).failed("invalid_request");
    }
    assert_eq!(session.steps().len(), 1);
}

#[test]
fn a_turn_keeps_its_reasoning_without_the_password_that_it_names() {
    let rig = Rig::new();
    rig.world.open_window("Login", [Widget::password("Word")]).focus("Word");
    let session = rig.admin().in_new_session(json!({}));
    let [announced, typed_at_once] = [unique(), unique()];
    let turn = |words: String, input: Value| {
        let call = json!({"type": "tool_use", "id": "1", "name": "computer", "input": input});
        let answer =
            session.post("/v1/providers/anthropic", json!({"content": [{"type": "text", "text": words}, call]}));
        assert_eq!(answer["deskhand"]["ok"], true, "{answer}");
    };
    turn(format!("Next I type {announced}."), json!({"action": "cursor_position"}));
    turn("Now.".into(), json!({"action": "type", "text": announced}));
    turn(format!("And {typed_at_once}."), json!({"action": "type", "text": typed_at_once}));

    let steps = session.steps();
    assert_eq!(steps[0]["kind"], "thought");
    let thoughts: Vec<_> = steps.into_iter().filter(|step| step["kind"] == "thought").collect();
    assert_eq!(column(&thoughts, "text"), [format!("Next I type {MASK}."), "Now.".into(), format!("And {MASK}.")]);
    assert!(found_in(&files_in(rig.data.path()), &[&typed_at_once]).is_empty());
}

#[test]
fn sessions_are_found_by_run_task_outcome_and_text() {
    let rig = Rig::new();
    let admin = rig.admin();
    for (label, run, task, outcome) in
        [("a", "1", "pay", "passed"), ("b", "1", "Größe*", "failed"), ("c", "2", "pay", "failed")]
    {
        let session = admin.in_new_session(json!({"label": label, "run": run, "task": task}));
        if label == "c" {
            note(&session, json!({"kind": "failure", "text": "got NaN"}));
        }
        session.post(&session_path(&session, "/end"), json!({"outcome": outcome}));
    }
    admin.post("/v1/abort", json!({}));

    assert_eq!(found(&admin, "run=1"), ["b", "a"]);
    assert_eq!(found(&admin, "task=pay&outcome=failed"), ["c"]);
    assert_eq!(found(&admin, "text=nan"), ["c"]);
    assert_eq!(found(&admin, "text=GR%C3%96"), ["b"]);
    assert_eq!(found(&admin, "text=*"), ["b"]);
    assert_eq!(found(&admin, "limit=2"), ["default", "c"]);
    assert_eq!(found(&admin, "limit=2&empty=false"), ["c", "b"]);
}

//! Asking a person, and what each answer grants.

use fake::Widget;
use protocol::people::AccessType;
use serde_json::{Value, json};

use crate::client::{Client, list};
use crate::people::{
    PAST_THE_GATES, Person, approval_path, assert_untouched, at, clicking, column, end_session, exec, inputs, merged,
    new_agent, on_the_desktop, open_app, typing, typing_in,
};
use crate::rig::Rig;

const ASKS: &str = "approval_required";

fn machine_that_asks() -> (Rig, Client, Person) {
    let rig = Rig::with(|settings| {
        settings.rules.access = AccessType::Asks;
        settings.rules.allow = vec!["Free".into(), "Careful".into()];
        settings.rules.ask = vec!["careful".into()];
        settings.rules.deny = vec!["Vault".into()];
    });
    let agent = new_agent(&rig);
    let person = Person::at(&rig);
    (rig, agent, person)
}

fn read_text() -> Value {
    json!({"action": "read_text"})
}

#[test]
fn an_approval_tells_what_is_wanted_and_is_asked_once() {
    let (rig, agent, person) = machine_that_asks();
    let notes = open_app(&rig, "Notes");
    let first = agent.refused(ASKS, typing("my diary"));
    let second = agent.refused(ASKS, clicking(&notes, "pad"));
    let pending = person.pending(&agent);
    let [asked] = &pending[..] else { panic!("{pending:?}") };
    assert_eq!(first.details()["approvalId"], asked["id"]);
    assert_eq!(second.details()["approvalId"], asked["id"]);
    assert_eq!(["kind", "app", "window", "action"].map(|field| &asked[field]), ["act", "Notes", "Notes", "type"]);
    assert!(!asked.to_string().contains("diary"));
    assert_untouched(&notes);

    let picture = rig.admin().request("GET", &format!("{}/picture", approval_path(&first)), Value::Null);
    assert_eq!(picture.succeeded().headers["content-type"], "image/jpeg");
    assert_eq!(person.answer(&first, "session")["state"], "allowed");
    assert_eq!(column(&agent.steps(), "action"), ["type", "click", "answer_approval"]);
}

#[test]
fn an_agent_can_wait_for_the_answer() {
    let (rig, agent, person) = machine_that_asks();
    open_app(&rig, "Notes");
    let refused = agent.refused(ASKS, typing("a"));
    let wait = json!({"action": "wait", "until": {"approval": refused.details()["approvalId"]}});
    agent.refused("timeout", merged(json!({"durationMs": 50}), &wait));
    on_the_desktop(&agent).refused("not_found", wait.clone());
    person.answer(&refused, "deny");
    assert_eq!(agent.act(wait)["condition"], "approval");
}

#[test]
fn session_grants_one_application_to_one_session() {
    let (rig, agent, person) = machine_that_asks();
    let mail = open_app(&rig, "Mail");
    let notes = open_app(&rig, "Notes");
    person.answer(&agent.refused(ASKS, typing("a")), "session");
    agent.act(typing("granted"));
    assert!(agent.act(read_text())["text"].to_string().contains("granted"));
    agent.refused(ASKS, typing_in("Mail", "c"));
    on_the_desktop(&agent).refused(ASKS, typing("d"));
    assert_eq!(notes.value("editor"), "granted");
    assert!(notes.has_focus());
    assert_untouched(&mail);
}

#[test]
fn reading_acting_the_clipboard_and_the_shell_are_asked_apart() {
    let (rig, agent, person) = machine_that_asks();
    let notes = open_app(&rig, "Notes");
    for (kind, action) in [
        ("read", json!({"action": "read_a11y"})),
        ("act", typing("a")),
        ("clipboard", json!({"action": "write_clipboard", "text": "b"})),
    ] {
        assert_eq!(person.answer(&agent.refused(ASKS, action.clone()), "1h")["kind"], kind);
        agent.act(action);
    }
    assert_eq!(person.answer(&exec(&agent).failed(ASKS), "1h")["kind"], "shell");
    exec(&agent).failed(PAST_THE_GATES);
    assert_eq!(notes.value("editor"), "a");
    assert_eq!(rig.world.clipboard(), "b");
}

#[test]
fn the_browsers_logins_count_as_the_shell() {
    let (_rig, agent, person) = machine_that_asks();
    assert_eq!(agent.request("GET", "/v1/storage-state", Value::Null).failed(ASKS).status, 403);
    assert_eq!(column(&person.pending(&agent), "kind"), ["shell"]);
}

#[test]
fn a_time_grants_every_application_but_the_denied() {
    for answer in ["1h", "24h"] {
        let (rig, agent, person) = machine_that_asks();
        let apps = ["Vault", "Mail", "Notes"].map(|name| open_app(&rig, name));
        agent.refused(ASKS, typing_in("Mail", "a"));
        person.answer(&agent.refused(ASKS, typing("a")), answer);
        assert!(person.pending(&agent).is_empty());
        agent.act(typing_in("Mail", "b"));
        agent.act(typing_in("Notes", "b"));
        agent.refused("app_denied", typing_in("Vault", "c"));
        on_the_desktop(&agent).refused(ASKS, typing("d"));
        assert_eq!(apps.map(|app| app.value("editor")), ["", "b", "b"]);
    }
}

#[test]
fn a_denial_carries_its_message_and_lasts_until_it_is_answered_anew() {
    let (rig, agent, person) = machine_that_asks();
    let notes = open_app(&rig, "Notes");
    let asked = agent.refused(ASKS, read_text());
    rig.admin().post(&approval_path(&asked), json!({"answer": "deny", "message": "Not my notes."}));
    for action in [read_text(), typing("a")] {
        assert!(agent.refused("app_denied", action).error()["message"].to_string().contains("Not my notes."));
    }
    agent.refused("app_denied", json!({"action": "screenshot", "window": "Notes"}));
    assert!(person.pending(&agent).is_empty());
    assert_untouched(&notes);
    person.answer(&asked, "session");
    agent.act(read_text());
}

#[test]
fn allow_needs_no_approval_unless_ask_names_it_too() {
    let (rig, agent, _) = machine_that_asks();
    let free = open_app(&rig, "Free");
    agent.act(typing("a"));
    let careful = open_app(&rig, "Careful");
    agent.refused(ASKS, typing("b"));
    assert_eq!(free.value("editor"), "a");
    assert_untouched(&careful);
}

#[test]
fn pictures_lists_and_waits_ask_nobody() {
    let (rig, agent, person) = machine_that_asks();
    open_app(&rig, "Notes");
    for client in [agent.in_new_session(json!({})), agent] {
        for action in ["windows", "screens", "apps", "cursor_position", "release_all"] {
            client.act(json!({"action": action}));
        }
        client.act(json!({"action": "screenshot", "window": "Notes"}));
        client.act(json!({"action": "wait", "durationMs": 1}));
        client.act(json!({"action": "wait", "until": {"holder": "agent"}}));
        assert!(person.pending(&client).is_empty());
    }
}

#[test]
fn an_act_asks_only_about_the_application_that_gets_it() {
    let (rig, agent, person) = machine_that_asks();
    let free = open_app(&rig, "Free");
    open_app(&rig, "Notes");
    agent.act(merged(json!({"action": "move", "verify": true, "capture": true}), &at(&free, "pad")));
    assert!(!inputs(&free).is_empty());
    assert!(person.pending(&agent).is_empty());
}

#[test]
fn a_launch_is_approved_for_the_window_that_it_opens() {
    let (rig, agent, person) = machine_that_asks();
    rig.world.install("Mousepad", [Widget::text("editor")]);
    let launch = json!({"action": "launch_app", "app": "mousepad"});
    let refused = agent.refused(ASKS, launch.clone());
    assert_eq!(rig.world.event_count(), 0);
    person.answer(&refused, "session");
    agent.act(launch);
    assert_eq!(agent.act(json!({"action": "close_window"}))["closed"], true);
}

#[test]
fn an_ended_session_takes_its_questions_along() {
    let (rig, agent, person) = machine_that_asks();
    let admin = rig.admin();
    open_app(&rig, "Notes");
    let path = approval_path(&agent.refused(ASKS, read_text()));
    assert_eq!(admin.request("POST", &path, json!({"answer": "2h"})).failed("invalid_request").status, 400);
    end_session(&agent);
    assert!(person.pending(&agent).is_empty());
    assert_eq!(admin.request("POST", &path, json!({"answer": "always"})).failed("conflict").status, 409);
    assert_eq!(admin.get("/v1/health")["access"], "asks");
}

#[test]
fn an_agent_cannot_answer_for_itself() {
    let (rig, agent, person) = machine_that_asks();
    open_app(&rig, "Notes");
    let approval = approval_path(&agent.refused(ASKS, read_text()));
    for (path, body) in [
        (approval.as_str(), json!({"answer": "always"})),
        ("/v1/control", json!({"holder": "agent"})),
        ("/v1/live/tickets", json!({"mode": "control"})),
    ] {
        assert_eq!(agent.request("POST", path, body).failed("feature_required").status, 403);
    }
    assert_eq!(person.pending(&agent).len(), 1);
}

#[test]
fn permissive_frees_what_was_in_front_and_always_frees_all_but_the_denied() {
    let rig = Rig::with(|settings| {
        settings.rules.access = AccessType::Permissive;
        settings.rules.deny = vec!["chromium".into()];
    });
    rig.world.install("Chromium", []);
    let mail = open_app(&rig, "Mail");
    let notes = open_app(&rig, "Notes");
    let agent = new_agent(&rig);
    agent.act(typing("a"));
    Person::at(&rig).answer(&agent.refused(ASKS, typing_in("Mail", "b")), "always");
    new_agent(&rig).act(typing_in("Mail", "c"));
    assert_eq!([notes.value("editor"), mail.value("editor")], ["a", "c"]);
    assert_eq!(agent.get("/v1/health")["access"], "full");

    agent.refused("app_denied", json!({"action": "navigate", "url": "about:blank"}));
    agent.refused("app_denied", json!({"action": "launch_app", "app": "chromium"}));
    assert_eq!(agent.request("GET", "/v1/storage-state", Value::Null).failed("app_denied").status, 403);
    assert_eq!(list(&agent.act(json!({"action": "windows"}))["windows"]).len(), 2);
}

//! Writing and deleting files obeys a takeover and approvals.

use protocol::people::AccessType;
use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::people::{PAST_THE_GATES, Person, exec, new_agent};
use crate::rig::Rig;

/// The codes of a write and of a delete.
fn changes(agent: &Client) -> [String; 2] {
    let write = agent.start_with_body("PUT", "/v1/files?path=kept/a.txt", "changed".into()).wait();
    let delete = agent.request("DELETE", "/v1/files?path=kept&recursive=true", Value::Null);
    [write.code().into(), delete.code().into()]
}

#[test]
fn a_takeover_stops_changes_and_not_reads() {
    let rig = Rig::new();
    let agent = new_agent(&rig);
    let person = Person::at(&rig);
    person.take_control();
    assert_eq!(changes(&agent), ["human_active"; 2]);
    agent.request("GET", "/v1/files?path=kept/a.txt", Value::Null).failed(PAST_THE_GATES);
    person.hand_back();
    assert_eq!(changes(&agent), [PAST_THE_GATES; 2]);
}

#[test]
fn changes_need_an_approval_that_gives_no_shell() {
    for (answer, code) in [("session", PAST_THE_GATES), ("deny", "app_denied")] {
        let rig = Rig::with(|settings| settings.rules.access = AccessType::Asks);
        let agent = new_agent(&rig);
        assert_eq!(changes(&agent), ["approval_required"; 2]);
        let pending = Person::at(&rig).pending(&agent);
        let [asked] = &pending[..] else { panic!("{pending:?}") };
        assert_eq!(asked["kind"], "files");
        assert_eq!(asked["summary"], "put_file \"kept/a.txt\"");
        rig.admin().post(&format!("/v1/approvals/{}", text(&asked["id"])), json!({"answer": answer}));
        assert_eq!(changes(&agent), [code; 2]);
        exec(&agent).failed("approval_required");
    }
}

//! A lease's list of hosts, and what a session is told of it.

use serde_json::json;

use crate::client::{list, text};
use crate::rig::{LEASE_TOKEN, Rig};

#[test]
fn a_denied_address_stops_its_whole_batch_also_after_a_restart() {
    let mut rig = Rig::new();
    let lease = rig.client(LEASE_TOKEN).post("/v1/leases", json!({"allowHosts": ["Shop.test"]}));
    assert_eq!(lease["allowHosts"], json!(["shop.test"]));
    rig.restart();
    let steps = ["shop.test", "other.test"].map(|url| json!({"action": "navigate", "url": url}));
    let events = rig.world.event_count();
    let refusal = rig.client(text(&lease["token"])).refused("host_denied", json!({"action": "batch", "steps": steps}));
    assert_eq!((&refusal.details()["host"], rig.world.event_count()), (&json!("other.test"), events));
}

#[test]
fn each_session_is_told_once_of_what_was_blocked() {
    let rig = Rig::new();
    let sessions = [(); 2].map(|()| rig.admin().in_new_session(json!({})));
    rig.world.block_request("ads.test");
    for session in sessions {
        let told = [(); 2].map(|()| session.act(json!({"action": "windows"})).text().contains("ads.test"));
        assert_eq!(told, [true, false]);
        assert_eq!(list(&session.steps()[0]["result"]["blocked"])[0]["host"], "ads.test");
    }
}

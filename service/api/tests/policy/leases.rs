//! A lease has the machine alone, and gets it only when nobody else is at work.

use fake::Widget;
use serde_json::{Value, json};

use crate::client::{Client, list, text};
use crate::history::{outcomes, session_info};
use crate::rig::{DRIVE_TOKEN, LEASE_TOKEN, READ_TOKEN, Rig};
use crate::waiting::{eventually, eventually_some};

struct Lease {
    path: String,
    holder: Client,
    expires_at: String,
}

#[track_caller]
fn take(rig: &Rig, fields: Value) -> Lease {
    let lease = rig.client(LEASE_TOKEN).post("/v1/leases", fields);
    Lease {
        path: format!("/v1/leases/{}", text(&lease["id"])),
        holder: rig.client(text(&lease["token"])),
        expires_at: text(&lease["expiresAt"]).into(),
    }
}

fn this_machine(rig: &Rig) -> Value {
    rig.client(LEASE_TOKEN).get("/v1/machines")["machines"][0].take()
}

fn windows() -> Value {
    json!({"action": "windows"})
}

/// `work` makes the machine busy until the next reset.
#[track_caller]
fn check_no_lease_during(work: impl FnOnce(&Rig)) {
    let rig = Rig::new();
    let window = rig.world.open_window("Work", []);
    work(&rig);
    let refusal = rig.client(LEASE_TOKEN).request("POST", "/v1/leases", Value::Null).failed("busy");
    assert_eq!(*refusal.details(), json!({"inUse": true}));
    assert_eq!(this_machine(&rig)["inUse"], true);
    assert!(window.is_open());
    rig.admin().post("/v1/reset", Value::Null);
    // A call that the reset stopped may take a moment to end.
    eventually(|| this_machine(&rig)["inUse"] != true);
    take(&rig, json!({}));
}

#[test]
fn a_lease_has_the_machine_alone_and_leaves_nothing() {
    let rig = Rig::new();
    let broker = rig.client(LEASE_TOKEN);
    let before = rig.world.open_window("Before", []);
    rig.world.install("Notes", []);
    let recorded = rig.client(READ_TOKEN).in_new_session(json!({"record": true}));

    let Lease { path, holder, .. } = take(&rig, json!({}));
    let features = json!(["machine.read", "machine.drive", "exec.machine", "machine.files"]);
    assert_eq!(holder.get("/v1/token")["features"], features);
    assert!(!before.is_open());
    holder.act(json!({"action": "launch_app", "app": "notes"}));
    let notes = rig.world.window("Notes").expect("the holder's window");
    let sessions = holder.get("/v1/sessions");
    let [session] = list(&sessions["sessions"]) else { panic!("{sessions}") };
    assert_eq!(broker.request("POST", "/v1/leases", Value::Null).failed("busy").status, 429);
    assert_eq!(rig.client(DRIVE_TOKEN).refused("busy", windows()).details()["leased"], true);
    for route in ["/v1/reset", "/v1/leases"] {
        holder.request("POST", route, Value::Null).failed("feature_required");
    }
    assert_eq!(session_info(&rig.admin().in_session(recorded.session()))["outcome"], "leased");

    let events = holder.open("GET", "/v1/events", Value::Null);
    holder.json("DELETE", &path, Value::Null);
    assert_eq!(events.status, 200);
    events.read();
    holder.refused("unauthorized", windows());
    assert_eq!(this_machine(&rig)["leased"], false);
    rig.admin().get("/v1/health");
    assert!(!notes.is_open());

    let resets = rig.platform.resets();
    let next = take(&rig, json!({}));
    assert_eq!(rig.platform.resets(), resets, "a clean machine needs no second reset");
    next.holder.request("GET", &format!("/v1/sessions/{}", text(&session["id"])), Value::Null).failed("not_found");
}

#[test]
fn of_many_who_ask_one_gets_it_and_a_keyed_retry_gets_the_same() {
    let rig = Rig::new();
    let ask = |key: usize, wish: &str| {
        let broker = rig.client(LEASE_TOKEN).with_header("idempotency-key", &key.to_string());
        broker.with_header("prefer", wish).start_request("POST", "/v1/leases", Value::Null)
    };
    ask(0, "only-if-keyed").wait().failed("not_found");
    let answers = std::array::from_fn::<_, 8, _>(|key| ask(key, "")).map(|call| call.wait());
    assert_eq!(answers.iter().filter(|answer| answer.status == 429).count(), 7);
    let key = answers.iter().position(|answer| answer.status == 200).expect("a lease");
    for wish in ["", "only-if-keyed"] {
        assert_eq!(ask(key, wish).wait().body, answers[key].body);
    }
    rig.admin().json("DELETE", &format!("/v1/leases/{}", text(&answers[key]["id"])), Value::Null);
}

#[test]
fn a_lease_outlives_a_restart_until_it_expires() {
    let mut rig = Rig::new();
    let broker = rig.client(LEASE_TOKEN);
    let Lease { path, holder, expires_at } = take(&rig, json!({"ttlSeconds": 300}));
    let renew = format!("{path}/renew");
    assert!(text(&broker.post(&renew, json!({"ttlSeconds": 900}))["expiresAt"]) > expires_at.as_str());
    let resets = rig.platform.resets();
    rig.restart();
    assert_eq!(rig.platform.resets(), resets);
    assert_eq!(this_machine(&rig)["leased"], true);

    let mine = rig.world.open_window("Mine", []);
    holder.post(&renew, json!({"ttlSeconds": 1}));
    eventually(|| this_machine(&rig)["leased"] == false);
    holder.refused("lease_expired", windows());
    eventually(|| !mine.is_open());
    assert_eq!(broker.request("POST", &renew, Value::Null).failed("lease_expired").status, 410);
}

#[test]
fn a_shared_user_can_be_reset_but_not_leased() {
    let rig = Rig::with(|settings| settings.has_separate_user = false);
    let window = rig.world.open_window("Old", []);
    assert_eq!(rig.admin().request("POST", "/v1/leases", Value::Null).failed("disabled").status, 403);
    assert!(window.is_open());
    rig.admin().post("/v1/reset", Value::Null);
    assert!(!window.is_open());
}

#[test]
fn a_machine_that_a_session_uses_gives_no_lease() {
    check_no_lease_during(|rig| drop(rig.admin().in_new_session(json!({})).act(windows())));
}

#[test]
fn a_machine_that_a_default_session_uses_gives_no_lease() {
    check_no_lease_during(|rig| drop(rig.client(DRIVE_TOKEN).act(windows())));
}

#[test]
fn a_machine_that_runs_a_call_gives_no_lease() {
    check_no_lease_during(|rig| {
        // An admin's default session holds the machine only while a call runs.
        let admin = rig.admin();
        admin.start(json!({"action": "wait", "durationMs": 30_000}));
        let id = eventually_some(|| admin.get("/v1/sessions")["sessions"][0]["id"].as_str().map(String::from));
        eventually(|| outcomes(&admin.in_session(&id)) == ["wait running"]);
    });
}

#[test]
fn a_machine_that_a_person_controls_gives_no_lease() {
    check_no_lease_during(|rig| drop(rig.admin().post("/v1/control", json!({"holder": "human"}))));
}

#[test]
fn a_lease_ends_a_session_that_has_long_been_idle() {
    let rig = Rig::with(|settings| settings.limits.lease_idle_ms = 50);
    let old = rig.world.open_window("Work", [Widget::text("Text")]);
    let idle = rig.admin().in_new_session(json!({"defaults": {"target": "desktop"}}));
    idle.act(json!({"action": "type", "text": "old"}));
    eventually(|| rig.client(LEASE_TOKEN).request("POST", "/v1/leases", Value::Null).status == 200);
    assert!(!old.is_open());

    let events = rig.world.event_count();
    assert_eq!(idle.refused("conflict", json!({"action": "type", "text": "late"})).status, 409);
    assert_eq!(rig.world.event_count(), events);
    assert_eq!(session_info(&idle)["outcome"], "leased");
}

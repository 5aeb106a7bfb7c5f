//! What makes a lease fit for an episode: waiting in order, an agent that can only drive, and results that last.

use fake::Widget;
use serde_json::{Value, json};

use crate::client::{Client, Pending, list, text};
use crate::history::{export, found_in, session_info, session_path, unique, unzipped};
use crate::rig::{DRIVE_TOKEN, LEASE_TOKEN, READ_TOKEN, Rig};
use crate::waiting::{PATIENCE, eventually};

struct Episode {
    lease: String,
    /// These three are in its session.
    holder: Client,
    maker: Client,
    /// This one names none.
    agent: Client,
}

fn begin(rig: &Rig, fields: Value) -> Episode {
    let lease = rig.client(LEASE_TOKEN).post("/v1/leases", fields);
    let holder = rig.client(text(&lease["token"])).in_new_session(json!({"defaults": {"target": "desktop"}}));
    Episode {
        lease: format!("/v1/leases/{}", text(&lease["id"])),
        maker: rig.client(LEASE_TOKEN).in_session(holder.session()),
        agent: rig.client(text(&lease["agentToken"])),
        holder,
    }
}

fn release(rig: &Rig, path: &str) {
    rig.client(LEASE_TOKEN).json("DELETE", path, Value::Null);
}

fn waiting(rig: &Rig) -> usize {
    let metrics = rig.client(READ_TOKEN).request("GET", "/metrics", Value::Null).succeeded().bytes;
    let metrics = String::from_utf8_lossy(&metrics).into_owned();
    metrics.lines().find_map(|line| line.strip_prefix("deskhand_leases_waiting ")?.parse().ok()).expect("the metric")
}

/// Returns once it is in the queue.
fn join_the_queue(rig: &Rig) -> Pending {
    let before = waiting(rig);
    let keyed = rig.client(LEASE_TOKEN).with_header("idempotency-key", &unique());
    let request = keyed.start_request("POST", "/v1/leases", json!({"waitMs": 600_000}));
    eventually(|| waiting(rig) > before);
    request
}

fn windows() -> Value {
    json!({"action": "windows"})
}

#[test]
fn those_who_wait_are_served_in_order_and_one_who_left_takes_no_lease() {
    let rig = Rig::new();
    let mut held = begin(&rig, json!({})).lease;
    let mut queue: Vec<_> = (0..5).map(|_| join_the_queue(&rig)).collect();
    queue.remove(1).hang_up();
    eventually(|| waiting(&rig) == 4);
    rig.client(LEASE_TOKEN).request("POST", "/v1/leases", json!({"waitMs": 20})).failed("busy");
    while !queue.is_empty() {
        release(&rig, &held);
        rig.client(LEASE_TOKEN).request("POST", "/v1/leases", Value::Null).failed("busy");
        held = format!("/v1/leases/{}", text(&queue.remove(0).wait().succeeded()["id"]));
        assert!(!queue.iter().any(Pending::is_finished));
    }
}

#[test]
fn a_lease_that_its_client_can_never_learn_of_is_ended() {
    let rig = Rig::new();
    let broker = rig.client(LEASE_TOKEN);
    let slow_reset = rig.platform.reset_lock.blocking_lock();
    let request = broker.start_request("POST", "/v1/leases", Value::Null);
    eventually(|| broker.get("/v1/machines")["machines"][0]["leased"] == true);
    request.hang_up();
    drop(slow_reset);
    broker.post("/v1/leases", json!({"waitMs": 30_000}));
}

#[test]
fn a_request_that_has_waited_longer_at_another_gateway_comes_first() {
    let rig = Rig::new();
    let from = |report: &str| rig.client(LEASE_TOKEN).with_header("x-deskhand-waiting", report);
    eventually(|| {
        from("one 60000").get("/v1/machines");
        let answer = from("two 1000").request("POST", "/v1/leases", json!({"waitMs": 600_000}));
        // On a stalled machine the report may have run out meanwhile.
        answer["id"].as_str().map(|id| release(&rig, &format!("/v1/leases/{id}"))).is_none()
    });
    from("one 60000").post("/v1/leases", Value::Null);
}

#[test]
fn releasing_answers_before_the_reset_and_calls_wait_for_it() {
    let rig = Rig::new();
    let episode = begin(&rig, json!({}));
    rig.world.open_window("Left over", []);
    let slow_reset = rig.platform.reset_lock.blocking_lock();
    release(&rig, &episode.lease);
    let machine = rig.client(LEASE_TOKEN).get("/v1/machines")["machines"][0].take();
    assert_eq!(json!([machine["leased"], machine["cleaning"], machine["ok"]]), json!([false, true, true]));
    let look = rig.client(DRIVE_TOKEN).start(windows());
    assert_eq!(session_info(&episode.maker)["outcome"], "lease ended");
    assert!(!look.is_finished());
    drop(slow_reset);
    assert_eq!(look.wait().succeeded()["windows"], json!([]));
}

#[test]
fn an_agent_drives_in_the_episodes_session_and_can_neither_read_nor_judge_it() {
    let rig = Rig::new();
    let Episode { lease, holder, agent, .. } = begin(&rig, json!({}));
    let window = rig.world.open_window("Set-up", [Widget::button("Answer 42")]);
    holder.act(json!({"action": "read_a11y"}));
    window.remove("Answer 42");
    assert!(!agent.act(json!({"action": "read_a11y", "diff": true})).text().contains("42"));
    agent.in_session(holder.session()).act(windows());
    let tokens: Vec<_> = holder.steps().iter().map(|step| text(&step["token"]).ends_with("-agent")).collect();
    assert_eq!(tokens, [false, true, true]);

    for rest in ["", "/steps", "/script", "/export", "/export?format=atif"] {
        agent.request("GET", &session_path(&holder, rest), Value::Null).failed("not_found");
    }
    assert_eq!(agent.get("/v1/sessions")["sessions"], json!([]));
    let judging = ["/score", "/end", "/notes"].map(|rest| session_path(&holder, rest));
    let others = [&format!("{lease}/renew"), "/v1/sessions", "/v1/replay", "/v1/exec", "/v1/leases"];
    for path in judging.iter().map(String::as_str).chain(others) {
        agent.request("POST", path, json!({"score": 1})).failed("feature_required");
    }
    agent.request("DELETE", &lease, Value::Null).failed("feature_required");
    release(&rig, &lease);
    agent.refused("unauthorized", windows());
}

#[test]
fn an_agent_gets_only_the_features_that_a_lease_has() {
    let rig = Rig::new();
    for wrong in
        [json!({"agentFeatures": ["machine.review"]}), json!({"screen": "wide"}), json!({"screen": "8000x600"})]
    {
        let refusal = rig.client(LEASE_TOKEN).request("POST", "/v1/leases", wrong.clone()).failed("invalid_request");
        assert!(wrong[text(&refusal.details()["field"])] != Value::Null);
    }
    let episode = begin(&rig, json!({"agentFeatures": ["machine.files"]}));
    assert_eq!(episode.agent.get("/v1/token")["features"], json!(["machine.read", "machine.drive", "machine.files"]));
}

#[test]
fn labels_that_the_machine_lacks_are_refused_without_a_wait() {
    let rig = Rig::new();
    let wanted = json!({"labels": {"apps": "games"}, "waitMs": 600_000});
    let refusal = rig.client(LEASE_TOKEN).request("POST", "/v1/leases", wanted).failed("not_found");
    assert_eq!(refusal.details()["labels"], json!([{"apps": "office"}]));
    begin(&rig, json!({"labels": {"apps": "office"}}));
}

#[test]
fn a_password_that_one_token_of_a_lease_typed_is_masked_in_the_others_steps() {
    let rig = Rig::new();
    let Episode { holder, agent, maker, .. } = begin(&rig, json!({}));
    rig.world.open_window("Form", [Widget::text("Word")]);
    let word = unique();
    agent.act(json!({"action": "type", "text": word, "secret": true}));
    holder.act(json!({"action": "read_a11y"}));
    maker.post(&session_path(&maker, "/notes"), json!({"kind": "info", "text": format!("It typed {word}.")}));
    assert_eq!(found_in(&unzipped(&export(&maker)), &[&word]), [""; 0]);
}

#[test]
fn the_maker_reads_and_scores_its_episodes_while_the_next_has_the_machine() {
    let rig = Rig::new();
    let before = rig.client(READ_TOKEN).in_new_session(json!({}));
    let first = begin(&rig, json!({}));
    first.agent.act(windows());
    let score = session_path(&first.maker, "/score");
    first.maker.request("POST", &score, json!({"score": 1, "outcome": "passed"})).failed("conflict");
    release(&rig, &first.lease);
    let next = begin(&rig, json!({}));

    let scored = first.maker.post(&score, json!({"score": 1, "outcome": "passed"}));
    assert_eq!(
        json!([scored["score"], scored["outcome"], scored["infrastructureFailure"]]),
        json!([1.0, "passed", null])
    );
    assert_eq!(first.maker.steps().len(), 1);
    let listed = first.maker.get("/v1/sessions?empty=false");
    let ids: Vec<_> = list(&listed["sessions"]).iter().map(|session| text(&session["id"])).collect();
    assert_eq!(ids, [next.holder.session(), first.holder.session()]);
    first.maker.request("GET", &session_path(&before, ""), Value::Null).failed("not_found");
    rig.client(LEASE_TOKEN).request("GET", "/v1/screenshot", Value::Null).failed("feature_required");

    let other = rig.admin().post("/v1/tokens", json!({"name": "other", "features": ["machine.lease"]}));
    let other = rig.client(text(&other["token"]));
    assert_eq!(other.get("/v1/sessions")["sessions"], json!([]));
    other.request("POST", &score, json!({"score": 0})).failed("not_found");
}

#[test]
fn an_episode_that_loses_its_desktop_is_marked_and_a_later_one_is_not() {
    let troubles: [fn(&mut Rig); 3] =
        [Rig::restart, Rig::crash_and_restart, |rig| drop(rig.admin().post("/v1/reset", Value::Null))];
    for trouble in troubles {
        let mut rig = Rig::new();
        let episode = begin(&rig, json!({}));
        trouble(&mut rig);
        episode.agent.act(windows());
        let later = episode.holder.in_new_session(json!({}));
        release(&rig, &episode.lease);
        assert!(text(&session_info(&episode.maker)["infrastructureFailure"]).ends_with("during the lease."));
        begin(&rig, json!({}));
        assert_eq!(session_info(&episode.maker.in_session(later.session()))["infrastructureFailure"], Value::Null);
    }
}

#[test]
fn an_episode_is_marked_if_its_lease_is_ended_from_outside() {
    let rig = Rig::new();
    for route in ["leases", "tokens"] {
        let episode = begin(&rig, json!({}));
        rig.admin().json("DELETE", &episode.lease.replace("leases", route), Value::Null);
        assert_eq!(session_info(&episode.maker)["infrastructureFailure"], "An admin ended the lease.");
    }

    let episode = begin(&rig, json!({}));
    episode.holder.json("DELETE", &episode.lease, Value::Null);
    assert_eq!(session_info(&episode.maker)["infrastructureFailure"], Value::Null);

    let lease = rig.admin().post("/v1/leases", json!({}));
    let holder = rig.client(text(&lease["token"])).in_new_session(json!({}));
    rig.admin().json("DELETE", &format!("/v1/leases/{}", text(&lease["id"])), Value::Null);
    assert_eq!(session_info(&rig.admin().in_session(holder.session()))["infrastructureFailure"], Value::Null);
}

#[test]
fn a_call_that_an_expiry_cuts_short_says_so() {
    let mut rig = Rig::new();
    let lease = begin(&rig, json!({}));
    rig.restart();
    let holder = lease.holder.in_new_session(json!({}));
    let episode = Episode { maker: lease.maker.in_session(holder.session()), holder, ..lease };
    let running = episode.agent.start(json!({"action": "wait", "durationMs": 30_000}));
    eventually(|| episode.holder.steps().iter().any(|step| step["action"] == "wait"));
    episode.holder.post(&format!("{}/renew", episode.lease), json!({"ttlSeconds": 1}));
    running.wait().failed("lease_expired");
    assert_eq!(episode.agent.refused("lease_expired", windows()).status, 410);
    assert_eq!(session_info(&episode.maker)["infrastructureFailure"], "The lease expired.");
}

#[test]
fn a_draining_machine_lets_its_lease_finish_and_gives_no_other() {
    let rig = Rig::new();
    let episode = begin(&rig, json!({}));
    let next = join_the_queue(&rig);
    std::thread::scope(|scope| {
        let drain = scope.spawn(|| rig.block_on(rig.machine().leases.drain(10 * PATIENCE)));
        next.wait().failed("unavailable");
        episode.agent.act(windows());
        assert!(!drain.is_finished());
        release(&rig, &episode.lease);
        eventually(|| drain.is_finished());
    });
}

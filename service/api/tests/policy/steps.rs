//! Each call is one step, whatever becomes of it.

use axum::body::Body;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fake::Widget;
use serde_json::{Value, json};

use crate::client::{Client, Response, list, text};
use crate::history::{export, files_in, last_step, lines_of, outcomes, run_sql, session_info, session_path};
use crate::rig::{DRIVE_TOKEN, READ_TOKEN, Rig};
use crate::waiting::eventually;

fn on_the_desktop() -> (Rig, Client) {
    let rig = Rig::new();
    rig.world.open_window("Editor", [Widget::text("Text")]);
    let desktop = rig.admin().in_new_session(json!({"defaults": {"target": "desktop"}}));
    (rig, desktop)
}

fn click_on_nothing() -> Value {
    json!({"action": "click", "element": {"name": "No such thing"}, "waitMs": 0})
}

/// How many steps its session has, and how many of them failed.
fn counts(client: &Client) -> Value {
    let info = session_info(client);
    json!([info["stepCount"], info["failureCount"]])
}

/// In the journal's tables of steps and of files.
fn rows_of_session(rig: &Rig, client: &Client) -> Vec<i64> {
    let statement =
        "SELECT count(*) FROM steps WHERE session = ?1 UNION ALL SELECT count(*) FROM files WHERE session = ?1";
    run_sql(rig, statement, client.session())
}

#[test]
fn each_call_and_refusal_is_one_step() {
    let (_rig, desktop) = on_the_desktop();
    let mut calls = 0;
    let mut check = |response: Response, kind: &str, outcome: &str| {
        calls += 1;
        assert_eq!(outcomes(&desktop)[calls - 1..], [outcome]);
        let step = last_step(&desktop);
        assert_eq!(step["kind"], kind, "{step}");
        assert_eq!(step["error"]["code"], response.error()["code"], "{step}");
        assert_eq!([&step["door"], &step["session"]], ["rest", desktop.session()]);
        assert!(step["durationMs"].as_f64() >= Some(0.0), "{step}");
    };
    let windows = json!({"action": "windows"});
    let denied_key = json!({"action": "key", "key": "alt+f4"});
    for (action, outcome) in [
        (windows.clone(), "windows ok"),
        (json!({"action": "move", "x": 5, "y": 5, "frame": "screen"}), "move ok"),
        (click_on_nothing(), "click failed"),
        (denied_key.clone(), "key refused"),
        (json!({"action": "click", "x": 1, "y": 1}), "click refused"),
        (json!({"action": "click", "colour": "red"}), "click refused"),
        (json!({"action": "clik"}), "unknown refused"),
        (json!({"action": "windows", "uri": "elsewhere://"}), "windows refused"),
        (json!({"action": "batch", "steps": [windows, denied_key]}), "batch refused"),
        (json!({"action": "windows", "label": "x".repeat(3_000_000)}), "unknown refused"),
    ] {
        check(desktop.send(action), "action", outcome);
    }
    for (name, value) in [("x-deskhand-machine", "elsewhere"), ("idempotency-key", &"k".repeat(300))] {
        check(desktop.with_header(name, value).send(windows.clone()), "action", "windows refused");
    }
    for body in ["{not json", "[1]"] {
        check(desktop.start_with_body("POST", "/v1/actions", Body::from(body)).wait(), "action", "unknown refused");
    }
    for (method, path, body, kind, outcome) in [
        ("GET", "/v1/screenshot?scale=0.1", Value::Null, "action", "screenshot ok"),
        ("GET", "/v1/screenshot?scale=big", Value::Null, "action", "screenshot refused"),
        ("POST", "/v1/exec", json!({"comand": "true"}), "command", "exec refused"),
        ("DELETE", "/v1/exec/none", Value::Null, "command", "cancel_exec refused"),
        ("PUT", "/v1/storage-state", json!({"cookies": 1}), "browser", "put_storage_state refused"),
        ("GET", "/v1/cdp", Value::Null, "browser", "connect_cdp refused"),
    ] {
        check(desktop.request(method, path, body), kind, outcome);
    }

    let failures: Vec<_> = desktop.steps().into_iter().filter(|step| step["status"] != "ok").collect();
    let mut listed = Vec::new();
    let mut page = json!({"next": "0"});
    while let Some(after) = page["next"].as_str() {
        page = desktop.get(&session_path(&desktop, &format!("/steps?failed=true&limit=3&after={after}")));
        listed.extend_from_slice(list(&page["steps"]));
    }
    assert_eq!(listed, failures);
    assert_eq!(counts(&desktop), json!([calls, failures.len()]));
}

#[test]
fn a_missing_feature_is_a_step_of_that_token() {
    let rig = Rig::new();
    let reader = rig.client(READ_TOKEN).in_new_session(json!({}));
    for (method, path, body) in [
        ("POST", "/v1/actions", json!({"action": "key", "key": "a"})),
        ("POST", "/v1/exec", json!({"command": "true"})),
        ("PUT", "/v1/files?path=b", json!("b")),
    ] {
        assert_eq!(reader.request(method, path, body).failed("feature_required").status, 403);
    }
    assert_eq!(outcomes(&reader), ["key refused", "exec refused", "put_file refused"]);
    let name = reader.get("/v1/health")["token"]["name"].take();
    assert!(reader.steps().iter().all(|step| step["token"] == text(&name)));
}

#[test]
fn a_call_in_an_ended_session_is_a_step_of_the_default_one() {
    let rig = Rig::new();
    let client = rig.client(DRIVE_TOKEN).in_new_session(json!({}));
    client.post(&session_path(&client, "/end"), Value::Null);
    client.refused("conflict", json!({"action": "windows"}));
    let listed = client.get("/v1/sessions");
    let default = list(&listed["sessions"]).iter().find(|it| it["label"] == "default").expect("a default session");
    assert_eq!(counts(&client), json!([0, 0]));
    assert_eq!(counts(&client.in_session(text(&default["id"]))), json!([1, 1]));
}

#[test]
fn a_step_has_the_request_and_the_result() {
    let (_rig, desktop) = on_the_desktop();
    let request =
        json!({"action": "move", "x": 7, "y": 9, "frame": "screen", "label": "<b>Жук</b>", "timeoutMs": 45_000});
    let result = desktop.act(request.clone());
    assert_eq!(outcomes(&desktop), ["move ok"]);
    let step = last_step(&desktop);
    assert_eq!(step["request"], request);
    assert_eq!(["label", "text", "target"].map(|field| text(&step[field])), ["<b>Жук</b>", result.text(), "desktop"]);
    assert!(result["after"].is_object());
    assert_eq!(step["result"]["after"], result["after"]);
    assert_eq!(step.get("before"), None);
}

#[test]
fn a_batch_is_a_step_and_so_is_each_of_its_steps_that_ran() {
    let (_rig, desktop) = on_the_desktop();
    let steps = json!([{"action": "screenshot", "scale": 0.1}, click_on_nothing(), {"action": "windows"}]);
    let result = desktop.refused("no_match", json!({"action": "batch", "steps": steps}));
    assert_eq!(outcomes(&desktop), ["batch failed", "screenshot ok", "click failed"]);
    let [batch, shot, click] = &desktop.steps()[..] else { unreachable!() };
    assert_eq!([&shot["parent"], &click["parent"]], [&batch["id"]; 2]);
    assert_eq!(batch.get("pictures"), None);
    let path = session_path(&desktop, &format!("/pictures/{}", text(&shot["pictures"][0])));
    let stored = desktop.request("GET", &path, Value::Null).succeeded().bytes;
    assert_eq!(result.pictures()[0]["data"], BASE64_STANDARD.encode(stored));
    assert_eq!(session_info(&desktop)["failureCount"], 1);
}

#[test]
fn a_step_is_there_while_it_runs_and_is_closed_when_its_client_leaves() {
    let (_rig, desktop) = on_the_desktop();
    let call = desktop.start(json!({"action": "wait", "durationMs": 30_000}));
    eventually(|| outcomes(&desktop) == ["wait running"]);
    call.hang_up();
    eventually(|| last_step(&desktop)["error"].is_object());
    assert_eq!(counts(&desktop), json!([1, 1]));
}

#[test]
fn deep_or_huge_values_leave_the_session_readable() {
    let rig = Rig::new();
    rig.world.open_tab("Page", []);
    let client = rig.admin().in_new_session(json!({}));
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    let refuse =
        |path: &str, body: String| client.start_with_body("POST", path, body.into()).wait().failed("invalid_request");
    for depth in [40, 125, 126] {
        refuse("/v1/actions", format!(r#"{{"action": "windows", "extra": {}}}"#, nested(depth)));
        refuse("/v1/sessions", format!(r#"{{"metadata": {{"a": {}}}}}"#, nested(depth)));
    }
    client.refused("invalid_request", json!({"action": "windows", "extra": vec![vec![vec![""; 100]; 100]; 30]}));
    for depth in [40, 124, 126] {
        client.request("POST", "/v1/actions", json!({"action": "evaluate", "expression": nested(depth)}));
    }
    assert_eq!(lines_of(&export(&client)).len(), 1 + 7);
    assert!(json!(client.steps()).to_string().len() < 200_000);
}

#[test]
fn deleting_takes_the_steps_and_files_too() {
    let rig = Rig::new();
    let recorded = rig.admin().in_new_session(json!({"record": true, "defaults": {"target": "desktop"}}));
    recorded.act(json!({"action": "move", "x": 9, "y": 9, "frame": "screen", "capture": true}));
    rig.block_on(rig.machine().services.journal.await_pictures());
    let pictures = || files_in(rig.data.path()).iter().filter(|file| file.starts_with(b"\x89PNG")).count();
    assert_eq!(pictures(), 3);
    assert_eq!(rows_of_session(&rig, &recorded), [1, 4]);

    assert_eq!(rig.admin().json("DELETE", &session_path(&recorded, ""), Value::Null)["deleted"], true);
    for (method, rest) in [("GET", "/steps"), ("DELETE", "")] {
        recorded.request(method, &session_path(&recorded, rest), Value::Null).failed("not_found");
    }
    recorded.refused("not_found", json!({"action": "windows"}));
    assert_eq!(pictures(), 0);
    assert_eq!(rows_of_session(&rig, &recorded), [0, 0]);
}

#[test]
fn a_call_that_outlasts_its_deleted_session_leaves_nothing_behind() {
    let (rig, desktop) = on_the_desktop();
    let wait = json!({"action": "wait", "until": {"title": "Question"}, "durationMs": 30_000});
    let call = desktop.start(json!({"action": "batch", "steps": [wait, {"action": "screenshot", "scale": 0.1}]}));
    eventually(|| desktop.steps().len() == 2);
    desktop.json("DELETE", &session_path(&desktop, ""), Value::Null);
    rig.world.open_window("Question", []);
    assert_eq!(call.wait()["completed"], 2);
    rig.block_on(rig.machine().services.journal.await_pictures());
    assert_eq!(rows_of_session(&rig, &desktop), [0, 0]);
}

#[test]
fn a_click_on_pixels_is_named_without_a_picture_before_it() {
    let rig = Rig::new();
    let window = crate::people::open_app(&rig, "Notes");
    let session = rig.admin().in_new_session(json!({"record": true, "defaults": {"target": "desktop"}}));
    eventually(|| {
        session.act(crate::people::clicking(&window, "button"));
        // The tree is read only while the agent is silent.
        std::thread::sleep(std::time::Duration::from_millis(150));
        last_step(&session)["hits"][0]["name"] == "button"
    });
}

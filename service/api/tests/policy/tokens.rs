//! Which token opens which route, and the tokens that are made through the API.

use axum::body::Body;
use fake::Widget;
use protocol::Route;
use serde_json::{Value, json};

use crate::client::{Client, list, text};
use crate::history::{files_in, found_in, session_info};
use crate::rig::{ADMIN_TOKEN, DRIVE_TOKEN, READ_TOKEN, Rig};
use crate::waiting::eventually;

const OPEN: [&str; 9] = [
    "GET /healthz",
    "GET /readyz",
    "GET /openapi.yaml",
    "GET /openapi.json",
    "GET /docs",
    "GET /",
    "GET /live",
    "GET /assets/{id}",
    "GET /novnc/{*id}",
];
/// A new route counts as closed to the read and drive tokens until it is listed here.
const FOR_READERS: [&str; 30] = [
    "GET /v1/health",
    "GET /v1/screenshot",
    "POST /v1/actions",
    "GET /v1/sessions",
    "POST /v1/sessions",
    "GET /v1/sessions/{id}",
    "POST /v1/sessions/{id}/end",
    "POST /v1/sessions/{id}/score",
    "POST /v1/sessions/{id}/notes",
    "GET /v1/sessions/{id}/steps",
    "GET /v1/sessions/{id}/script",
    "GET /v1/sessions/{id}/attachments/{name}",
    "GET /v1/sessions/{id}/pictures/{name}",
    "GET /v1/sessions/{id}/export",
    "GET /v1/events",
    "GET /v1/recordings",
    "GET /v1/recordings/{id}",
    "GET /v1/recordings/{id}/frames",
    "POST /v1/recordings/{id}/tickets",
    "POST /v1/live/tickets",
    "GET /v1/live",
    "GET /metrics",
    "GET /v1/token",
    "POST /mcp",
    "GET /v1/providers/anthropic",
    "POST /v1/providers/anthropic",
    "GET /v1/providers/openai",
    "POST /v1/providers/openai",
    "GET /v1/providers/gemini",
    "POST /v1/providers/gemini",
];
const ALSO_FOR_DRIVERS: [&str; 4] = ["POST /v1/replay", "POST /v1/clean", "POST /v1/abort", "GET /v1/secrets"];

fn anyone(rig: &Rig) -> Client {
    rig.admin().without_header("authorization")
}

fn health_status(client: &Client) -> u16 {
    client.request("GET", "/v1/health", Value::Null).status
}

/// Returns its secret.
fn make_token(rig: &Rig, fields: Value) -> String {
    text(&rig.admin().post("/v1/tokens", fields)["token"]).into()
}

fn made_tokens(rig: &Rig) -> Value {
    let listed = rig.admin().get("/v1/tokens");
    list(&listed["tokens"]).iter().map(|token| json!([token["name"], token["features"]])).collect()
}

#[test]
fn a_route_needs_a_token_with_its_feature() {
    let rig = Rig::new();
    let strangers = [anyone(&rig), rig.client("wrong"), rig.client(&ADMIN_TOKEN[..ADMIN_TOKEN.len() - 1])];
    for route in Route::ALL {
        let method = route.method();
        let name = format!("{method} {}", route.path());
        if OPEN.contains(&name.as_str()) {
            continue;
        }
        let path = route.path().replace("{id}", "none").replace("{name}", "none");
        let body = if path == "/mcp" { json!({"jsonrpc": "2.0", "id": 1, "method": "ping"}) } else { Value::Null };
        let check_refused = |client: &Client, status: u16, code: &str| {
            let response = client.request(method, &path, body.clone());
            let error = response.error().get("data").unwrap_or(response.error());
            assert_eq!((response.status, error["code"].as_str()), (status, Some(code)), "{name}");
            response
        };
        for stranger in &strangers {
            assert_eq!(check_refused(stranger, 401, "unauthorized").headers["www-authenticate"], "Bearer");
        }
        let may_read = FOR_READERS.contains(&name.as_str());
        let may_drive = may_read || ALSO_FOR_DRIVERS.contains(&name.as_str());
        for (token, is_allowed) in [(READ_TOKEN, may_read), (DRIVE_TOKEN, may_drive)] {
            if is_allowed {
                let status = rig.client(token).open(method, &path, body.clone()).status;
                assert!([200, 400, 404].contains(&status), "{name}: {status}");
            } else {
                check_refused(&rig.client(token), 403, "feature_required");
            }
        }
    }
}

#[test]
fn the_read_token_reads_and_the_drive_token_drives() {
    let rig = Rig::new();
    let window = rig.world.open_window("Editor", [Widget::text("Text")]);
    rig.world.install("Notes", []);
    let reader = rig.client(READ_TOKEN).in_new_session(json!({"defaults": {"target": "desktop"}}));
    for action in ["screenshot", "windows", "screens", "apps", "cursor_position"] {
        reader.act(json!({"action": action}));
    }
    reader.act(json!({"action": "batch", "steps": [{"action": "windows"}, {"action": "wait", "durationMs": 1}]}));

    let point = json!({"x": 50, "y": 40, "frame": "screen"});
    let at_a_point = ["click", "double_click", "right_click", "move", "mouse_down", "mouse_up"]
        .map(|action| json!({"action": action, "x": 50, "y": 40, "frame": "screen"}));
    let with_a_key = ["key", "key_down", "key_up"].map(|action| json!({"action": action, "key": "a"}));
    let others = [
        json!({"action": "drag", "from": point, "to": point}),
        json!({"action": "scroll", "direction": "down"}),
        json!({"action": "release_all"}),
        json!({"action": "type", "text": "a"}),
        json!({"action": "launch_app", "app": "notes"}),
        json!({"action": "focus_window", "window": "Editor"}),
        json!({"action": "batch", "steps": [{"action": "windows"}, {"action": "key", "key": "a"}]}),
    ];
    for action in at_a_point.into_iter().chain(with_a_key).chain(others) {
        reader.refused("feature_required", action);
    }
    assert_eq!(rig.world.event_count(), 0);
    rig.client(DRIVE_TOKEN).act(json!({"action": "type", "target": "desktop", "text": "a"}));
    assert_eq!(window.value("Text"), "a");
}

#[test]
fn a_token_counts_in_two_headers_and_nowhere_else() {
    let rig = Rig::new();
    let anyone = anyone(&rig);
    assert_eq!(health_status(&anyone.with_header("authorization", &format!("bearer {ADMIN_TOKEN}"))), 200);
    let behind_a_proxy = anyone.with_header("x-deskhand-token", ADMIN_TOKEN).with_header("authorization", "Basic eDp5");
    assert_eq!(health_status(&behind_a_proxy), 200);
    let with_a_cookie = anyone.with_header("cookie", &format!("token={ADMIN_TOKEN}"));
    with_a_cookie.request("GET", &format!("/v1/health?token={ADMIN_TOKEN}"), Value::Null).failed("unauthorized");
    for (name, empty) in [("authorization", "Bearer"), ("authorization", "Bearer "), ("x-deskhand-token", "")] {
        assert_eq!(health_status(&anyone.with_header(name, empty)), 401);
    }
}

#[test]
fn other_origins_get_no_cors_and_no_cookie() {
    let rig = Rig::new();
    let page = rig.admin().with_header("origin", "http://other.test");
    let page = page.with_header("access-control-request-method", "POST");
    for (method, path) in [("OPTIONS", "/v1/actions"), ("GET", "/v1/health"), ("GET", "/healthz")] {
        for name in page.start_with_body(method, path, Body::empty()).wait().headers.keys() {
            assert!(!name.as_str().starts_with("access-control") && name != "set-cookie", "{path}: {name}");
        }
    }
}

#[test]
fn another_machines_name_is_refused() {
    let rig = Rig::new();
    let admin = rig.admin();
    for name in [text(&admin.get("/v1/health")["name"]), "machine-user"] {
        admin.act(json!({"action": "windows", "uri": format!("{name}://")}));
    }
    admin.refused("unknown_machine", json!({"action": "windows", "uri": "elsewhere://"}));
    admin.request("POST", "/v1/exec", json!({"command": "true", "uri": "elsewhere://"})).failed("unknown_machine");
    let misdirected = admin.with_header("x-deskhand-machine", "x").request("GET", "/v1/health", Value::Null);
    assert_eq!(misdirected.failed("unknown_machine").status, 404);
}

#[test]
fn a_token_has_its_features_and_outlives_a_restart_as_a_hash() {
    let mut rig = Rig::new();
    let shell = make_token(&rig, json!({"name": "shell", "features": ["exec.machine"]}));
    let gone = make_token(&rig, json!({"name": "gone", "features": ["machine.read"]}));
    rig.admin().json("DELETE", "/v1/tokens/gone", Value::Null);
    rig.restart();

    assert_eq!(rig.client(&shell).get("/v1/token")["features"], json!(["exec.machine"]));
    assert_eq!([&shell, &gone].map(|token| health_status(&rig.client(token))), [403, 401]);
    assert_eq!(made_tokens(&rig), json!([["shell", ["exec.machine"]]]));
    // The command is journalled, though this platform can't run it.
    rig.client(&shell).request("POST", "/v1/exec", json!({"command": format!("echo {shell}")})).failed("unsupported");
    let mut files = files_in(rig.data.path());
    files.push(rig.admin().get("/v1/tokens").to_string().into());
    assert_eq!(found_in(&files, &["echo ", &shell]), ["echo "]);
}

#[test]
fn bad_tokens_are_not_made() {
    let rig = Rig::new();
    for (body, code) in [
        (json!({"name": "admin", "features": ["machine.read"]}), "conflict"),
        (json!({"name": "a", "features": ["machine.reed"]}), "invalid_request"),
        (json!({"name": "a", "features": []}), "invalid_request"),
    ] {
        rig.admin().request("POST", "/v1/tokens", body).failed(code);
    }
    assert_eq!(made_tokens(&rig), json!([]));
}

#[test]
fn revoking_ends_streams_calls_sessions_and_tickets() {
    let rig = Rig::new();
    let token = make_token(&rig, json!({"name": "agent", "features": ["machine.drive"]}));
    let agent = rig.client(&token).in_new_session(json!({}));
    let reviewer = rig.admin().in_session(agent.session());
    let events = agent.open("GET", "/v1/events", Value::Null);
    let live = format!("/v1/live?ticket={}", text(&agent.post("/v1/live/tickets", json!({}))["ticket"]));
    // The ticket is taken, and only the WebSocket is missing.
    anyone(&rig).request("GET", &live, Value::Null).failed("invalid_request");
    let waiting = agent.start(json!({"action": "wait", "durationMs": 30_000}));
    eventually(|| session_info(&reviewer)["stepCount"] == 1);

    rig.admin().json("DELETE", "/v1/tokens/agent", Value::Null);
    waiting.wait().failed("unauthorized");
    assert_eq!(events.status, 200);
    events.read();
    anyone(&rig).request("GET", &live, Value::Null).failed("unauthorized");
    assert_eq!(session_info(&reviewer)["outcome"], "revoked");
    let namesake = make_token(&rig, json!({"name": "agent", "features": ["machine.read"]}));
    assert_eq!(rig.client(&namesake).get("/v1/sessions")["sessions"], json!([]));
}

#[test]
fn a_token_expires_with_its_streams() {
    let rig = Rig::new();
    // On a stalled machine, a token may expire before its first call.
    let (brief, events) = (1..=30)
        .map(|seconds| json!({"name": format!("brief{seconds}"), "features": ["machine.read"], "ttlSeconds": seconds}))
        .map(|fields| rig.client(&make_token(&rig, fields)))
        .map(|brief| (brief.clone(), brief.open("GET", "/v1/events", Value::Null)))
        .find(|(_, events)| events.status == 200)
        .expect("a stream");
    events.read();
    assert_eq!(health_status(&brief), 401);
    eventually(|| made_tokens(&rig) == json!([]));
}

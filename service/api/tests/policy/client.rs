//! A client that calls the router as a connection would. A body of `Value::Null` is no body.

use std::ops::Deref;
use std::sync::mpsc::{Receiver, channel};

use axum::body::{Body, Bytes, to_bytes};
use axum::http::{HeaderMap, HeaderName, Request};
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::task::{JoinHandle, block_in_place};
use tokio::time::timeout;

use crate::rig::Address;
use crate::waiting::PATIENCE;

const SESSION_HEADER: &str = "x-deskhand-session";
const MAX_RESPONSE_BYTES: usize = 256 << 20;

#[derive(Clone)]
pub struct Client {
    address: Address,
    headers: HeaderMap,
}

impl Client {
    /// Without a token.
    pub fn new(address: Address) -> Self {
        Self { address, headers: HeaderMap::new() }.with_header("host", "localhost")
    }

    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(HeaderName::from_static(name), value.parse().expect("a header's value"));
        client
    }

    pub fn without_header(&self, name: &str) -> Self {
        let mut client = self.clone();
        client.headers.remove(name);
        client
    }

    /// In no session.
    pub fn with_token(&self, token: &str) -> Self {
        self.without_header(SESSION_HEADER).with_header("authorization", &format!("Bearer {token}"))
    }

    pub fn in_session(&self, id: &str) -> Self {
        self.with_header(SESSION_HEADER, id)
    }

    #[track_caller]
    pub fn in_new_session(&self, fields: Value) -> Self {
        self.in_session(text(&self.post("/v1/sessions", fields)["id"]))
    }

    pub fn session(&self) -> &str {
        self.headers[SESSION_HEADER].to_str().expect("a session's id")
    }

    /// The call runs in the background. `path` includes the query.
    pub fn start_with_body(&self, method: &str, path: &str, body: Body) -> Pending {
        let mut request = Request::builder().method(method).uri(path).body(body).expect("a request");
        *request.headers_mut() = self.headers.clone();
        let (runtime, router) = self.address.lock().clone().expect("a machine that has started");
        let (sender, response) = channel();
        let task = runtime.spawn(async move {
            let Ok(response) = TowerToHyperService::new(router).call(request).await;
            let (parts, body) = response.into_parts();
            let bytes = to_bytes(body, MAX_RESPONSE_BYTES).await.expect("a whole body");
            let body = serde_json::from_slice(&bytes).unwrap_or_default();
            sender.send(Response { status: parts.status.as_u16(), headers: parts.headers, bytes, body }).ok();
        });
        Pending { task, response }
    }

    pub fn start_request(&self, method: &str, path: &str, body: Value) -> Pending {
        if body.is_null() {
            return self.start_with_body(method, path, Body::empty());
        }
        self.with_header("content-type", "application/json").start_with_body(method, path, body.to_string().into())
    }

    /// Waits only for the response's head, as for a stream.
    #[track_caller]
    pub fn open(&self, method: &str, path: &str, body: Value) -> Unread {
        let body = if body.is_null() { Body::empty() } else { body.to_string().into() };
        let mut request = Request::builder().method(method).uri(path).body(body).expect("a request");
        *request.headers_mut() = self.headers.clone();
        let (runtime, router) = self.address.lock().clone().expect("a machine that has started");
        let call = runtime.spawn(async { timeout(PATIENCE, TowerToHyperService::new(router).call(request)).await });
        let Ok(response) = runtime.block_on(call).expect("no panic").expect("an answer");
        Unread { status: response.status().as_u16(), body: response.into_body(), runtime }
    }

    #[track_caller]
    pub fn request(&self, method: &str, path: &str, body: Value) -> Response {
        self.start_request(method, path, body).wait()
    }

    /// A request that must succeed.
    #[track_caller]
    pub fn json(&self, method: &str, path: &str, body: Value) -> Value {
        self.request(method, path, body).succeeded().body
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.json("GET", path, Value::Null)
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        self.json("POST", path, body)
    }

    /// An action in the background.
    pub fn start(&self, action: Value) -> Pending {
        self.start_request("POST", "/v1/actions", with_patience(action))
    }

    #[track_caller]
    pub fn send(&self, action: Value) -> Response {
        let response = self.start(action).wait();
        assert_eq!(response.body["isError"], response.status != 200, "{}", response.body);
        assert_eq!(response.error().is_object(), response.status != 200, "{}", response.body);
        response
    }

    /// An action that must succeed.
    #[track_caller]
    pub fn act(&self, action: Value) -> Response {
        let response = self.send(action).succeeded();
        assert_eq!(response["ok"], true, "{}", response.body);
        response
    }

    /// An action that must fail with `code`.
    #[track_caller]
    pub fn refused(&self, code: &str, action: Value) -> Response {
        self.send(action).failed(code)
    }

    /// All of its session's steps in the journal.
    #[track_caller]
    pub fn steps(&self) -> Vec<Value> {
        let mut steps = Vec::new();
        let mut page = json!({"next": "0"});
        while let Some(after) = page["next"].as_str() {
            page = self.get(&format!("/v1/sessions/{}/steps?after={after}", self.session()));
            steps.extend_from_slice(list(&page["steps"]));
        }
        steps
    }
}

/// The usual deadline would time the test. A wait and a long text keep theirs, which fits what they ask.
fn with_patience(mut action: Value) -> Value {
    let name = action["action"].as_str().unwrap_or_default().to_owned();
    let has_long_text = action["text"].as_str().is_some_and(|text| text.len() > 1000);
    if name == "batch" {
        for step in action.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten() {
            *step = with_patience(step.take());
        }
    } else if !name.is_empty() && !name.starts_with("wait") && !has_long_text && action["timeoutMs"].is_null() {
        action["timeoutMs"] = json!(PATIENCE.as_secs() * 1000);
    }
    action
}

/// A call that may not have been answered yet. It goes on if this is dropped.
pub struct Pending {
    task: JoinHandle<()>,
    response: Receiver<Response>,
}

impl Pending {
    /// It may be called in a cue's effect, so that a call is over before the next input arrives.
    #[track_caller]
    pub fn wait(self) -> Response {
        block_in_place(|| self.response.recv_timeout(2 * PATIENCE)).expect("an answer")
    }

    pub fn is_finished(&self) -> bool {
        self.task.is_finished()
    }

    /// As when a client closes its connection.
    #[track_caller]
    pub fn hang_up(self) {
        self.task.abort();
        crate::waiting::eventually(|| self.is_finished());
    }
}

/// A response whose body is still to be taken. Dropping it hangs up.
pub struct Unread {
    pub status: u16,
    body: Body,
    runtime: Handle,
}

impl Unread {
    /// Waits for the body's end.
    #[track_caller]
    pub fn read(self) -> Bytes {
        let read = async { timeout(PATIENCE, to_bytes(self.body, MAX_RESPONSE_BYTES)).await };
        self.runtime.block_on(read).expect("the body's end").expect("a whole body")
    }
}

/// Indexing it gives the fields of an envelope's `structuredContent`, or else those of the body.
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Bytes,
    /// Null if it is not JSON.
    pub body: Value,
}

impl Response {
    pub fn error(&self) -> &Value {
        &self.body["error"]
    }

    /// Empty if there is no error.
    pub fn code(&self) -> &str {
        self.error()["code"].as_str().unwrap_or_default()
    }

    pub fn details(&self) -> &Value {
        &self.error()["details"]
    }

    /// An envelope's text.
    #[track_caller]
    pub fn text(&self) -> &str {
        text(&self.body["content"][0]["text"])
    }

    /// An envelope's image blocks.
    #[track_caller]
    pub fn pictures(&self) -> &[Value] {
        &list(&self.body["content"])[1..]
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert!(self.status < 300, "{}: {}", self.status, String::from_utf8_lossy(&self.bytes));
        self
    }

    #[track_caller]
    pub fn failed(self, code: &str) -> Self {
        assert_eq!(self.code(), code, "{}: {}", self.status, String::from_utf8_lossy(&self.bytes));
        self
    }
}

impl Deref for Response {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.body.get("structuredContent").unwrap_or(&self.body)
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    let Some(text) = value.as_str() else { panic!("{value} is not a string") };
    text
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    let Some(items) = value.as_array() else { panic!("{value} is not a list") };
    items
}

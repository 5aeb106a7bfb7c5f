//! MCP over stdio: each line goes to the service's `/mcp`, in a session that lasts as long as the client.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use base64::prelude::*;
use futures::StreamExt;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::sync::Mutex;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::codec::{FramedRead, LinesCodec};

use crate::client::{Client, Refusal, code_of, variable};

const MAX_LINE_BYTES: usize = 64 << 20;
const MAX_CONCURRENT_CALLS: usize = 64;
const START_TIMEOUT: Duration = Duration::from_secs(100);
/// The service bounds each call, and a command may take a day.
const CALL_TIMEOUT: Duration = Duration::from_secs(86_400);
/// For the answers to what came before the end of the input.
const LAST_ANSWERS_TIMEOUT: Duration = Duration::from_secs(30);
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const INTERNAL_ERROR: i32 = -32603;

pub struct Bridge {
    client: Client,
    record: bool,
    /// A session that is someone else's to start and end.
    given: Option<String>,
    session: Mutex<Option<String>>,
    /// The revision that an older client agreed on with `initialize`.
    version: Mutex<Option<String>>,
    output: Mutex<tokio::io::Stdout>,
}

impl Bridge {
    pub fn new(client: Client, record: bool) -> Arc<Self> {
        Self::in_session(client, record, None)
    }

    /// For a service that was there before, which may have the session that `DESKHAND_SESSION` names.
    pub fn join(client: Client, record: bool) -> Arc<Self> {
        Self::in_session(client, record, variable("DESKHAND_SESSION"))
    }

    fn in_session(client: Client, record: bool, given: Option<String>) -> Arc<Self> {
        Arc::new(Self {
            client,
            record,
            given,
            session: Mutex::default(),
            version: Mutex::default(),
            output: tokio::io::stdout().into(),
        })
    }

    /// Until the input ends.
    pub async fn run(self: &Arc<Self>) -> anyhow::Result<()> {
        let mut lines = FramedRead::new(tokio::io::stdin(), LinesCodec::new_with_max_length(MAX_LINE_BYTES));
        let mut calls = JoinSet::new();
        let mut by_id = HashMap::<String, AbortHandle>::new();
        while let Some(line) = lines.next().await {
            let line = line.context("could not read a message")?;
            let message: Value = match serde_json::from_str(line.trim_start_matches('\u{feff}')) {
                Ok(message) => message,
                Err(_) if line.trim().is_empty() => continue,
                Err(error) => {
                    self.write(&failure(&Value::Null, PARSE_ERROR, &error.to_string())).await;
                    continue;
                }
            };
            by_id.retain(|_, call| !call.is_finished());
            // Closing its request is what cancels a call.
            if message["method"] == "notifications/cancelled" {
                by_id.remove(&message["params"]["requestId"].to_string()).inspect(|call| call.abort());
            } else if message["method"].is_string() && !message["id"].is_null() {
                while calls.try_join_next().is_some() {}
                if calls.len() >= MAX_CONCURRENT_CALLS {
                    calls.join_next().await;
                }
                by_id.insert(message["id"].to_string(), calls.spawn(self.clone().answer(message)));
            } else if !message["method"].is_string() && message.get("result").or(message.get("error")).is_none() {
                self.write(&failure(&message["id"], INVALID_REQUEST, "The line is not one JSON-RPC message.")).await;
            }
        }
        timeout(LAST_ANSWERS_TIMEOUT, async { while calls.join_next().await.is_some() {} }).await.ok();
        Ok(())
    }

    /// Ends the session, which also finishes its video.
    pub async fn finish(&self) {
        let end = async {
            let id = self.session.lock().await.take()?;
            self.client.json(self.client.request(Method::POST, &["v1", "sessions", &id, "end"])).await.ok()
        };
        timeout(Duration::from_secs(10), end).await.ok();
    }

    /// A link that opens the live desktop for an hour.
    pub async fn viewer_link(&self) -> anyhow::Result<String> {
        let request = self.client.request(Method::POST, &["v1", "live", "tickets"]).json(&json!({"ttlSeconds": 3600}));
        Ok(self.client.json(request).await?["url"].as_str().unwrap_or_default().into())
    }

    async fn answer(self: Arc<Self>, message: Value) {
        let answer = self.forward(&message).await;
        let answer = answer.unwrap_or_else(|error| failure(&message["id"], INTERNAL_ERROR, &format!("{error:#}")));
        // A cancellation must not cut a line in half.
        tokio::spawn(async move { self.write(&answer).await }).await.ok();
    }

    async fn forward(&self, message: &Value) -> anyhow::Result<Value> {
        let mut answer = self.post(message).await?;
        // The session may have ended meanwhile, in which case nothing was done.
        if answer["id"].is_null() && matches!(answer["error"]["data"]["code"].as_str(), Some("conflict" | "not_found"))
        {
            *self.session.lock().await = None;
            answer = self.post(message).await?;
        }
        // An address with a wrong path gets the refusal of any other route.
        if let Some(refusal) = Refusal::of(&answer) {
            return Err(refusal.into());
        }
        if message["method"] == "initialize" {
            *self.version.lock().await = answer["result"]["protocolVersion"].as_str().map(Into::into);
        }
        answer["id"] = message["id"].clone();
        Ok(answer)
    }

    async fn post(&self, message: &Value) -> anyhow::Result<Value> {
        let method = message["method"].as_str();
        let params = &message["params"];
        let session = if method == Some("tools/call") { self.enter_session().await? } else { None };
        let agreed = self.version.lock().await.clone().filter(|_| method != Some("initialize"));
        let name = params["name"].as_str().or(params["uri"].as_str()).map(header_safe);
        let headers = [
            ("mcp-protocol-version", params["_meta"][VERSION_KEY].as_str().or(agreed.as_deref())),
            ("mcp-method", method),
            ("mcp-name", name.as_deref()),
            ("x-deskhand-session", session.as_deref()),
        ];
        let mut request = self.client.request(Method::POST, &["mcp"]).timeout(CALL_TIMEOUT).json(message);
        for (name, value) in headers {
            if let Some(value) = value {
                request = request.header(name, value);
            }
        }
        let text =
            self.client.send(request).await?.text().await.map_err(|error| self.client.connection_error(error))?;
        serde_json::from_str(&text).ok().filter(Value::is_object).with_context(|| model::text::shorten(&text, 300))
    }

    /// Starts one with the first call, once the desktop is ready. A token that may not start one has none.
    async fn enter_session(&self) -> anyhow::Result<Option<String>> {
        if self.given.is_some() {
            return Ok(self.given.clone());
        }
        let mut session = self.session.lock().await;
        let client = &self.client;
        let started = Instant::now();
        if session.is_none() {
            while client.send(client.request(Method::GET, &["readyz"])).await?.status() == 503
                && started.elapsed() < START_TIMEOUT
            {
                sleep(Duration::from_millis(50)).await;
            }
            let create =
                client.request(Method::POST, &["v1", "sessions"]).json(&json!({"label": "mcp", "record": self.record}));
            *session = match client.json(create).await {
                Err(error) if code_of(&error) == Some("feature_required") => None,
                created => created?["id"].as_str().map(Into::into),
            };
        }
        Ok(session.clone())
    }

    async fn write(&self, message: &Value) {
        let mut output = self.output.lock().await;
        // A client that has closed our output closes our input too.
        output.write_all(format!("{message}\n").as_bytes()).await.ok();
        output.flush().await.ok();
    }
}

/// MCP's way to put any text into a header.
fn header_safe(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic()) && !text.starts_with("=?");
    if is_plain { text.into() } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(text)) }
}

fn failure(id: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

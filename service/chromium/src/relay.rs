//! Lets another CDP client share the pipe. It gets a browser session of its own, which it sees as the connection's root.

use std::collections::{BTreeMap, HashSet};

use model::{Call, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::command::Command;
use crate::connection::{Incoming, parse};
use crate::events::text;
use crate::{Browser, downloads};

/// A client that falls this far behind is cut off, so that it slows nobody.
const MAX_UNREAD_MESSAGES: usize = 4096;
const MAX_UNREAD_BYTES: usize = 256 << 20;
const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const NO_SUCH_SESSION: i32 = -32001;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClientCommand<'a> {
    id: i32,
    method: String,
    session_id: Option<String>,
    /// Passed on unread, since a string may hold half of a surrogate pair.
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    params: Option<&'a RawValue>,
}

struct Client {
    root: String,
    sessions: HashSet<String>,
    messages: mpsc::Sender<String>,
    unread_bytes: usize,
}

#[derive(Default)]
pub(crate) struct Relays(Mutex<Vec<Client>>);

impl Relays {
    pub fn are_open(&self) -> bool {
        !self.0.lock().is_empty()
    }

    pub fn close(&self) {
        self.0.lock().clear();
    }

    /// Returns whether the message was a relayed client's.
    pub fn forward(&self, message: &Incoming, bytes: &[u8]) -> bool {
        let mut clients = self.0.lock();
        let Some(session) = message.session_id else { return false };
        let Some(index) = clients.iter().position(|client| client.sessions.contains(session)) else { return false };
        let client = &mut clients[index];
        let child = || {
            message
                .params
                .and_then(|event| parse::<Value>(event).ok())
                .map(|event| text(&event["sessionId"]).to_owned())
        };
        match message.method {
            Some("Target.attachedToTarget") => client.sessions.extend(child()),
            Some("Target.detachedFromTarget") => drop(child().map(|child| client.sessions.remove(&child))),
            _ => {}
        }
        let relayed =
            if session == client.root { without_session(bytes) } else { String::from_utf8_lossy(bytes).into() };
        client.unread_bytes += relayed.len();
        if client.unread_bytes > MAX_UNREAD_BYTES || client.messages.try_send(relayed).is_err() {
            clients.remove(index);
        }
        true
    }
}

fn without_session(message: &[u8]) -> String {
    let mut fields: BTreeMap<&str, &RawValue> = serde_json::from_slice(message).unwrap_or_default();
    fields.remove("sessionId");
    serde_json::to_string(&fields).unwrap_or_default()
}

pub struct Relay {
    browser: Browser,
    root: String,
    messages: mpsc::Receiver<String>,
}

pub async fn relay(browser: &Browser, call: &Call) -> Result<Relay> {
    let root = text(&browser.ask(call, Command::new("Target.attachToBrowserTarget")).await?["sessionId"]).to_owned();
    crate::clean::note_lasting_change(browser);
    let (sender, messages) = mpsc::channel(MAX_UNREAD_MESSAGES);
    browser.0.relays.0.lock().push(Client {
        root: root.clone(),
        sessions: [root.clone()].into(),
        messages: sender,
        unread_bytes: 0,
    });
    Ok(Relay { browser: browser.clone(), root, messages })
}

impl Relay {
    fn client<T>(&self, work: impl FnOnce(&mut Client) -> T) -> Option<T> {
        self.browser.0.relays.0.lock().iter_mut().find(|client| client.root == self.root).map(work)
    }

    /// `None` once the browser has gone, or the client was cut off.
    pub async fn receive(&mut self) -> Option<String> {
        let message = self.messages.recv().await?;
        self.client(|client| client.unread_bytes -= message.len());
        Some(message)
    }

    /// What Chromium would refuse without naming the session, and so to nobody, is refused here.
    pub fn send(&self, message: &str) -> Result<()> {
        let (code, problem) = match serde_json::from_str::<ClientCommand>(message) {
            Ok(command) => {
                let session = command.session_id.filter(|session| !session.is_empty()).unwrap_or(self.root.clone());
                if self.client(|client| client.sessions.contains(&session)) == Some(true) {
                    return Ok(self
                        .browser
                        .0
                        .connection
                        .write(&ClientCommand { session_id: Some(session), ..command })?);
                }
                (NO_SUCH_SESSION, "Session with given id not found.".into())
            }
            Err(error) => (if error.is_data() { INVALID_REQUEST } else { PARSE_ERROR }, error.to_string()),
        };
        let fields: BTreeMap<&str, &RawValue> = serde_json::from_str(message).unwrap_or_default();
        let id = fields.get("id").and_then(|id| id.get().parse::<i64>().ok());
        let refusal = json!({"id": id, "error": {"code": code, "message": problem}}).to_string();
        self.client(|client| {
            client.unread_bytes += refusal.len();
            client.messages.try_send(refusal).ok()
        });
        Ok(())
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.browser.0.relays.0.lock().retain(|client| client.root != self.root);
        let detach = Command::new("Target.detachFromTarget").with("sessionId", &self.root);
        self.browser.0.connection.tell(None, detach);
        // Playwright sends downloads to a folder of its own.
        downloads::accept_downloads(&self.browser);
    }
}

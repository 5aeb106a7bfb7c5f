//! The DevTools protocol on Chromium's pipe, with flattened sessions.
//!
//! A message is read only as far as its id, method and session. Its contents are parsed by whoever wants them, so an
//! event or value that we don't know can't cost a reply.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use model::{Code, Error};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe;
use tokio::sync::{mpsc, oneshot};

use crate::command::Command;

const MAX_UNSENT_MESSAGES: usize = 8192;
/// Chromium's refusal of a relayed command may name no session, and must not pass for the reply to one of ours. Clients
/// count from 1, and ids are signed and 32 bits wide.
const FIRST_ID: u32 = 1 << 30;

#[derive(Debug)]
pub(crate) enum Failure {
    /// The browser or the session is gone.
    Closed,
    Refused(String),
    Unreadable(serde_json::Error),
    Overloaded,
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Closed => crate::browser::exited(),
            Failure::Refused(message) => Code::NotActionable
                .error(format!("Chromium rejected the command: {message}."))
                .remedy("The page may have changed. Read it again, then retry."),
            Failure::Unreadable(error) => Error::internal(format!("Chromium's answer can't be read: {error}.")),
            Failure::Overloaded => Code::Busy
                .error("Chromium has stopped reading its commands.")
                .remedy("Chromium is busy or frozen. Wait a few seconds, then try again."),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Incoming<'a> {
    pub id: Option<i64>,
    pub method: Option<&'a str>,
    pub session_id: Option<&'a str>,
    #[serde(borrow)]
    pub params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing<'a, Params> {
    id: i64,
    method: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
    params: Params,
}

struct Awaited {
    session: Option<String>,
    reply: oneshot::Sender<Result<Box<RawValue>, Failure>>,
}

pub(crate) struct Connection {
    outgoing: mpsc::Sender<Vec<u8>>,
    last_id: AtomicU32,
    /// Absent once the connection is closed.
    awaited: Mutex<Option<HashMap<i64, Awaited>>>,
}

/// Takes a command off the list of awaited ones when its caller stops waiting.
struct Forget(Arc<Connection>, i64);

impl Drop for Forget {
    fn drop(&mut self) {
        self.0.take(self.1);
    }
}

impl Connection {
    pub fn open(mut pipe: pipe::Sender) -> Arc<Self> {
        let (outgoing, mut unsent) = mpsc::channel::<Vec<u8>>(MAX_UNSENT_MESSAGES);
        tokio::spawn(async move {
            let mut messages = Vec::new();
            while unsent.recv_many(&mut messages, 64).await > 0 && pipe.write_all(&messages.concat()).await.is_ok() {
                messages.clear();
            }
        });
        Arc::new(Self { outgoing, last_id: 0.into(), awaited: Mutex::new(Some(HashMap::new())) })
    }

    /// Sends at once, so commands leave in the order of these calls; the future only waits for the reply.
    pub fn ask<T: DeserializeOwned>(
        self: &Arc<Self>,
        session: Option<&str>,
        command: Command,
    ) -> impl Future<Output = Result<T, Failure>> + use<T> {
        let id = self.next_id();
        let (reply, replied) = oneshot::channel();
        if let Some(awaited) = self.awaited.lock().as_mut() {
            awaited.insert(id, Awaited { session: session.map(Into::into), reply });
        }
        let forget = Forget(self.clone(), id);
        let sent = self.write(&Outgoing { id, method: command.method, session_id: session, params: &command.params });
        async move {
            let _forget = forget;
            sent?;
            parse(&replied.await.map_err(|_| Failure::Closed)??).map_err(Failure::Unreadable)
        }
    }

    /// Sends a command whose reply doesn't matter.
    pub fn tell(&self, session: Option<&str>, command: Command) {
        let message =
            Outgoing { id: self.next_id(), method: command.method, session_id: session, params: &command.params };
        self.write(&message).ok();
    }

    pub fn write(&self, message: &impl Serialize) -> Result<(), Failure> {
        let mut bytes = serde_json::to_vec(message).map_err(Failure::Unreadable)?;
        bytes.push(0);
        self.outgoing.try_send(bytes).map_err(|error| match error {
            mpsc::error::TrySendError::Full(_) => Failure::Overloaded,
            mpsc::error::TrySendError::Closed(_) => Failure::Closed,
        })
    }

    fn next_id(&self) -> i64 {
        i64::from(FIRST_ID + self.last_id.fetch_add(1, Relaxed) % FIRST_ID)
    }

    fn take(&self, id: i64) -> Option<Awaited> {
        self.awaited.lock().as_mut()?.remove(&id)
    }

    pub fn deliver(&self, id: i64, message: Incoming) {
        let outcome = match (message.result, message.error) {
            (Some(result), _) => Ok(result.to_owned()),
            (None, refusal) => Err(Failure::Refused(refusal.map(|refusal| refusal.message).unwrap_or_default())),
        };
        self.take(id).map(|awaited| awaited.reply.send(outcome));
    }

    /// Chromium never answers what was asked of a session that has ended.
    pub fn end_session(&self, session: &str) {
        if let Some(awaited) = self.awaited.lock().as_mut() {
            awaited.retain(|_, awaited| awaited.session.as_deref() != Some(session));
        }
    }

    pub fn close(&self) {
        self.awaited.lock().take();
    }
}

/// A page's strings may hold half of a surrogate pair, which JSON allows and Rust doesn't. It becomes U+FFFD.
pub(crate) fn parse<T: DeserializeOwned>(raw: &RawValue) -> serde_json::Result<T> {
    serde_json::from_str(raw.get()).or_else(|_| serde_json::from_str(&without_lone_surrogates(raw.get())))
}

fn without_lone_surrogates(json: &str) -> String {
    let unit_at = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut mended = json.to_owned();
    let mut at = 0;
    while let Some(escape) = json.get(at..).and_then(|rest| rest.find('\\')).map(|offset| at + offset) {
        at = match (unit_at(escape), unit_at(escape + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => escape + 12,
            (Some(0xd800..=0xdfff), _) => {
                mended.replace_range(escape..escape + 6, "\\ufffd");
                escape + 6
            }
            _ => escape + 2,
        };
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_is_replaced() {
        let raw = RawValue::from_string(r#""\ud83d\ude42 \ud83d \\ud83d \ude42""#.into()).unwrap();
        assert_eq!(parse::<String>(&raw).unwrap(), "🙂 \u{fffd} \\ud83d \u{fffd}");
    }
}

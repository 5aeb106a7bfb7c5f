//! The tool calls under way. Before the revision 2026-07-28, a client cancels one with a notification, and leaves its
//! request open.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

#[derive(PartialEq)]
pub(super) struct Name {
    pub token: String,
    pub session: Option<String>,
    pub request: Value,
}

#[derive(Default)]
pub(crate) struct Running(Mutex<Vec<(Name, Weak<CancellationToken>)>>);

impl Running {
    /// The call is listed for as long as its token is kept.
    pub(super) fn add(&self, name: Name) -> Arc<CancellationToken> {
        let (mut calls, cancelled) = (self.0.lock(), Arc::default());
        calls.retain(|(_, call)| call.strong_count() > 0);
        calls.push((name, Arc::downgrade(&cancelled)));
        cancelled
    }

    /// Clients that share a session may use the same id, and then neither call is cancelled.
    pub(super) fn cancel(&self, name: &Name) {
        let calls = self.0.lock();
        let mut named = calls.iter().filter(|(other, _)| other == name).filter_map(|(_, call)| call.upgrade());
        if let (Some(call), None) = (named.next(), named.next()) {
            call.cancel();
        }
    }
}

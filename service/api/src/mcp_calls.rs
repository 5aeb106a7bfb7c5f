//! The tool calls under way. Before the revision 2026-07-28, a client cancels one with a notification, and leaves its
//! request open.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

#[derive(PartialEq)]
pub(crate) struct McpCallId {
    pub token: String,
    pub session: Option<String>,
    pub request: Value,
}

#[derive(Default)]
pub(crate) struct McpCalls(Mutex<Vec<(McpCallId, Weak<CancellationToken>)>>);

impl McpCalls {
    /// The call is listed for as long as its token is kept.
    pub fn add(&self, id: McpCallId) -> Arc<CancellationToken> {
        let cancelled = Arc::default();
        let mut calls = self.0.lock();
        calls.retain(|(_, call)| call.strong_count() > 0);
        calls.push((id, Arc::downgrade(&cancelled)));
        cancelled
    }

    /// Clients that share a session may use the same id, and then neither call is cancelled.
    pub fn cancel(&self, id: &McpCallId) {
        let calls = self.0.lock();
        let mut matching = calls.iter().filter(|(other, _)| other == id).filter_map(|(_, call)| call.upgrade());
        if let (Some(call), None) = (matching.next(), matching.next()) {
            call.cancel();
        }
    }
}

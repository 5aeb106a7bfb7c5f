//! Telling sessions, and the journal, what the list of allowed hosts has blocked.

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use model::Blocked;
use model::driver::System;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::reply::Reply;
use crate::session::Session;

/// The action of the step for what was blocked between calls.
pub(crate) const BLOCKED_STEP: &str = "blocked";
const MAX_HOSTS_IN_NOTE: usize = 10;
const MAX_HOSTS_IN_REPLY: usize = 100;
/// A page that keeps trying new names must not fill the journal.
const MAX_JOURNALLED_BETWEEN_CALLS: usize = 200;

pub struct BlockedRequests {
    system: Arc<dyn System>,
    last_caller: Mutex<LastCaller>,
}

#[derive(Default)]
struct LastCaller {
    session: Weak<Session>,
    /// What has been journalled for it since its last call.
    journalled: HashSet<String>,
}

impl BlockedRequests {
    pub(crate) fn new(system: Arc<dyn System>) -> Self {
        Self { system, last_caller: Mutex::default() }
    }

    /// Adds what was blocked since the session was last told.
    pub fn tell(&self, session: &Arc<Session>, reply: &mut Reply) {
        *self.last_caller.lock() = LastCaller { session: Arc::downgrade(session), ..LastCaller::default() };
        let mut told_at = session.told_of_blocked_at();
        if !self.system.blocked_since(*told_at).is_empty() {
            // It asks again after the clock is read, so that what was blocked in between is not left out.
            let since = std::mem::replace(&mut *told_at, Instant::now());
            describe(self.system.blocked_since(since), reply);
        }
    }

    /// What no reply has told of, for a step in the session that called last, which may never call again.
    pub(crate) fn take_unjournalled(&self) -> Option<(Arc<Session>, Reply)> {
        let LastCaller { session, journalled } = &mut *self.last_caller.lock();
        let session = session.upgrade()?;
        let mut blocked = self.system.blocked_since(*session.told_of_blocked_at());
        blocked.retain(|it| journalled.len() < MAX_JOURNALLED_BETWEEN_CALLS && journalled.insert(it.host.clone()));
        if blocked.is_empty() {
            return None;
        }
        let mut reply = Reply::default();
        reply.report.ok = true;
        describe(blocked, &mut reply);
        Some((session, reply))
    }
}

fn describe(mut blocked: Vec<Blocked>, reply: &mut Reply) {
    for (is_direct, why) in [(false, "these hosts are not allowed"), (true, "they did not use the proxy of http_proxy")]
    {
        let hosts: Vec<_> = blocked.iter().filter(|it| it.direct == is_direct).map(|it| it.host.as_str()).collect();
        let (shown, rest) = hosts.split_at(hosts.len().min(MAX_HOSTS_IN_NOTE));
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        if !shown.is_empty() {
            reply.note(format!("Requests were blocked, because {why}: {}{more}.", shown.join(", ")));
        }
    }
    blocked.truncate(MAX_HOSTS_IN_REPLY);
    reply.report.blocked = Some(blocked);
}

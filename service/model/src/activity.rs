//! The machine's one log of what pages and applications report. The drivers add to it, and the journal empties it.

use std::collections::VecDeque;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

use crate::{LogEntry, LogList, time_text};

const MAX_RECENT_ERRORS: usize = 20;
const MAX_EXPECTED: u32 = 32;

pub struct ActivityLog {
    state: Mutex<State>,
    added: Notify,
    expected: Arc<Semaphore>,
}

#[derive(Default)]
struct State {
    unread: LogList,
    recent_errors: VecDeque<(Instant, LogEntry)>,
    pauses: usize,
    /// When the last pause ended. A request from before then is left out, whenever it ends.
    resumed_at: String,
}

/// Nothing is logged until it is dropped.
pub struct ActivityPause(Arc<ActivityLog>);

impl Default for ActivityLog {
    fn default() -> Self {
        Self { state: Mutex::default(), added: Notify::new(), expected: Semaphore::new(MAX_EXPECTED as usize).into() }
    }
}

impl ActivityLog {
    pub fn add(&self, entry: LogEntry) {
        let mut state = self.state.lock();
        if state.pauses > 0 || entry.at < state.resumed_at {
            return;
        }
        if entry.is_error {
            if state.recent_errors.len() == MAX_RECENT_ERRORS {
                state.recent_errors.pop_front();
            }
            state.recent_errors.push_back((Instant::now(), entry.clone()));
        }
        state.unread.add(entry);
        self.added.notify_one();
    }

    /// Announces an entry that takes a moment to complete. `None` if too many are on their way.
    pub fn expect(&self) -> Option<OwnedSemaphorePermit> {
        self.expected.clone().try_acquire_owned().ok()
    }

    /// Waits for the entries that were announced. Each has a deadline of its own.
    pub async fn await_expected(&self) {
        self.expected.acquire_many(MAX_EXPECTED).await.ok();
    }

    /// Resolves when there may be something to take.
    pub async fn added(&self) {
        self.added.notified().await;
    }

    /// All that has not been taken yet.
    pub fn take(&self) -> LogList {
        std::mem::take(&mut self.state.lock().unread)
    }

    /// Taken or not, oldest first.
    pub fn errors_since(&self, moment: Instant) -> Vec<LogEntry> {
        let state = self.state.lock();
        state.recent_errors.iter().filter(|(time, _)| *time >= moment).map(|(_, entry)| entry.clone()).collect()
    }

    pub fn pause(self: &Arc<Self>) -> ActivityPause {
        let mut state = self.state.lock();
        state.pauses += 1;
        state.recent_errors.clear();
        ActivityPause(self.clone())
    }
}

impl Drop for ActivityPause {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.pauses -= 1;
        state.resumed_at = time_text(Timestamp::now());
    }
}

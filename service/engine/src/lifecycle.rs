//! Whether the machine takes calls, and which are running.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use model::{Error, Result};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;

#[derive(Default)]
pub struct Lifecycle {
    is_open: AtomicBool,
    stopping: CancellationToken,
    calls: TaskTracker,
    needs_a_check: Notify,
}

impl Lifecycle {
    /// It is closed while the desktop starts or is being reset.
    pub fn set_open(&self, is_open: bool) {
        self.is_open.store(is_open, Relaxed);
    }

    pub fn check_open(&self) -> Result<()> {
        if self.is_open.load(Relaxed) && !self.is_stopping() { Ok(()) } else { Err(Error::unavailable("desktop")) }
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.is_cancelled()
    }

    /// For a call, which a shutdown cancels.
    pub fn cancellation(&self) -> CancellationToken {
        self.stopping.child_token()
    }

    /// Counts a call as running until the token is dropped.
    pub fn track_call(&self) -> TaskTrackerToken {
        self.calls.token()
    }

    pub fn has_calls(&self) -> bool {
        !self.calls.is_empty()
    }

    /// Asks the watchdog to check that the components answer.
    pub fn ask_for_a_check(&self) {
        self.needs_a_check.notify_one();
    }

    pub async fn check_asked_for(&self) {
        self.needs_a_check.notified().await;
    }

    /// Cancels all calls.
    pub fn stop(&self) {
        self.stopping.cancel();
        self.calls.close();
    }

    /// Waits for the calls that `stop` has cancelled to finish their steps.
    pub async fn await_last_calls(&self, limit: Duration) {
        tokio::time::timeout(limit, self.calls.wait()).await.ok();
    }
}

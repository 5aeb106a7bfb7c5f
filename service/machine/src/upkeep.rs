//! What the journal needs from time to time: flushing, sweeping, and ending sessions that were left open.

use std::sync::Arc;
use std::time::Duration;

use journal::{Journal, Retention};
use model::Result;
use protocol::Limits;
use tokio::time::{Instant, sleep};

use crate::sessions::Sessions;

const TICK: Duration = Duration::from_secs(1);
const MAX_SWEEP_INTERVAL: Duration = Duration::from_secs(60);

pub(crate) struct Upkeep {
    retention: Retention,
    max_idle_ms: u64,
    journal: Arc<Journal>,
    sessions: Arc<Sessions>,
}

impl Upkeep {
    pub fn new(limits: &Limits, has_archive: bool, journal: Arc<Journal>, sessions: Arc<Sessions>) -> Self {
        let retention = Retention {
            sessions_ms: limits.keep_sessions_ms,
            clips_ms: limits.keep_recordings_ms,
            max_bytes: limits.max_store_bytes,
            has_archive,
        };
        Self { retention, max_idle_ms: limits.max_idle_ms, journal, sessions }
    }

    /// Never returns.
    pub async fn run(self) {
        let shortest_ms = self.retention.sessions_ms.min(self.retention.clips_ms).min(self.max_idle_ms);
        let interval = MAX_SWEEP_INTERVAL.min(Duration::from_millis(shortest_ms / 10));
        let mut changes = self.journal.changes();
        let mut next_sweep = Instant::now();
        loop {
            if Instant::now() >= next_sweep || self.journal.has_grown(self.retention) {
                next_sweep = Instant::now() + interval;
                if let Err(error) = self.sweep().await {
                    tracing::warn!(%error, "could not sweep the journal");
                }
            }
            if changes.has_changed().unwrap_or_default() {
                changes.mark_unchanged();
                self.journal.flush().await.ok();
            }
            sleep(TICK).await;
        }
    }

    async fn sweep(&self) -> Result<()> {
        for id in self.journal.idle_sessions(self.max_idle_ms).await? {
            self.sessions.close(&id, Some("abandoned")).await?;
        }
        self.journal.sweep(self.retention).await
    }
}

//! What the journal needs from time to time: flushing, sweeping, and ending sessions that were left open.

use std::sync::Arc;
use std::time::Duration;

use journal::Retention;
use model::Result;
use tokio::time::{Instant, sleep};

use crate::Engine;

const TICK: Duration = Duration::from_secs(1);
const LONGEST_UNSWEPT: Duration = Duration::from_secs(60);

impl Engine {
    pub(crate) async fn keep_the_journal(self: Arc<Self>) {
        let limits = &self.config.limits;
        let retention = Retention {
            sessions_ms: limits.keep_sessions_ms,
            clips_ms: limits.keep_recordings_ms,
            most_bytes: limits.max_store_bytes,
        };
        let shortest_ms = retention.sessions_ms.min(retention.clips_ms).min(limits.max_idle_ms);
        let (interval, mut changes) =
            (LONGEST_UNSWEPT.min(Duration::from_millis(shortest_ms / 10)), self.journal.changes());
        let mut due = Instant::now();
        loop {
            if Instant::now() >= due || self.journal.has_grown(retention) {
                due = Instant::now() + interval;
                if let Err(error) = self.sweep(retention).await {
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

    async fn sweep(&self, retention: Retention) -> Result<()> {
        for id in self.journal.idle_sessions(self.config.limits.max_idle_ms).await? {
            self.close_session(&id, Some("abandoned")).await?;
        }
        self.journal.sweep(retention).await
    }
}

//! The journal, as the engine writes to it.

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use engine::{JournalStore, Session};
use journal::{FileKind, Journal, OpenSession};
use model::{Code, Result};
use protocol::history::Step;
use serde_json::Value;

use crate::step_metrics::StepMetrics;

pub(crate) struct SqliteStore {
    journal: Arc<Journal>,
    metrics: StepMetrics,
    /// How many pictures of sessions that are not recorded are kept.
    max_passing_pictures: u64,
}

impl SqliteStore {
    pub fn new(journal: Arc<Journal>, metrics: StepMetrics, max_passing_pictures: u64) -> Self {
        Self { journal, metrics, max_passing_pictures }
    }
}

#[async_trait]
impl JournalStore for SqliteStore {
    async fn add_session(&self, session: &Session) -> Result<()> {
        let open = OpenSession {
            owner: session.owner().into(),
            is_default: session.is_default(),
            info: session.info().clone(),
        };
        self.journal.add_session(&open).await
    }

    async fn begin_step(&self, step: &Step) -> Result<String> {
        self.journal.begin_step(step).await
    }

    async fn end_step(&self, step: &Step) -> Result<()> {
        self.journal.end_step(step).await
    }

    async fn amend_step(&self, step: &Step) -> Result<()> {
        self.journal.amend_step(step).await
    }

    fn count_step(&self, step: &Step, error: Option<Code>) {
        self.metrics.count(step, error);
    }

    async fn add_picture(&self, name: &str, session: &str, is_recorded: bool, bytes: Bytes) -> Result<()> {
        let kind = if is_recorded { FileKind::Picture } else { FileKind::Temporary };
        self.journal.add_picture(name, kind, session, bytes).await?;
        self.journal.thin_passing_pictures(self.max_passing_pictures).await
    }

    async fn announce(&self, kind: &str, session: Option<&str>, body: Value) -> Result<()> {
        self.journal.announce(kind, session, &body).await
    }
}

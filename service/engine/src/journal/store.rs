use async_trait::async_trait;
use bytes::Bytes;
use model::{Code, Result};
use protocol::history::Step;
use serde_json::Value;

use crate::session::Session;

/// Where steps are kept. All that it is given is masked already.
#[async_trait]
pub trait JournalStore: Send + Sync {
    async fn add_session(&self, session: &Session) -> Result<()>;

    /// Returns the step's id.
    async fn begin_step(&self, step: &Step) -> Result<String>;

    async fn end_step(&self, step: &Step) -> Result<()>;

    /// Stores a step that has ended once more.
    async fn amend_step(&self, step: &Step) -> Result<()>;

    /// For the metrics. A step that is over is counted even if it could not be stored.
    fn count_step(&self, step: &Step, error: Option<Code>);

    /// Only the latest pictures of sessions that are not recorded are kept.
    async fn add_picture(&self, name: &str, session: &str, is_recorded: bool, bytes: Bytes) -> Result<()>;

    /// Adds an event for those who follow the machine.
    async fn announce(&self, kind: &str, session: Option<&str>, body: Value) -> Result<()>;
}

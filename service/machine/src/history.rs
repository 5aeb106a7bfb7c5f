//! Reading the journal. A caller sees only its own sessions, unless it may see those of all.

use std::path::PathBuf;
use std::sync::Arc;

use engine::JournalWriter;
use futures::{Stream, StreamExt, stream};
use journal::{Event, Journal};
use model::Result;
use protocol::Caller;
use protocol::history::{SessionInfo, SessionList, SessionsQuery, StepList, StepsQuery};

pub struct History {
    journal: Arc<Journal>,
    writer: Arc<JournalWriter>,
}

impl History {
    pub(crate) fn new(journal: Arc<Journal>, writer: Arc<JournalWriter>) -> Arc<Self> {
        Arc::new(Self { journal, writer })
    }

    pub async fn sessions(&self, caller: &Caller, wanted: &SessionsQuery) -> Result<SessionList> {
        self.journal.sessions(caller.confined_to(), wanted).await
    }

    pub async fn session(&self, caller: &Caller, id: &str) -> Result<SessionInfo> {
        self.journal.session(caller.confined_to(), id).await
    }

    pub async fn steps(&self, session: &SessionInfo, page: &StepsQuery) -> Result<StepList> {
        self.journal.steps(&session.id, page).await
    }

    pub async fn picture(&self, session: &SessionInfo, name: &str) -> Result<PathBuf> {
        self.writer.await_pictures().await;
        self.journal.picture(&session.id, name).await
    }

    /// For a name from a stored step. The file may have been swept.
    pub fn path_of_picture(&self, name: &str) -> PathBuf {
        self.journal.path_of(name)
    }

    /// The id of the newest event.
    pub async fn latest_event(&self) -> Result<i64> {
        self.journal.latest_event().await
    }

    /// The events after the id `cursor`, of one session or of all, as they come. Each reader goes at its own pace.
    pub fn events(&self, caller: Caller, session: Option<String>, cursor: i64) -> impl Stream<Item = Event> + use<> {
        let start = (self.journal.clone(), self.journal.changes(), caller, session, cursor);
        let batches = stream::unfold(start, async |mut state| {
            let (journal, changes, caller, session, cursor) = &mut state;
            loop {
                changes.mark_unchanged();
                let events = journal.events(caller, session.as_deref(), cursor).await.ok()?;
                if !events.is_empty() {
                    return Some((stream::iter(events), state));
                }
                changes.changed().await.ok()?;
            }
        });
        batches.flatten()
    }
}

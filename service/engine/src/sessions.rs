//! Starting, finding and ending sessions. The open ones are in memory too.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use jiff::Timestamp;
use journal::OpenSession;
use model::{Code, Error, Result};
use parking_lot::Mutex;
use protocol::history::SessionInfo;
use protocol::resources::NewSession;
use protocol::{Caller, Limits};

use crate::ledger::{DEEPEST, depth_of};
use crate::{Engine, Session};

const LARGEST_METADATA_BYTES: usize = 64 * 1024;

pub(crate) struct Sessions {
    by_id: Mutex<HashMap<String, Arc<Session>>>,
    most_frames: usize,
    /// Starts at the time, so that a frame's id from before a restart never names a new frame.
    frames_made: AtomicU64,
}

impl Sessions {
    pub fn new(limits: &Limits, open: Vec<OpenSession>) -> Self {
        let most_frames = limits.max_frames as usize;
        let frames_made = AtomicU64::new(Timestamp::now().as_millisecond().unsigned_abs() % 1_000_000_000);
        let by_id =
            open.into_iter().map(|open| (open.info.id.clone(), Session::new(open, true, most_frames))).collect();
        Self { by_id: Mutex::new(by_id), most_frames, frames_made }
    }

    pub fn next_frame_id(&self) -> String {
        format!("f{}", self.frames_made.fetch_add(1, Relaxed))
    }

    pub fn find(&self, id: &str) -> Option<Arc<Session>> {
        self.by_id.lock().get(id).cloned()
    }

    pub fn open(&self) -> Vec<Arc<Session>> {
        self.by_id.lock().values().cloned().collect()
    }

    fn build(&self, caller: &Caller, request: NewSession, is_default: bool) -> Arc<Session> {
        let info = SessionInfo {
            id: host::random_id("s_"),
            token: caller.name.clone(),
            label: request.label,
            metadata: request.metadata.unwrap_or_default(),
            defaults: request.defaults.unwrap_or_default(),
            record: request.record == Some(true),
            started_at: journal::time_text(Timestamp::now()),
            ..SessionInfo::default()
        };
        Session::new(OpenSession { owner: caller.id.clone(), is_default, info }, false, self.most_frames)
    }
}

impl Engine {
    pub async fn create_session(self: &Arc<Self>, caller: &Caller, mut request: NewSession) -> Result<SessionInfo> {
        if serde_json::to_vec(&request.metadata).map_err(Error::internal)?.len() > LARGEST_METADATA_BYTES {
            return Err(Error::invalid("metadata", format!("must be at most {LARGEST_METADATA_BYTES} bytes of JSON")));
        }
        for value in request.metadata.iter_mut().flat_map(|metadata| metadata.values_mut()) {
            if depth_of(value) > DEEPEST {
                return Err(Error::invalid("metadata", format!("must be at most {DEEPEST} levels deep")));
            }
            self.ledger.mask_metadata(value);
        }
        request.label = request.label.map(|label| self.ledger.masked_label(&label));
        let (session, limit) = (self.sessions.build(caller, request, false), self.config.limits.max_sessions);
        {
            let mut open = self.sessions.by_id.lock();
            if open.values().filter(|other| other.owner == caller.id && !other.is_default).count() as u64 >= limit {
                let message = format!("This token already has {limit} open sessions, which is its cap.");
                return Err(Code::Busy.error(message).remedy("End one with POST /v1/sessions/{id}/end."));
            }
            open.insert(session.id.clone(), session.clone());
        }
        // A client that leaves must not strand a film.
        let engine = self.clone();
        let start = tokio::spawn(async move {
            let started = async {
                session.store(&engine.journal).await?;
                if session.is_recorded() {
                    engine.check_started()?;
                    engine.film_session(&session).await?;
                }
                engine.journal.session(None, &session.id).await
            };
            let started = started.await;
            if started.is_err() {
                engine.discard_session(&session.id).await.ok();
            }
            started
        });
        start.await.map_err(Error::internal)?
    }

    pub fn default_session(&self, caller: &Caller) -> Arc<Session> {
        let mut open = self.sessions.by_id.lock();
        open.values().find(|session| session.is_default && session.owner == caller.id).cloned().unwrap_or_else(|| {
            let session = self.sessions.build(
                caller,
                NewSession { label: Some("default".into()), ..NewSession::default() },
                true,
            );
            open.insert(session.id.clone(), session.clone());
            session
        })
    }

    /// The session that a call names, to run in.
    pub async fn enter_session(&self, caller: &Caller, id: &str) -> Result<Arc<Session>> {
        if let Some(session) = self.sessions.find(id).filter(|session| session.owner == caller.id) {
            return Ok(session);
        }
        self.journal.session(Some(&caller.id), id).await?;
        Err(Code::Conflict
            .error(format!("The session {id} has ended."))
            .remedy("Start another with POST /v1/sessions."))
    }

    /// Ending it again changes nothing.
    pub async fn end_session(&self, caller: &Caller, id: &str, outcome: Option<&str>) -> Result<SessionInfo> {
        self.journal.session(Some(&caller.id), id).await?;
        if self.sessions.by_id.lock().get(id).is_some_and(|session| session.is_default) {
            return Err(Code::Conflict.error("A token's default session never ends."));
        }
        self.close_session(id, outcome.map(|text| self.ledger.masked_label(text)).as_deref()).await?;
        self.journal.session(None, id).await
    }

    pub(crate) async fn close_session(&self, id: &str, outcome: Option<&str>) -> Result<()> {
        self.stop_filming(Some(id)).await;
        self.withdraw_questions(Some(id), false).await;
        self.journal.end_session(id, outcome).await?;
        self.sessions.by_id.lock().remove(id);
        Ok(())
    }

    pub async fn delete_session(&self, id: &str) -> Result<()> {
        self.journal.session(None, id).await?;
        self.discard_session(id).await
    }

    async fn discard_session(&self, id: &str) -> Result<()> {
        self.sessions.by_id.lock().remove(id);
        self.stop_filming(Some(id)).await;
        self.withdraw_questions(Some(id), false).await;
        self.ledger.await_pictures().await;
        self.journal.delete_session(id).await
    }
}

//! Starting, finding and ending sessions. The open ones are in memory too.

mod usage;

use std::collections::HashMap;
use std::sync::Arc;

use engine::{Context, RESTART_STEP, Services, Session};
use jiff::Timestamp;
use journal::{Journal, OpenSession, SessionInUse};
use model::{Code, Error, Result, random_id, time_text};
use parking_lot::Mutex;
use policy::stored::{MAX_DEPTH, depth_of};
use protocol::history::{Door, SessionInfo, Step};
use protocol::notes::{NewNote, NewScore};
use protocol::resources::{EndSession, NewSession};
use protocol::{Caller, LeaseRole};

use self::usage::Usage;
pub use self::usage::Work;
use crate::recordings::Recordings;

const MAX_METADATA_BYTES: usize = 64 * 1024;

pub struct Sessions {
    /// By their ids.
    open: Mutex<HashMap<String, Listed>>,
    services: Arc<Services>,
    journal: Arc<Journal>,
    recordings: Arc<Recordings>,
}

struct Listed {
    session: Arc<Session>,
    usage: Usage,
}

impl Sessions {
    /// With the sessions that the last run left open.
    pub(crate) async fn load(
        services: Arc<Services>,
        journal: Arc<Journal>,
        recordings: Arc<Recordings>,
    ) -> Result<Arc<Self>> {
        let mut open = HashMap::new();
        for OpenSession { owner, is_default, info } in journal.open_sessions().await? {
            let last_call = info.last_step_at.as_ref().filter(|_| !is_default).and_then(|time| time.parse().ok());
            let session = Session::new(owner, is_default, info, true);
            open.insert(session.id().into(), Listed { session, usage: Usage::new(last_call) });
        }
        Ok(Arc::new(Self { open: open.into(), services, journal, recordings }))
    }

    /// Tells the sessions that were in use when the last run ended what they have lost.
    pub(crate) async fn note_service_restart(&self, is_new_machine: bool) -> Result<()> {
        let cause = if is_new_machine { "The machine was replaced" } else { "The service restarted" };
        self.note_infrastructure_failure(&format!("{cause} during the lease.")).await;
        let in_use = self.journal.sessions_in_use(self.services.config.limits.max_idle_ms).await?;
        for SessionInUse { id, last_action, targets } in in_use {
            let Some(session) = self.find(&id) else { continue };
            let has_lost_more = last_action != RESTART_STEP;
            self.services.restarts.note_service_restart(&session, targets, has_lost_more, is_new_machine).await;
        }
        Ok(())
    }

    /// For the lease's open sessions, whose desktop is gone through no doing of theirs.
    pub(crate) async fn note_infrastructure_failure(&self, cause: &str) {
        if let Err(error) = self.journal.note_infrastructure_failure(cause).await {
            tracing::warn!(%error, "could not mark the lease's sessions");
        }
    }

    /// For the recorded sessions that the last run left open.
    pub(crate) async fn resume_recording(&self) {
        for session in self.all().iter().filter(|session| session.is_recorded()) {
            if let Err(error) = self.recordings.record_session(session).await {
                tracing::warn!(%error, session = session.id(), "could not resume the recording");
            }
        }
    }

    /// The open ones.
    pub(crate) fn all(&self) -> Vec<Arc<Session>> {
        self.open.lock().values().map(|listed| listed.session.clone()).collect()
    }

    fn find(&self, id: &str) -> Option<Arc<Session>> {
        self.open.lock().get(id).map(|listed| listed.session.clone())
    }

    /// For one call that names no session. An agent's goes into its lease's newest, and any other into its token's default.
    pub fn default_context(&self, caller: Caller, door: Door) -> Context {
        let episode = caller.agent_of().and_then(|lease| self.newest_of(lease));
        self.services.context(episode.unwrap_or_else(|| self.default_session(&caller)), caller, door)
    }

    fn newest_of(&self, owner: &str) -> Option<Arc<Session>> {
        let own = self.all().into_iter().filter(|session| session.owner() == owner && !session.is_default());
        own.max_by(|one, other| one.info().started_at.cmp(&other.info().started_at))
    }

    fn default_session(&self, caller: &Caller) -> Arc<Session> {
        let mut open = self.open.lock();
        let is_its_default = |listed: &&Listed| listed.session.is_default() && listed.session.owner() == caller.id;
        if let Some(listed) = open.values().find(is_its_default) {
            return listed.session.clone();
        }
        let session = new_session(caller, NewSession { label: Some("default".into()), ..NewSession::default() }, true);
        open.insert(session.id().into(), Listed { session: session.clone(), usage: Usage::default() });
        session
    }

    /// The session that a call names, to run in.
    pub async fn enter(&self, caller: &Caller, id: &str) -> Result<Arc<Session>> {
        if let Some(session) = self.find(id).filter(|session| [&caller.id, caller.account()].contains(&session.owner()))
        {
            return Ok(session);
        }
        if self.journal.session(Some(caller.account()), id).await?.ended_at.is_none() {
            return Err(Code::Conflict
                .error(format!("The session {id} belongs to a lease."))
                .remedy("Use the lease's token."));
        }
        let error = Code::Conflict.error(format!("The session {id} has ended."));
        Err(error.remedy("Start another with POST /v1/sessions."))
    }

    pub async fn create(self: &Arc<Self>, caller: &Caller, request: NewSession) -> Result<SessionInfo> {
        let session = new_session(caller, self.checked_and_masked(request)?, false);
        self.add_within_cap(&session)?;
        // In a task of its own, since a client that leaves must not strand a video.
        let sessions = self.clone();
        let start = tokio::spawn(async move {
            let started = sessions.start(&session).await;
            if started.is_err() {
                sessions.discard(session.id()).await.ok();
            }
            started
        });
        start.await.map_err(Error::internal)?
    }

    fn checked_and_masked(&self, mut request: NewSession) -> Result<NewSession> {
        if serde_json::to_vec(&request.metadata).map_err(Error::internal)?.len() > MAX_METADATA_BYTES {
            return Err(Error::invalid("metadata", format!("must be at most {MAX_METADATA_BYTES} bytes of JSON")));
        }
        for value in request.metadata.iter_mut().flat_map(|metadata| metadata.values_mut()) {
            if depth_of(value) > MAX_DEPTH {
                return Err(Error::invalid("metadata", format!("must be at most {MAX_DEPTH} levels deep")));
            }
            self.services.journal.mask_metadata(value);
        }
        for text in [&mut request.label, &mut request.run, &mut request.task].into_iter().flatten() {
            *text = self.services.journal.masked_label(text);
        }
        Ok(request)
    }

    fn add_within_cap(&self, session: &Arc<Session>) -> Result<()> {
        let limit = self.services.config.limits.max_sessions;
        let counts = |other: &&Listed| other.session.owner() == session.owner() && !other.session.is_default();
        let mut open = self.open.lock();
        if open.values().filter(counts).count() as u64 >= limit {
            let message = format!("This token already has {limit} open sessions, which is its cap.");
            return Err(Code::Busy.error(message).remedy("End one with POST /v1/sessions/{id}/end."));
        }
        open.insert(session.id().into(), Listed { session: session.clone(), usage: Usage::default() });
        Ok(())
    }

    async fn start(&self, session: &Session) -> Result<SessionInfo> {
        self.services.journal.store_session(session).await?;
        if session.is_recorded() {
            self.services.lifecycle.check_open()?;
            self.recordings.record_session(session).await?;
        }
        self.journal.session(None, session.id()).await
    }

    /// Ending it again changes nothing.
    pub async fn end(&self, caller: &Caller, id: &str, end: EndSession) -> Result<SessionInfo> {
        self.journal.session(Some(&caller.id), id).await?;
        if self.find(id).is_some_and(|session| session.is_default()) {
            return Err(Code::Conflict
                .error("A token's default session can't be ended.")
                .remedy("For a session that can be ended, start one with POST /v1/sessions."));
        }
        let outcome = end.outcome.map(|text| self.services.journal.masked_label(&text));
        self.close_with_score(id, outcome.as_deref(), end.score).await?;
        self.journal.session(None, id).await
    }

    pub async fn set_score(
        &self,
        caller: &Caller,
        id: &str,
        NewScore { score, outcome }: NewScore,
    ) -> Result<SessionInfo> {
        if self.journal.session(Some(&caller.id), id).await?.ended_at.is_none() && outcome.is_some() {
            let error = Code::Conflict.error("outcome: the session is still open.");
            return Err(error.remedy("Send score and outcome to POST /v1/sessions/{id}/end."));
        }
        let outcome = outcome.map(|text| self.services.journal.masked_label(&text));
        self.journal.set_score(id, score, outcome.as_deref()).await?;
        self.journal.session(None, id).await
    }

    /// A session that has ended takes one too, since a grader may come later.
    pub async fn add_note(&self, caller: &Caller, id: &str, note: NewNote) -> Result<Step> {
        let info = self.journal.session(Some(&caller.id), id).await?;
        let open = self.find(id);
        let is_open = open.is_some();
        // A note of the lease's maker is masked as the lease's own are.
        let as_maker = info.lease.clone().map(|id| LeaseRole { id, maker: caller.id.clone(), is_agent: false });
        let caller = Caller { lease: caller.lease.clone().or(as_maker.filter(|_| is_open)), ..caller.clone() };
        let session = open.unwrap_or_else(|| Session::new(caller.id.clone(), false, info, true));
        engine::add_note(&self.services, &self.services.context(session, caller, Door::Rest), note, is_open).await
    }

    /// Ends any token's session.
    pub(crate) async fn close(&self, id: &str, outcome: Option<&str>) -> Result<()> {
        self.close_with_score(id, outcome, None).await
    }

    async fn close_with_score(&self, id: &str, outcome: Option<&str>, score: Option<f64>) -> Result<()> {
        self.recordings.stop(Some(id)).await;
        self.services.forget_session(id).await;
        self.journal.end_session(id, outcome, score).await?;
        self.open.lock().remove(id);
        Ok(())
    }

    /// Ends the sessions that would act in a new lease's desktop, or record it. Its maker keeps those that don't record.
    pub(crate) async fn close_for_lease(&self, maker: &Caller) -> Result<()> {
        for session in self.all() {
            if session.is_recorded() || (!session.is_default() && session.owner() != maker.id) {
                self.close(session.id(), Some("leased")).await?;
            }
        }
        self.recordings.stop(None).await;
        Ok(())
    }

    pub(crate) async fn discard(&self, id: &str) -> Result<()> {
        self.open.lock().remove(id);
        self.recordings.stop(Some(id)).await;
        self.services.forget_session(id).await;
        self.services.journal.await_pictures().await;
        self.journal.delete_session(id).await
    }

    pub(crate) fn begin_work(&self, context: &Context) -> Work {
        let usage = self.open.lock().get(context.session.id()).map(|listed| listed.usage.clone());
        // A session that has just ended holds nothing.
        usage.unwrap_or_default().begin_work(context)
    }

    /// The sessions of `exempt` don't count.
    pub(crate) fn has_any_worked_since(&self, since: Timestamp, exempt: Option<&Caller>) -> bool {
        let counts = |listed: &&Listed| exempt.is_none_or(|caller| caller.id != listed.session.owner());
        self.open.lock().values().filter(counts).any(|listed| listed.usage.has_worked_since(since))
    }

    /// For a desktop that has been reset.
    pub(crate) fn forget_the_desktop(&self) {
        for listed in self.open.lock().values() {
            listed.session.forget_the_desktop();
            listed.usage.forget_last_call();
        }
    }
}

fn new_session(caller: &Caller, request: NewSession, is_default: bool) -> Arc<Session> {
    let info = SessionInfo {
        id: random_id("s_"),
        token: caller.name.clone(),
        is_default,
        label: request.label,
        run: request.run,
        task: request.task,
        metadata: request.metadata.unwrap_or_default(),
        defaults: request.defaults.unwrap_or_default(),
        record: request.record == Some(true),
        lease: caller.lease.as_ref().map(|lease| lease.id.clone()),
        started_at: time_text(Timestamp::now()),
        ..SessionInfo::default()
    };
    Session::new(caller.id.clone(), is_default, info, false)
}

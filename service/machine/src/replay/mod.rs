//! Running a session's acts again, through the same pipeline as any other.

mod plan;
mod results;
mod run;
mod script;
mod source;

use std::sync::Arc;

use engine::{Context, Drivers, Engine, RunningCall, Services, Session, StopReason};
use model::text::shorten;
use model::{CANCELLED, Code, Error, Result};
use protocol::history::{Door, Replay, Replayed, Script, SessionInfo, StepKind, StepsQuery};
use protocol::resources::NewSession;
use protocol::{Caller, Feature};
use tokio_util::sync::CancellationToken;

use self::plan::Plan;
use self::run::Run;
pub use self::source::Source;
use crate::history::History;
use crate::jobs::Jobs;
use crate::sessions::Sessions;

const MAX_QUOTED_LABEL_CHARS: usize = 900;

pub struct Replays {
    services: Arc<Services>,
    engine: Arc<Engine>,
    drivers: Drivers,
    history: Arc<History>,
    sessions: Arc<Sessions>,
    jobs: Arc<Jobs>,
}

/// A replay that has passed its checks.
struct Admitted {
    original: SessionInfo,
    plan: Plan,
    options: Replay,
    cancel: CancellationToken,
    stoppable: RunningCall,
}

impl Replays {
    pub(crate) fn new(
        services: Arc<Services>,
        engine: Arc<Engine>,
        drivers: Drivers,
        history: Arc<History>,
        sessions: Arc<Sessions>,
        jobs: Arc<Jobs>,
    ) -> Arc<Self> {
        Arc::new(Self { services, engine, drivers, history, sessions, jobs })
    }

    /// The steps of a session in this machine's journal.
    pub async fn source_of(&self, caller: &Caller, session_id: &str) -> Result<Source> {
        let mut source = Source::new(self.history.session(caller, session_id).await?);
        let mut page = StepsQuery::default();
        loop {
            let list = self.history.steps(&source.session, &page).await?;
            for step in list.steps {
                source.add(step)?;
            }
            page.after = list.next;
            if page.after.is_none() {
                return Ok(source);
            }
        }
    }

    pub async fn script_of(&self, caller: &Caller, session_id: &str) -> Result<Script> {
        Ok(script::script(self.source_of(caller, session_id).await?))
    }

    /// Runs in the caller's session if it named one, else in a new one. Dropping the future stops it.
    pub async fn replay(self: &Arc<Self>, context: &Context, source: Source, options: Replay) -> Result<Replayed> {
        context.caller.require(Feature::Drive)?;
        let secrets = options.secrets.clone().unwrap_or_default();
        let plan = plan::plan(source.steps, &secrets).complete()?;
        if plan.steps.iter().any(|step| step.recorded.kind == StepKind::Command) {
            context.caller.require(Feature::Exec).map_err(|error| error.also("The session has shell commands."))?;
        }
        for secret in secrets.values() {
            self.services.journal.remember(&context.caller, secret);
        }
        let cancel = self.services.lifecycle.cancellation();
        let _cancel_if_dropped = cancel.clone().drop_guard();
        let stoppable = self.services.running.add(context, "replay", StopReason::Abort, &cancel);
        let admitted = Admitted { original: source.session, plan, options, cancel, stoppable };
        // In a task of its own, so that it ends its session even if its client has left.
        tokio::spawn(self.clone().run(context.clone(), admitted)).await.map_err(Error::internal)?
    }

    async fn run(self: Arc<Self>, mut context: Context, admitted: Admitted) -> Result<Replayed> {
        let Admitted { original, plan, options, cancel, stoppable } = admitted;
        let has_own_session = context.session.is_default();
        if has_own_session {
            context.session = self.start_session_like(&context.caller, original).await?;
        }
        context.door = Door::Replay;
        let run = Run::new(&self.services.journal, &self.engine, &self.jobs, &self.drivers, &context, &options);
        let replayed = cancel.run_until_cancelled(run.through(plan)).await;
        drop(stoppable);
        if has_own_session {
            let outcome = match &replayed {
                Some(replayed) if replayed.ok => "passed",
                Some(_) => "failed",
                None => "aborted",
            };
            self.sessions.close(context.session.id(), Some(outcome)).await.ok();
        }
        replayed.ok_or_else(|| {
            let error = Code::Aborted.error(CANCELLED).also("The replay was stopped.");
            self.services.with_cause(error.detail("sent", true))
        })
    }

    async fn start_session_like(&self, caller: &Caller, original: SessionInfo) -> Result<Arc<Session>> {
        let label = format!("replay of {}", shorten(&original.label.unwrap_or(original.id), MAX_QUOTED_LABEL_CHARS));
        let new = NewSession { label: Some(label), defaults: Some(original.defaults), ..NewSession::default() };
        let id = self.sessions.create(caller, new).await?.id;
        self.sessions.enter(caller, &id).await
    }
}

//! Admitting a request, journalling it, and giving it its turn.

use std::sync::Arc;
use std::time::Duration;

use model::{Call, Code, Error, Result};
use protocol::action::SPECS;
use protocol::history::StepKind;
use protocol::{Access, Action, Caller, Request};
use serde_json::Value;
use tokio::sync::{Mutex, MutexGuard};
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::batch::run_batch;
use super::side_reads::{read_ahead, survey};
use super::step::run_step;
use crate::context::Context;
use crate::gate::admit::admit;
use crate::gate::captcha;
use crate::journal::{Arrival, Entry};
use crate::people::StopReason;
use crate::quota::{Permit, Quota};
use crate::read::ReadContext;
use crate::reply::{Reply, milliseconds};
use crate::services::Services;

/// The queue and each step have limits of their own, all far shorter.
const MAX_CALL: Duration = Duration::from_secs(7 * 86_400);

pub struct Engine {
    services: Arc<Services>,
    /// Fair, so acts run in the order of their arrival.
    input: Mutex<()>,
    queued_acts: Quota,
    streams: Quota,
    _releaser: AbortOnDropHandle<()>,
}

impl Engine {
    pub fn start(services: Arc<Services>) -> Arc<Self> {
        let limits = &services.config.limits;
        let releaser = tokio::spawn({
            let services = services.clone();
            async move { services.held.release_what_is_held_too_long().await }
        });
        Arc::new(Self {
            input: Mutex::default(),
            queued_acts: Quota::new("acts waiting or running", limits.max_queued_acts),
            streams: Quota::new("reads and transfers open", limits.max_streams),
            _releaser: AbortOnDropHandle::new(releaser),
            services,
        })
    }

    /// Runs an action, whichever door it came through.
    ///
    /// Dropping the future, as a server does when its client leaves, cancels the act.
    pub async fn act(self: &Arc<Self>, context: &Context, body: Value) -> Reply {
        let mut reply = match self.parse(&body) {
            Ok(request) => self.run_in_a_task(context.clone(), request).await,
            Err(error) => self.refuse_malformed(context, &body, error).await,
        };
        reply.action = name_of(&body);
        reply
    }

    /// Journals an action that its door has turned away.
    pub async fn refuse(&self, context: &Context, body: &Value, error: Error) -> Reply {
        let Ok(request) = self.parse(body) else { return self.refuse_malformed(context, body, error).await };
        let mut reply = Reply::from(error);
        self.open_entry(context, &request, Arrival::TurnedAway).await.close(&mut reply).await;
        reply
    }

    /// Counts a read or transfer against the caller's cap until the permit is dropped.
    pub fn open_stream(&self, caller: &Caller) -> Result<Permit> {
        self.streams.take(&caller.id)
    }

    /// How many are waiting or running.
    pub fn queued_acts(&self) -> u64 {
        self.queued_acts.total()
    }

    /// Takes a turn among the acts, and keeps them waiting until the guard is dropped.
    pub async fn lock_input(&self) -> MutexGuard<'_, ()> {
        self.input.lock().await
    }

    fn parse(&self, body: &Value) -> Result<Request> {
        Request::parse(body.clone(), self.services.config.limits.max_batch_steps)
    }

    async fn open_entry(&self, context: &Context, request: &Request, arrival: Arrival<'_>) -> Entry {
        self.services.journal.open_action(context, request, self.services.target_of(context, request), arrival).await
    }

    async fn refuse_malformed(&self, context: &Context, body: &Value, error: Error) -> Reply {
        self.services.journal.refuse(context, StepKind::Action, name_of(body).unwrap_or("unknown"), body, error).await
    }

    /// In a task of its own, it can let go of what it holds and finish its step even if its client has left.
    async fn run_in_a_task(self: &Arc<Self>, context: Context, request: Request) -> Reply {
        let Services { lifecycle, running, .. } = &*self.services;
        let cancel = lifecycle.cancellation();
        let _cancel_if_dropped = cancel.clone().drop_guard();
        let listed =
            can_be_aborted(&request).then(|| running.add(&context, request.spec.name, StopReason::Abort, &cancel));
        let tracked = lifecycle.track_call();
        context.session.note_call();
        lifecycle.ask_for_a_check();
        let engine = self.clone();
        let run = tokio::spawn(async move {
            let _tracked = tracked;
            let services = &engine.services;
            let mut entry = engine.open_entry(&context, &request, Arrival::Alone).await;
            let outcome = engine.admit_and_run(&context, &request, &mut entry, cancel).await;
            let mut reply = outcome.unwrap_or_else(|error| services.with_cause(error).into());
            if let Some(listed) = listed {
                listed.report(&reply);
            }
            entry.close(&mut reply).await;
            let has_pictures = !reply.images.is_empty();
            if context.session.is_recorded() && (has_pictures || request.has_pixels()) {
                // A context of its own, so that the survey doesn't keep the reply's pictures counted.
                let context = services.context(context.session, context.caller, context.door);
                tokio::spawn(survey(services.clone(), context, has_pictures));
            }
            reply
        });
        run.await.unwrap_or_else(|error| Error::internal(error).into())
    }

    async fn admit_and_run(
        &self,
        context: &Context,
        request: &Request,
        entry: &mut Entry,
        cancel: CancellationToken,
    ) -> Result<Reply> {
        let services = &*self.services;
        admit(services, context, request).await?;
        services.lifecycle.check_open()?;
        services.access.note_call(context).await;
        let journalled = entry.admit(request)?;
        let whole = Call::new(MAX_CALL, cancel);
        let run = async |spent: Duration, front_on_arrival| {
            let mut read = ReadContext::new(services, context, request, &whole);
            read.call = read.call.within(read.call.remaining().saturating_sub(spent));
            if request.is_batch() {
                run_batch(read, entry, front_on_arrival).await
            } else {
                run_step(read, journalled, front_on_arrival).await
            }
        };
        if request.access() != Access::Drive {
            let _permit = self.open_stream(&context.caller)?;
            return Ok(run(Duration::ZERO, None).await);
        }

        let front_on_arrival = services.access.app_in_front().await;
        services.control.check_holder()?;
        let _permit = self.queued_acts.take(&context.caller.id)?;
        let spent = read_ahead(services, context, request, &whole).await.map_err(unsent)?;
        let queued = Instant::now();
        let _turn = self.await_turn(&whole).await?;
        let queue_ms = milliseconds(queued.elapsed());
        services.held.hand_to(context).await;
        let mut reply = run(spent, front_on_arrival).await;
        reply.report.timings.queue_ms = Some(queue_ms);
        // An act succeeded with no captcha in view, so the session's call for help is obsolete.
        let session = context.session.id();
        if reply.error.is_none()
            && services.access.awaits_help(session)
            && captcha::in_front(&services.drivers).await.is_none()
        {
            services.access.withdraw_calls_for_help(Some(session)).await;
        }
        Ok(reply)
    }

    async fn await_turn(&self, call: &Call) -> Result<MutexGuard<'_, ()>> {
        let limit = Duration::from_millis(self.services.config.limits.max_queue_wait_ms);
        let turn = call.bound("earlier actions to finish", timeout(limit, self.input.lock())).await.map_err(unsent)?;
        turn.map_err(|_| {
            Code::Busy.error(format!("Other actions kept the machine busy for {limit:?}. Nothing was sent."))
        })
    }
}

fn unsent(error: Error) -> Error {
    error.also("No input was sent.").detail("sent", false)
}

/// Acts and waits, but not a wait for a person.
fn can_be_aborted(request: &Request) -> bool {
    match &request.action {
        Action::Wait(wait) => wait.until.as_ref().is_none_or(|until| !until.is_of_a_person()),
        Action::WaitForText(_) | Action::WaitForSelector(_) => true,
        _ => request.spec.access == Access::Drive,
    }
}

fn name_of(body: &Value) -> Option<&'static str> {
    SPECS.iter().map(|spec| spec.name).find(|name| body["action"] == *name)
}

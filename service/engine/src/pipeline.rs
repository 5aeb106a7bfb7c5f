//! A request's way from its gates to its reply.

use std::sync::Arc;
use std::time::Duration;

use model::{Call, Code, Error, Result};
use protocol::action::SPECS;
use protocol::history::StepKind;
use protocol::{Access, Action, Request};
use serde_json::Value;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use crate::ledger::{Arrival, Entry};
use crate::people::Reason;
use crate::reply::milliseconds;
use crate::step::Step;
use crate::{Context, Engine, Reply};

impl Engine {
    /// Runs an action, whichever door it came through.
    ///
    /// Dropping the future, as a server does when its client leaves, cancels the act.
    pub async fn act(self: &Arc<Self>, context: &Context, body: Value) -> Reply {
        let mut reply = match Request::parse(body.clone(), self.config.limits.max_batch_steps) {
            Ok(request) => self.run_apart(context.clone(), request).await,
            Err(error) => self.refuse_malformed(context, &body, error).await,
        };
        reply.action = name_of(&body);
        reply
    }

    /// Journals an action that its door has turned away.
    pub async fn refuse(&self, context: &Context, body: &Value, error: Error) -> Reply {
        let Ok(request) = Request::parse(body.clone(), self.config.limits.max_batch_steps) else {
            return self.refuse_malformed(context, body, error).await;
        };
        let entry =
            self.ledger.open_action(context, &request, self.target_of(context, &request), Arrival::TurnedAway).await;
        let mut reply = Reply::from(error);
        entry.close(&mut reply).await;
        reply
    }

    async fn refuse_malformed(&self, context: &Context, body: &Value, error: Error) -> Reply {
        self.ledger.refuse(context, StepKind::Action, name_of(body).unwrap_or("unknown"), body, error).await
    }

    /// In a task of its own, so that it can let go of what it holds and finish its step even if its client has left.
    async fn run_apart(self: &Arc<Self>, context: Context, request: Request) -> Reply {
        let (engine, cancel) = (self.clone(), self.stopping.child_token());
        let _cancel_if_dropped = cancel.clone().drop_guard();
        let stoppable =
            can_be_aborted(&request).then(|| self.stoppable(&context, request.spec.name, Reason::Abort, &cancel));
        context.session.note_work();
        self.watchdog.notify_one();
        let run = self.calls.spawn(async move {
            let mut entry = engine
                .ledger
                .open_action(&context, &request, engine.target_of(&context, &request), Arrival::Alone)
                .await;
            let mut reply = engine
                .admit_and_run(&context, &request, &mut entry, cancel)
                .await
                .unwrap_or_else(|error| engine.with_cause(error).into());
            stoppable.into_iter().for_each(|stoppable| stoppable.report(&reply));
            entry.close(&mut reply).await;
            if context.session.is_recorded() && !reply.images.is_empty() {
                // The survey must not keep the reply's pictures counted.
                let context = engine.context_in(context.session, context.caller, context.door);
                tokio::spawn(engine.survey(context));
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
        self.admit(context, request).await?;
        self.check_started()?;
        self.note_first_call(context).await;
        if request.changes_things() {
            entry.check()?;
        }
        let front_on_arrival = if request.access() == Access::Drive { self.app_in_front().await } else { None };
        let whole = Call::new(Duration::from_secs(7 * 86_400), cancel);
        let (mut spent, mut queue_ms) = (Duration::ZERO, None);
        let (_permit, turn) = match request.access() {
            Access::Read | Access::Interrupt => (self.open_stream(&context.caller)?, None),
            Access::Drive => {
                self.check_holder()?;
                let permit = self.queued_acts.take(&context.caller.id)?;
                let limit = Duration::from_millis(self.config.limits.max_queue_wait_ms);
                let unsent = |error: Error| error.also("No input was sent.").detail("sent", false);
                let busy =
                    |_| Code::Busy.error(format!("Other acts kept the machine for {limit:?}. Nothing was sent."));
                spent = self.read_ahead(context, request, &whole).await.map_err(unsent)?;
                let queued = Instant::now();
                let turn =
                    whole.bound("its turn", timeout(limit, self.input.lock())).await.map_err(unsent)?.map_err(busy)?;
                queue_ms = Some(milliseconds(queued.elapsed()));
                (permit, Some(turn))
            }
        };
        if turn.is_some() {
            self.release_what_is_overdue().await;
        }
        let mut step = Step { front_on_arrival, ..Step::new(self, context, request, &whole) };
        step.call = step.call.within(step.call.remaining().saturating_sub(spent));
        let mut reply = if request.is_batch() { step.run_batch(entry).await } else { step.run().await };
        reply.report.timings.queue_ms = queue_ms;
        // The session has found a way on.
        if turn.is_some()
            && reply.error.is_none()
            && self.awaits_help(&context.session.id)
            && self.captcha_in_front().await.is_none()
        {
            self.withdraw_questions(Some(&context.session.id), true).await;
        }
        Ok(reply)
    }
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

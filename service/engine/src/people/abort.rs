//! Stopping what runs, and saying how far it had got.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use model::Control;
use parking_lot::Mutex;
use protocol::history::StepKind;
use protocol::people::{Aborted, Stopped};
use serde_json::json;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use crate::{Context, Engine, Reply};

const REPORT_LIMIT: Duration = Duration::from_secs(2);

/// What stops a call. A takeover stops whatever an abort does.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Reason {
    Abort,
    Takeover,
}

#[derive(Default)]
pub(crate) struct Running(Mutex<Vec<Listed>>, AtomicU64);

struct Listed {
    owner: String,
    stopped_by: Reason,
    cancel: CancellationToken,
    /// Closed once the call is over.
    outcome: watch::Receiver<Aborted>,
}

/// Keeps a call among those that can be stopped.
pub(crate) struct Stoppable(watch::Sender<Aborted>);

impl Stoppable {
    pub fn report(self, reply: &Reply) {
        let (report, last_step) = (&reply.report, reply.report.steps.as_ref().and_then(|steps| steps.last()));
        let typed = report.typed.or(last_step.and_then(|step| step.typed));
        self.0.send_modify(|outcome| {
            (outcome.sent, outcome.typed, outcome.completed) = (Some(reply.has_acted()), typed, report.completed)
        });
    }
}

impl Engine {
    pub(crate) fn stoppable(
        &self,
        context: &Context,
        action: &'static str,
        stopped_by: Reason,
        cancel: &CancellationToken,
    ) -> Stoppable {
        let (sender, outcome) =
            watch::channel(Aborted { action, session: Some(context.session.id.clone()), ..Aborted::default() });
        let mut running = self.people.running.0.lock();
        running.retain(|listed| listed.outcome.has_changed().is_ok());
        running.push(Listed { owner: context.caller.id.clone(), stopped_by, cancel: cancel.clone(), outcome });
        Stoppable(sender)
    }

    /// How often acts were stopped. A series of calls that sees it change must not go on.
    pub fn stops(&self) -> u64 {
        self.people.running.1.load(SeqCst)
    }

    pub async fn abort(&self, context: &Context) -> Stopped {
        let stopped = self.stop(context, Reason::Abort).await;
        self.ledger.open(context, StepKind::Person, "abort", json!({})).await.close_with(Ok(json!(stopped))).await;
        stopped
    }

    pub(crate) async fn stop(&self, context: &Context, reason: Reason) -> Stopped {
        self.people.running.1.fetch_add(1, SeqCst);
        let is_meant = |listed: &mut Listed| listed.stopped_by <= reason && listed.outcome.has_changed().is_ok();
        let calls: Vec<_> = self.people.running.0.lock().extract_if(.., is_meant).collect();
        // The queued ones first, so that none of them gets a turn.
        calls.iter().rev().for_each(|listed| listed.cancel.cancel());
        let (until, mut aborted) = (Instant::now() + REPORT_LIMIT, Vec::new());
        for mut listed in calls {
            let has_ended = timeout_at(until, listed.outcome.changed()).await.is_ok();
            let mut outcome = listed.outcome.borrow().clone();
            // Commands and replays report nothing, and are under way as soon as they are listed.
            outcome.sent = outcome.sent.or(has_ended.then_some(true));
            outcome.session.take_if(|_| context.caller.confined_to().is_some_and(|own| own != listed.owner));
            aborted.push(outcome);
        }
        Stopped { aborted, released: self.release(|_, _| true).await.iter().map(Control::to_string).collect() }
    }
}

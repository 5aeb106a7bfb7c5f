//! Stopping the calls that run, and saying how far they had got.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use parking_lot::Mutex;
use protocol::Caller;
use protocol::people::Aborted;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use crate::context::Context;
use crate::reply::Reply;

const REPORT_LIMIT: Duration = Duration::from_secs(2);

/// What stops a call. A takeover stops whatever an abort does.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum StopReason {
    Abort,
    Takeover,
}

#[derive(Default)]
pub struct RunningCalls {
    /// Oldest first.
    listed: Mutex<Vec<Listed>>,
    stops: AtomicU64,
}

struct Listed {
    owner: String,
    stopped_by: StopReason,
    cancel: CancellationToken,
    /// Closed once the call is over.
    outcome: watch::Receiver<Aborted>,
}

/// Keeps a call among those that can be stopped, until it is dropped.
pub struct RunningCall(watch::Sender<Aborted>);

impl Listed {
    fn is_running(&self) -> bool {
        self.outcome.has_changed().is_ok()
    }
}

impl RunningCall {
    pub(crate) fn report(self, reply: &Reply) {
        let last_step = reply.report.steps.as_ref().and_then(|steps| steps.last());
        self.0.send_modify(|outcome| {
            outcome.sent = Some(reply.has_acted());
            outcome.typed = reply.report.typed.or(last_step.and_then(|step| step.typed));
            outcome.completed = reply.report.completed;
        });
    }
}

impl RunningCalls {
    pub fn add(
        &self,
        context: &Context,
        action: &'static str,
        stopped_by: StopReason,
        cancel: &CancellationToken,
    ) -> RunningCall {
        let session = Some(context.session.id().into());
        let (sender, outcome) = watch::channel(Aborted { action, session, ..Aborted::default() });
        let mut listed = self.listed.lock();
        listed.retain(Listed::is_running);
        listed.push(Listed { owner: context.caller.id.clone(), stopped_by, cancel: cancel.clone(), outcome });
        RunningCall(sender)
    }

    /// How often calls were stopped. A series of calls that sees it change must not go on.
    pub fn stops(&self) -> u64 {
        self.stops.load(SeqCst)
    }

    /// Returns the stopped calls, as far as `caller` may know of them.
    pub(crate) async fn stop(&self, caller: &Caller, reason: StopReason) -> Vec<Aborted> {
        self.stops.fetch_add(1, SeqCst);
        let is_meant = |listed: &mut Listed| listed.stopped_by <= reason && listed.is_running();
        let calls: Vec<_> = self.listed.lock().extract_if(.., is_meant).collect();
        // The queued ones first, so that none of them gets a turn.
        calls.iter().rev().for_each(|listed| listed.cancel.cancel());
        let until = Instant::now() + REPORT_LIMIT;
        let mut aborted = Vec::new();
        for mut listed in calls {
            let has_ended = timeout_at(until, listed.outcome.changed()).await.is_ok();
            let mut outcome = listed.outcome.borrow().clone();
            // Commands and replays report nothing, and are under way as soon as they are listed.
            outcome.sent = outcome.sent.or(has_ended.then_some(true));
            outcome.session.take_if(|_| caller.confined_to().is_some_and(|own| own != listed.owner));
            aborted.push(outcome);
        }
        aborted
    }
}

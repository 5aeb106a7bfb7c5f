//! Steps that run under one hold of the input lock.

use std::time::Duration;

use model::text::counted;
use model::{Call, Code, Control, Result, Target};
use policy::rules::App;
use protocol::history::Door;
use protocol::report::Report;
use protocol::{Access, Action, in_step};
use tokio::time::Instant;

use super::step::run_step;
use crate::actions;
use crate::journal::{Arrival, Entry};
use crate::read::evidence::note_end;
use crate::read::{Output, ReadContext, preflight};
use crate::reply::{Reply, milliseconds};

/// The picture at the end gets this long, even if the batch has used up its time.
const MIN_PICTURE_TIME: Duration = Duration::from_secs(2);
const MAX_PICTURE_TIME: Duration = Duration::from_secs(10);

/// One step's reply, as a part of the batch's.
struct StepReply {
    number: usize,
    action: &'static str,
    took: Duration,
    reply: Reply,
}

impl Output for StepReply {
    fn write(self, batch: &mut Reply) {
        let Self { number, action, took, mut reply } = self;
        let failed = if reply.error.is_some() { "Failed. " } else { "" };
        let account = format!("{failed}{}", reply.account().join("\n"));
        batch.say(format!("{number}. {action}: {}", account.trim_end()));
        batch.images.append(&mut reply.images);
        let mut report = Report { ok: reply.error.is_none(), error: reply.error, action: Some(action), ..reply.report };
        report.duration_ms = Some(milliseconds(took));
        report.timings.total_ms = milliseconds(took);
        // What an earlier step saw no longer holds once time has been waited out.
        let earlier = batch.report.after.take().filter(|_| report.front_window_changed.is_none());
        batch.report.after = report.after.clone().or(earlier);
        batch.report.steps.get_or_insert_default().push(report);
    }
}

pub(super) async fn run_batch(mut batch: ReadContext<'_>, entry: &mut Entry, front_on_arrival: Option<App>) -> Reply {
    let ReadContext { services, request, .. } = batch;
    let started = Instant::now();
    let mut last_target = batch.target();
    let outcome = match preflight::call_for_help_if_asked(&mut batch).await {
        Ok(()) => run_steps(&mut batch, entry, front_on_arrival, &mut last_target).await,
        Err(error) => Err(error.detail("sent", false)),
    };
    if request.access() != Access::Read {
        let lets_keys_go = !services.config.hold_keys_across_calls;
        let is_released = |control| outcome.is_err() || (lets_keys_go && matches!(control, Control::Key(_)));
        services.held.release(|control, pressed| pressed >= started && is_released(control)).await;
    }
    let mut batch = batch.into_aside();
    // Over MCP a failure has only text.
    if !outcome.as_ref().is_err_and(|error| error.code == Code::Aborted || batch.context.door == Door::Mcp) {
        batch.set_target(request.common.target.unwrap_or(last_target));
        batch.call = Call::detached(batch.call.remaining().clamp(MIN_PICTURE_TIME, MAX_PICTURE_TIME));
        actions::capture_if_asked(&mut batch, None).await;
    }
    note_end(&mut batch).await;
    let mut reply = batch.into_reply();
    reply.report.completed = Some(reply.report.steps.get_or_insert_default().iter().filter(|step| step.ok).count());
    reply.error = outcome.err();
    reply
}

/// Stops at the first failure. `last_target` follows the steps that have a place.
async fn run_steps(
    batch: &mut ReadContext<'_>,
    entry: &mut Entry,
    mut front_on_arrival: Option<App>,
    last_target: &mut Target,
) -> Result<()> {
    let ReadContext { services, context, request, .. } = *batch;
    for (index, step) in request.steps.iter().enumerate() {
        let started = Instant::now();
        let read = ReadContext::new(services, context, step, &batch.call);
        if !matches!(step.action, Action::Wait(_)) {
            *last_target = read.target();
        }
        let own_entry = services.journal.open_action(context, step, read.target(), Arrival::InBatch(entry)).await;
        let mut reply = match own_entry.admit(step) {
            Ok(journalled) => run_step(read, journalled, front_on_arrival.take()).await,
            Err(error) => error.into(),
        };
        entry.restate_step(index, own_entry.close(&mut reply).await);
        let error = reply.error.clone();
        batch.attach(StepReply { number: index + 1, action: step.spec.name, took: started.elapsed(), reply });
        if let Some(error) = error {
            let done = format!("{} had been done before it, and nothing was undone.", counted(index, "step"));
            return Err(in_step(index, error).also(done).detail("completed", index));
        }
    }
    Ok(())
}

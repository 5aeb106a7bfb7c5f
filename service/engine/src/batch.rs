//! Steps that run under one hold of the input lock.

use std::time::{Duration, Instant};

use model::text::counted;
use model::{Call, Code, Control};
use protocol::{Access, in_step};

use crate::Reply;
use crate::ledger::{Arrival, Entry};
use crate::reply::milliseconds;
use crate::step::Step;

/// For the picture of a batch that has used up its time.
const LAST_PICTURE: Duration = Duration::from_secs(2);

impl Step<'_> {
    pub(crate) async fn run_batch(mut self, entry: &mut Entry) -> Reply {
        let (started, request, mut reports) = (Instant::now(), self.request, Vec::new());
        let mut last_target = self.target;
        self.reply.error = self.call_for_help_if_asked().await.err().map(|error| error.detail("sent", false));
        let steps = if self.reply.error.is_some() { &[][..] } else { &request.steps };
        for (index, request) in steps.iter().enumerate() {
            let (step, step_started) = (Step::new(self.engine, self.context, request, &self.call), Instant::now());
            let step = Step { front_on_arrival: self.front_on_arrival.take(), ..step };
            last_target = if matches!(request.action, protocol::Action::Wait(_)) { last_target } else { step.target };
            let own_entry =
                self.engine.ledger.open_action(self.context, request, step.target, Arrival::InBatch(entry)).await;
            let mut reply = match own_entry.check() {
                Err(error) if request.changes_things() => error.into(),
                _ => step.run().await,
            };
            entry.restate_step(index, own_entry.close(&mut reply).await);
            let account = reply.account().join("\n");
            let account = if reply.error.is_some() { format!("Failed. {account}") } else { account };
            self.reply.say(format!("{}. {}: {}", index + 1, request.spec.name, account.trim_end()));
            self.reply.images.append(&mut reply.images);
            let took = milliseconds(step_started.elapsed());
            let report = &mut reply.report;
            (report.action, report.duration_ms, report.timings.total_ms) = (Some(request.spec.name), Some(took), took);
            (report.ok, report.error) = (reply.error.is_none(), reply.error.clone());
            // What an earlier step saw no longer holds once time has been waited out.
            let earlier = self.reply.report.after.take().filter(|_| report.front_window_changed.is_none());
            self.reply.report.after = report.after.clone().or(earlier);
            reports.push(reply.report);
            if let Some(error) = reply.error {
                let done = format!("{} had been done before it, and nothing was undone.", counted(index, "step"));
                self.reply.error = Some(in_step(index, error).also(done).detail("completed", index));
                break;
            }
        }
        let (failed, keeps_keys) = (self.reply.error.is_some(), self.engine.config.hold_keys_across_calls);
        if request.access() != Access::Read {
            let is_released = |control| failed || (matches!(control, Control::Key(_)) && !keeps_keys);
            self.engine.release(|control, pressed| pressed >= started && is_released(control)).await;
        }
        self.reply.report.completed = Some(reports.len().saturating_sub(failed.into()));
        self.reply.report.steps = Some(reports);
        if self.reply.error.as_ref().is_none_or(|error| error.code != Code::Aborted) {
            self.target = request.common.target.unwrap_or(last_target);
            self.call = Call::detached(self.call.remaining().clamp(LAST_PICTURE, 5 * LAST_PICTURE));
            self.capture_if_asked().await;
        }
        self.note_outcome().await;
        self.reply
    }
}

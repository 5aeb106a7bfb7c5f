//! One call's deadline, cancellation and record of what it has sent.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::{Code, Error, Result};

/// How the message of a cancelled call begins.
pub const CANCELLED: &str = "The call was cancelled.";

#[derive(Clone, Debug)]
pub struct Call {
    deadline: Instant,
    patient_until: Option<Instant>,
    cancel: CancellationToken,
    progress: Arc<Progress>,
}

#[derive(Debug, Default)]
struct Progress {
    sends: AtomicUsize,
    typed: AtomicUsize,
}

impl Call {
    pub fn new(limit: Duration, cancel: CancellationToken) -> Self {
        Self { deadline: Instant::now() + limit, patient_until: None, cancel, progress: Arc::default() }
    }

    /// For clean-up and housekeeping, which no client can cancel.
    pub fn detached(limit: Duration) -> Self {
        Self::new(limit, CancellationToken::new())
    }

    /// The same call, with no more than `limit` left.
    pub fn within(&self, limit: Duration) -> Self {
        Self { deadline: self.deadline.min(Instant::now() + limit), ..self.clone() }
    }

    /// The same call, which bears with a busy application until then.
    pub fn patient_until(&self, until: Instant) -> Self {
        Self { patient_until: Some(until), ..self.clone() }
    }

    /// How long an application may leave a question unanswered: `usual`, or what is left of this call's patience.
    pub fn patience(&self, usual: Duration) -> Duration {
        self.patient_until.map_or(usual, |until| usual.max(until.saturating_duration_since(Instant::now())))
    }

    /// A batch step: bounded by this call, with a record of its own.
    pub fn step(&self, limit: Duration) -> Self {
        Self { progress: Arc::default(), ..self.within(limit) }
    }

    pub fn remaining(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Fails if the call is over. `awaited` completes "waiting for …".
    pub fn check(&self, awaited: &str) -> Result<()> {
        if self.cancel.is_cancelled() {
            Err(aborted())
        } else if self.remaining().is_zero() {
            Err(timed_out(awaited))
        } else {
            Ok(())
        }
    }

    /// Runs `work` until the call is over. `awaited` completes "waiting for …".
    pub async fn bound<T>(&self, awaited: &str, work: impl Future<Output = T>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(aborted()),
            value = work => Ok(value),
            () = sleep_until(self.deadline) => Err(timed_out(awaited)),
        }
    }

    pub async fn pause(&self, duration: Duration) -> Result<()> {
        if duration.is_zero() {
            return Ok(());
        }
        self.bound("a pause to end", sleep(duration)).await
    }

    /// Drivers count each input or change as it leaves, since it may take effect even if no answer comes.
    pub fn note_sent(&self) {
        self.progress.sends.fetch_add(1, Relaxed);
    }

    pub fn note_typed(&self, characters: usize) {
        self.progress.typed.fetch_add(characters, Relaxed);
    }

    /// How many times a driver has sent something for it.
    pub fn sends(&self) -> usize {
        self.progress.sends.load(Relaxed)
    }

    pub fn has_sent(&self) -> bool {
        self.sends() > 0
    }

    pub fn typed(&self) -> usize {
        self.progress.typed.load(Relaxed)
    }
}

fn aborted() -> Error {
    Code::Aborted.error(CANCELLED)
}

fn timed_out(awaited: &str) -> Error {
    Code::Timeout.error(format!("Timed out waiting for {awaited}."))
}

//! What the desktop and a browser tab have in common.

use std::pin::Pin;
use std::time::Duration;

use async_trait::async_trait;

use super::Authorized;
use crate::{Arrival, Call, Held, Input, Notice, Point, Result, Size};

/// Somewhere that takes real input.
#[async_trait]
pub trait Surface: Send + Sync {
    /// The screen's or viewport's size, in unscaled pixels.
    async fn size(&self, call: &Call) -> Result<Size>;

    async fn pointer(&self, call: &Call) -> Result<Point>;

    /// Injects `inputs` in order, without pauses.
    async fn send(&self, call: &Authorized, inputs: &[Input]) -> Result<()>;

    /// Enters exactly `text` in bursts, counting it on `call` as it goes. It stops if `between_bursts` fails.
    async fn type_text(&self, call: &Authorized, text: &[char], between_bursts: &dyn Checkpoint) -> Result<()>;

    /// Waits, within reason, until the application has read the input sent so far.
    async fn catch_up(&self, call: &Call) -> Result<()>;

    fn held(&self) -> &Held;

    /// Starts to observe the effect of input that is about to go to `near`, or else to the focus.
    async fn watch(&self, call: &Call, near: Option<Point>) -> Result<Box<dyn Watch>>;

    /// Starts to listen at once. The future ends when anything changes, or after `limit`.
    fn next_change(&self, limit: Duration) -> Pin<Box<dyn Future<Output = ()> + Send>>;
}

/// Says whether long input may go on. `()` always lets it.
#[async_trait]
pub trait Checkpoint: Sync {
    async fn check(&self) -> Result<()>;
}

#[async_trait]
impl Checkpoint for () {
    async fn check(&self) -> Result<()> {
        Ok(())
    }
}

/// Follows input from before it is sent. `()` observes nothing.
#[async_trait]
pub trait ArrivalCheck: Send + Sync {
    /// For when all of the input has been sent.
    async fn finish(self: Box<Self>, call: &Call) -> Arrival;
}

#[async_trait]
impl ArrivalCheck for () {
    async fn finish(self: Box<Self>, _: &Call) -> Arrival {
        Arrival::Unobserved
    }
}

#[async_trait]
pub trait Watch: Send + Sync {
    /// Waits until the input has been read and the area is still.
    async fn settle(self: Box<Self>, call: &Call, limits: SettleLimits) -> Settled;
}

#[derive(Clone, Copy, Debug)]
pub struct SettleLimits {
    pub limit: Duration,
    /// How long a page that the act asked for may take to arrive, on top of `limit`.
    pub for_a_page: Duration,
    /// Whether to wait for handlers on a short timer even after a first change, which they may undo.
    pub awaits_timers: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Settled {
    pub changed: bool,
    pub settled: bool,
    pub notices: Vec<Notice>,
}

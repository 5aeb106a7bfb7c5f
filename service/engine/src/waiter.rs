//! The one wait loop: look, and if that is not enough, wait for the screen or page to change and look again.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use model::driver::Screen;
use model::{Call, Result, Stack};
use tokio::time::{Instant, sleep, timeout_at};

use crate::surface::AnySurface;

/// Some changes come with no event, so a wait looks again after this long anyway.
const MAX_RECHECK: Duration = Duration::from_millis(100);
/// Keeps a wait from spinning on something that never stops changing.
const MIN_RECHECK: Duration = Duration::from_millis(10);
/// Listing the windows costs far less than reading a tree.
const MIN_WINDOWS_RECHECK: Duration = Duration::from_millis(2);
/// Left of the call's time for saying what a wait was held up by.
const TIME_FOR_THE_REPORT: Duration = Duration::from_millis(150);

/// When a wait of `limit` that starts now has to give up.
pub(crate) fn give_up_at(call: &Call, limit: Duration) -> Instant {
    Instant::now() + limit.min(call.remaining().saturating_sub(TIME_FOR_THE_REPORT))
}

pub(crate) struct Waiter {
    call: Call,
    surface: AnySurface,
    started: Instant,
    until: Instant,
    min_recheck: Duration,
    /// Listens from before the latest look, so that a change during that look is not missed.
    change: Option<Pin<Box<dyn Future<Output = ()> + Send>>>,
}

impl Waiter {
    pub fn new(call: &Call, surface: AnySurface, limit: Duration) -> Self {
        let until = give_up_at(call, limit);
        Self { call: call.clone(), surface, started: Instant::now(), until, min_recheck: MIN_RECHECK, change: None }
    }

    pub fn is_over(&self) -> bool {
        Instant::now() >= self.until
    }

    pub fn waited_ms(&self) -> u128 {
        self.started.elapsed().as_millis()
    }

    /// Waits until another look is worthwhile. False if the time is up.
    pub async fn again(&mut self) -> Result<bool> {
        if self.is_over() {
            return Ok(false);
        }
        self.next_change().await.map(|()| true)
    }

    /// The first call returns at once: the first look usually succeeds, and listening costs a pass over the page.
    pub async fn next_change(&mut self) -> Result<()> {
        if let Some(change) = self.change.take() {
            let pause = sleep(self.min_recheck);
            self.call.bound("a change", timeout_at(self.until, async { tokio::join!(change, pause) })).await?.ok();
        }
        self.change = Some(self.surface.next_change(MAX_RECHECK));
        Ok(())
    }
}

/// Looks at the windows until `found` gives something. `None` if `limit` or the call's time is up first.
pub(crate) async fn await_windows<T>(
    call: &Call,
    screen: &Arc<dyn Screen>,
    limit: Duration,
    mut found: impl FnMut(&Stack) -> Option<T>,
) -> Result<Option<T>> {
    let mut waiter = Waiter::new(call, AnySurface::Desktop(screen.clone()), limit);
    waiter.min_recheck = MIN_WINDOWS_RECHECK;
    loop {
        let value = found(&screen.stack(call).await?);
        if value.is_some() || !waiter.again().await? {
            return Ok(value);
        }
    }
}

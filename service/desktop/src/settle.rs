//! Waiting, after input, until the application has read it and has stopped drawing.

use std::time::Duration;

use async_trait::async_trait;
use model::driver::{SettleLimits, Settled, Watch};
use model::{Call, Point, Rect, Result, Stack, Window};
use tokio::time::{Instant, sleep_until};

use crate::Screen;

/// Two frames at 60 Hz.
const STILL: Duration = Duration::from_millis(34);
/// How long to wait for a first sign of life: a browser paints in another process, well after it has read the input.
const FIRST_SIGN: Duration = Duration::from_millis(100);
/// Drawing further than this from the pointer doesn't hold an act up.
const NEARBY: i32 = 400;
const LAST_LOOK: Duration = Duration::from_secs(1);

pub(crate) struct ScreenWatch {
    screen: Screen,
    started: Instant,
    before: Stack,
    receiver: Option<Window>,
    /// What is compared: the receiving window, or the whole screen.
    compared: Rect,
    fingerprint: u64,
    /// What has to be still.
    near: Rect,
}

impl ScreenWatch {
    /// Watches the window `xid`, else the one under `point`, else the one with the focus.
    pub async fn start(screen: Screen, call: &Call, point: Option<Point>, xid: Option<u32>) -> Result<Self> {
        let before = screen.stack(call).await?;
        let usual = || point.map_or_else(|| before.focused(), |point| before.at(point));
        let receiver = xid.and_then(|xid| before.window(xid)).or_else(usual).cloned();
        let whole = Rect::from(before.size);
        let window = receiver.as_ref().filter(|_| before.popups.is_empty());
        let compared = window.and_then(|window| window.bounds.intersection(whole)).unwrap_or(whole);
        let near = point.and_then(|point| Rect::around(point, NEARBY).intersection(compared)).unwrap_or(compared);
        let fingerprint = screen.fingerprint(call, compared).await?;
        Ok(Self { screen, started: Instant::now(), before, receiver, compared, fingerprint, near })
    }

    async fn wait_until_still(&self, call: &Call, awaits_timers: bool) -> Result<()> {
        self.screen.let_clicks_arrive(call).await?;
        self.screen.sync_with_manager(call).await?;
        if let Some(receiver) = &self.receiver {
            self.screen.ping(call, receiver).await?;
        }
        let mut read = Instant::now();
        let mut areas = vec![self.near];
        let mut windows_seen = self.started;
        let mut activity = self.screen.0.activity.clone();
        let mut confirmed = None;
        loop {
            let (windows_changed, drawn) = {
                let activity = activity.borrow_and_update();
                (activity.windows_changed, activity.last_drawn_in(&areas))
            };
            if windows_changed > windows_seen {
                // A dialog or menu that opened has to be drawn too, wherever it is.
                windows_seen = windows_changed;
                let now = self.screen.stack(call).await?;
                areas = [vec![self.near], now.new_since(&self.before)].concat();
                if let Some(focused) = now.focused() {
                    self.screen.ping(call, focused).await?;
                }
                read = Instant::now();
                continue;
            }
            let still_at = match drawn.filter(|drawn| *drawn > self.started) {
                Some(drawn) if awaits_timers => (drawn + STILL).max(read + FIRST_SIGN),
                Some(drawn) => drawn.max(read) + STILL,
                None => read + FIRST_SIGN,
            };
            if Instant::now() >= still_at {
                // On a busy machine, an application that has not had its turn looks still too.
                match self.receiver.as_ref().filter(|_| confirmed != Some(still_at)) {
                    Some(receiver) => self.screen.ping(call, receiver).await?,
                    None => return Ok(()),
                };
                // So does a window manager that has yet to show a new dialog.
                self.screen.sync_with_manager(call).await?;
                confirmed = Some(still_at);
                continue;
            }
            let event_or_time = async {
                tokio::select! {
                    Ok(()) = activity.changed() => {}
                    () = sleep_until(still_at) => {}
                }
            };
            call.bound("the screen to be still", event_or_time).await?;
            call.check("the screen to be still")?;
        }
    }

    async fn has_changed(&self, call: &Call) -> Result<bool> {
        Ok(!self.screen.stack(call).await?.looks_like(&self.before)
            || self.screen.fingerprint(call, self.compared).await? != self.fingerprint)
    }
}

#[async_trait]
impl Watch for ScreenWatch {
    async fn settle(self: Box<Self>, call: &Call, limits: SettleLimits) -> Settled {
        let settled = self.wait_until_still(&call.within(limits.limit), limits.awaits_timers).await.is_ok();
        let changed = self.has_changed(&Call::detached(LAST_LOOK)).await.unwrap_or(false);
        Settled { settled, changed, notices: Vec::new() }
    }
}

//! Letting go of keys and buttons, so that nothing stays down.

use std::sync::Arc;
use std::time::{Duration, Instant};

use model::{Call, Control, Input};

use crate::step::Stage;
use crate::{Context, Engine};

const RELEASE_LIMIT: Duration = Duration::from_millis(500);
/// A vendor's longest hold, and time for it to let go by itself.
const LONG_HOLD_MS: u64 = protocol::vendors::LONGEST_PAUSE_MS + 5000;

/// The presses of the model vendors' tools, by their times.
#[derive(Default)]
pub(crate) struct LongHolds {
    earlier: Vec<Instant>,
    since: Option<Instant>,
}

impl LongHolds {
    fn has(&self, pressed: Instant) -> bool {
        self.earlier.contains(&pressed) || self.since.is_some_and(|since| pressed >= since)
    }
}

impl Engine {
    fn stages(&self) -> Vec<Stage> {
        let tabs = self.chromium.running().map(|browser| browser.open_tabs()).unwrap_or_default();
        self.desktop.current().map(Stage::Desktop).into_iter().chain(tabs.into_iter().map(Stage::Page)).collect()
    }

    /// Lets go, on both targets, of what `is_due` picks by when it was pressed. Returns what that was.
    pub(crate) async fn release(&self, is_due: impl Fn(Control, Instant) -> bool) -> Vec<Control> {
        let mut released = Vec::new();
        for stage in self.stages() {
            let held = stage.surface().held().controls().into_iter().rev();
            let due: Vec<_> = held.filter(|(control, pressed)| is_due(*control, *pressed)).collect();
            if !due.is_empty() {
                let inputs: Vec<_> = due.iter().map(|(control, _)| Input::Up(*control)).collect();
                stage.surface().send(&Call::detached(RELEASE_LIMIT), &inputs).await.ok();
                let still_held = stage.surface().held().controls();
                for (control, pressed) in due {
                    if !still_held.contains(&(control, pressed)) {
                        released.push(control);
                    } else if !self.is_overdue(pressed) {
                        self.overdue.lock().push(pressed);
                        self.something_pressed.notify_one();
                    }
                }
            }
        }
        released
    }

    fn is_overdue(&self, pressed: Instant) -> bool {
        self.overdue.lock().contains(&pressed)
    }

    /// Call it before an act, which must not inherit the keys of a failed one.
    pub(crate) async fn release_what_is_overdue(&self) {
        if !self.overdue.lock().is_empty() {
            self.release(|_, pressed| self.is_overdue(pressed)).await;
            let presses = self.presses();
            self.overdue.lock().retain(|pressed| presses.contains(pressed));
        }
    }

    /// When each thing that is down was pressed.
    fn presses(&self) -> Vec<Instant> {
        self.stages().iter().flat_map(|stage| stage.surface().held().controls()).map(|(_, pressed)| pressed).collect()
    }

    /// Call it as an act starts. Acts take turns, so all presses until the next call are this one's.
    pub(crate) fn note_who_presses(&self, context: &Context) {
        let (mut earlier, mut long_holds) = (self.presses(), self.long_holds.lock());
        earlier.retain(|pressed| long_holds.has(*pressed));
        *long_holds = LongHolds { earlier, since: context.is_vendors().then(Instant::now) };
    }

    fn end_of_hold(&self, pressed: Instant) -> Instant {
        if self.is_overdue(pressed) {
            return pressed;
        }
        let least_ms = if self.long_holds.lock().has(pressed) { LONG_HOLD_MS } else { 0 };
        pressed + Duration::from_millis(self.config.limits.max_hold_ms.max(least_ms))
    }

    pub(crate) async fn release_what_is_held_too_long(self: Arc<Self>) {
        loop {
            match self.presses().into_iter().map(|pressed| self.end_of_hold(pressed)).min() {
                None => self.something_pressed.notified().await,
                Some(end) => {
                    // A later press may be due sooner.
                    let left = end.saturating_duration_since(Instant::now()).max(Duration::from_millis(10));
                    tokio::time::timeout(left, self.something_pressed.notified()).await.ok();
                    self.release(|_, pressed| self.end_of_hold(pressed) <= Instant::now()).await;
                }
            }
        }
    }
}

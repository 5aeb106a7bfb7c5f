//! Letting go of keys and buttons, so that nothing stays down.

use std::time::Duration;

use model::driver::Authorized;
use model::{Call, Control, Input};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};

use crate::config::Drivers;
use crate::context::Context;
use crate::surface::AnySurface;

const RELEASE_LIMIT: Duration = Duration::from_millis(500);
/// A vendor's longest hold, and time for it to let go by itself.
const MAX_VENDOR_HOLD: Duration = Duration::from_millis(protocol::vendors::MAX_PAUSE_MS + 5000);
const MIN_RECHECK: Duration = Duration::from_millis(10);

/// What is down, on both targets. A press is known by its time.
pub struct HeldInput {
    drivers: Drivers,
    max_hold: Duration,
    vendor_presses: Mutex<VendorPresses>,
    /// The presses that a frozen or slow X server has not yet let us end.
    overdue: Mutex<Vec<Instant>>,
    something_pressed: Notify,
}

/// The presses of the model vendors' tools.
#[derive(Default)]
struct VendorPresses {
    earlier: Vec<Instant>,
    /// When the latest act began, if it was a vendor's.
    since: Option<Instant>,
}

impl VendorPresses {
    fn has(&self, pressed: Instant) -> bool {
        self.earlier.contains(&pressed) || self.since.is_some_and(|since| pressed >= since)
    }
}

impl HeldInput {
    pub(crate) fn new(drivers: Drivers, max_hold: Duration) -> Self {
        let (vendor_presses, overdue, something_pressed) = Default::default();
        Self { drivers, max_hold, vendor_presses, overdue, something_pressed }
    }

    fn surfaces(&self) -> Vec<AnySurface> {
        let screen = self.drivers.desktop.current_screen().map(AnySurface::Desktop);
        let tabs = self.drivers.browser.running().map(|browser| browser.open_tabs()).unwrap_or_default();
        screen.into_iter().chain(tabs.into_iter().map(AnySurface::Page)).collect()
    }

    /// Returns what was let go.
    pub async fn release_all(&self) -> Vec<Control> {
        self.release(|_, _| true).await
    }

    /// Lets go of what `is_due` picks by when it was pressed. Returns what was let go.
    pub(crate) async fn release(&self, is_due: impl Fn(Control, Instant) -> bool) -> Vec<Control> {
        let mut released = Vec::new();
        for surface in self.surfaces() {
            let held = surface.held().controls().into_iter().rev();
            let due: Vec<_> = held.filter(|(control, pressed)| is_due(*control, *pressed)).collect();
            if due.is_empty() {
                continue;
            }
            let inputs: Vec<_> = due.iter().map(|(control, _)| Input::Up(*control)).collect();
            #[expect(clippy::disallowed_methods, reason = "letting go is always allowed")]
            surface.send(&Authorized::assume(Call::detached(RELEASE_LIMIT)), &inputs).await.ok();
            let still_held = surface.held().controls();
            for (control, pressed) in due {
                if !still_held.contains(&(control, pressed)) {
                    released.push(control);
                } else if !self.is_overdue(pressed) {
                    self.overdue.lock().push(pressed);
                    self.something_pressed.notify_one();
                }
            }
        }
        released
    }

    fn is_overdue(&self, pressed: Instant) -> bool {
        self.overdue.lock().contains(&pressed)
    }

    fn presses(&self) -> Vec<Instant> {
        self.surfaces().iter().flat_map(|surface| surface.held().controls()).map(|(_, pressed)| pressed).collect()
    }

    /// Gives the keyboard and the pointer to the call that has got the input lock, free of a failed call's keys.
    pub(crate) async fn hand_to(&self, context: &Context) {
        if !self.overdue.lock().is_empty() {
            self.release(|_, pressed| self.is_overdue(pressed)).await;
        }
        let mut presses = self.presses();
        self.overdue.lock().retain(|pressed| presses.contains(pressed));
        let mut vendor_presses = self.vendor_presses.lock();
        presses.retain(|pressed| vendor_presses.has(*pressed));
        *vendor_presses = VendorPresses { earlier: presses, since: context.is_vendor_call().then(Instant::now) };
    }

    pub(crate) fn note_possible_press(&self) {
        self.something_pressed.notify_one();
    }

    fn end_of_hold(&self, pressed: Instant) -> Instant {
        if self.is_overdue(pressed) {
            pressed
        } else if self.vendor_presses.lock().has(pressed) {
            pressed + self.max_hold.max(MAX_VENDOR_HOLD)
        } else {
            pressed + self.max_hold
        }
    }

    /// Never returns.
    pub(crate) async fn release_what_is_held_too_long(&self) {
        loop {
            let Some(end) = self.presses().into_iter().map(|pressed| self.end_of_hold(pressed)).min() else {
                self.something_pressed.notified().await;
                continue;
            };
            // A later press may be due sooner.
            let left = end.saturating_duration_since(Instant::now()).max(MIN_RECHECK);
            timeout(left, self.something_pressed.notified()).await.ok();
            self.release(|_, pressed| self.end_of_hold(pressed) <= Instant::now()).await;
        }
    }
}

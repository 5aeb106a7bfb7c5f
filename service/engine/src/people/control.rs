//! Who holds the machine, and giving way to a person who types or moves the pointer without having taken control.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use model::{ActivityLog, ActivityPause, Call, Code, Error, Point, Result};
use parking_lot::Mutex;
use policy::presence::Presence;
use protocol::people::{self, Holder};
use tokio::sync::watch;
use tokio::time::Instant;

use crate::waiter::give_up_at;

/// How long an act waits for a person to stop typing.
const MAX_WAIT: Duration = Duration::from_secs(3);

pub struct Control {
    state: watch::Sender<people::Control>,
    presence: Mutex<Presence>,
    activity: Arc<ActivityLog>,
    /// What a person does is not stored, so neither is what pages report of it.
    activity_pause: Mutex<Option<ActivityPause>>,
    has_had_desktop_input: AtomicBool,
}

fn is_typing() -> Error {
    Code::HumanActive
        .error("A person is typing or clicking.")
        .remedy("Wait a few seconds, look again, then repeat it.")
        .detail("cause", "typing")
}

impl Control {
    pub(crate) fn new(activity: Arc<ActivityLog>) -> Self {
        Self {
            state: watch::Sender::default(),
            presence: Mutex::default(),
            activity,
            activity_pause: Mutex::default(),
            has_had_desktop_input: false.into(),
        }
    }

    pub(crate) fn note_desktop_input(&self) {
        self.has_had_desktop_input.store(true, Relaxed);
    }

    /// Whether an agent or a person may have worked on the desktop since this was last asked.
    pub fn take_desktop_input(&self) -> bool {
        self.has_had_desktop_input.swap(false, Relaxed)
    }

    pub fn subscribe(&self) -> watch::Receiver<people::Control> {
        self.state.subscribe()
    }

    pub fn holder(&self) -> Holder {
        self.state.borrow().holder
    }

    pub fn check_holder(&self) -> Result<()> {
        match self.holder() {
            Holder::Agent => Ok(()),
            Holder::Human => {
                Err(Code::HumanActive.error("A person has control of the machine.").detail("holder", Holder::Human))
            }
        }
    }

    /// Returns what it was before. `store` runs under the same lock, so a stored copy never disagrees.
    pub fn replace(&self, mut control: people::Control, store: impl FnOnce(&people::Control)) -> people::Control {
        self.state.send_modify(|current| {
            store(&control);
            let is_taken = control.holder == Holder::Human;
            *self.activity_pause.lock() = is_taken.then(|| self.activity.pause());
            self.has_had_desktop_input.fetch_or(is_taken, Relaxed);
            std::mem::swap(current, &mut control);
        });
        control
    }

    pub fn note_typing(&self) {
        self.presence.lock().note_typing(Instant::now());
    }

    pub fn note_move(&self, from: Point, to: Point) {
        self.presence.lock().note_move(from, to, Instant::now());
    }

    pub fn forget_presence(&self) {
        *self.presence.lock() = Presence::default();
    }

    /// Like `check_for_a_person`, but waits briefly for one who is typing.
    pub(crate) async fn await_the_person(&self, call: &Call) -> Result<()> {
        let until = give_up_at(call, MAX_WAIT);
        loop {
            self.check_holder()?;
            let now = Instant::now();
            let left = self.presence.lock().time_to_quiet(now);
            if left.is_zero() {
                return self.check_for_a_person();
            } else if now + left > until {
                return Err(is_typing());
            }
            call.pause(left).await?;
        }
    }

    pub(crate) fn check_for_a_person(&self) -> Result<()> {
        self.check_holder()?;
        let mut presence = self.presence.lock();
        if !presence.time_to_quiet(Instant::now()).is_zero() {
            Err(is_typing())
        } else if presence.take_move(Instant::now()) {
            let error = Code::HumanActive.error("A person has moved the pointer.").detail("cause", "pointer");
            Err(error.remedy(
                "Take a screenshot, and tell the user if someone is working. Repeating the action takes control back.",
            ))
        } else {
            Ok(())
        }
    }
}

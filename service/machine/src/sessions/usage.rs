//! Whether a session is at work on the machine, so that a lease would wipe its work.

use std::sync::Arc;

use engine::Context;
use jiff::Timestamp;
use parking_lot::Mutex;
use protocol::Feature;

/// One session's. Its clones share the state.
#[derive(Clone, Default)]
pub(super) struct Usage(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    running_calls: usize,
    /// When its last call ended.
    last_call: Option<Timestamp>,
}

/// Counts its session as at work until it is dropped.
pub struct Work {
    usage: Usage,
    holds_the_machine: bool,
}

impl Usage {
    pub fn new(last_call: Option<Timestamp>) -> Self {
        Self(Arc::new(Mutex::new(State { running_calls: 0, last_call })))
    }

    pub fn begin_work(self, context: &Context) -> Work {
        self.0.lock().running_calls += 1;
        // An admin's default session is how a machine is set up for leases, and a reader's has nothing to lose.
        let caller = &context.caller;
        let can_change = [Feature::Drive, Feature::Exec, Feature::Files].into_iter().any(|feature| caller.has(feature));
        let holds_the_machine = !context.session.is_default() || (can_change && !caller.has(Feature::Admin));
        Work { usage: self, holds_the_machine }
    }

    pub fn has_worked_since(&self, since: Timestamp) -> bool {
        let state = self.0.lock();
        state.running_calls > 0 || state.last_call.is_some_and(|last| last > since)
    }

    pub fn forget_last_call(&self) {
        self.0.lock().last_call = None;
    }
}

impl Work {
    /// For a call that turns out not to touch the machine.
    pub fn cancel(mut self) {
        self.holds_the_machine = false;
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        let mut state = self.usage.0.lock();
        state.running_calls -= 1;
        if self.holds_the_machine {
            state.last_call = Some(Timestamp::now());
        }
    }
}

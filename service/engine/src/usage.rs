//! Whether somebody is at work on the machine, whose work a lease would wipe.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use model::{Code, Error, Result};
use protocol::people::Holder;
use protocol::{Caller, Feature};

use crate::{Context, Engine, Session};

#[derive(Default)]
pub(crate) struct Usage {
    calls: usize,
    /// When its last call ended.
    pub last_call: Option<Timestamp>,
}

/// Counts its session as at work until it is dropped.
pub struct Work {
    session: Arc<Session>,
    holds_the_machine: bool,
}

impl Context {
    pub fn begin_work(&self) -> Work {
        self.session.usage.lock().calls += 1;
        // An admin's default session is how a machine is set up for leases, and a reader's has nothing to lose.
        let can_change = [Feature::Drive, Feature::Exec, Feature::Files].into_iter().any(|it| self.caller.has(it));
        let holds_the_machine = !self.session.is_default || (can_change && !self.caller.has(Feature::Admin));
        Work { session: self.session.clone(), holds_the_machine }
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
        let mut usage = self.session.usage.lock();
        usage.calls -= 1;
        if self.holds_the_machine {
            usage.last_call = Some(Timestamp::now());
        }
    }
}

fn in_use(message: &str, remedy: impl Into<String>) -> Error {
    Code::Busy.error(message).remedy(remedy).detail("inUse", true)
}

impl Engine {
    /// Refuses if a person has control, or a session is at work that is not `exempt`'s own.
    pub fn check_unused(&self, exempt: Option<&Caller>) -> Result<()> {
        if self.holder() == Holder::Human {
            return Err(in_use("A person has control of this machine.", "Try again once they have handed it back."));
        }
        let idle_ms = self.config.limits.lease_idle_ms;
        let since = Timestamp::now() - SignedDuration::from_millis(idle_ms as i64);
        let is_at_work = |session: &Arc<Session>| {
            let usage = session.usage.lock();
            exempt.is_none_or(|caller| caller.id != session.owner)
                && (usage.calls > 0 || usage.last_call.is_some_and(|last| last > since))
        };
        if self.sessions.open().iter().any(is_at_work) {
            let remedy = format!("Try again when it has ended, or has been idle for {} s.", idle_ms.div_ceil(1000));
            return Err(in_use("Another token's session is at work on this machine.", remedy));
        }
        Ok(())
    }

    /// Ends the sessions that would act in a new lease's desktop, or film it. Its maker keeps those that don't film.
    pub async fn end_sessions_for_lease(&self, maker: &Caller) -> Result<()> {
        let is_in_the_way = |it: &&Arc<Session>| it.is_recorded() || (!it.is_default && it.owner != maker.id);
        for session in self.sessions.open().iter().filter(is_in_the_way) {
            self.close_session(&session.id, Some("leased")).await?;
        }
        self.stop_filming(None).await;
        Ok(())
    }
}

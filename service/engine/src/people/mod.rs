//! What keeps a person in charge.

mod abort;
mod approvals;
mod captcha;
mod control;
mod gate;
mod hands;
mod presence;
mod rules;

use parking_lot::Mutex;
use protocol::people::Control;
use tokio::sync::watch;

pub(crate) use self::abort::Reason;
pub use self::hands::Hands;
pub use self::rules::Rules;
pub(crate) use self::rules::{App, Grants};

pub(crate) struct People {
    policy: Mutex<rules::Policy>,
    approvals: approvals::Approvals,
    control: watch::Sender<Control>,
    running: abort::Running,
    presence: Mutex<presence::Presence>,
}

impl People {
    pub fn new(rules: Rules) -> Self {
        Self {
            policy: rules::Policy::new(rules).into(),
            approvals: Default::default(),
            control: Default::default(),
            running: Default::default(),
            presence: Default::default(),
        }
    }

    pub fn access(&self) -> protocol::people::AccessType {
        self.policy.lock().rules.access
    }

    pub fn forget_token(&self, owner: &str) {
        self.policy.lock().first_apps.remove(owner);
    }
}

impl crate::Engine {
    /// Back to how the service started.
    pub(crate) async fn reset_people(&self) {
        *self.people.policy.lock() = rules::Policy::new(self.config.rules.clone());
        *self.people.presence.lock() = Default::default();
        self.withdraw_questions(None, false).await;
        self.forget_answers();
        if self.set_control(Control::default()).holder != Control::default().holder {
            self.journal.announce("control", None, &Control::default()).await.ok();
        }
    }
}

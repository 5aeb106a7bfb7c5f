//! What keeps a person in charge.

mod access;
mod approvals;
mod control;
mod running;

pub use self::access::Access;
pub(crate) use self::approvals::Question;
pub use self::control::Control;
pub use self::running::{RunningCall, RunningCalls, StopReason};

//! A step's way of giving input: the gates that authorize it, and the account of what arrived and what changed.

pub(crate) mod arrival;
mod context;
mod delivery;
mod front;
mod layout;
mod notices;
mod observation;
mod page_changes;
pub(crate) mod popups;
pub(crate) mod ready;
pub(crate) mod receivers;
mod verify;

pub(crate) use self::context::{ActContext, Recipient, Setup};
pub(crate) use self::delivery::{Done, Typed};

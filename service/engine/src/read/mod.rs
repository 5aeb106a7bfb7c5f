//! A step's way of looking at the machine. Nothing here can send input.

mod context;
pub(crate) mod evidence;
pub(crate) mod frames;
pub(crate) mod layers;
pub(crate) mod lookup;
pub(crate) mod ocr_search;
mod output;
pub(crate) mod preflight;
pub(crate) mod search;
pub(crate) mod timeouts;
mod twins;
pub(crate) mod view;
pub(crate) mod windows;

pub(crate) use self::context::ReadContext;
pub(crate) use self::output::{Output, Truncated};

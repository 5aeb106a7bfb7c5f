//! The checks that a step passes: before it is queued, and at each window or page that it reads or gives input to.

pub(crate) mod admit;
pub(crate) mod captcha;
pub(crate) mod hosts;
mod rules;

pub(crate) use self::rules::{Gate, Purpose};

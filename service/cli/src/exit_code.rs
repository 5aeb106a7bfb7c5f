//! The exit codes of every command but `exec` and `lease`, which pass on their command's own.

pub(crate) const PASSED: u8 = 0;
pub(crate) const FAILED: u8 = 1;
pub(crate) const COULD_NOT_RUN: u8 = 2;

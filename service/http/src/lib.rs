//! The HTTP that a machine and a gateway share, so that both read requests and answer in the same way.

pub mod answer;
pub mod body;
pub mod json_rpc;
pub mod pages;
pub mod routing;
mod server;
pub mod tokens;
pub mod waiting;

pub use server::serve;

/// On a gateway's copy of a snapshot: when the original was saved.
pub const SAVED_AT_HEADER: &str = "x-deskhand-saved-at";

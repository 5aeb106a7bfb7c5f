//! Tokens and HTTP.

mod answer;
mod body;
mod cdp;
mod events;
mod export;
mod files;
#[cfg(test)]
#[path = "../../../tests/fuzzing/fuzzer.rs"]
mod fuzzer;
mod handlers;
mod idempotency;
mod leases;
mod live;
mod mcp;
mod media;
mod minting;
mod open;
mod providers;
mod replay;
mod rfb;
mod router;
mod server;
mod snapshots;
mod tickets;
mod tokens;

pub use router::{Config, router};
pub use server::serve;
pub use tokens::{Tokens, new_secret};

/// What makes a gateway read and answer as a machine does.
pub mod shared {
    pub use crate::answer::plain;
    pub use crate::body::{Chunks, header, parameters};
    pub use crate::open::page;
    pub use crate::replay::has_export;
    pub use crate::router::{finished, refusal_by, routed};
    pub use crate::snapshots::SAVED_AT_HEADER;
    pub use crate::tokens::{Hash, OWN_NAMES, hash, secret_in};
}

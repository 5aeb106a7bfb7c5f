//! A machine's HTTP and MCP routes.

mod answer;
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
mod providers;
mod replay;
mod rfb;
mod router;
mod snapshots;
mod tickets;

pub use router::router;

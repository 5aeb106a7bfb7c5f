//! A machine's HTTP and MCP routes. They parse requests and shape answers, and the machine's services do the work.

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
mod links;
mod live;
mod mcp;
mod mcp_calls;
mod media;
mod providers;
mod replay;
mod request;
mod rfb;
mod router;
mod snapshots;
mod state;
mod tickets;
mod upload;
mod vendor_memories;

pub use router::router;

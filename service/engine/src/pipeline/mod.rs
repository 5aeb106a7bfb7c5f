//! A request's way from its door to its reply.

mod batch;
mod engine;
mod side_reads;
mod step;

pub use self::engine::Engine;

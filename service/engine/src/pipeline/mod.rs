//! A request's way from its door to its reply.

mod batch;
mod engine;
mod failure;
mod notes;
mod side_reads;
mod step;

pub use self::engine::Engine;
pub use self::notes::{OpenThought, add_note};

//! Decisions that need no machine: who may use which application, when a person is at work, and what is stored.

pub mod mask;
pub mod presence;
pub mod rules;
pub mod stored;

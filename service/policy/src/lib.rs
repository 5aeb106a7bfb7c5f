//! Decisions that need no machine: who may use which application or command, when a person is at work, and what is stored.

pub mod command_guard;
pub mod mask;
pub mod presence;
pub mod rules;
pub mod secret;
pub mod stored;

//! The engine on the in-memory driver. These are one test binary, since linking costs more than running them.

mod input;
mod journal;
mod remedies;
mod rig;
mod sequences;
mod structure;
mod waits;

//! The traits of `model::driver`, on the terms of the real drivers: the same errors, bursts, and counts on the call.

mod answers;
mod browser;
mod desktop;
mod element;
mod inject;
mod picture;
mod screen;
mod system;
mod tab;
mod watch;

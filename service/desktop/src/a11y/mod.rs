//! Applications' accessibility trees, over AT-SPI.

mod bus;
mod corrections;
mod focus;
mod grid;
mod native;
mod object;
mod operate;
mod reply;
mod roles;
mod scroll;
mod walk;
mod windows;
mod words;

pub use bus::Accessibles;
pub(crate) use focus::Focus;
pub(crate) use native::Native;

//! Applications' accessibility trees, over AT-SPI.

mod arrival;
mod browser_prompt;
mod bus;
mod corrections;
mod drop_down;
mod focus;
mod grid;
mod native;
mod neighbours;
mod notices;
mod object;
mod operate;
mod reply;
mod roles;
mod scroll;
mod segments;
mod selection;
mod sheet;
mod walk;
mod windows;
mod words;

pub use bus::Accessibles;
pub(crate) use focus::Focus;
pub(crate) use native::Native;

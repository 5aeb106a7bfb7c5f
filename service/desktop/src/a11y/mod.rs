//! Applications' accessibility trees, over AT-SPI.

mod bus;
mod corrections;
mod focus;
mod grid;
mod native;
mod object;
mod roles;
mod scroll;
mod walk;
mod windows;
mod words;

pub use bus::Accessibles;
pub use focus::{Focus, FocusMark};
pub use native::Native;
pub use windows::TreeOptions;

//! Applications' accessibility trees, over AT-SPI.

mod arrival;
mod browser_prompt;
mod bus;
mod corrections;
mod details;
mod drop_down;
mod focus;
mod grid;
mod java;
mod key_relay;
mod long_list;
mod native;
mod neighbours;
mod notices;
mod object;
mod office_bar;
mod operate;
mod page_text;
mod passage;
mod reply;
mod roles;
mod scroll;
mod segments;
mod selection;
mod sheet;
mod slides;
mod table_rows;
mod toolbar_fields;
mod walk;
mod windows;
mod words;
mod writer;

pub use bus::Accessibles;
pub(crate) use focus::Focus;
pub(crate) use native::Native;

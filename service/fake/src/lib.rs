//! A desktop and a browser in memory, for tests. It implements every trait of `model::driver`.
//!
//! A test fills a [`World`] with windows and tabs, says what goes wrong and when, and then asks what arrived:
//!
//! ```
//! use deskhand_fake::{Cue, Widget, World};
//!
//! let world = World::default();
//! let page = world.open_tab("Order", [Widget::text("Name"), Widget::button("Send")]);
//! page.on(Cue::click("Send"), |page| page.alert("Sent."));
//! assert!(page.events().is_empty());
//! ```
//!
//! All waits are on tokio's clock, so they take no real time in a test that starts it paused. Each input takes 1 ms.

mod browser;
mod cues;
mod driver;
mod events;
mod form;
mod handles;
mod routing;
mod state;
mod widget;
mod windows;
mod world;

pub use cues::Cue;
pub use events::{Event, EventKind};
pub use handles::{AppWindow, Contents, Page};
pub use widget::Widget;
pub use windows::SCREEN_SIZE;
pub use world::World;

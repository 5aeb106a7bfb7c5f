//! Values and pure logic that every part of deskhand shares.

pub mod address;
mod arrival;
mod call;
mod cells;
mod denylist;
mod destination;
pub mod driver;
mod element;
mod error;
mod frame;
mod geometry;
mod ids;
mod input;
mod key;
mod node;
mod notice;
mod observed;
mod page;
mod pixels;
pub mod role;
pub mod secrets;
mod stack;
mod target;
pub mod text;
mod viewport;
mod window;

pub use arrival::{Arrival, Expected, Miss};
pub use call::{CANCELLED, Call};
pub use cells::{Cell, CellRange};
pub use denylist::KeyDenylist;
pub use destination::{Destination, SCHEMES};
pub use element::{
    Caret, ElementBounds, Field, FieldKind, Link, Need, Obstacle, Presence, Receiver, TextStyle, position_outside,
};
pub use error::{Code, Error, LACK_OF_MEMORY, Result};
pub use frame::{Anchor, Frame};
pub use geometry::{Point, Rect, Size};
pub use ids::{random, random_id, time_text};
pub use input::{Button, Control, Direction, Held, Input};
pub use key::{Chord, Key, Modifier, keystrokes};
pub use node::{Clue, Details, MASK, Node, Reach, RowFilter, State, Tree};
pub use notice::Notice;
pub use observed::{Finding, Gap, GapKind, Observed};
pub use page::*;
pub use pixels::Pixels;
pub use secrets::Secrets;
pub use stack::{ManagedWindow, Stack, WindowKind};
pub use target::Target;
pub use viewport::Viewport;
pub use window::{Accessibility, App, Monitor, Window};
pub use xkeysym::Keysym;

//! Values and pure logic that every part of deskhand shares.

pub mod address;
mod call;
mod denylist;
mod element;
mod error;
mod frame;
mod geometry;
mod input;
mod key;
mod node;
mod page;
mod pixels;
pub mod role;
pub mod secrets;
mod surface;
pub mod text;
mod window;

pub use call::{CANCELLED, Call};
pub use denylist::KeyDenylist;
pub use element::{Actionable, Caret, Field, FieldKind, Need, Obstacle, Presence, Receiver};
pub use error::{Code, Error, LACK_OF_MEMORY, Result};
pub use frame::{Anchor, Frame};
pub use geometry::{Point, Rect, Size};
pub use input::{Button, Control, Direction, Held, Input};
pub use key::{Chord, Key, Modifier};
pub use node::{MASK, Node, Reach, State, Tree};
pub use page::*;
pub use pixels::Pixels;
pub use secrets::Secrets;
pub use surface::{Patience, Settled, Surface, Target, Watch};
pub use window::{Accessibility, App, Monitor, Window};
pub use xkeysym::Keysym;

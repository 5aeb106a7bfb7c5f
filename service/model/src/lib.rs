//! Values and pure logic that every part of deskhand shares.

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
mod surface;
pub mod text;
mod window;

pub use call::Call;
pub use denylist::KeyDenylist;
pub use element::{Actionable, Caret, Field, FieldKind, Need, Obstacle, Presence};
pub use error::{Code, Error, Result};
pub use frame::{Anchor, Frame};
pub use geometry::{Point, Rect, Size};
pub use input::{Button, Control, Direction, Held, Input};
pub use key::{Chord, Key, Modifier};
pub use node::{MASK, Node, Reach, State, Tree};
pub use page::*;
pub use pixels::Pixels;
pub use surface::{Patience, Settled, Surface, Target, Watch};
pub use window::{Accessibility, App, Monitor, Window};
pub use xkeysym::Keysym;

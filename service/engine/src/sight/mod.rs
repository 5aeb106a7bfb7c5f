//! Rows that come from pixels: taking them, finding one, checking a ref against the screen, and merging with a tree.

mod ahead;
mod find;
mod layers;
pub(crate) mod marks;
pub(crate) mod merge;
mod patch;
mod rows;

use std::sync::Arc;

use model::Rect;
use protocol::report::{NodeSource, SceneInfo, Shape};

pub(crate) use find::is_doubtful;
pub(crate) use layers::{Layer, Layers};
pub(crate) use patch::Patch;
pub(crate) use rows::rows_of;

/// What pixels say about a row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Traits {
    /// Text has none.
    pub shape: Option<Shape>,
    pub checked: Option<bool>,
    pub is_doubtful: bool,
    /// If it is some words of a longer text, the spelling that was sought in that.
    pub part: Option<String>,
    /// Whether nothing else in the scene reads or looks the same.
    pub is_unique: bool,
    /// A panel's background.
    pub colour: Option<[u8; 3]>,
}

#[derive(Clone, Debug)]
pub(crate) struct Seen {
    pub traits: Traits,
    /// The pixels that stand for it: its own, then those that tell it from its likes.
    pub patches: Vec<Rect>,
    pub layer: Arc<Layer>,
}

impl Traits {
    pub fn is_panel(&self) -> bool {
        self.colour.is_some()
    }

    pub fn info(&self) -> SceneInfo {
        SceneInfo {
            source: Some(if self.shape.is_some() { NodeSource::Visual } else { NodeSource::Ocr }),
            shape: self.shape,
            checked: self.checked,
            uncertain: self.is_doubtful.then_some(true),
            shown: None,
        }
    }
}

fn grown(area: Rect, across: i32, down: i32) -> Rect {
    Rect::new(area.x - across, area.y - down, area.width + 2 * across, area.height + 2 * down)
}

//! Rows that come from pixels: making them, checking a ref against the screen, and merging them with a tree.

mod layer;
pub(crate) mod marks;
pub(crate) mod merge;
mod patch;
mod rows;

use std::sync::Arc;

use model::{Node, Rect};
use tree::{Appearance, Row};

pub(crate) use self::layer::{Layer, Layers};
pub(crate) use self::patch::Patch;
pub(crate) use self::rows::rows_of;

/// A row that comes from pixels.
#[derive(Clone, Debug)]
pub(crate) struct Seen {
    pub node: Node,
    pub appearance: Appearance,
    /// The pixels that stand for it: its own, then those that tell it from its likes.
    pub patches: Vec<Rect>,
    pub layer: Arc<Layer>,
}

impl Seen {
    pub fn row(&self) -> Row {
        let appearance = Some(self.appearance.clone());
        Row { node: self.node.clone(), source: 0, order: 0, is_blocked: self.layer.is_blocked, list_row: 0, appearance }
    }
}

fn grown(area: Rect, across: i32, down: i32) -> Rect {
    Rect::new(area.x - across, area.y - down, area.width + 2 * across, area.height + 2 * down)
}

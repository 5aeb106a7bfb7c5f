//! The pixels that a scene is made of.

use std::fmt;
use std::sync::Arc;

use model::{Pixels, Point, Rect, Window};
use tree::refs::Source;

/// A window, a dialog, a menu or a page's viewport, with what lies over it blanked.
pub(crate) struct Layer {
    /// A menu and a page have none.
    pub window: Option<Window>,
    pub area: Rect,
    pub pixels: Pixels,
    pub covered: Vec<Rect>,
    /// Whether a modal dialog keeps input from it.
    pub is_blocked: bool,
    pub pointer: Point,
}

pub(crate) struct Layers {
    /// Front first.
    pub each: Vec<Arc<Layer>>,
    pub source: Source,
    pub window: Option<Window>,
    /// Another application's window that hides some of them.
    pub cover: Option<Window>,
}

impl fmt::Debug for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.area.fmt(f)
    }
}

impl Layer {
    /// What moves with its contents.
    pub fn origin(&self) -> Point {
        self.window.as_ref().map_or(Point::default(), |window| Point::new(window.client.x, window.client.y))
    }

    pub fn cut(&self, patch: Rect) -> Pixels {
        picture::crop(self.pixels.clone(), patch.moved(-self.area.x, -self.area.y))
    }

    pub fn is_covered(&self, area: Rect) -> bool {
        self.covered.iter().any(|cover| cover.overlaps(area))
    }
}

//! The part of a page that its tab shows.

use serde::Deserialize;

use crate::{Point, Rect, Size};

/// The tab strip, toolbar, bookmarks and a bar or two. More means that something else shares the window.
const MAX_TOOLBARS_HEIGHT: i32 = 200;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Viewport {
    pub size: Size,
    pub scroll: Point,
    pub page: Size,
    pub window: Rect,
    pub pixel_ratio: f64,
    pub is_visible: bool,
    /// Now, or so lately that the link's status bubble may still be fading.
    pub is_over_link: bool,
    /// Whether there may be a status bubble for another reason, such as loading.
    pub may_show_status: bool,
    /// Whether `resize` has given it a size that its window doesn't have.
    #[serde(skip)]
    pub is_emulated: bool,
}

/// The device that pages take themselves to be on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DeviceMetrics {
    pub size: Size,
    pub is_mobile: bool,
    pub scale_factor: f64,
}

impl Viewport {
    /// Where it is on the screen, going by what the page knows of its window.
    pub fn origin(&self) -> Option<Point> {
        let window = self.window;
        let size = self.size;
        let is_plain = self.is_visible
            && !self.is_emulated
            && self.pixel_ratio == 1.0
            && (0..=MAX_TOOLBARS_HEIGHT).contains(&(window.height - size.height));
        is_plain.then(|| Point::new(window.x + (window.width - size.width) / 2, window.bottom() - size.height))
    }
}

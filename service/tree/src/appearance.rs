//! What pixels say about a row.

use protocol::report::{NodeSource, SceneInfo, Shape};

#[derive(Clone, Debug, Default)]
pub struct Appearance {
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

impl Appearance {
    pub fn is_text(&self) -> bool {
        self.shape.is_none()
    }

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

//! Pixels to nodes: text by OCR, wordless candidates, panels and states.
//!
//! `edges` finds blobs and outlines, `layout` groups them into lines, and only those lines go to Tesseract, which runs
//! in media workers.

mod cache;
mod edges;
mod imprint;
mod ink;
mod layout;
mod panels;
mod perceive;
mod plane;
mod reader;
mod recognizer;
mod shapes;
mod text;

use model::Rect;

pub use imprint::{Imprint, Likeness};
pub use panels::{Panel, Place, panels};
pub use plane::blanked;
pub use reader::{Reader, Turn};
pub use text::{Text, Word, may_be_misread, reads_as, spelling};

/// What a picture shows, in its own pixels.
#[derive(Clone, Debug, Default)]
pub struct Sight {
    pub panels: Vec<Panel>,
    /// In reading order.
    pub texts: Vec<Text>,
    pub candidates: Vec<Candidate>,
    /// Whether there was more than one read takes on.
    pub is_cut: bool,
}

/// Something without words that may take a click.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub bounds: Rect,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Icon,
    /// An empty outline, as a field has.
    Box,
    /// A small square or circle, and whether it has a mark.
    Check(bool),
    /// A pill, and whether its knob is on the right.
    Switch(bool),
}

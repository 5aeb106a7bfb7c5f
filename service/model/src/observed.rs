//! What a read saw, and what it could not see.

/// The result of a read that may have missed something. Only a complete one shows that something is absent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observed<T> {
    pub value: T,
    /// A sentence that says what was missed. `None` if the read is complete.
    pub gap: Option<String>,
}

impl<T> Observed<T> {
    pub fn complete(value: T) -> Self {
        Self { value, gap: None }
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Observed<U> {
        Observed { value: convert(self.value), gap: self.gap }
    }

    /// Whether something is there: `true` if `is_found` finds it, and `false` only if the read is complete.
    pub fn has(self, is_found: impl FnOnce(&T) -> bool) -> Finding {
        match (is_found(&self.value), self.gap) {
            (true, _) => Finding::True,
            (false, None) => Finding::False,
            (false, Some(gap)) => Finding::Unknown(gap),
        }
    }
}

/// Whether a condition holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    True,
    False,
    /// With a sentence that says why nobody can tell.
    Unknown(String),
}

impl From<bool> for Finding {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}

/// A part of a tree that is within a read's reach, and was not read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub kind: GapKind,
    /// A sentence.
    pub reason: String,
}

/// What a gap may hide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GapKind {
    /// Anything, as when a frame does not answer or the tree is over its limit.
    Nodes,
    /// One of an application's windows, or a part of one, which has no tree.
    Window,
    /// The rows of a list that is so long that only those in view are read.
    ListRows,
    /// The cells of a spreadsheet that are out of view.
    SheetCells,
    /// The text of a word processor's document that is out of view.
    Pages,
    /// The slides of a presentation that are out of view.
    Slides,
    /// Text in a picture that has more lines than OCR reads.
    Pixels,
}

impl GapKind {
    pub fn because(self, reason: impl Into<String>) -> Gap {
        Gap { kind: self, reason: reason.into() }
    }
}

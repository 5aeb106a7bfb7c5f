//! Who got an act's input.

/// The input that is about to be sent to an element.
#[derive(Clone, Debug)]
pub enum Expected {
    Hover,
    /// A button's press, wherever it is then released.
    Press,
    /// So many presses and releases of the left button.
    Clicks(u8),
    /// Keys other than modifiers. The first `guarded` must go to the element, and may move the focus for the rest.
    Keys {
        count: usize,
        guarded: usize,
    },
    /// Text that replaces all of a field's own, as from an input method. One shortcut may come before it.
    Insertion,
    /// All up to its first tab or line break must go to the element, unless that fills it.
    Text(Vec<char>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Arrival {
    Seen,
    Unobserved,
    Missed(Miss),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Miss {
    /// `None` if the input went nowhere.
    pub received_by: Option<String>,
    /// Whether it was stopped before anything acted on it, so that it can be sent again.
    pub was_stopped: bool,
}

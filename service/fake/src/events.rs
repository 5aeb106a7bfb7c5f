//! The log of all that reached the world through a driver.

use model::driver::WindowChange;
use model::{Control, Input, Key, Target};

#[derive(Clone, Debug)]
pub struct Event {
    pub kind: EventKind,
    /// Through which driver it came. Keys for the browser's window come through the desktop, and arrive in a page.
    pub target: Target,
    /// The title of the window or the page where it arrived. Empty for the bare desktop.
    pub place: String,
    /// The widget that had the focus, or was under the pointer.
    pub widget: Option<String>,
    pub is_in_password_field: bool,
    pub(crate) form: Option<u32>,
}

#[derive(Clone, Debug)]
pub enum EventKind {
    Input(Input),
    /// One character of a text: its key went down and up.
    Typed(char),
    /// By the pointer, by a key, or through accessibility. It follows the event that caused it.
    Clicked,
    /// Through accessibility.
    Pressed,
    SetText(String),
    /// Without a click or a Tab.
    Focused,
    Activated,
    WindowChanged(WindowChange),
    ClipboardWritten(String),
    /// The application's id, and what it was to open.
    Launched(String, Vec<String>),
    TabOpened,
    TabClosed,
    Navigated(String),
    Evaluated(String),
    /// Whether the dialog was accepted.
    DialogAnswered(bool),
}

impl Event {
    /// The key that went down, alone or as a character of a text.
    pub fn key(&self) -> Option<Key> {
        match self.kind {
            EventKind::Input(Input::Down(Control::Key(key))) => Some(key),
            EventKind::Typed(character) => Some(Key::typing(character)),
            _ => None,
        }
    }

    /// Whether it only brings something to the front or gives it the focus, which drivers don't count as sent.
    pub fn is_focus_change(&self) -> bool {
        matches!(self.kind, EventKind::Focused | EventKind::Activated)
    }
}

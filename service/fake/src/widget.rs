//! One control, in a window or in a page.

use model::{Field, FieldKind, MASK, Receiver, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Text,
    Password,
    Terminal,
    Checkbox,
    Button,
    Label,
    ListItem,
}

/// What becomes of a press or an edit that comes through accessibility.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Taken,
    Refused,
    NotSent,
}

/// A test knows it by its name. In a page, the selector of "First name" is `#first-name`.
#[derive(Clone, Debug)]
pub struct Widget {
    /// Given when it is added to a window or a page.
    pub(crate) id: u32,
    pub(crate) row: i32,
    pub(crate) kind: Kind,
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) is_checked: bool,
    pub(crate) is_disabled: bool,
    pub(crate) is_in_frame: bool,
    pub(crate) operation: Operation,
}

impl Widget {
    fn new(kind: Kind, name: &str) -> Self {
        Self {
            id: 0,
            row: 0,
            kind,
            name: name.into(),
            text: String::new(),
            is_checked: false,
            is_disabled: false,
            is_in_frame: false,
            operation: Operation::Taken,
        }
    }

    /// A field of one line.
    pub fn text(name: &str) -> Self {
        Self::new(Kind::Text, name)
    }

    pub fn password(name: &str) -> Self {
        Self::new(Kind::Password, name)
    }

    /// It takes keys, and nobody can tell whether they are a password.
    pub fn terminal(name: &str) -> Self {
        Self::new(Kind::Terminal, name)
    }

    pub fn checkbox(name: &str) -> Self {
        Self::new(Kind::Checkbox, name)
    }

    pub fn button(name: &str) -> Self {
        Self::new(Kind::Button, name)
    }

    /// Static text.
    pub fn label(text: &str) -> Self {
        Self::new(Kind::Label, text)
    }

    /// A row of a long list. In a window, those that are out of view are not read, and leave a gap in the tree.
    pub fn list_item(name: &str) -> Self {
        Self::new(Kind::ListItem, name)
    }

    pub fn with_value(self, text: &str) -> Self {
        Self { text: text.into(), ..self }
    }

    pub fn disabled(self) -> Self {
        Self { is_disabled: true, ..self }
    }

    /// In the page's frame, which [`Page::set_frame_readable`](crate::Page::set_frame_readable) can silence.
    pub fn in_frame(self) -> Self {
        Self { is_in_frame: true, ..self }
    }

    /// Accessibility can neither press it nor set its text, so it needs real input.
    pub fn refusing_accessibility(self) -> Self {
        Self { operation: Operation::Refused, ..self }
    }

    /// It can be read, but an accessibility call that would change it times out before it is sent.
    pub fn losing_accessibility_calls(self) -> Self {
        Self { operation: Operation::NotSent, ..self }
    }

    pub(crate) fn role(&self) -> &'static str {
        match self.kind {
            Kind::Text | Kind::Password => "textbox",
            Kind::Terminal => "terminal",
            Kind::Checkbox => "checkbox",
            Kind::Button => "button",
            Kind::Label => "text",
            Kind::ListItem => "listitem",
        }
    }

    pub(crate) fn tag(&self) -> &'static str {
        match self.kind {
            Kind::Text | Kind::Password | Kind::Checkbox => "input",
            Kind::Terminal => "canvas",
            Kind::Button => "button",
            Kind::Label => "p",
            Kind::ListItem => "li",
        }
    }

    pub(crate) fn selector(&self) -> String {
        format!("#{}", self.name.to_lowercase().replace(' ', "-"))
    }

    pub(crate) fn is_field(&self) -> bool {
        matches!(self.kind, Kind::Text | Kind::Password)
    }

    pub(crate) fn takes_focus(&self) -> bool {
        !self.is_disabled && self.kind != Kind::Label
    }

    pub(crate) fn receiver(&self) -> Receiver {
        Receiver::of(self.kind == Kind::Password, self.kind == Kind::Text)
    }

    /// As a tree has it.
    pub(crate) fn shown_value(&self, max_chars: usize) -> Option<String> {
        match self.kind {
            _ if self.text.is_empty() => None,
            Kind::Password => Some(MASK.into()),
            _ => Some(model::text::shorten(&self.text, max_chars)),
        }
    }

    /// As an application gives it, with a bullet for each character of a password.
    pub(crate) fn accessible_text(&self) -> String {
        if self.kind == Kind::Password { "•".repeat(self.text.chars().count()) } else { self.text.clone() }
    }

    pub(crate) fn states(&self, has_focus: bool) -> Vec<State> {
        let states = [
            (has_focus, State::Focused),
            (self.is_checked, State::Checked),
            (self.is_disabled, State::Disabled),
            (self.kind == Kind::Password, State::Password),
        ];
        states.into_iter().filter_map(|(holds, state)| holds.then_some(state)).collect()
    }

    /// A page's script can read a password, and accessibility can't.
    pub(crate) fn field(&self, is_in_page: bool) -> Field {
        let (kind, value) = match self.kind {
            Kind::Text | Kind::Password if is_in_page => (FieldKind::Text, self.text.clone().into()),
            Kind::Text | Kind::Password => (FieldKind::Text, self.accessible_text().into()),
            Kind::Checkbox => (FieldKind::Toggle, self.is_checked.into()),
            _ => return Field::default(),
        };
        let is_password = self.kind == Kind::Password;
        Field { kind, value, is_password, takes_secrets: is_password, ..Field::default() }
    }
}

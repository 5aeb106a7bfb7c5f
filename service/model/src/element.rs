//! What the engine asks about an element, in a page or in an application.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Code, Error, Rect, Size};

/// Best last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Presence {
    Hidden,
    OutOfView,
    InView,
}

/// What an act needs of an element, besides being in view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Need {
    /// Still, and not covered.
    pub pointer: bool,
    pub enabled: bool,
}

/// Why an element can't take input yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Hidden,
    Disabled,
    OutOfView,
    Moving,
    /// By what, if that is known.
    Covered(Option<String>),
}

impl Obstacle {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Hidden => "hidden",
            Self::Disabled => "disabled",
            Self::OutOfView => "out_of_view",
            Self::Moving => "moving",
            Self::Covered(_) => "covered",
        }
    }

    /// What the caller can do about it.
    pub fn remedy(&self) -> &'static str {
        match self {
            Self::Hidden => "Open the menu, tab or section that contains it, or choose a visible element.",
            Self::Disabled => "Do what enables it, such as filling in a required field, or wait until it is enabled.",
            Self::OutOfView => "Use scroll with a direction on its container, or enlarge the window or viewport.",
            Self::Moving => "Use a larger waitMs so that it can stop, or point with x and y from a screenshot.",
            Self::Covered(Some(_)) => "Close or move what covers it, then try again.",
            Self::Covered(None) => "Take a screenshot to see what covers it, then close or move that.",
        }
    }
}

/// Completes "It is …".
impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hidden => f.write_str("not visible"),
            Self::Disabled => f.write_str("disabled"),
            Self::OutOfView => f.write_str("out of view, and scrolling did not bring it in"),
            Self::Moving => f.write_str("still moving"),
            Self::Covered(by) => write!(f, "covered by {}", by.as_deref().unwrap_or("something else")),
        }
    }
}

/// Where the caret goes when a field takes the focus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Caret {
    Keep,
    /// Unless the field had the focus already.
    End,
    All,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FieldKind {
    Text,
    Toggle,
    Choice,
    Range,
    /// A date, time or colour.
    Picked,
    #[default]
    Other,
}

/// How text gets into a field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TextStyle {
    #[default]
    Line,
    /// A line that the field checks against its limits when it loses the focus.
    Number,
    Lines,
    /// An editor that would indent typed text and close its brackets.
    Code,
}

/// What typed text went to. The most secret comes last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Receiver {
    Plain,
    #[default]
    Unknown,
    Password,
}

impl Receiver {
    pub fn of(takes_secrets: bool, shows_its_text: bool) -> Self {
        match (takes_secrets, shows_its_text) {
            (true, _) => Self::Password,
            (false, true) => Self::Plain,
            (false, false) => Self::Unknown,
        }
    }
}

/// An element as something that holds a value.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    pub kind: FieldKind,
    pub value: Value,
    pub is_password: bool,
    /// A password field, also while it is shown, or one for a one-time code or a card.
    pub takes_secrets: bool,
    pub is_read_only: bool,
    pub is_radio: bool,
    pub range: Option<(f64, f64)>,
    /// How far an arrow key moves a page's own range input, or 0 if that takes any number.
    pub step: Option<f64>,
    /// Whether a number field holds more than its maximum, or less than its minimum.
    pub is_out_of_range: bool,
    /// Whether the page has marked what it holds as wrong.
    pub is_invalid: bool,
    /// What a slider shows in place of its number.
    pub value_text: Option<String>,
    pub text_style: TextStyle,
    /// Whether it is a page's combo box or list box, whose options are elements.
    pub has_list: bool,
    /// A value in the format that a picked input wants.
    pub example: Option<String>,
    /// Each option's label, its value, and whether it is enabled.
    pub options: Vec<(String, String, bool)>,
    pub takes_several: bool,
    /// Which of `options` was pointed at, if that was an option of a page's drop-down `select`.
    pub option: Option<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ElementBounds {
    /// In the tab's viewport.
    pub area: Rect,
    /// Whether a scroller or frame hides part of it.
    pub is_clipped: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    /// With any password masked.
    pub href: String,
    pub can_be_followed: bool,
}

/// The error for a `position` that is not on an element of this size.
pub fn position_outside(element: &dyn fmt::Display, size: Size) -> Error {
    Code::OutOfBounds
        .error(format!("position: {element} is outside the element, which is {size}."))
        .remedy("Count unscaled pixels from the element's top left corner.")
        .detail("field", "position")
}

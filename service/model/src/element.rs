//! What the engine needs of an element, in a page or in an application.

use std::fmt;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::Value;

use crate::{Call, Point, Result};

/// Best last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Presence {
    Hidden,
    OutOfView,
    InView,
}

/// What an act needs of an element, besides being in view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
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
    /// A value in the format that a picked input wants.
    pub example: Option<String>,
    /// Each option's label, its value, and whether it is enabled.
    pub options: Vec<(String, String, bool)>,
    pub takes_several: bool,
}

/// A call on one that is no longer there fails with `stale_ref`.
#[async_trait]
pub trait Actionable: fmt::Display + Send + Sync {
    /// Where input would reach it now.
    async fn inspect(&self, call: &Call, need: Need) -> Result<Result<Point, Obstacle>>;

    /// Each `attempt` puts it somewhere else in the view, in case a fixed bar is in the way.
    async fn scroll_into_view(&self, call: &Call, attempt: usize) -> Result<()>;

    /// Waits for as long as it would take to move visibly, if it were moving.
    async fn let_it_move(&self, call: &Call) -> Result<()>;

    /// Returns whether it took the focus.
    async fn focus(&self, call: &Call, caret: Caret) -> Result<bool>;

    async fn field(&self, call: &Call) -> Result<Field>;

    async fn set_text(&self, call: &Call, text: &str) -> Result<()>;

    /// Sets a number, date, time or colour. False, with nothing changed, if it can't hold that.
    async fn set_value(&self, call: &Call, value: &str) -> Result<bool>;

    /// Selects these of the field's options, and no others.
    async fn choose(&self, call: &Call, options: &[usize]) -> Result<()>;
}

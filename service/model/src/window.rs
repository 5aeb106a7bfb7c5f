//! The desktop's windows, monitors and applications.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::Rect;
use crate::text::quote;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Window {
    pub id: String,
    pub title: String,
    /// The window class.
    pub app: String,
    pub pid: Option<u32>,
    /// With the title bar and border, in screen pixels.
    pub bounds: Rect,
    /// The id of the screen with most of the window.
    pub screen: String,
    pub focused: bool,
    pub minimized: bool,
    pub maximized: bool,
    #[serde(skip)]
    pub xid: u32,
    /// Without the window manager's decoration, but with any shadow that the application draws.
    #[serde(skip)]
    pub client: Rect,
    #[serde(skip)]
    pub instance: String,
    #[serde(skip)]
    pub is_dialog: bool,
    #[serde(skip)]
    pub is_modal: bool,
    #[serde(skip)]
    pub is_splash: bool,
    /// Whether it has no title bar and can't be resized, as a splash screen that doesn't call itself one.
    #[serde(skip)]
    pub looks_like_splash: bool,
    /// The window that this one is a dialog or tool of.
    #[serde(skip)]
    pub owner: Option<u32>,
}

impl Window {
    /// What to call its application. Not every window has a class.
    pub fn program(&self) -> &str {
        if self.app.is_empty() { &self.title } else { &self.app }
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "window {}", quote(&self.title))
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Monitor {
    pub id: String,
    /// Counts from 1: the primary first, then left to right.
    pub rank: u32,
    pub name: String,
    pub bounds: Rect,
    /// The desktop's scale factor, from `Xft.dpi`.
    pub scale: f64,
    pub primary: bool,
    /// Whether this session's last picture shows it; before any picture, whether the next one would.
    pub captured: bool,
}

/// How the service reaches an application's accessibility tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Accessibility {
    /// On the application's own socket.
    Direct,
    /// Over the accessibility bus, which is slower.
    Bus,
    /// It is not on the bus, or did not answer.
    None,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct App {
    /// The desktop entry's id, or the window class of a running program that has none.
    pub id: String,
    pub name: String,
    pub installed: bool,
    pub running: bool,
    /// The ids of its open windows.
    pub windows: Vec<String>,
    /// Only for a running application.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accessibility: Option<Accessibility>,
}

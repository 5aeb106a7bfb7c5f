//! What the browser reports about its pages.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Notice;
use crate::text::quote;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TabInfo {
    pub id: String,
    pub title: String,
    pub url: String,
    /// Whether it is the tab in front.
    pub active: bool,
}

/// A page's dialog, or one of the browser's own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Dialog {
    /// A page's is `alert`, `confirm`, `prompt` or `beforeunload`. The browser's is `permission`, `passkey`, `sharing`,
    /// `login`, `filechooser`, `popup` or `browser`.
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
    /// Only the browser's own have these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub buttons: Vec<String>,
}

impl Dialog {
    pub const FILE_PICKER: &str = "filechooser";
    pub const BLOCKED_POPUP: &str = "popup";
    pub const LOGIN: &str = "login";

    /// A sentence for the agent.
    pub fn how_to_answer(&self) -> &'static str {
        match self.kind.as_str() {
            Self::FILE_PICKER => "Give it files with upload, or close it with dialog and accept: false.",
            Self::BLOCKED_POPUP => "The dialog action opens it.",
            Self::LOGIN => "Answer it with the dialog action, whose text is USER:PASSWORD.",
            _ => "Answer it with the dialog action.",
        }
    }
}

impl fmt::Display for Dialog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind.as_str() {
            Self::FILE_PICKER => f.write_str("file picker"),
            Self::BLOCKED_POPUP => write!(f, "blocked pop-up {}", quote(&self.message)),
            kind if self.buttons.is_empty() => write!(f, "{kind} dialog {}", quote(&self.message)),
            kind => write!(f, "{kind} prompt {}", quote(&self.message)),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WaitUntil {
    Commit,
    DomContentLoaded,
    #[default]
    Load,
    NetworkIdle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DownloadState {
    InProgress,
    Completed,
    Canceled,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Download {
    pub id: String,
    pub url: String,
    pub name: String,
    pub state: DownloadState,
    /// Where the files route finds it, once it is completed.
    pub path: Option<String>,
    pub received_bytes: u64,
    pub total_bytes: Option<u64>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ConsoleEntry {
    /// `debug`, `log`, `info`, `warning` or `error`.
    pub level: String,
    pub text: String,
    pub url: Option<String>,
    pub line: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NetworkEntry {
    /// What `read_network` takes as `request`.
    pub id: String,
    pub method: String,
    pub url: String,
    /// `document`, `script`, `fetch` and so on.
    #[serde(rename = "type")]
    pub kind: String,
    pub status: Option<u16>,
    /// Why the request failed, such as `net::ERR_CONNECTION_REFUSED`.
    pub error: Option<String>,
    /// Absent while the request is open.
    pub duration_ms: Option<f64>,
}

/// Why a run of the browser has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BrowserEnding {
    Closed,
    Crashed,
    OutOfMemory,
}

/// A selector's further matches in one frame are left out. Those in view, out of view and hidden are counted apart.
pub const MAX_SELECTOR_MATCHES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// With struck-out, raised and lowered text marked.
    Text,
    PlainText,
    Html,
}

/// What a script gave.
#[derive(Clone, Debug)]
pub enum Evaluated {
    Json(String),
    Undefined,
    /// The page went away first.
    Interrupted,
}

/// A tab's state before an act.
#[derive(Clone, Debug)]
pub struct PageMark {
    pub time: tokio::time::Instant,
    /// How many documents the tab had loaded.
    pub documents: u64,
    /// How often its address had changed within a document.
    pub moves: u64,
    /// The browser's own dialog that was known to be open.
    pub prompt: Option<Dialog>,
}

/// What an act did to its tab.
#[derive(Debug, Default)]
pub struct PageEffects {
    pub navigated: bool,
    /// Whether the next page has been asked for and has not come.
    pub is_loading: bool,
    pub http_status: Option<u16>,
    /// Why the new document is an error page.
    pub failure: Option<String>,
    pub closed: bool,
    pub new_tab: Option<String>,
    pub dialog: Option<Dialog>,
    pub download: Option<Download>,
    /// Uncaught exceptions and failed requests.
    pub faults: Vec<Notice>,
}

impl PageEffects {
    pub fn are_any(&self) -> bool {
        self.navigated || self.closed || self.new_tab.is_some() || self.dialog.is_some() || self.download.is_some()
    }
}

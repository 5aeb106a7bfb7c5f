//! What is known about the browser, kept current by its events.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use model::{BrowserEnding, Dialog, Download, Held, Point, WaitUntil};
use tokio::time::Instant;

use crate::arrival::Arrivals;
use crate::keystrokes::Keystrokes;
use crate::logs::Logs;

/// A window that was asked for and has not come by then was blocked.
pub(crate) const WINDOW_LIMIT: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct State {
    pub has_exited: bool,
    /// Known a moment after it has exited.
    pub ending: Option<BrowserEnding>,
    /// In the order of opening.
    pub tabs: Vec<TabState>,
    /// With when each began.
    pub downloads: VecDeque<(Instant, Download)>,
    /// The sessions of open DevTools windows, which may be docked beside a page.
    pub inspectors: Vec<String>,
    pub keystrokes: Keystrokes,
    pub arrivals: Arrivals,
    /// Whether it may hold something that only a new profile removes.
    pub has_lasting_changes: bool,
}

pub(crate) struct TabState {
    pub id: String,
    /// Also the id of its main frame.
    pub target: String,
    pub session: String,
    /// The sessions of its workers, and of frames in other processes.
    pub child_sessions: Vec<String>,
    /// Our script's world in each frame, by the frame's id.
    pub worlds: HashMap<String, World>,
    pub opened: Instant,
    pub url: String,
    pub is_visible: bool,
    pub came_to_front: Option<Instant>,
    pub has_crashed: bool,
    /// How memory ran out, if that caused its last crash.
    pub lack_of_memory: Option<&'static str>,
    pub dialog: Option<Dialog>,
    /// What an open prompt offers as its answer.
    pub prompt_default: String,
    pub loading: Loading,
    /// When the page last asked for a new window.
    pub asked_for_window: Option<Instant>,
    /// A window that the page has asked for, and that has not come.
    pub asked_for_popup: Option<PopupRequest>,
    /// When it opened a file picker that may still be open.
    pub picker_opened: Option<Instant>,
    /// The browser's own prompt, as it was last seen.
    pub prompt: Option<Dialog>,
    /// Whether a frame has lost the focus since input was last seen to get through.
    pub has_lost_focus: bool,
    /// Whether the document has been sent pointer or key input, which gives it the focus even under a prompt.
    pub has_had_input: bool,
    pub logs: Logs,
    pub held: Arc<Held>,
    pub pointer: Point,
    pub drag: Drag,
    pub chooser: Option<Chooser>,
    /// When we last changed or read the page without then seeing it painted.
    pub unpainted_since: Option<Instant>,
    /// How many acts have answered while their result is still on its way to the screen.
    pub paints_awaited: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct World {
    pub session: String,
    pub id: i64,
    /// Unlike `id`, never used again by another process.
    pub unique_id: String,
}

#[derive(Default)]
pub(crate) struct Loading {
    /// Since when the main frame has been on its way to a document that has not come.
    pub pending: Option<Instant>,
    /// How many documents it has had.
    pub documents: u64,
    /// When the latest of them came.
    pub committed: Option<Instant>,
    /// How many times its address changed within a document.
    pub moves: u64,
    /// How many times any of its frames went somewhere, even to the address that it had.
    pub arrivals: u64,
    pub loader: String,
    pub reached: Option<WaitUntil>,
    /// Whether the document is Chromium's error page.
    pub is_error_page: bool,
}

/// An HTML5 drag, which DevTools hands to us in place of the window system.
#[derive(Clone, Default)]
pub(crate) enum Drag {
    #[default]
    None,
    Possible,
    Started(serde_json::Value),
    Entered(serde_json::Value),
}

pub(crate) struct PopupRequest {
    pub url: String,
    pub time: Instant,
}

#[derive(Clone)]
pub(crate) struct Chooser {
    pub session: String,
    pub node: i64,
    pub takes_several: bool,
}

impl State {
    pub fn tab(&self, id: &str) -> Option<&TabState> {
        self.tabs.iter().find(|tab| tab.id == id)
    }

    pub fn front(&self) -> Option<&TabState> {
        self.tabs.iter().max_by_key(|tab| (tab.is_visible, tab.came_to_front))
    }

    pub fn tab_of_session(&mut self, session: &str) -> Option<&mut TabState> {
        self.tabs.iter_mut().find(|tab| tab.sessions().any(|own| own == session))
    }
}

impl TabState {
    pub fn new(id: String, target: String, session: String, held: Held, max_entries: usize) -> Self {
        Self {
            id,
            target,
            session,
            child_sessions: Vec::new(),
            worlds: HashMap::new(),
            opened: Instant::now(),
            url: String::new(),
            is_visible: false,
            came_to_front: None,
            has_crashed: false,
            lack_of_memory: None,
            dialog: None,
            prompt_default: String::new(),
            loading: Loading::default(),
            asked_for_window: None,
            asked_for_popup: None,
            picker_opened: None,
            prompt: None,
            has_lost_focus: false,
            has_had_input: false,
            logs: Logs::new(max_entries),
            held: Arc::new(held),
            pointer: Point::default(),
            drag: Drag::None,
            chooser: None,
            unpainted_since: None,
            paints_awaited: 0,
        }
    }

    /// The address of a window that the page was not allowed to open.
    pub fn blocked_popup(&self) -> Option<&str> {
        self.asked_for_popup
            .as_ref()
            .filter(|asked| asked.time.elapsed() >= WINDOW_LIMIT)
            .map(|asked| asked.url.as_str())
    }

    pub fn sessions(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.session).chain(&self.child_sessions)
    }
}

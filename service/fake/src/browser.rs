//! The state of one run of the browser.

use std::sync::Arc;

use model::{Dialog, Held, Receiver};
use tokio::time::Instant;

pub(crate) const BLANK_PAGE: &str = "about:blank";

pub(crate) struct BrowserState {
    pub pid: u32,
    /// Its one window, which shows the tab in front.
    pub xid: u32,
    /// Oldest first.
    pub tabs: Vec<TabState>,
    pub front: u32,
    /// Where characters have gone, and room for how many, while a driver's log is open.
    pub keystrokes: Option<(Vec<Receiver>, usize)>,
}

pub(crate) struct TabState {
    /// Its form's id.
    pub form: u32,
    /// As clients know it.
    pub id: String,
    pub held: Arc<Held>,
    pub opened: Instant,
    /// The form of the page that opened it.
    pub opener: Option<u32>,
    pub history: Vec<String>,
    pub place_in_history: usize,
    pub documents: u64,
    pub dialog: Option<Dialog>,
    pub captcha: Option<String>,
}

impl TabState {
    pub fn new(form: u32, id: String, held: Held) -> Self {
        Self {
            form,
            id,
            held: Arc::new(held),
            opened: Instant::now(),
            opener: None,
            history: vec![BLANK_PAGE.into()],
            place_in_history: 0,
            documents: 0,
            dialog: None,
            captcha: None,
        }
    }

    pub fn url(&self) -> &str {
        &self.history[self.place_in_history]
    }

    pub fn push_history(&mut self, url: &str) {
        self.history.truncate(self.place_in_history + 1);
        self.history.push(url.into());
        self.place_in_history += 1;
    }
}

impl BrowserState {
    pub fn note_keystroke(&mut self, receiver: Receiver) {
        if let Some((receivers, _)) = self.keystrokes.as_mut().filter(|(receivers, room)| receivers.len() < *room) {
            receivers.push(receiver);
        }
    }
}

//! What an act did to its tab.

use model::{Dialog, Download};
use tokio::time::Instant;

use crate::Tab;

/// A tab's state before an act.
#[derive(Clone)]
pub struct Mark {
    pub(crate) time: Instant,
    pub(crate) documents: u64,
    pub(crate) moves: u64,
}

#[derive(Default)]
pub struct Effects {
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
}

impl Effects {
    pub(crate) fn are_any(&self) -> bool {
        self.navigated || self.closed || self.new_tab.is_some() || self.dialog.is_some() || self.download.is_some()
    }
}

impl Tab {
    pub fn mark(&self) -> Mark {
        let (documents, moves) = self.read(|tab| (tab.loading.documents, tab.loading.moves)).unwrap_or_default();
        Mark { time: Instant::now(), documents, moves }
    }

    pub fn effects_since(&self, mark: &Mark) -> Effects {
        let state = self.browser.0.state.borrow();
        let opened = state.tabs.iter().rfind(|tab| tab.opened > mark.time && tab.id != self.id);
        let download =
            state.downloads.back().filter(|(began, _)| *began > mark.time).map(|(_, download)| download.clone());
        let effects = Effects { new_tab: opened.map(|tab| tab.id.clone()), download, ..Effects::default() };
        let Some(tab) = state.tab(&self.id) else { return Effects { closed: true, ..effects } };
        let is_new = tab.loading.documents > mark.documents;
        let outcome = tab.logs.outcome(&tab.loading.loader).filter(|_| is_new).cloned();
        Effects {
            navigated: is_new || tab.loading.moves > mark.moves,
            is_loading: tab.loading.pending.is_some() && tab.dialog.is_none(),
            http_status: outcome.clone().and_then(Result::ok),
            failure: outcome.and_then(Result::err).filter(|_| tab.loading.is_error_page),
            dialog: tab.dialog.clone().or(opened.and_then(|tab| tab.dialog.clone())),
            ..effects
        }
    }
}

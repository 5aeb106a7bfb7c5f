//! What an act did to its tab.

use model::{PageEffects, PageMark};
use tokio::time::Instant;

use crate::Tab;

impl Tab {
    pub(crate) fn mark(&self) -> PageMark {
        let (documents, moves) = self.read(|tab| (tab.loading.documents, tab.loading.moves)).unwrap_or_default();
        PageMark { time: Instant::now(), documents, moves }
    }

    pub(crate) fn effects_since(&self, mark: &PageMark) -> PageEffects {
        let state = self.browser.0.state.borrow();
        let opened = state.tabs.iter().rfind(|tab| tab.opened > mark.time && tab.id != self.id);
        let download =
            state.downloads.back().filter(|(began, _)| *began > mark.time).map(|(_, download)| download.clone());
        let effects = PageEffects { new_tab: opened.map(|tab| tab.id.clone()), download, ..PageEffects::default() };
        let Some(tab) = state.tab(&self.id) else { return PageEffects { closed: true, ..effects } };
        let is_new = tab.loading.documents > mark.documents;
        let outcome = tab.logs.outcome(&tab.loading.loader).filter(|_| is_new).cloned();
        PageEffects {
            navigated: is_new || tab.loading.moves > mark.moves,
            is_loading: tab.loading.pending.is_some() && tab.dialog.is_none(),
            http_status: outcome.clone().and_then(Result::ok),
            failure: outcome.and_then(Result::err).filter(|_| tab.loading.is_error_page),
            dialog: tab.dialog.clone().or(opened.and_then(|tab| tab.dialog.clone())),
            ..effects
        }
    }
}

//! What an act did to its tab.

use model::{PageEffects, PageMark};
use tokio::time::Instant;

use crate::Tab;
use crate::logs::UNREACHABLE;

pub(crate) fn mark(tab: &Tab) -> PageMark {
    let (documents, moves) = tab.read(|state| (state.loading.documents, state.loading.moves)).unwrap_or_default();
    PageMark { time: Instant::now(), documents, moves, prompt: tab.read(|state| state.prompt.clone()).flatten() }
}

pub(crate) fn effects_since(tab: &Tab, mark: &PageMark) -> PageEffects {
    let state = tab.browser.0.state.borrow();
    let opened = state.tabs.iter().rfind(|other| other.opened > mark.time && other.id != tab.id);
    let download = state.downloads.back().filter(|(began, _)| *began > mark.time).map(|(_, download)| download.clone());
    let effects = PageEffects { new_tab: opened.map(|tab| tab.id.clone()), download, ..PageEffects::default() };
    let Some(tab) = state.tab(&tab.id) else { return PageEffects { closed: true, ..effects } };
    let is_new = tab.loading.documents > mark.documents;
    let outcome = tab.logs.outcome(&tab.loading.loader).filter(|_| is_new).cloned();
    PageEffects {
        navigated: is_new || tab.loading.moves > mark.moves,
        is_loading: tab.loading.pending.is_some() && tab.dialog.is_none(),
        http_status: outcome.clone().and_then(Result::ok),
        failure: outcome.and_then(Result::err).filter(|cause| tab.loading.is_error_page || cause == UNREACHABLE),
        dialog: tab.dialog.clone().or(opened.and_then(|tab| tab.dialog.clone())),
        faults: tab.logs.faults_since(mark.time),
        ..effects
    }
}

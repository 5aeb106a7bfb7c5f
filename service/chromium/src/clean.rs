//! Emptying a running browser, which is several times as fast as starting one with a new profile.

use std::time::Duration;

use model::{Call, DownloadState, Result};
use serde_json::Value;

use crate::Browser;
use crate::command::Command;
use crate::events::text;
use crate::state::{State, TabState};

/// A page that takes longer to answer may be hung, and ending the browser is then quicker.
const PAGE_LIMIT: Duration = Duration::from_millis(400);

/// Whether the event shows a change that DevTools can't undo: an HTTP login, or a visit to Chromium's settings.
pub(crate) fn leaves_a_lasting_change(method: &str, event: &Value) -> bool {
    match method {
        "Network.requestWillBeSentExtraInfo" => {
            let login = event["headers"].get("Authorization").or(event["headers"].get("authorization"));
            login.is_some_and(|login| !text(login).starts_with("Bearer "))
        }
        "Page.frameNavigated" => text(&event["frame"]["url"]).starts_with("chrome://"),
        _ => false,
    }
}

pub(crate) fn note_lasting_change(browser: &Browser) {
    browser.0.state.send_modify(|state| state.has_lasting_changes = true);
}

/// A beacon, or a `fetch` with `keepalive`, outlives its page, and its answer can still set a cookie.
pub(crate) fn may_get_late_answers(tab: &TabState) -> bool {
    tab.logs.unanswered().any(|request| ["fetch", "ping"].contains(&request.entry.kind.as_str()))
}

fn can_be_emptied(state: &State) -> bool {
    !state.has_lasting_changes
        && state.inspectors.is_empty()
        && state.downloads.iter().all(|(_, download)| download.state != DownloadState::InProgress)
        && state
            .tabs
            .iter()
            .all(|tab| tab.picker_opened.is_none() && tab.dialog.is_none() && !may_get_late_answers(tab))
}

/// Leaves one new tab, and nothing that a site has stored. False if that would not make the browser as new.
pub(crate) async fn empty(browser: &Browser, call: &Call) -> Result<bool> {
    if !can_be_emptied(&browser.0.state.borrow()) {
        return Ok(false);
    }
    // Otherwise a page could send a beacon as it closes.
    let sessions: Vec<String> = browser.0.state.borrow().tabs.iter().flat_map(|tab| tab.sessions().cloned()).collect();
    let stop_scripts = sessions.iter().map(|session| {
        let stop = Command::new("Emulation.setScriptExecutionDisabled").with("value", true);
        browser.0.connection.ask::<Value>(Some(session), stop)
    });
    call.within(PAGE_LIMIT).bound("the pages to answer", futures::future::join_all(stop_scripts)).await?;
    let tab = browser.new_tab(call).await?;
    for other in browser.open_tabs().into_iter().filter(|other| other.id != tab.id) {
        browser.0.connection.tell(None, Command::new("Target.closeTarget").with("targetId", other.target));
    }
    browser.wait_for(call, "the tabs to close", |state| (state.tabs.len() == 1).then_some(())).await?;
    // Chromium takes an origin that it can't parse for all of them.
    let site_data =
        tab.ask(call, Command::new("Storage.clearDataForOrigin").with("origin", "*").with("storageTypes", "all"));
    let cache = tab.ask(call, Command::new("Network.clearBrowserCache"));
    tokio::try_join!(site_data, cache, browser.ask(call, Command::new("Storage.clearCookies")))?;
    browser.0.state.send_modify(|state| state.downloads.clear());
    tab.take_focus();
    let window = browser.ask(call, Command::new("Browser.getWindowForTarget").with("targetId", tab.target)).await?;
    Ok(window["bounds"]["windowState"] == "maximized" && can_be_emptied(&browser.0.state.borrow()))
}

//! Going to an address.

use std::time::Duration;

use model::{Call, Code, Destination, Error, Result, WaitUntil};
use serde_json::Value;
use url::Url;

use crate::command::Command;
use crate::events::text;
use crate::state::TabState;
use crate::{Tab, effects, paint};

/// A page that is silent for this long, when asked to leave, is taken to be hung.
const HANG_LIMIT: Duration = Duration::from_secs(1);
const FIRST_PAINT_LIMIT: Duration = Duration::from_millis(750);

pub(crate) fn start_loading(tab: &Tab, url: &Url) {
    tab.tell(Command::new("Page.navigate").with("url", url.as_str()));
}

/// A tab that can leave its page: this one, with a hung script ended, or else a new one in its place.
pub(crate) async fn ready_to_leave(tab: Tab, call: &Call) -> Result<Tab> {
    match tab.read(|state| (state.has_crashed, state.loading.pending.is_some())) {
        Some((true, _)) => return Ok(tab),
        // DevTools holds calls to the page back until a navigation ends.
        Some((_, true)) if tab.dialog().is_none() => tab.tell(Command::new("Page.stopLoading")),
        _ => tab.check()?,
    }
    for _ in 0..2 {
        let ping = Command::new("Runtime.evaluate").with("expression", "0");
        match tab.try_in(&call.within(HANG_LIMIT), &tab.session, ping).await {
            Err(error) if error.code == Code::Timeout => call.check("the page to answer")?,
            Err(error) if error.code != Code::NoPage => return Err(error),
            _ => return Ok(tab),
        }
        tab.tell(Command::new("Runtime.terminateExecution"));
    }
    let replacement = tab.browser.new_tab(call).await?;
    tab.close(call).await?;
    Ok(replacement)
}

pub(crate) async fn navigate(tab: &Tab, call: &Call, destination: &Destination, until: WaitUntil) -> Result<()> {
    let mark = effects::mark(tab);
    let arrivals = tab.read(|state| state.loading.arrivals).unwrap_or_default();
    let arrived = async {
        if start_navigation(tab, call, destination).await? {
            // A step through history may keep the address, or move only a frame.
            let is_step = matches!(destination, Destination::Back | Destination::Forward);
            let has_moved = |TabState { loading, .. }: &TabState| {
                let has_stepped = is_step && loading.arrivals > arrivals && loading.pending.is_none();
                loading.documents > mark.documents || loading.moves > mark.moves || has_stepped
            };
            tab.wait_for(call, "the server to answer", |state| has_moved(state).then_some(())).await?;
            let is_there =
                |state: &TabState| state.loading.documents == mark.documents || state.loading.reached >= Some(until);
            tab.wait_for(call, "the page to load", |state| is_there(state).then_some(())).await?;
            if until > WaitUntil::Commit {
                // Chromium drops the desktop's input until a new page is on the screen.
                paint::follow(tab, FIRST_PAINT_LIMIT);
            }
        }
        Ok::<_, Error>(())
    };
    let arrived = arrived.await;
    let effects = effects::effects_since(tab, &mark);
    match (arrived, effects.failure) {
        (_, Some(cause)) => Err(failed(&cause)),
        (Err(error), _) if error.code == Code::Timeout && effects.navigated => Err(error
            .also("The page is open and can be used, but has not finished loading.")
            .remedy("Go on with the page, or navigate with waitUntil: \"domcontentloaded\".")),
        (Err(error), _) if error.code != Code::DialogOpen && !effects.navigated => {
            tab.tell(Command::new("Page.stopLoading"));
            Err(error)
        }
        (arrived, _) => arrived,
    }
}

/// Returns whether the tab is on its way to another document or address.
async fn start_navigation(tab: &Tab, call: &Call, destination: &Destination) -> Result<bool> {
    tab.update(|state| state.has_crashed = false);
    let step = match destination {
        Destination::Url(url) => return request(tab, call, url).await,
        Destination::Reload => {
            call.note_sent();
            return tab.ask(call, Command::new("Page.reload")).await.map(|_| true);
        }
        Destination::Back => -1,
        Destination::Forward => 1,
    };
    let history = tab.ask(call, Command::new("Page.getNavigationHistory")).await?;
    let index = usize::try_from(history["currentIndex"].as_i64().unwrap_or_default() + step).ok();
    let Some(entry) = index.and_then(|index| history["entries"][index]["id"].as_i64()) else {
        let way = if step < 0 { "back" } else { "forward" };
        return Err(Code::NavigationFailed
            .error(format!("This tab has no page to go {way} to."))
            .remedy("Use navigate with an address as url."));
    };
    call.note_sent();
    tab.ask(call, Command::new("Page.navigateToHistoryEntry").with("entryId", entry)).await.map(|_| true)
}

async fn request(tab: &Tab, call: &Call, url: &Url) -> Result<bool> {
    let mark = effects::mark(tab);
    let was_there = tab.read(|state| state.url == url.as_str()) == Some(true);
    call.note_sent();
    let reply: Value = tab.ask(call, Command::new("Page.navigate").with("url", url.as_str())).await?;
    if reply["isDownload"] == true {
        let began =
            |state: &crate::state::State| state.downloads.back().filter(|(began, _)| *began > mark.time).map(drop);
        return tab.browser.wait_for(call, "the download to begin", began).await.map(|()| false);
    }
    match text(&reply["errorText"]) {
        "" if reply["loaderId"].is_null() => Ok(!was_there),
        // An error status with no body gets Chromium's own page, but is a result all the same.
        "" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE" => Ok(true),
        cause => {
            tab.update(|state| state.loading.pending = None);
            // The error page comes after the reply, and would otherwise cut into the next call.
            if cause != "net::ERR_ABORTED" {
                let shown = |tab: &TabState| {
                    (tab.loading.documents > mark.documents && tab.loading.reached >= Some(WaitUntil::Load))
                        .then_some(())
                };
                tab.wait_for(&call.within(HANG_LIMIT), "the error page", shown).await.ok();
            }
            match tab.read(|state| state.logs.outcome(text(&reply["loaderId"])).cloned()).flatten() {
                Some(Ok(status)) => {
                    Err(failed(cause).also(format!("The server answered {status}.")).detail("httpStatus", status))
                }
                _ => Err(failed(cause)),
            }
        }
    }
}

fn failed(cause: &str) -> Error {
    let error = Code::NavigationFailed.error(format!("The page could not be loaded: {cause}.")).detail("cause", cause);
    if cause.starts_with("net::ERR_CERT_") {
        return error.remedy("If the user trusts the site, they can add its CA with the setting ca_certificates.");
    }
    error
}

//! Downloads. Chromium saves each under its id, with no questions; a finished one is then given its name.

use model::text::shorten;
use model::{Download, DownloadState};
use serde_json::Value;
use tokio::time::Instant;

use crate::Browser;
use crate::command::Command;
use crate::events::text;
use crate::logs::push_bounded;
use crate::state::State;

pub fn downloads(browser: &Browser) -> Vec<Download> {
    browser.0.state.borrow().downloads.iter().map(|(_, download)| download.clone()).collect()
}

pub(crate) fn accept_downloads(browser: &Browser) {
    let behavior = Command::new("Browser.setDownloadBehavior")
        .with("behavior", "allowAndName")
        .with("downloadPath", browser.0.shared.host.downloads_folder().to_string_lossy())
        .with("eventsEnabled", true);
    browser.0.connection.tell(None, behavior);
}

pub(crate) fn download_began(browser: &Browser, state: &mut State, event: &Value) {
    let download = Download {
        id: text(&event["guid"]).into(),
        url: shorten(&model::address::without_password(text(&event["url"])), 2000),
        name: text(&event["suggestedFilename"]).into(),
        state: DownloadState::InProgress,
        path: None,
        received_bytes: 0,
        total_bytes: None,
    };
    push_bounded(&mut state.downloads, browser.0.shared.config.max_entries, (Instant::now(), download));
    for tab in state.tabs.iter_mut().filter(|tab| tab.target == event["frameId"]) {
        tab.loading.pending = None;
    }
}

pub(crate) fn download_progressed(browser: &Browser, state: &mut State, event: &Value) {
    let Some(download) = find(state, text(&event["guid"])) else { return };
    download.received_bytes = event["receivedBytes"].as_f64().unwrap_or_default() as u64;
    download.total_bytes = event["totalBytes"].as_f64().map(|total| total as u64).filter(|total| *total > 0);
    if event["state"] == "canceled" {
        download.state = DownloadState::Canceled;
    } else if event["state"] == "completed" {
        tokio::spawn(name_download(browser.clone(), download.id.clone(), download.name.clone()));
    }
}

async fn name_download(browser: Browser, id: String, name: String) {
    // It fails for a file that a CDP client had saved somewhere else.
    let path = browser.0.shared.host.name_download(&id, &name).await.ok();
    browser.0.state.send_modify(|state| {
        if let Some(download) = find(state, &id) {
            download.state = DownloadState::Completed;
            download.path = download.path.take().or(path.map(|path| path.to_string_lossy().into()));
        }
    });
}

fn find<'a>(state: &'a mut State, id: &str) -> Option<&'a mut Download> {
    state.downloads.iter_mut().map(|(_, download)| download).find(|download| download.id == id)
}

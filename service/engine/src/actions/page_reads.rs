//! Reading a page and the browser's lists.

use model::text::{counted, quote};
use model::{Download, DownloadState, Reading, Result, TabInfo};
use protocol::report::Entries;
use serde_json::Value;

use super::exchange::line_of;
use super::paging::{excerpt, span};
use crate::read::lookup::await_element;
use crate::read::{Output, ReadContext};
use crate::reply::Reply;

const DEFAULT_ENTRIES: u64 = 100;
/// A read that ended inside a secret would leave its start unmasked, and masking shortens the text.
const ROOM_FOR_SECRETS: usize = 100_000;

pub(super) struct PageContents {
    parts: Vec<(Reading, String)>,
    url: String,
}

impl Output for PageContents {
    fn write(self, reply: &mut Reply) {
        for (reading, part) in self.parts {
            reply.say(if part.is_empty() { "(There is no text.)" } else { &part });
            match reading {
                Reading::Text | Reading::PlainText => reply.report.text = Some(part),
                Reading::Html => reply.report.dom = Some(part),
            }
        }
        reply.report.url = Some(self.url);
    }
}

pub(super) async fn read_page(read: &mut ReadContext<'_>, readings: &[Reading]) -> Result<PageContents> {
    let tab = read.tab()?;
    let at = &read.request.aim.element;
    let (offset, length) = span(read);
    let element = if at.is_given() { Some(await_element(read, at).await?) } else { None };
    let has_secrets = !read.services.vault.masks().is_empty();
    let mut parts = Vec::new();
    for &reading in readings {
        // One more character shows whether there is more. A frame that did not answer is marked in the text itself.
        let enough = offset + length + 1 + if has_secrets { ROOM_FOR_SECRETS } else { 0 };
        let whole = match element.as_ref().and_then(|element| element.as_page()) {
            Some(element) => element.contents(&read.call, reading, enough).await?,
            None => tab.contents(&read.call, reading, enough).await?,
        };
        parts.push((reading, excerpt(read, &whole.value)));
    }
    let url = tab.info(&read.call).await?.url;
    tab.touch();
    Ok(PageContents { parts, url })
}

impl Output for Vec<TabInfo> {
    fn write(self, reply: &mut Reply) {
        for tab in &self {
            let front = if tab.active { " (in front)" } else { "" };
            reply.say(format!("{} {} {}{front}", tab.id, quote(&tab.title), quote(&tab.url)));
        }
        reply.report.tabs = Some(self);
    }
}

pub(super) async fn tabs(read: &ReadContext<'_>) -> Result<Vec<TabInfo>> {
    read.services.drivers.browser.running()?.tabs(&read.call).await
}

impl Output for Vec<Download> {
    fn write(self, reply: &mut Reply) {
        reply.say(format!("{}.", counted(self.len(), "download")));
        for download in &self {
            let state = match (download.state, &download.path) {
                (DownloadState::Completed, Some(path)) => format!("saved as {}", quote(path)),
                (DownloadState::Completed, None) => "saved by a CDP client".into(),
                (DownloadState::InProgress, _) => format!("in progress, {} bytes so far", download.received_bytes),
                (DownloadState::Canceled, _) => "cancelled or failed".into(),
            };
            reply.say(format!("{}: {state}", quote(&download.name)));
        }
        reply.report.downloads = Some(self);
    }
}

pub(super) fn downloads(read: &ReadContext) -> Result<Vec<Download>> {
    Ok(read.services.drivers.browser.running()?.downloads())
}

pub(super) struct Log {
    entries: Entries,
    has_older: bool,
}

impl Output for Log {
    fn write(self, reply: &mut Reply) {
        let lines: Vec<_> = match &self.entries {
            Entries::Console(entries) => {
                entries.iter().map(|entry| format!("{}: {}", entry.level, Value::from(entry.text.as_str()))).collect()
            }
            Entries::Network(entries) => entries.iter().map(line_of).collect(),
        };
        let older = if self.has_older { " Older ones are left out." } else { "" };
        reply.say(format!("{} in the log, oldest first.{older}", counted(lines.len(), "line")));
        lines.into_iter().for_each(|line| reply.say(line));
        reply.report.entries = Some(self.entries);
        reply.report.truncated = Some(self.has_older);
    }
}

fn entry_limit(read: &mut ReadContext, limit: Option<u64>) -> usize {
    read.clamp("limit", limit, DEFAULT_ENTRIES, read.limits().max_entries) as usize
}

pub(super) fn read_console(read: &mut ReadContext, limit: Option<u64>) -> Result<Log> {
    let (entries, has_older) = read.tab()?.console(entry_limit(read, limit));
    Ok(Log { entries: Entries::Console(entries), has_older })
}

pub(super) fn read_network(read: &mut ReadContext, limit: Option<u64>) -> Result<Log> {
    let (entries, has_older) = read.tab()?.requests(entry_limit(read, limit));
    Ok(Log { entries: Entries::Network(entries), has_older })
}

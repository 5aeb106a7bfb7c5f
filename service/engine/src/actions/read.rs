//! Reading a page and the browser's lists.

use chromium::Reading;
use model::text::{counted, quote};
use model::{DownloadState, Result};
use protocol::args::ReadLog;
use protocol::report::Entries;

use crate::handle::Handle;
use crate::step::Step;

const USUAL_CHARACTERS: u64 = 20_000;
const USUAL_ENTRIES: u64 = 100;

impl Step<'_> {
    /// The characters that `offset` and `maxChars` ask for.
    fn span(&mut self) -> (usize, usize) {
        let (paging, cap) = (&self.request.paging, self.limits().max_text_chars);
        let length = self.reply.clamp("maxChars", paging.max_chars.unwrap_or(USUAL_CHARACTERS.min(cap)), cap);
        (paging.offset.unwrap_or(0).min(u32::MAX.into()) as usize, length as usize)
    }

    /// The part of `text` that was asked for. The reply says if there is more.
    pub(crate) fn page_of(&mut self, text: &str) -> String {
        let (offset, length) = self.span();
        let mut characters = text.chars().skip(offset);
        let (part, has_more) = (characters.by_ref().take(length).collect(), characters.next().is_some());
        *self.reply.report.truncated.get_or_insert(false) |= has_more;
        if has_more {
            self.reply.report.next_offset = Some((offset + length) as u64);
            self.reply.note(format!("It is cut at {length} characters. offset: {} reads on.", offset + length));
        }
        part
    }

    pub(crate) async fn read(&mut self, readings: &[Reading]) -> Result<()> {
        let (tab, at, (offset, length)) = (self.tab()?, &self.request.aim.element, self.span());
        let element = if at.is_given() { Some(self.element(at).await?) } else { None };
        for &reading in readings {
            let whole =
                tab.contents(&self.call, element.as_ref().and_then(Handle::page), reading, offset + length + 1).await?;
            let part = self.page_of(&whole);
            self.reply.say(if part.is_empty() { "(There is no text.)" } else { &part });
            *(if reading == Reading::Text { &mut self.reply.report.text } else { &mut self.reply.report.dom }) =
                Some(part);
        }
        self.reply.report.url = Some(tab.info(&self.call).await?.url);
        tab.touch();
        Ok(())
    }

    pub(crate) async fn tabs(&mut self) -> Result<()> {
        let tabs = self.engine.chromium.running()?.tabs(&self.call).await?;
        for tab in &tabs {
            self.reply.say(format!(
                "{} {} {}{}",
                tab.id,
                quote(&tab.title),
                quote(&tab.url),
                if tab.active { " (in front)" } else { "" }
            ));
        }
        self.reply.report.tabs = Some(tabs);
        Ok(())
    }

    pub(crate) fn downloads(&mut self) -> Result<()> {
        let downloads = self.engine.chromium.running()?.downloads();
        self.reply.say(format!("{}.", counted(downloads.len(), "download")));
        for download in &downloads {
            let state = match (download.state, &download.path) {
                (DownloadState::Completed, Some(path)) => format!("saved as {}", quote(path)),
                (DownloadState::Completed, None) => "saved by a CDP client".into(),
                (DownloadState::InProgress, _) => format!("in progress, {} bytes so far", download.received_bytes),
                (DownloadState::Canceled, _) => "cancelled or failed".into(),
            };
            self.reply.say(format!("{}: {state}", quote(&download.name)));
        }
        self.reply.report.downloads = Some(downloads);
        Ok(())
    }

    fn entry_limit(&mut self, log: &ReadLog) -> usize {
        let cap = self.limits().max_entries;
        self.reply.clamp("limit", log.limit.unwrap_or(USUAL_ENTRIES.min(cap)), cap) as usize
    }

    fn list_entries(&mut self, lines: Vec<String>, entries: Entries, has_more: bool) {
        let older = if has_more { " Older ones are left out." } else { "" };
        self.reply.say(format!("{} in the log, oldest first.{older}", counted(lines.len(), "line")));
        lines.into_iter().for_each(|line| self.reply.say(line));
        (self.reply.report.entries, self.reply.report.truncated) = (Some(entries), Some(has_more));
    }

    pub(crate) fn read_console(&mut self, log: &ReadLog) -> Result<()> {
        let (entries, has_more) = self.tab()?.console(self.entry_limit(log));
        let lines = entries
            .iter()
            .map(|entry| format!("{}: {}", entry.level, serde_json::Value::from(entry.text.as_str())))
            .collect();
        self.list_entries(lines, Entries::Console(entries), has_more);
        Ok(())
    }

    pub(crate) fn read_network(&mut self, log: &ReadLog) -> Result<()> {
        let (entries, has_more) = self.tab()?.requests(self.entry_limit(log));
        let lines = entries.iter().map(|entry| {
            let outcome =
                entry.status.map(|status| status.to_string()).or(entry.error.clone()).unwrap_or("open".into());
            format!("{} {} {outcome} ({})", entry.method, quote(&entry.url), entry.kind)
        });
        self.list_entries(lines.collect(), Entries::Network(entries), has_more);
        Ok(())
    }
}

//! What the browser toolset tells only once: downloads, and the logs' entries since the last read.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};

use model::text::quote;
use model::{Download, DownloadState, Result, Target};
use protocol::Report;
use protocol::report::Entries;
use serde_json::{Value, json};

use super::outline::MAX_READ_CHARS;
use crate::Machine;
use crate::fields::{action, with};
use crate::turn::Turn;

/// The API's limit for a title or an address.
const MAX_FIELD_CHARS: usize = 4096;
/// The API's limits for one `browser_state`.
const MAX_TABS: usize = 100;
const MAX_CHANGES: usize = 200;
const MAX_LOGS: usize = 32;

/// What a session's model has been told.
#[derive(Clone, Default)]
pub struct Memory {
    downloads: Option<Vec<(String, DownloadState)>>,
    /// By tab and kind of log, the hashes of the entries at the last read.
    logs: VecDeque<((String, bool), Vec<u64>)>,
    hasher: RandomState,
}

impl Memory {
    pub(super) fn pass_over_earlier_downloads(&mut self, machine: &impl Machine) {
        self.downloads.get_or_insert_with(|| states(&machine.downloads().unwrap_or_default()));
    }

    /// The downloads that have begun or ended since the model was last told. Those past the API's limit wait.
    pub(super) fn new_downloads(&mut self, machine: &impl Machine) -> Vec<Download> {
        let downloads = machine.downloads().unwrap_or_default();
        let told = self.downloads.get_or_insert_default();
        told.retain(|(id, state)| downloads.iter().any(|it| it.id == *id && it.state == *state));
        let untold = downloads.into_iter().filter(|it| !told.iter().any(|(id, _)| *id == it.id));
        // One change may be that of a tab.
        let new: Vec<_> = untold.take(MAX_CHANGES - 1).collect();
        told.extend(states(&new));
        new
    }

    /// A line for each entry that the last read of this tab's log didn't have.
    pub(super) fn news(&mut self, tab: &str, entries: Option<Entries>) -> String {
        let key = (tab.to_owned(), matches!(entries, Some(Entries::Console(_))));
        let (hashes, lines): (Vec<_>, Vec<_>) = match entries {
            None => Default::default(),
            Some(Entries::Console(entries)) => {
                let lines = entries.iter().map(|entry| format!("{}: {}", entry.level, json!(entry.text)));
                lines.map(|line| (self.hasher.hash_one(&line), line)).unzip()
            }
            Some(Entries::Network(entries)) => {
                let described = entries.into_iter().map(|entry| {
                    let outcome = entry.status.map(|status| status.to_string()).or(entry.error);
                    let took = entry.duration_ms.map(|ms| format!(", {ms} ms")).unwrap_or_default();
                    let request = format!("{} {}", entry.method, quote(&entry.url));
                    let line = format!("{request} {} ({}{took})", outcome.as_deref().unwrap_or("open"), entry.kind);
                    (self.hasher.hash_one(request), line)
                });
                described.unzip()
            }
        };
        let earlier = self.logs.iter().position(|(of, _)| *of == key).and_then(|at| self.logs.remove(at));
        let new = &lines[earlier.map_or(0, |(_, earlier)| overlap(&earlier, &hashes))..];
        self.logs.push_front((key, hashes));
        self.logs.truncate(MAX_LOGS);

        let mut length = 0;
        let fits = |line: &&String| {
            length += line.len() + 1;
            length <= MAX_READ_CHARS
        };
        match new.len() - new.iter().rev().take_while(fits).count() {
            _ if new.is_empty() => "(empty)".into(),
            0 => new.join("\n"),
            older => format!("({older} older entries are left out.)\n{}", new[older..].join("\n")),
        }
    }
}

/// The `browser_state` block after a member that gave `report`.
pub(super) async fn browser_state(
    turn: &mut Turn<'_, impl Machine>,
    member: &str,
    report: &Report,
    downloads: &[Download],
) -> Result<Value> {
    if turn.machine.downloads().is_none() {
        return Ok(json!({"type": "browser_state", "tabs": []}));
    }
    let mut tabs = turn.act(Target::Chromium, action("tabs", [])).await?.report.tabs.unwrap_or_default();
    let opened = if member == "new_tab" { &report.tab } else { &report.new_tab };
    let opened = opened.as_ref().map(|tab| &tab.id).filter(|id| tabs.iter().any(|tab| tab.id == **id));
    // The API wants the tab of `new_tab` to be the active one, even if a page has opened another meanwhile.
    let in_front = tabs.iter().find(|tab| tab.active).or(tabs.first()).map(|tab| &tab.id);
    let active = opened.filter(|_| member == "new_tab").or(in_front).cloned();
    let excess = tabs.len().saturating_sub(MAX_TABS);
    tabs.extract_if(.., |tab| ![active.as_ref(), opened].contains(&Some(&tab.id))).take(excess).for_each(drop);

    let changes = opened.map(|id| json!({"type": "tab_opened", "tab_id": id})).into_iter();
    let changes: Vec<_> = changes.chain(downloads.iter().map(change)).collect();
    let tabs = tabs.iter().map(|tab| {
        let is_active = active.as_ref() == Some(&tab.id);
        json!({"tab_id": tab.id, "title": one_line(&tab.title), "url": one_line(&tab.url), "active": is_active})
    });
    let state = json!({"type": "browser_state", "tabs": tabs.collect::<Vec<_>>()});
    Ok(with(state, json!({"state_changes": Some(changes).filter(|changes| !changes.is_empty())})))
}

/// The model never sees `state_changes`.
pub(super) fn in_words(download: &Download) -> String {
    let name = quote(&one_line(&download.name));
    match (download.state, &download.path) {
        (DownloadState::InProgress, _) => format!("The download of {name} has started."),
        (DownloadState::Completed, Some(path)) => format!("Downloaded {name} to {}.", quote(&one_line(path))),
        (DownloadState::Completed, None) => format!("Downloaded {name}."),
        (DownloadState::Canceled, _) => format!("The download of {name} failed."),
    }
}

/// How many of a log's first entries were its last before. A full log drops its oldest.
fn overlap(earlier: &[u64], now: &[u64]) -> usize {
    (0..=earlier.len().min(now.len())).rev().find(|count| earlier.ends_with(&now[..*count])).unwrap_or(0)
}

fn states(downloads: &[Download]) -> Vec<(String, DownloadState)> {
    downloads.iter().map(|download| (download.id.clone(), download.state)).collect()
}

fn change(download: &Download) -> Value {
    // A path that had to be tidied would name another file.
    let path = download.path.as_ref().filter(|path| one_line(path) == **path);
    let (kind, more) = match download.state {
        DownloadState::InProgress => ("download_started", Value::Null),
        DownloadState::Completed => {
            ("download_completed", json!({"path": path, "size_bytes": download.received_bytes}))
        }
        DownloadState::Canceled => ("download_failed", Value::Null),
    };
    with(json!({"type": kind, "download_id": download.id, "url": one_line(&download.url)}), more)
}

/// A page's text, without what would break or reorder the line that it goes into.
pub(super) fn one_line(text: &str) -> String {
    let is_unsafe = |it: char| {
        it.is_control()
            || matches!(it, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars().take(MAX_FIELD_CHARS).map(|it| if is_unsafe(it) { ' ' } else { it }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_is_read_on_from_where_it_was() {
        assert_eq!(overlap(&[1, 1], &[1, 1, 1]), 2);
        assert_eq!(overlap(&[1, 2, 3], &[2, 3, 4]), 2);
        assert_eq!(overlap(&[1, 2, 3], &[4, 5, 6]), 0);
    }

    #[test]
    fn a_title_stays_on_its_line() {
        assert_eq!(one_line("a\nb\u{202e}c"), "a b c");
        assert_eq!(one_line(&"é".repeat(5000)).chars().count(), MAX_FIELD_CHARS);
    }
}

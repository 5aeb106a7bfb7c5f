//! What a page or an application reported, as a step keeps it.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Exchange, time_text};

const MAX_ERRORS: usize = 50;
const MAX_STDERR_ENTRIES: usize = 20;
const MAX_OTHER_ENTRIES: usize = 130;
/// Lines of standard error that follow each other share an entry up to this size.
const MAX_JOINED_STDERR_BYTES: usize = 2000;
/// For the headers and bodies of one list. Only errors may use its second half.
const MAX_EXCHANGE_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LogKind {
    Console,
    /// One that a page's script did not catch.
    Exception,
    Request,
    Stderr,
    /// The end of an application, or a tab's crash.
    Exit,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LogEntry {
    pub kind: LogKind,
    /// RFC 3339, in UTC. For a request, when it began.
    pub at: String,
    /// A tab's id, or an application's name.
    pub source: String,
    pub text: String,
    /// Whether it may explain a failure. A missing picture or a toolkit's warning does not.
    pub is_error: bool,
    /// A console message's `debug`, `log`, `info`, `warning` or `error`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<String>,
    /// The script that a message or an exception came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// 128 plus the number, if a signal ended the application.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exchange: Option<Box<Exchange>>,
    /// The window classes of its application, for the rules. A page's has none.
    #[serde(skip)]
    pub classes: Vec<String>,
}

impl LogEntry {
    /// Of this moment.
    pub fn new(kind: LogKind, source: &str, text: String) -> Self {
        Self {
            kind,
            at: time_text(Timestamp::now()),
            source: source.into(),
            text,
            is_error: false,
            level: None,
            url: None,
            line: None,
            exit_code: None,
            exchange: None,
            classes: Vec::new(),
        }
    }

    /// Each that may hold a secret.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let of_exchange = self.exchange.iter_mut().flat_map(|exchange| exchange.texts_mut());
        [&mut self.text].into_iter().chain(&mut self.url).chain(of_exchange)
    }

    fn exchange_bytes(&self) -> usize {
        self.exchange.as_ref().map_or(0, |exchange| exchange.bytes())
    }
}

/// A bounded list. Errors have room of their own, so that no flood of messages keeps them out.
#[derive(Default)]
pub struct LogList {
    pub entries: Vec<LogEntry>,
    /// How many found no room.
    pub dropped: u64,
}

impl LogList {
    /// Keeps the first of each sort, but the last of standard error, which explain a crash. False if it has no room.
    pub fn add(&mut self, mut entry: LogEntry) -> bool {
        if entry.kind == LogKind::Stderr {
            self.add_stderr(entry);
            return true;
        }
        let is_alike = |other: &&LogEntry| other.kind != LogKind::Stderr && other.is_error == entry.is_error;
        if self.entries.iter().filter(is_alike).count() >= if entry.is_error { MAX_ERRORS } else { MAX_OTHER_ENTRIES } {
            self.dropped += 1;
            return false;
        }
        let bytes: usize = self.entries.iter().chain([&entry]).map(LogEntry::exchange_bytes).sum();
        let room = if entry.is_error { MAX_EXCHANGE_BYTES } else { MAX_EXCHANGE_BYTES / 2 };
        if let Some(exchange) = entry.exchange.as_mut().filter(|_| bytes > room) {
            exchange.leave_out_messages("The step has no room for more headers and bodies.");
        }
        let place = self.entries.partition_point(|earlier| earlier.at <= entry.at);
        self.entries.insert(place, entry);
        true
    }

    fn add_stderr(&mut self, entry: LogEntry) {
        let is_stderr = |entry: &LogEntry| entry.kind == LogKind::Stderr;
        if let Some(last) = self.entries.last_mut().filter(|last| is_stderr(last) && last.source == entry.source)
            && last.text.len() + entry.text.len() < MAX_JOINED_STDERR_BYTES
        {
            return last.text.extend(["\n", &entry.text]);
        }
        if self.entries.iter().filter(|entry| is_stderr(entry)).count() >= MAX_STDERR_ENTRIES
            && let Some(oldest) = self.entries.iter().position(is_stderr)
        {
            self.entries.remove(oldest);
            self.dropped += 1;
        }
        self.entries.push(entry);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_keeps_out_neither_an_error_nor_the_last_output() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut list = LogList::default();
        for _ in 0..5000 {
            let kind = [LogKind::Console, LogKind::Request, LogKind::Stderr][rng.usize(..3)];
            list.add(LogEntry::new(kind, "app", "x".repeat(rng.usize(..1500))));
        }
        list.add(LogEntry::new(LogKind::Stderr, "app", "last words".into()));
        assert!(list.add(LogEntry { is_error: true, ..LogEntry::new(LogKind::Exit, "app", "crash".into()) }));

        let [.., output, exit] = &list.entries[..] else { panic!("too few were kept") };
        assert!(output.text.ends_with("last words") && exit.text == "crash");
        assert_eq!(list.entries.len(), MAX_OTHER_ENTRIES + MAX_STDERR_ENTRIES + 1);
        assert!(list.dropped > 3000);
    }
}

//! The times in which a secret was being entered. A page may report each key, or the field after each key, and no mask
//! matches those parts. So of these times only what explains a failed sign-in is kept.

use std::collections::VecDeque;

use jiff::Timestamp;
use model::{LogEntry, LogKind, Message, time_text};

/// A request that began in one may be answered several steps later.
const MAX_SPANS: usize = 100;

/// Each from a step's start to the next one's, if that has come. Oldest first.
#[derive(Default)]
pub(super) struct SecretTimes(VecDeque<(String, Option<String>)>);

impl SecretTimes {
    pub fn begin(&mut self, start: &str) {
        self.end();
        if self.0.len() == MAX_SPANS {
            self.0.pop_front();
        }
        self.0.push_back((start.into(), None));
    }

    pub fn end(&mut self) {
        if let Some((_, end @ None)) = self.0.back_mut() {
            *end = Some(time_text(Timestamp::now()));
        }
    }

    /// What may be kept of it.
    pub fn screen(&self, mut entry: LogEntry) -> Option<LogEntry> {
        let has_it = |(start, end): &(String, Option<String>)| {
            *start <= entry.at && end.as_ref().is_none_or(|end| entry.at <= *end)
        };
        if !self.0.iter().any(has_it) {
            return Some(entry);
        }
        match entry.exchange.as_deref_mut() {
            None if entry.kind == LogKind::Console => return None,
            Some(exchange) if exchange.entry.kind != "document" => {
                if !entry.is_error || exchange.entry.method == "GET" {
                    return None;
                }
                let headers = std::mem::take(&mut exchange.request.headers);
                let omitted = Some("A secret was being entered.".into());
                exchange.request = Message { headers, omitted, ..Message::default() };
            }
            _ => {}
        }
        Some(entry)
    }
}

//! Cutting long text to what `offset` and `maxChars` ask for.

use protocol::Action;
use protocol::history::Door;

use crate::read::{Output, ReadContext, Truncated};
use crate::reply::Reply;

const DEFAULT_MAX_CHARS: u64 = 20_000;
/// Some clients cut a longer result, and `offset` would then read on after what the model never saw.
const MAX_MCP_CHARS: u64 = 32_000;
const DEFAULT_ROWS: u64 = 400;

/// The first character that is asked for, and how many.
pub(super) fn span(read: &mut ReadContext) -> (usize, usize) {
    let paging = &read.request.paging;
    let has_two_texts = matches!(read.request.action, Action::ReadCombined(_) | Action::ReadNetwork(_));
    let of_door = if read.context.door == Door::Mcp { MAX_MCP_CHARS >> u32::from(has_two_texts) } else { u64::MAX };
    let length = read.clamp("maxChars", paging.max_chars, DEFAULT_MAX_CHARS, read.limits().max_text_chars.min(of_door));
    (paging.offset.unwrap_or(0).min(u32::MAX.into()) as usize, length as usize)
}

/// The part of `text` that was asked for. The reply says if there is more.
pub(super) fn excerpt(read: &mut ReadContext, text: &str) -> String {
    let (offset, length) = span(read);
    // Before the cut, since no mask finds a piece of a secret.
    let text = read.services.vault.masks().text(text);
    let mut characters = text.chars().skip(offset);
    let part = characters.by_ref().take(length).collect();
    let has_more = characters.next().is_some();
    read.attach(Truncated(has_more));
    if has_more {
        read.attach(NextOffset(offset + length));
        read.note(format!("It is cut at {length} characters. offset: {} reads on.", offset + length));
    }
    part
}

pub(super) fn row_limit(read: &mut ReadContext, asked: Option<u64>) -> usize {
    read.clamp("limit", asked, DEFAULT_ROWS, read.limits().max_tree_rows) as usize
}

struct NextOffset(usize);

impl Output for NextOffset {
    fn write(self, reply: &mut Reply) {
        reply.report.next_offset = Some(self.0 as u64);
    }
}

pub(super) struct Text {
    pub text: String,
    /// What a model reads in place of nothing.
    pub if_empty: &'static str,
}

impl Output for Text {
    fn write(self, reply: &mut Reply) {
        reply.say(if self.text.is_empty() { self.if_empty } else { &self.text });
        reply.report.text = Some(self.text);
    }
}

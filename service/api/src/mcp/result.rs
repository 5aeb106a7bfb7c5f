//! A reply as a tool's result, under the 1 MB that some clients take as one message.

use engine::{Reply, Session};
use protocol::report::Content;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::json;
use tokio::time::Instant;

/// Before base64.
pub(super) const MAX_PICTURE_BYTES: usize = 560_000;
/// Gemini CLI cuts a result at 40,000, and counts UTF-16 units.
const MAX_TEXT_UNITS: usize = 39_000;
const MAX_FIELD_BYTES: usize = 30_000;

/// The fields go in `_meta`, since several clients drop `content`, pictures included, when there is `structuredContent`.
pub(super) async fn of(reply: Reply, session: &Session, started: Instant) -> CallToolResult {
    // Anthropic's API refuses a failure with a picture, and a blank text. Either would end the run.
    let reply = if reply.error.is_some() { reply.without_pictures(session) } else { reply };
    let reply = reply.with_pictures_within(MAX_PICTURE_BYTES, session).await;
    let mut envelope = reply.into_envelope(started.elapsed());
    if let Some(Content::Text { text }) = envelope.content.first_mut() {
        if text.trim().is_empty() {
            *text = if text.is_empty() { "(It is empty.)".into() } else { format!("(Only white space.)\n{text}") };
        }
        if text.encode_utf16().count() > MAX_TEXT_UNITS {
            cut_out_middle(text);
            envelope.structured_content.truncated = Some(true);
        }
    }
    let mut fields = rmcp::model::object(json!(envelope.structured_content));
    // A large field can go, because the text says the same.
    fields.retain(|_, field| field.to_string().len() <= MAX_FIELD_BYTES);
    if let Some(error) = envelope.error {
        fields.insert("error".into(), json!(error));
    }
    let content = envelope.content.into_iter().map(content_block).collect();
    let result = if envelope.is_error { CallToolResult::error(content) } else { CallToolResult::success(content) };
    result.with_meta(Some(fields.into()))
}

fn cut_out_middle(text: &mut String) {
    let bytes_of_half = |characters: &mut dyn Iterator<Item = char>| -> usize {
        let mut units = 0;
        let kept = characters.take_while(|character| {
            units += character.len_utf16();
            units <= MAX_TEXT_UNITS / 2
        });
        kept.map(char::len_utf8).sum()
    };
    let start = bytes_of_half(&mut text.chars());
    let end = text.len() - bytes_of_half(&mut text.chars().rev());
    text.replace_range(start..end, &format!("\n[{} bytes are left out here, to fit one message.]\n", end - start));
}

fn content_block(content: Content) -> ContentBlock {
    match content {
        Content::Text { text } => ContentBlock::text(text),
        Content::Image { mime_type, data } => ContentBlock::image(data, mime_type),
    }
}

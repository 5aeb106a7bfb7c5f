//! A reply as a tool's result, under the 1 MB that some clients take as one message.

use engine::Reply;
use protocol::report::Content;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::json;
use tokio::time::Instant;

/// Before base64.
pub(super) const MAX_PICTURE_BYTES: usize = 560_000;
const MAX_TEXT_BYTES: usize = 100_000;
const MAX_FIELD_BYTES: usize = 30_000;

/// The fields go in `_meta`, since several clients drop `content`, pictures included, when there is `structuredContent`.
pub(super) async fn of(reply: Reply, started: Instant) -> CallToolResult {
    let reply = reply.with_pictures_within(MAX_PICTURE_BYTES).await;
    let mut envelope = reply.into_envelope(started.elapsed());
    if let Some(Content::Text { text }) = envelope.content.first_mut()
        && text.len() > MAX_TEXT_BYTES
    {
        cut_out_middle(text);
        envelope.structured_content.truncated = Some(true);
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
    let start = text.floor_char_boundary(MAX_TEXT_BYTES / 2);
    let end = text.ceil_char_boundary(text.len() - MAX_TEXT_BYTES / 2);
    text.replace_range(start..end, &format!("\n[{} bytes are left out here, to fit one message.]\n", end - start));
}

fn content_block(content: Content) -> ContentBlock {
    match content {
        Content::Text { text } => ContentBlock::text(text),
        Content::Image { mime_type, data } => ContentBlock::image(data, mime_type),
    }
}

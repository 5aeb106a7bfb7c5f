//! A reply as a tool's result, under the 1 MB that some clients take as one message.

use engine::Reply;
use serde_json::{Value, json};
use tokio::time::Instant;

/// Before base64.
pub(super) const MOST_PICTURE_BYTES: usize = 560_000;
const MOST_TEXT_BYTES: usize = 100_000;
const MOST_FIELD_BYTES: usize = 30_000;

/// The fields go in `_meta`, since several clients drop `content`, pictures included, when there is `structuredContent`.
pub(super) async fn of(reply: Reply, started: Instant) -> Value {
    let reply = reply.with_pictures_within(MOST_PICTURE_BYTES).await;
    let envelope = reply.into_envelope(started.elapsed());
    let (mut content, mut fields) = (json!(envelope.content), json!(envelope.structured_content));
    if let Value::String(text) = &mut content[0]["text"]
        && text.len() > MOST_TEXT_BYTES
    {
        let (head, tail) =
            (text.floor_char_boundary(MOST_TEXT_BYTES / 2), text.ceil_char_boundary(text.len() - MOST_TEXT_BYTES / 2));
        text.replace_range(head..tail, &format!("\n[{} bytes are left out here, to fit one message.]\n", tail - head));
        fields["truncated"] = true.into();
    }
    // The text has the same.
    fields
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|_, field| field.to_string().len() <= MOST_FIELD_BYTES));
    if let Some(error) = envelope.error {
        fields["error"] = json!(error);
    }
    json!({"resultType": "complete", "content": content, "isError": envelope.is_error, "_meta": fields})
}

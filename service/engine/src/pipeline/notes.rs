//! The steps that a caller adds from its own side.

use base64::prelude::*;
use model::{Error, Result, random_id};
use protocol::history::{Attachment, Step, StepKind};
use protocol::notes::{NewAttachment, NewNote};
use serde_json::{Map, json};

use super::failure::tree_now;
use crate::context::Context;
use crate::journal::Entry;
use crate::read::evidence::still;
use crate::reply::Reply;
use crate::services::Services;

const ACTION: &str = "note";

/// A model's text, stored ahead of its calls. Its words are added after them, when any password among them is known.
pub struct OpenThought {
    entry: Entry,
    text: String,
}

impl OpenThought {
    pub async fn open(services: &Services, context: &Context, text: String) -> Self {
        Self { entry: services.journal.open(context, StepKind::Thought, ACTION, json!({})).await, text }
    }

    /// Its calls have said so already if the journal can't be written.
    pub async fn close(self) {
        self.entry.close_note(Reply::saying(self.text), json!({})).await.ok();
    }
}

/// `is_open` is false for a session that has ended, which no longer sees the screen.
pub async fn add_note(services: &Services, context: &Context, note: NewNote, is_open: bool) -> Result<Step> {
    let NewNote { kind, text, traceback, source, attachment } = note;
    let kind = StepKind::from(kind);
    let mut reply = Reply::saying(text);
    if let Some(attachment) = attachment {
        reply.evidence.attachment = Some(attach(services, context, attachment).await?);
    }
    if kind == StepKind::Failure && is_open && context.session.is_recorded() {
        reply.evidence.after = still(services, &context.session).await;
        reply.evidence.tree = tree_now(services, context, None).await;
    }
    let mut result = Map::new();
    result.extend(traceback.map(|traceback| ("traceback".into(), traceback.into())));
    result.extend(source.map(|source| ("source".into(), json!(source))));
    services.journal.open(context, kind, ACTION, json!({})).await.close_note(reply, result.into()).await
}

async fn attach(services: &Services, context: &Context, attachment: NewAttachment) -> Result<Attachment> {
    let bytes = match (attachment.text, attachment.data) {
        (Some(text), None) => text.into_bytes(),
        (None, Some(data)) => BASE64_STANDARD
            .decode(data.split_ascii_whitespace().collect::<String>())
            .map_err(|error| Error::invalid("attachment.data", format!("is not base64: {error}")))?,
        _ => return Err(Error::invalid("attachment", "must have either text or data")),
    };
    // The ending decides how it is served, so it never comes from the caller's name.
    let (ending, bytes) = match String::from_utf8(bytes).map_err(|error| error.into_bytes()) {
        Ok(text) => (".txt", services.journal.masked(&context.caller, &text).into_bytes()),
        Err(bytes) if bytes.starts_with(b"\x89PNG") => (".png", bytes),
        Err(bytes) if bytes.starts_with(b"\xff\xd8\xff") => (".jpg", bytes),
        Err(bytes) => (".bin", bytes),
    };
    let stored = Attachment { name: attachment.name, file: random_id("a_") + ending, bytes: bytes.len() as u64 };
    services.journal.store_attachment(&context.session, &stored.file, bytes.into()).await?;
    Ok(stored)
}

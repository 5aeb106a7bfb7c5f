//! The three forms of a replay's request: JSON with a session's id, a bare export, or a form with an export and options.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use axum::body::{Body, Bytes};
use axum::extract::multipart::MultipartError;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::response::Response;
use futures::{TryStreamExt, stream};
use http::answer::plain;
use http::body::{Chunks, has_export, is_a_form, json, json_of, too_large};
use machine::{ExportFiles, Source};
use model::{Code, Error, Result};
use protocol::history::Replay;
use protocol::{Feature, parse_body};
use serde_json::{Value, json};
use sha2::Digest;

use crate::request::ApiRequest;
use crate::upload::{Zip, spool};

/// More than the parser has read of an export before it hands that on.
const READ_AHEAD_BYTES: u64 = 1 << 20;

fn bad_form(cause: impl std::fmt::Display) -> Error {
    Error::invalid("body", format!("is not a valid form: {cause}"))
}

/// The parser wraps the body's own refusals, such as that of its size.
fn unreadable(error: MultipartError) -> Error {
    let mut causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    causes.find_map(|cause| cause.downcast_ref().cloned()).unwrap_or_else(|| bad_form(error.body_text()))
}

pub(crate) async fn replay(request: &ApiRequest, body: Chunks) -> Result<Response> {
    request.caller().require(Feature::Drive)?;
    let _permit = request.open_stream()?;
    body.check_size()?;
    let (export, options) = if is_a_form(&request.parts) {
        read_form(request, body).await?
    } else if has_export(&request.parts) {
        (Some(spool(request, body.into_stream()).await?), json!({}))
    } else {
        (None, json(body).await?)
    };
    let options: Replay = parse_body(options)?;
    let replays = &request.machine().replays;
    let source = match (export, &options.session) {
        (Some(export), None) => {
            let read = || Source::read(Zip::open(export)?.steps()?);
            tokio::task::spawn_blocking(read).await.map_err(Error::internal)??
        }
        (None, Some(id)) => replays.source_of(request.caller(), id).await?,
        (Some(_), Some(_)) => return Err(Error::invalid("session", "can't go with an export")),
        (None, None) => return Err(Error::invalid("session", "is required, unless an export is sent")),
    };
    replays.replay(&request.context, source, options).await.map(plain)
}

/// Returns the export, if there is one, and the options.
pub(crate) async fn read_form(request: &ApiRequest, mut body: Chunks) -> Result<(Option<File>, Value)> {
    // Clients draw a new boundary for each try, so only the fields tell whether a keyed call is the same.
    let digest = body.take_digest();
    let add_to_digest = |bytes: &Bytes| digest.iter().for_each(|digest| digest.lock().update(bytes));
    // The parser keeps all but a field's contents in memory, however long it is.
    let limit = request.machine().limits().max_body_bytes;
    let spooled = Arc::new(AtomicU64::new(0));
    let chunks = stream::try_unfold((body, 0, spooled.clone()), move |(mut body, total, spooled)| async move {
        // It takes all chunks that are ready before it hands any on, and can miss one that comes with the end.
        tokio::task::yield_now().await;
        let Some(chunk) = body.next().await? else { return Ok(None) };
        let total = total + chunk.len() as u64;
        if total - spooled.load(Relaxed) > limit + READ_AHEAD_BYTES {
            let message = format!("body: the form has more than {limit} bytes besides its export.");
            return Err(Code::TooLarge.error(message).detail("field", "body").detail("limit", limit));
        }
        Ok(Some((chunk, (body, total, spooled))))
    });
    let mut form_request = Request::new(Body::from_stream(chunks));
    *form_request.headers_mut() = request.parts.headers.clone();
    DefaultBodyLimit::disable().apply(&mut form_request);
    let mut form = Multipart::from_request(form_request, &()).await.map_err(bad_form)?;
    let mut export = None;
    let mut options = json!({});
    while let Some(field) = form.next_field().await.map_err(unreadable)? {
        match field.name().unwrap_or_default() {
            "export" => {
                let chunks = field
                    .inspect_ok(add_to_digest)
                    .inspect_ok(|chunk| _ = spooled.fetch_add(chunk.len() as u64, Relaxed));
                export = Some(spool(request, chunks.map_err(unreadable)).await?);
            }
            "options" => {
                let bytes = field.bytes().await.inspect(add_to_digest).map_err(unreadable)?;
                if bytes.len() as u64 > limit {
                    return Err(too_large("options", limit));
                }
                options = json_of("options", &bytes)?;
                if !options.is_object() {
                    return Err(Error::invalid("options", "must be a JSON object"));
                }
            }
            _ => return Err(bad_form("its fields are export and options")),
        }
    }
    Ok((export, options))
}

//! From the engine's replies to responses.

use std::sync::Arc;

use axum::Json;
use axum::body::{Bytes, to_bytes};
use axum::response::{IntoResponse, Response};
use engine::{PictureBudget, Reply};
use http::answer::{ActionName, with_status};
use model::Error;
use serde::Serialize;
use serde_json::Value;
use tokio::time::Instant;

/// What the journal keeps as a transfer's result.
#[derive(Clone)]
pub(crate) struct Summary(pub Value);

pub(crate) fn summarised(summary: impl Serialize, response: impl IntoResponse) -> Response {
    (axum::Extension(Summary(serde_json::json!(summary))), response).into_response()
}

pub(crate) fn enveloped(reply: Reply, started: Instant) -> Response {
    let code = reply.error.as_ref().map(|error| error.code);
    let has_acted = reply.has_acted();
    let action = reply.action;
    let mut response = with_status(code, has_acted, Json(reply.into_envelope(started.elapsed())));
    if let Some(name) = action {
        response.extensions_mut().insert(ActionName(name));
    }
    response
}

/// A body's bytes, which count against the cap on pictures for as long as the connection holds them.
struct Counted {
    bytes: Bytes,
    _budget: Arc<PictureBudget>,
}

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// A reply with pictures is whole in memory, and stays there until a slow client has taken it.
pub(crate) async fn keeping_pictures_counted(
    response: Response,
    budget: Arc<PictureBudget>,
) -> model::Result<Response> {
    if budget.is_unused() {
        return Ok(response);
    }
    let (parts, body) = response.into_parts();
    let bytes = to_bytes(body, usize::MAX).await.map_err(Error::internal)?;
    Ok(Response::from_parts(parts, Bytes::from_owner(Counted { bytes, _budget: budget }).into()))
}

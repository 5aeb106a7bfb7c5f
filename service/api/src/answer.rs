//! From outcomes to responses.

use std::sync::Arc;

use axum::Json;
use axum::body::{Body, Bytes, to_bytes};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use engine::{PictureBudget, Reply};
use futures::StreamExt;
use model::{Code, Error};
use protocol::resources::Failure;
use serde::Serialize;
use serde_json::Value;
use tokio::time::Instant;

/// The action's name, for the log.
#[derive(Clone, Copy)]
pub(crate) struct ActionName(pub &'static str);

/// Marks a refusal, which doesn't use up an idempotency key.
#[derive(Clone, Copy)]
pub(crate) struct DidNothing;

/// What the journal keeps as a transfer's result.
#[derive(Clone)]
pub(crate) struct Summary(pub Value);

pub fn plain(value: impl Serialize) -> Response {
    Json(value).into_response()
}

pub(crate) fn summarised(summary: impl Serialize, response: impl IntoResponse) -> Response {
    (axum::Extension(Summary(serde_json::json!(summary))), response).into_response()
}

fn with_status(code: Option<Code>, has_acted: bool, body: impl IntoResponse) -> Response {
    let mut response = body.into_response();
    if let Some(code) = code {
        *response.status_mut() = StatusCode::from_u16(code.http_status()).expect("a status");
        response.extensions_mut().insert(code);
    }
    if !has_acted {
        response.extensions_mut().insert(DidNothing);
    }
    response
}

pub(crate) fn enveloped(reply: Reply, started: Instant) -> Response {
    let (code, has_acted, action) = (reply.error.as_ref().map(|error| error.code), reply.has_acted(), reply.action);
    let mut response = with_status(code, has_acted, Json(reply.into_envelope(started.elapsed())));
    action.map(|name| response.extensions_mut().insert(ActionName(name)));
    response
}

pub(crate) fn refusal(error: Error) -> Response {
    with_status(Some(error.code), error.has_sent(), Json(Failure { error }))
}

/// Keeps `kept` until the body has been sent, and cuts the body off when `end` comes.
pub(crate) fn streamed(
    response: Response,
    kept: impl Send + 'static,
    end: impl Future<Output = ()> + Send + 'static,
) -> Response {
    response.map(|body| {
        Body::from_stream(body.into_data_stream().take_until(end).inspect(move |_| {
            let _kept = &kept;
        }))
    })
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

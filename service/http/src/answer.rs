//! From outcomes to responses.

use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use model::{Code, Error};
use protocol::report::Content;
use protocol::resources::Failure;
use protocol::{Envelope, Report, Route};
use serde::Serialize;
use tokio::time::Instant;

use crate::json_rpc;

/// The action's name, for the log.
#[derive(Clone, Copy)]
pub struct ActionName(pub &'static str);

/// Marks a refusal, which doesn't use up an idempotency key.
#[derive(Clone, Copy)]
pub struct DidNothing;

pub fn plain(value: impl Serialize) -> Response {
    Json(value).into_response()
}

/// A response with the status of the error `code`, if there is one.
pub fn with_status(code: Option<Code>, has_acted: bool, body: impl IntoResponse) -> Response {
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

pub fn refusal(error: Error) -> Response {
    with_status(Some(error.code), error.has_sent(), Json(Failure { error }))
}

/// A refusal in the form that the route answers in.
pub fn refusal_by(route: Route, error: Error, started: Instant) -> Response {
    match route {
        Route::Mcp => json_rpc::request_refusal(error),
        _ if route.is_enveloped() => enveloped_refusal(error, started),
        _ => refusal(error),
    }
}

fn enveloped_refusal(error: Error, started: Instant) -> Response {
    let code = error.code;
    let has_acted = error.has_sent();
    let mut report = Report::default();
    // To a tenth of a millisecond, like all timings.
    report.timings.total_ms = (started.elapsed().as_secs_f64() * 10_000.0).round() / 10.0;
    let envelope = Envelope {
        content: vec![Content::Text { text: error_text(&error) }],
        structured_content: report,
        is_error: true,
        error: Some(error),
    };
    with_status(Some(code), has_acted, Json(envelope))
}

/// An error as a model reads it.
pub fn error_text(error: &Error) -> String {
    format!("{}\n{}", error.message, error.remedy)
}

/// Keeps `kept` until the body has been sent, and cuts the body off when `end` comes.
pub fn streamed(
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

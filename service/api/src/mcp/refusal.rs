//! Refusals as JSON-RPC errors. Clients show no other kind.

use axum::Json;
use axum::response::{IntoResponse, Response};
use model::{Code, Error};
use rmcp::ErrorData;
use rmcp::model::ErrorCode;
use serde_json::json;

/// Of a request that was turned away before its message was taken up, so its id is not known.
pub(crate) fn of_request(error: Error) -> Response {
    let code = if error.code.http_status() < 500 { ErrorCode::INVALID_REQUEST } else { ErrorCode::INTERNAL_ERROR };
    with_code(code, error)
}

pub(super) fn with_code(code: ErrorCode, error: Error) -> Response {
    let body = Json(json!({"jsonrpc": "2.0", "id": null, "error": described(code, &error)}));
    crate::answer::refusal(error).map(|_| body.into_response().into_body())
}

pub(super) fn of_method(error: Error) -> ErrorData {
    let code = match error.code {
        Code::NotFound => ErrorCode::RESOURCE_NOT_FOUND,
        code if code.http_status() < 500 => ErrorCode::INVALID_PARAMS,
        _ => ErrorCode::INTERNAL_ERROR,
    };
    described(code, &error)
}

fn described(code: ErrorCode, error: &Error) -> ErrorData {
    ErrorData::new(code, format!("{}\n{}", error.message, error.remedy), Some(json!(error)))
}

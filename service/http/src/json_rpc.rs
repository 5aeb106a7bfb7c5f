//! Refusals as JSON-RPC errors. MCP clients show no other kind.

use axum::Json;
use axum::response::Response;
use model::{Code, Error};
use rmcp::ErrorData;
use rmcp::model::ErrorCode;
use serde_json::json;

use crate::answer::{error_text, with_status};

/// For a request that was turned away before its message was taken up, so its id is not known.
pub(crate) fn request_refusal(error: Error) -> Response {
    let code = if error.code.http_status() < 500 { ErrorCode::INVALID_REQUEST } else { ErrorCode::INTERNAL_ERROR };
    refusal(code, error)
}

pub fn refusal(code: ErrorCode, error: Error) -> Response {
    // Written out, since clients expect `"id": null`.
    let body = Json(json!({"jsonrpc": "2.0", "id": null, "error": error_data(code, &error)}));
    with_status(Some(error.code), error.has_sent(), body)
}

/// For a method that failed.
pub fn method_error(error: Error) -> ErrorData {
    let code = match error.code {
        Code::NotFound => ErrorCode::RESOURCE_NOT_FOUND,
        code if code.http_status() < 500 => ErrorCode::INVALID_PARAMS,
        _ => ErrorCode::INTERNAL_ERROR,
    };
    error_data(code, &error)
}

fn error_data(code: ErrorCode, error: &Error) -> ErrorData {
    ErrorData::new(code, error_text(error), Some(json!(error)))
}

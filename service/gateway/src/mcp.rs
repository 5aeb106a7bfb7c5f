//! The little of MCP that routing takes. Machines speak the rest.

use axum::response::Response;
use http::answer::{error_text, plain};
use model::{Code, Error};
use protocol::Route;
use serde_json::{Value, json};

/// The tool's name and its arguments.
pub(crate) fn tool_call(message: &Value) -> Option<(&str, &Value)> {
    let call = &message["params"];
    Some((call["name"].as_str().filter(|_| message["method"] == "tools/call")?, &call["arguments"]))
}

/// A refused tool call as the tool's result, which a client shows to the model. An HTTP error would end its session.
pub(crate) fn refusal(route: Route, message: &Value, error: &Error) -> Option<Response> {
    tool_call(message).filter(|_| route == Route::Mcp && error.code != Code::Unauthorized)?;
    let result = json!({
        "resultType": "complete",
        "content": [{"type": "text", "text": error_text(error)}],
        "isError": true,
        "_meta": {"ok": false, "error": error},
    });
    Some(plain(json!({"jsonrpc": "2.0", "id": message.get("id")?, "result": result})))
}

/// Recordings are one machine's own.
pub(crate) fn reads_a_resource(message: &Value) -> bool {
    message["method"] == "resources/read"
}

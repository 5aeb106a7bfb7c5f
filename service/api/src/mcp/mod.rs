//! MCP over Streamable HTTP, without MCP sessions: each request stands alone, in any revision.

mod files;
mod result;
mod server;

use std::sync::Arc;

use axum::body::Body;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::{HeaderValue, Request};
use axum::response::Response;
use engine::Context;
use http::body::Chunks;
use http::json_rpc;
use model::text::quote;
use model::{Code, Error, Result};
use protocol::history::Door;
use rmcp::model::{ClientJsonRpcMessage, ErrorCode};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde_json::Value;

use self::server::Server;
use crate::mcp_calls::McpCallId;
use crate::request::ApiRequest;

pub(crate) async fn answer(request: &mut ApiRequest, body: Chunks) -> Result<Response> {
    check_origin(request)?;
    let message = match http::body::json(body).await {
        Err(error) if error.code == Code::InvalidRequest => {
            return Ok(json_rpc::refusal(ErrorCode::PARSE_ERROR, error));
        }
        message => message?,
    };
    ClientJsonRpcMessage::deserialize(&message)
        .map_err(|_| Error::invalid("body", "is not one JSON-RPC message of MCP"))?;
    // A client that only connects is not at work yet.
    if let Some(work) = request.work.take_if(|_| message["method"] != "tools/call") {
        work.cancel();
    }
    let calls = &request.api.mcp_calls;
    if message["method"] == "notifications/cancelled" {
        calls.cancel(&call_id(request, &message["params"]["requestId"]));
    }
    let cancelled = calls.add(call_id(request, &message["id"]));
    let context = Context { door: Door::Mcp, ..request.context.clone() };
    let server = Server::new(request.machine().clone(), context, cancelled);

    let mut forwarded = Request::from_parts(request.parts.clone(), Body::from(message.to_string()));
    forwarded.headers_mut().insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    forwarded.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    // The token is the guard, so any host name will do: containers and Services have their own.
    let settings = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_max_request_body_bytes(usize::MAX)
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let service =
        StreamableHttpService::new(move || Ok(server.clone()), Arc::new(NeverSessionManager::default()), settings);
    Ok(service.handle(forwarded).await.map(Body::new))
}

fn check_origin(request: &ApiRequest) -> Result<()> {
    let Some(origin) = request.header("origin") else { return Ok(()) };
    let pages = &request.api.pages;
    let is_own = pages.public_url.as_ref().is_some_and(|url| url.origin().ascii_serialization() == origin);
    if is_own || pages.embed_origins.contains(&origin) {
        return Ok(());
    }
    Err(Code::Disabled
        .error(format!("MCP does not accept calls from pages at {}.", quote(&origin)))
        .remedy("Tell the user that embed_origins lacks this origin. Do not look for another way in."))
}

fn call_id(request: &ApiRequest, json_rpc_id: &Value) -> McpCallId {
    McpCallId {
        token: request.caller().id.clone(),
        session: request.header("x-deskhand-session"),
        request: json_rpc_id.clone(),
    }
}

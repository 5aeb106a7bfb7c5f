//! MCP over Streamable HTTP, without MCP sessions: each request stands alone, in any revision.

mod files;
pub(crate) mod refusal;
mod result;
pub(crate) mod running;

use std::sync::Arc;

use axum::body::Body;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::{HeaderValue, Request};
use axum::response::Response;
use engine::{Context, Engine};
use model::text::quote;
use model::{Code, Error, Result};
use protocol::history::{Door, NewestFirst};
use protocol::{Feature, tools};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ClientJsonRpcMessage, ErrorCode, ListResourceTemplatesResult,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse,
    ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::body::{Chunks, header};
use crate::handlers::Call;

const RECORDINGS: &str = "data://machine-core/recordings/";

type Answer<T> = std::result::Result<T, ErrorData>;

#[derive(Clone)]
struct Server {
    engine: Arc<Engine>,
    context: Context,
    cancelled: Arc<CancellationToken>,
}

impl Call {
    pub async fn mcp(&mut self, body: Chunks) -> Result<Response> {
        let config = &self.api.config;
        let is_own = |origin: &String| {
            config.public_url.as_ref().is_some_and(|url| url.origin().ascii_serialization() == *origin)
        };
        if let Some(origin) =
            header(&self.parts, "origin").filter(|it| !is_own(it) && !config.embed_origins.contains(it))
        {
            return Err(Code::Disabled.error(format!("MCP takes no calls from pages at {}.", quote(&origin))));
        }
        let message = match crate::body::json(body).await {
            Err(error) if error.code == Code::InvalidRequest => {
                return Ok(refusal::with_code(ErrorCode::PARSE_ERROR, error));
            }
            message => message?,
        };
        ClientJsonRpcMessage::deserialize(&message)
            .map_err(|_| Error::invalid("body", "is not one JSON-RPC message of MCP"))?;
        // A client that only connects is not at work yet.
        if let Some(work) = self.work.take_if(|_| message["method"] != "tools/call") {
            work.cancel();
        }
        let name = |request: &Value| running::Name {
            token: self.context.caller.id.clone(),
            session: header(&self.parts, "x-deskhand-session"),
            request: request.clone(),
        };
        if message["method"] == "notifications/cancelled" {
            self.api.mcp_calls.cancel(&name(&message["params"]["requestId"]));
        }
        let cancelled = self.api.mcp_calls.add(name(&message["id"]));
        let mut request = Request::from_parts(self.parts.clone(), Body::from(message.to_string()));
        request.headers_mut().insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        let server = Server {
            engine: self.engine().clone(),
            context: Context { door: Door::Mcp, ..self.context.clone() },
            cancelled,
        };
        // The token is the guard, so any host name will do: containers and Services have their own.
        let settings =
            StreamableHttpServerConfig::default().disable_allowed_hosts().with_max_request_body_bytes(usize::MAX);
        let settings = settings.with_legacy_session_mode(false).with_json_response(true);
        let service =
            StreamableHttpService::new(move || Ok(server.clone()), Arc::new(NeverSessionManager::default()), settings);
        Ok(service.handle(request).await.map(Body::new))
    }
}

fn shaped<T: DeserializeOwned>(value: Value) -> Answer<T> {
    serde_json::from_value(value).map_err(|error| ErrorData::internal_error(error.to_string(), None))
}

/// What differs by token, and changes, must not be cached.
fn uncached<T: DeserializeOwned>(mut value: Value) -> Answer<T> {
    (value["resultType"], value["ttlMs"], value["cacheScope"]) = ("complete".into(), 0.into(), "private".into());
    shaped(value)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let info = json!({
            "protocolVersion": ServerConfig::default().protocol_version,
            "capabilities": {"tools": {}, "resources": {}},
            "serverInfo": {"name": "deskhand", "version": env!("CARGO_PKG_VERSION")},
            "instructions": "A Linux desktop with a browser. Read its tree, act by name, batch steps, and look at pixels last.",
        });
        shaped(info).unwrap_or_default()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Answer<ListToolsResult> {
        uncached(json!({"tools": tools::list(&self.context.caller, &self.engine.config.targets)}))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Answer<CallToolResponse> {
        let (started, arguments) = (Instant::now(), Value::Object(call.arguments.unwrap_or_default()));
        let run = async {
            Ok(match call.name.as_ref() {
                tools::MACHINE_USE => self.engine.act(&self.context, arguments).await,
                tools::EXECUTE => self.engine.exec(&self.context, arguments).await,
                tools::READ_FILE => self.read_file(arguments).await,
                tools::WRITE_FILE => self.write_file(arguments).await,
                other => return Err(ErrorData::invalid_params(format!("There is no tool {}.", quote(other)), None)),
            })
        };
        let cancelled = || ErrorData::internal_error("The call was cancelled.", None);
        let run = request.ct.run_until_cancelled(self.cancelled.run_until_cancelled(run));
        let reply = run.await.flatten().ok_or_else(cancelled)??;
        shaped(result::of(reply, started).await).map(CallToolResponse::Complete)
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Answer<ListResourcesResult> {
        let (caller, page) =
            (&self.context.caller, NewestFirst { limit: None, before: page.and_then(|page| page.cursor) });
        if !caller.has(Feature::Read) {
            return uncached(json!({"resources": []}));
        }
        let list = self.engine.journal.recordings(caller.confined_to(), &page).await.map_err(refusal::of_method)?;
        let resources = list.recordings.iter().map(|it| {
            json!({"uri": format!("{RECORDINGS}{}", it.name), "name": it.name, "size": it.bytes,
                   "mimeType": format!("video/{}", it.format.extension()), "description": format!("The screen from {}.", it.started_at)})
        });
        uncached(json!({"resources": resources.collect::<Vec<_>>(), "nextCursor": list.next}))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Answer<ListResourceTemplatesResult> {
        uncached(json!({"resourceTemplates": [{"uriTemplate": format!("{RECORDINGS}{{name}}"), "name": "recording"}]}))
    }

    async fn read_resource(
        &self,
        wanted: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Answer<ReadResourceResponse> {
        let contents = self.recording_contents(&wanted.uri).await.map_err(refusal::of_method)?;
        uncached(json!({"contents": contents})).map(ReadResourceResponse::Complete)
    }
}

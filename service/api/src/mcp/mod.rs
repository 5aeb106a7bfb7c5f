//! MCP over Streamable HTTP, without MCP sessions: each request stands alone, in any revision.

mod files;
mod result;
pub(crate) mod running;

use std::sync::Arc;

use axum::body::Body;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::{HeaderValue, Request};
use axum::response::Response;
use engine::{Context, Engine};
use http::body::{Chunks, header};
use http::json_rpc;
use model::text::quote;
use model::{Code, Error, Result};
use protocol::history::{Door, NewestFirst};
use protocol::{Feature, tools};
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, ClientJsonRpcMessage, ErrorCode, Implementation,
    ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, Resource, ResourceTemplate,
    ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::handlers::Call;

const RECORDINGS: &str = "data://machine-core/recordings/";
const INSTRUCTIONS: &str =
    "A Linux desktop with a browser. Read its tree, act by name, batch steps, and look at pixels last.";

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
        let message = match http::body::json(body).await {
            Err(error) if error.code == Code::InvalidRequest => {
                return Ok(json_rpc::refusal(ErrorCode::PARSE_ERROR, error));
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

/// Lists and resources differ by token and change, so each says that it must not be cached.
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_resources().build())
            .with_server_info(Implementation::new("deskhand", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Answer<ListToolsResult> {
        let described = tools::list(&self.context.caller, &self.engine.config.targets);
        let tools: Vec<Tool> = serde_json::from_value(described.into())
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(ListToolsResult::with_all_items(tools).with_ttl_ms(0).with_cache_scope(CacheScope::Private))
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
        Ok(CallToolResponse::Complete(result::of(reply, started).await))
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Answer<ListResourcesResult> {
        let caller = &self.context.caller;
        let mut result = ListResourcesResult::default().with_ttl_ms(0).with_cache_scope(CacheScope::Private);
        if !caller.has(Feature::Read) {
            return Ok(result);
        }
        let page = NewestFirst { limit: None, before: page.and_then(|page| page.cursor) };
        let list = self.engine.journal.recordings(caller.confined_to(), &page).await.map_err(json_rpc::method_error)?;
        result.resources.extend(list.recordings.iter().map(|recording| {
            Resource::new(format!("{RECORDINGS}{}", recording.name), &recording.name)
                .with_size(recording.bytes)
                .with_mime_type(format!("video/{}", recording.format.extension()))
                .with_description(format!("The screen from {}.", recording.started_at))
        }));
        result.next_cursor = list.next;
        Ok(result)
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Answer<ListResourceTemplatesResult> {
        let template = ResourceTemplate::new(format!("{RECORDINGS}{{name}}"), "recording");
        Ok(ListResourceTemplatesResult::with_all_items(vec![template])
            .with_ttl_ms(0)
            .with_cache_scope(CacheScope::Private))
    }

    async fn read_resource(
        &self,
        wanted: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Answer<ReadResourceResponse> {
        let contents = self.recording_contents(&wanted.uri).await.map_err(json_rpc::method_error)?;
        let result = ReadResourceResult::new(contents).with_ttl_ms(0).with_cache_scope(CacheScope::Private);
        Ok(ReadResourceResponse::Complete(result))
    }
}

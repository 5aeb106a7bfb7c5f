//! MCP's methods: tools, and recordings as resources.

use std::sync::Arc;

use engine::Context;
use http::json_rpc;
use machine::Machine;
use model::text::quote;
use protocol::Feature;
use protocol::history::NewestFirst;
use protocol::tools::{self, Arguments};
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, Implementation, ListResourceTemplatesResult,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse,
    ReadResourceResult, Resource, ResourceTemplate, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::files::{RECORDINGS, read_file, recording_contents, write_file};
use super::result;

const INSTRUCTIONS: &str =
    "A Linux desktop with a browser. Read its tree, act by name, batch steps, and look at pixels last.";

type Answer<T> = Result<T, ErrorData>;

/// For one request.
#[derive(Clone)]
pub(super) struct Server {
    machine: Arc<Machine>,
    context: Context,
    cancelled: Arc<CancellationToken>,
}

impl Server {
    pub fn new(machine: Arc<Machine>, context: Context, cancelled: Arc<CancellationToken>) -> Self {
        Self { machine, context, cancelled }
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
        let described = tools::list(&self.context.caller, &self.machine.services.config.targets);
        let tools: Vec<Tool> = serde_json::from_value(described.into())
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(ListToolsResult::with_all_items(tools).with_ttl_ms(0).with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Answer<CallToolResponse> {
        let started = Instant::now();
        let sent = Value::Object(call.arguments.unwrap_or_default());
        let Arguments { request: arguments, ignored } = tools::read_arguments(&call.name, sent);
        let run = async {
            Ok(match call.name.as_ref() {
                tools::MACHINE_USE => self.machine.engine.act(&self.context, arguments).await,
                tools::EXECUTE if !arguments["id"].is_null() => {
                    self.machine.jobs.ask_about(&self.context, arguments).await
                }
                tools::EXECUTE => self.machine.jobs.exec(&self.context, arguments).await,
                tools::READ_FILE => read_file(&self.machine, &self.context, arguments).await,
                tools::WRITE_FILE => write_file(&self.machine, &self.context, arguments).await,
                other => return Err(ErrorData::invalid_params(format!("There is no tool {}.", quote(other)), None)),
            })
        };
        let cancelled = || ErrorData::internal_error("The call was cancelled.", None);
        let run = request.ct.run_until_cancelled(self.cancelled.run_until_cancelled(run));
        let mut reply = run.await.flatten().ok_or_else(cancelled)??;
        if !ignored.is_empty() {
            reply.note(format!("These fields are for other actions, and were ignored: {}.", ignored.join(", ")));
        }
        self.machine.services.vault.masks().reply(&mut reply);
        Ok(CallToolResponse::Complete(result::of(reply, &self.context.session, started).await))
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
        let list = self.machine.recordings.list(caller, &page).await.map_err(json_rpc::method_error)?;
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
        let contents =
            recording_contents(&self.machine, &self.context, &wanted.uri).await.map_err(json_rpc::method_error)?;
        let result = ReadResourceResult::new(contents).with_ttl_ms(0).with_cache_scope(CacheScope::Private);
        Ok(ReadResourceResponse::Complete(result))
    }
}

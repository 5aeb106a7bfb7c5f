//! A request whose sender is known. Its body is passed beside it.

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::FromRequestParts;
use axum::extract::ws::WebSocketUpgrade;
use axum::http::request::Parts;
use axum::response::Response;
use engine::{Context, Permit};
use http::answer::streamed;
use http::body::{Chunks, header, json, parameters};
use http::tokens::Bearer;
use http::waiting::{WAITING_HEADER, Waiting};
use machine::{Machine, Work};
use model::{Error, Result};
use protocol::{Caller, JsonSchema, Route, parse_body, query_as_body};
use serde::de::DeserializeOwned;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::state::Api;
use crate::tickets::Opens;

pub(crate) struct ApiRequest {
    pub api: Arc<Api>,
    pub route: Route,
    pub bearer: Bearer,
    /// What its ticket opens, if it came with one in place of a token.
    pub ticket: Option<Opens>,
    pub context: Context,
    /// The parts of the route's path that are in braces.
    pub path: HashMap<String, String>,
    pub parts: Parts,
    /// Its body, if that was read before its handler ran.
    pub buffered_body: Option<Bytes>,
    /// Keeps a lease from being made while it runs.
    pub work: Option<Work>,
    pub started: Instant,
    /// Is cancelled when the client has gone, which a keyed call outlasts.
    pub client_left: CancellationToken,
}

impl ApiRequest {
    pub fn machine(&self) -> &Arc<Machine> {
        &self.api.machine
    }

    pub fn caller(&self) -> &Caller {
        &self.context.caller
    }

    pub fn id(&self) -> &str {
        self.path.get("id").map_or("", String::as_str)
    }

    pub fn header(&self, name: &str) -> Option<String> {
        header(&self.parts, name)
    }

    /// Whether the header `Prefer` has `wish`.
    pub fn prefers(&self, wish: &str) -> bool {
        self.header("prefer").is_some_and(|wishes| wishes.contains(wish))
    }

    /// What a gateway says of those who wait there for a lease.
    pub fn waiting(&self) -> Result<Option<Waiting>> {
        let said = self.header(WAITING_HEADER).map(|text| text.parse()).transpose();
        said.map_err(|error| Error::invalid(WAITING_HEADER, error))
    }

    pub fn query<T: JsonSchema + DeserializeOwned>(&self) -> Result<T> {
        parse_body(query_as_body::<T>(parameters(&self.parts.uri)?)?)
    }

    /// Counts a read or transfer against the caller's cap until the permit is dropped.
    pub fn open_stream(&self) -> Result<Permit> {
        self.machine().engine.open_stream(self.caller())
    }

    /// Keeps `kept` until the body has been sent, and cuts the body off if the token is revoked.
    pub fn streamed(&self, response: Response, kept: impl Send + 'static) -> Response {
        streamed(response, kept, self.bearer.revoked.clone().cancelled_owned())
    }

    pub async fn upgrade(&mut self, max_message_bytes: usize) -> Result<WebSocketUpgrade> {
        let not_a_socket = |_| Error::invalid("Upgrade", "this route is a WebSocket: connect to it with ws://");
        let upgrade = WebSocketUpgrade::from_request_parts(&mut self.parts, &()).await.map_err(not_a_socket)?;
        Ok(upgrade.max_message_size(max_message_bytes).max_frame_size(max_message_bytes))
    }
}

/// Reads a JSON body, and checks it against `T`'s schema.
pub(crate) async fn parsed<T: JsonSchema + DeserializeOwned>(body: Chunks) -> Result<T> {
    parse_body(json(body).await?)
}

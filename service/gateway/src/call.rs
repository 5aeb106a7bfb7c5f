//! A request's way through the gateway.

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{FromRequestParts, Path, Request};
use axum::http::header::CONNECTION;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::response::Response;
use futures::StreamExt;
use http::answer::refusal_by;
use http::body::{Chunks, header, parameters};
use http::pages::page;
use http::routing::finished;
use model::{Code, Result};
use protocol::{Guard, Route};
use serde_json::Value;
use tokio::time::Instant;

use crate::fleet::none_answers;
use crate::identity::Identity;
use crate::machine::GATEWAY_HEADER;
use crate::routing::is_read_whole;
use crate::{Gateway, mcp};

pub(crate) struct Call {
    pub gateway: Arc<Gateway>,
    pub route: Route,
    pub parts: Parts,
    /// The `{id}` of the route's path.
    pub id: String,
    /// Empty if the body is streamed.
    pub bytes: Bytes,
    /// Null if the body is streamed or is no JSON, which is for the machine to refuse.
    pub json: Value,
}

impl Gateway {
    pub(crate) async fn answer(self: Arc<Self>, route: Route, request: Request) -> Response {
        let (started, under_way, (mut parts, body)) = (Instant::now(), self.calls.token(), request.into_parts());
        let path = Path::<HashMap<String, String>>::from_request_parts(&mut parts, &()).await;
        let id = path.ok().and_then(|Path(mut path)| path.remove("id")).unwrap_or_default();
        let limit = if is_read_whole(route, &parts) { self.config.max_body_bytes } else { u64::MAX };
        let mut call = Call { gateway: self.clone(), route, parts, id, bytes: Bytes::new(), json: Value::Null };
        let mut token = None;
        let answered = call.answer(Chunks::new(body, limit), &mut token).await;
        let refuse =
            |error| mcp::refusal(route, &call.json, &error).unwrap_or_else(|| refusal_by(route, error, started));
        let mut response = finished(route, token, answered.unwrap_or_else(refuse), started);
        if route == Route::StreamEvents || response.status() == StatusCode::SWITCHING_PROTOCOLS {
            return response;
        }
        if self.calls.is_closed() {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        response.map(|body| {
            Body::from_stream(body.into_data_stream().inspect(move |_| {
                let _kept = &under_way;
            }))
        })
    }
}

impl Call {
    pub fn header(&self, name: &str) -> Option<String> {
        header(&self.parts, name)
    }

    pub fn parameter(&self, name: &str) -> Result<Option<String>> {
        Ok(parameters(&self.parts.uri)?.into_iter().find(|(given, _)| given == name).map(|(_, value)| value))
    }

    /// Sets `token` to the caller's name, for the log.
    async fn answer(&mut self, mut body: Chunks, token: &mut Option<String>) -> Result<Response> {
        let gateway = self.gateway.clone();
        if self.parts.headers.contains_key(GATEWAY_HEADER) {
            return Err(Code::Unavailable.error("This address has a gateway, and no machine."));
        }
        match self.route.guard() {
            Guard::Open if self.route == Route::Readiness && gateway.fleet.all().iter().all(|it| it.is_lost()) => {
                return Err(none_answers());
            }
            Guard::Open => return page(&gateway.config.pages, self.route, &self.id).await,
            Guard::ReadOrTicket if self.parameter("ticket")?.is_some() => return self.redeem_ticket().await,
            _ => {}
        }
        let identity = self.identify().await?;
        *token = Some(identity.caller.name.clone());
        self.check_route(&identity.caller)?;
        let stream = if is_read_whole(self.route, &self.parts) {
            self.bytes = body.rest().await?.into();
            let text = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
            self.json = serde_json::from_slice(text).unwrap_or_default();
            None
        } else {
            Some(body)
        };
        self.check_body(&identity.caller)?;
        self.dispatch(&identity, stream).await
    }

    async fn dispatch(&mut self, identity: &Identity, stream: Option<Chunks>) -> Result<Response> {
        if self.route == Route::DeleteSnapshot {
            self.gateway.newest_snapshots.remove(&self.id);
        }
        if let Some(machine) = self.addressed_machine(identity)? {
            return self.forward(&machine, stream).await;
        }
        match self.route {
            Route::ListMachines => Ok(self.gateway.list_machines()),
            Route::Metrics => Ok(self.gateway.metrics()),
            Route::CreateLease => self.lease().await,
            Route::ListSessions => self.merge_pages("sessions", "id").await,
            Route::ListRecordings => self.merge_pages("recordings", "name").await,
            Route::ListLeases => self.merge_lists("leases").await,
            Route::ListApprovals => self.merge_lists("approvals").await,
            Route::ListTokens => self.merge_lists("tokens").await,
            Route::ListSnapshots => self.merge_lists("snapshots").await,
            Route::StreamEvents if self.parameter("session")?.is_none() => self.merge_events().await,
            Route::PutSnapshot | Route::DeleteSnapshot | Route::RevokeToken => self.send_to_all(stream).await,
            Route::CancelJob => {
                // Each machine would journal a refused cancellation.
                let machine = self.locate("/v1/exec", &self.id).await?;
                self.forward(&machine, stream).await
            }
            _ if !self.id.is_empty() => self.send_to_its_owner().await,
            _ => {
                let machine = self.implied_machine().await?;
                self.forward(&machine, stream).await
            }
        }
    }
}

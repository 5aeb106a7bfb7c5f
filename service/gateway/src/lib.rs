//! One address in front of many machines. It keeps only caches, so any number of gateways can serve the same machines.

mod archived;
mod broadcast;
mod checks;
mod config;
mod dispatch;
mod events;
mod fleet;
mod forward;
mod headers;
mod identity;
mod incoming;
mod leases;
mod lists;
mod machine;
mod mcp;
mod overview;
mod queue;
mod roster;
mod routing;
mod search;
mod snapshots;
mod state;
mod unnamed;

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::header::CONNECTION;
use axum::http::{HeaderValue, StatusCode};
use axum::response::Response;
use http::answer::{refusal_by, streamed};
use http::routing::{finished, routed};
use protocol::Route;
use tokio::time::Instant;
use tokio_util::task::TaskTracker;

pub use crate::config::{Config, Source};
use crate::incoming::Incoming;
use crate::state::State;

pub struct Gateway {
    state: State,
    calls: TaskTracker,
}

impl Gateway {
    /// Returns once each machine has been asked how it is.
    pub async fn start(config: Config) -> Arc<Self> {
        Arc::new(Self { state: State::start(config).await, calls: TaskTracker::new() })
    }

    pub fn router(self: &Arc<Self>) -> Router {
        let gateway = self.clone();
        routed(move |route, request| gateway.clone().answer(route, request))
    }

    /// Waits for the calls that are under way, but not for event streams or WebSockets.
    pub async fn drain(&self) {
        self.state.stopping.cancel();
        self.calls.close();
        self.calls.wait().await;
    }

    async fn answer(self: Arc<Self>, route: Route, request: Request) -> Response {
        let started = Instant::now();
        let under_way = self.calls.token();
        let (mut incoming, body) = Incoming::new(route, request, &self.state.config).await;
        let answered = dispatch::handle(&self.state, &mut incoming, body).await;
        let response = answered.unwrap_or_else(|error| {
            mcp::refusal(route, &incoming.json, &error).unwrap_or_else(|| refusal_by(route, error, started))
        });
        let mut response = finished(route, incoming.caller_name, response, started);
        if route == Route::StreamEvents || response.status() == StatusCode::SWITCHING_PROTOCOLS {
            return response;
        }
        if self.calls.is_closed() {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        streamed(response, under_way, std::future::pending())
    }
}

//! A machine's router. Every request passes its route's guard here, before its body is used.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, Path, Request};
use axum::http::request::Parts;
use axum::response::Response;
use engine::Engine;
use http::answer::refusal_by;
use http::body::{Chunks, has_export, header, parameters};
use http::pages::{self, Config};
use http::routing::{finished, routed};
use http::tokens::{Bearer, Tokens};
use model::{Code, Result};
use protocol::{Guard, Route};
use tokio::time::Instant;

use crate::answer::keeping_pictures_counted;
use crate::handlers::Call;
use crate::idempotency::Keys;
use crate::leases::Leases;
use crate::mcp::running::Running;
use crate::providers::Memories;
use crate::tickets::{Opens, Tickets};

pub(crate) struct Api {
    pub engine: Arc<Engine>,
    pub config: Config,
    pub tokens: Tokens,
    pub tickets: Tickets,
    pub keys: Keys,
    pub leases: Leases,
    pub memories: Memories,
    pub mcp_calls: Running,
}

pub async fn router(engine: Arc<Engine>, tokens: Tokens, config: Config) -> Result<Router> {
    let api = Arc::new(Api {
        engine,
        config,
        tokens,
        tickets: Tickets::default(),
        keys: Keys::default(),
        leases: Leases::default(),
        memories: Memories::default(),
        mcp_calls: Running::default(),
    });
    api.load_tokens().await?;
    Ok(routed(move |route, request| api.clone().answer(route, request)))
}

impl Api {
    async fn answer(self: Arc<Self>, route: Route, request: Request) -> Response {
        let (started, (mut parts, body)) = (Instant::now(), request.into_parts());
        let limits = &self.engine.config.limits;
        let is_a_file = route.takes_a_file() || (route == Route::RunReplay && has_export(&parts));
        let body = Chunks::new(body, if is_a_file { limits.max_file_bytes } else { limits.max_body_bytes });
        let path = Path::<HashMap<String, String>>::from_request_parts(&mut parts, &())
            .await
            .map(|path| path.0)
            .unwrap_or_default();
        let mut token = None;
        let answered = async {
            if route.guard() == Guard::Open {
                return self.open(route, path.get("id").map_or("", String::as_str)).await;
            }
            let (bearer, ticket) = self.identify(route, &parts)?;
            token = Some(bearer.caller.name.clone());
            let context = self.engine.context(bearer.caller.clone(), route.door());
            let pictures = context.pictures.clone();
            let call = Call {
                api: self.clone(),
                route,
                bearer,
                ticket,
                context,
                path,
                parts,
                sent: None,
                work: None,
                started,
            };
            keeping_pictures_counted(call.guard_and_handle(body).await, pictures).await
        };
        let response = answered.await.unwrap_or_else(|error| refusal_by(route, error, started));
        finished(route, token, response, started)
    }

    /// Answers a route that needs no token.
    pub async fn open(&self, route: Route, name: &str) -> Result<Response> {
        if route == Route::Readiness {
            self.engine.check_ready().await?;
        }
        pages::page(&self.config, route, name).await
    }

    fn identify(&self, route: Route, parts: &Parts) -> Result<(Bearer, Option<Opens>)> {
        let query = if route.guard() == Guard::ReadOrTicket { parameters(&parts.uri)? } else { Vec::new() };
        match query.iter().find(|(name, _)| name == "ticket") {
            Some((_, ticket)) => self.tickets.redeem(ticket).map(|(bearer, opens)| (bearer, Some(opens))),
            None => Ok((self.tokens.identify(&parts.headers)?, None)),
        }
    }
}

impl Call {
    async fn guard_and_handle(mut self, mut body: Chunks) -> Response {
        // These may revoke the very token that calls them.
        if matches!(self.route, Route::EndLease | Route::RevokeToken) {
            self.bearer.revoked = Default::default();
        }
        let (route, started, revoked) = (self.route, self.started, self.bearer.revoked.clone());
        let key = header(&self.parts, "idempotency-key").filter(|_| route.method() != "GET");
        let entered = match self.guard().await {
            Ok(Ok(())) => Ok(()),
            // A call may be repeated after its session has ended.
            Ok(Err(ended)) if key.is_some() && ended.code == Code::Conflict => Err(ended),
            Ok(Err(error)) | Err(error) => {
                // The step should say what was tried.
                if matches!(route, Route::Act | Route::RunCommand) {
                    self.sent = body.buffer().await.ok();
                }
                return self.turn_away(error).await;
            }
        };
        let answer = async {
            match key {
                Some(key) => self.handle_once(&key, entered, body).await,
                None => self.handle(body).await,
            }
        };
        let revoked_meanwhile = || Code::Unauthorized.error("The token was revoked, or expired, during the call.");
        revoked.run_until_cancelled(answer).await.unwrap_or_else(|| refusal_by(route, revoked_meanwhile(), started))
    }

    /// The inner result is that of entering the session.
    async fn guard(&mut self) -> Result<Result<()>> {
        // The routes about sessions work with an ended one in the header, as a client that sets it once will send.
        let is_about_history =
            ["/v1/sessions", "/v1/recordings", "/v1/events"].iter().any(|it| self.route.path().starts_with(it));
        let entered = match header(&self.parts, "x-deskhand-session").filter(|_| !is_about_history) {
            Some(id) => {
                self.api.engine.enter_session(&self.context.caller, &id).await.map(|it| self.context.session = it)
            }
            None => Ok(()),
        };
        match self.route.guard() {
            Guard::Needs(feature) => self.context.caller.require(feature)?,
            Guard::ReadOrTicket => self.context.caller.require(protocol::Feature::Read)?,
            Guard::Open | Guard::ByAction => {}
        }
        header(&self.parts, "x-deskhand-machine").map_or(Ok(()), |name| self.api.engine.check_machine(&name))?;
        if entered.is_ok() {
            self.work = self.api.leases.admit(&self.context, self.route)?;
        }
        Ok(entered)
    }
}

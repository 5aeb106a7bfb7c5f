//! From the table of routes to a router. Every request passes its route's guard here, before its body is used.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, Path, Request};
use axum::http::header::{ALLOW, CACHE_CONTROL, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::response::Response;
use axum::routing::{MethodFilter, on};
use engine::Engine;
use model::text::{nearest, quote};
use model::{Code, Result};
use protocol::{Guard, Route};
use tokio::time::Instant;
use url::Url;

use crate::Tokens;
use crate::answer::{ActionName, enveloped, keeping_pictures_counted, refusal};
use crate::body::{Chunks, header, parameters};
use crate::handlers::Call;
use crate::idempotency::Keys;
use crate::leases::Leases;
use crate::mcp::running::Running;
use crate::providers::Memories;
use crate::tickets::{Opens, Tickets};
use crate::tokens::Bearer;

pub struct Config {
    /// The address that clients reach the service's root at.
    pub public_url: Option<Url>,
    /// The origins that may embed the viewer.
    pub embed_origins: Vec<String>,
    pub novnc: PathBuf,
}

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

pub fn routed<F: Future<Output = Response> + Send + 'static>(
    answer: impl Fn(Route, Request) -> F + Clone + Send + Sync + 'static,
) -> Router {
    let routes = Route::ALL.iter().fold(Router::new(), |router, &route| {
        let method =
            Method::from_bytes(route.method().as_bytes()).ok().and_then(|method| MethodFilter::try_from(method).ok());
        let answer = answer.clone();
        let handler = move |request: Request| answer(route, request);
        router.route(route.path(), on(method.expect("a method"), handler))
    });
    routes.fallback(no_route).method_not_allowed_fallback(no_route)
}

/// A refusal in the form that the route answers in.
pub fn refusal_by(route: Route, error: model::Error, started: Instant) -> Response {
    match route {
        Route::Mcp => crate::mcp::refusal::of_request(error),
        _ if route.is_enveloped() => enveloped(error.into(), started),
        _ => refusal(error),
    }
}

impl Api {
    async fn answer(self: Arc<Self>, route: Route, request: Request) -> Response {
        let (started, (mut parts, body)) = (Instant::now(), request.into_parts());
        let limits = &self.engine.config.limits;
        let is_a_file = route.takes_a_file() || (route == Route::RunReplay && crate::replay::has_export(&parts));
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

/// Adds the headers that every answer has, and logs it.
pub fn finished(route: Route, token: Option<String>, mut response: Response, started: Instant) -> Response {
    let headers = response.headers_mut();
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if response.status() == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    // Gateways ask these two all the time.
    if route.guard() != Guard::Open && !matches!(route, Route::ListMachines | Route::GetOwnToken) {
        log(route, token, &response, started);
    }
    response
}

/// Never a path, a query, a body or an error's message: any of them can hold a secret.
fn log(route: Route, token: Option<String>, response: &Response, started: Instant) {
    tracing::info!(
        method = route.method(),
        route = route.path(),
        action = response.extensions().get::<ActionName>().map(|name| name.0),
        token,
        status = response.status().as_u16(),
        error = response.extensions().get::<Code>().map(|code| format!("{code:?}")),
        ms = started.elapsed().as_micros() as f64 / 1000.0,
        "request",
    );
}

async fn no_route(request: Request) -> Response {
    let asked = format!("{} {}", request.method(), request.uri().path());
    let routes: Vec<_> = Route::ALL.iter().map(|route| format!("{} {}", route.method(), route.path())).collect();
    let same_path =
        routes.iter().map(String::as_str).find(|route| route.ends_with(&format!(" {}", request.uri().path())));
    let closest = same_path.or_else(|| nearest(&asked, routes.iter().map(String::as_str))).unwrap_or_default();
    let mut response = refusal(
        Code::NotFound
            .error(format!("There is no route {}. The nearest is {closest}.", quote(&asked)))
            .remedy("/openapi.yaml lists the routes."),
    );
    // That is how MCP says that there is no stream to open and no session to end.
    if request.uri().path() == Route::Mcp.path() {
        *response.status_mut() = StatusCode::METHOD_NOT_ALLOWED;
        response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
    }
    response
}

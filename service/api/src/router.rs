//! A machine's router. Every request passes its route's guard here, before its body is used.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, Path, Request};
use axum::http::request::Parts;
use axum::response::Response;
use http::answer::refusal_by;
use http::body::{Chunks, has_export, parameters};
use http::pages;
use http::routing::{finished, routed};
use http::tokens::Bearer;
use machine::Machine;
use model::{Code, Result};
use protocol::{Guard, Route};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::answer::keeping_pictures_counted;
use crate::handlers::{answer_open_route, handle, turn_away};
use crate::idempotency::handle_once;
use crate::request::ApiRequest;
use crate::state::Api;
use crate::tickets::Opens;

/// These ignore the session's header. A client that sets it once will still send it after its session has ended.
const HISTORY_PATHS: [&str; 3] = ["/v1/sessions", "/v1/recordings", "/v1/events"];

pub fn router(machine: Arc<Machine>, pages: pages::Config) -> Router {
    let api = Arc::new(Api::new(machine, pages));
    routed(move |route, request| answer(api.clone(), route, request))
}

async fn answer(api: Arc<Api>, route: Route, request: Request) -> Response {
    let started = Instant::now();
    let (mut parts, body) = request.into_parts();
    let limits = api.machine.limits();
    let is_a_file = route.takes_a_file() || (route == Route::RunReplay && has_export(&parts));
    let max_bytes = match route {
        _ if is_a_file => limits.max_file_bytes,
        Route::PutStorageState => limits.max_storage_state_bytes,
        _ => limits.max_body_bytes,
    };
    let body = Chunks::new(body, max_bytes);
    let path = Path::<HashMap<String, String>>::from_request_parts(&mut parts, &()).await;
    let path = path.map(|path| path.0).unwrap_or_default();

    let client_left = CancellationToken::new();
    let _until_this_is_dropped = client_left.drop_guard_ref();
    let mut token_name = None;
    let answered = async {
        if route.guard() == Guard::Open {
            return answer_open_route(&api, route, path.get("id").map_or("", String::as_str)).await;
        }
        let (bearer, ticket) = identify(&api, route, &parts)?;
        token_name = Some(bearer.caller.name.clone());
        let context = api.machine.sessions.default_context(bearer.caller.clone(), route.door());
        let pictures = context.pictures.clone();
        let request = ApiRequest {
            api: api.clone(),
            route,
            bearer,
            ticket,
            context,
            path,
            parts,
            buffered_body: None,
            work: None,
            started,
            client_left: client_left.clone(),
        };
        keeping_pictures_counted(guard_and_handle(request, body).await, pictures).await
    };
    let response = answered.await.unwrap_or_else(|error| refusal_by(route, error, started));
    finished(route, token_name, response, started)
}

fn identify(api: &Api, route: Route, parts: &Parts) -> Result<(Bearer, Option<Opens>)> {
    let query = if route.guard() == Guard::ReadOrTicket { parameters(&parts.uri)? } else { Vec::new() };
    match query.iter().find(|(name, _)| name == "ticket") {
        Some((_, ticket)) => api.tickets.redeem(ticket).map(|(bearer, opens)| (bearer, Some(opens))),
        None => Ok((api.machine.tokens.accepted().identify(&parts.headers)?, None)),
    }
}

async fn guard_and_handle(mut request: ApiRequest, mut body: Chunks) -> Response {
    let route = request.route;
    // These may revoke the very token that calls them.
    if matches!(route, Route::EndLease | Route::RevokeToken) {
        request.bearer.revoked = Default::default();
    }
    let key = request.header("idempotency-key").filter(|_| route.method() != "GET");
    let entered = enter_session(&mut request).await;
    let admitted = match (check_guard(&request), &entered) {
        (Err(error), _) => Err(error),
        (_, Ok(())) => request.machine().leases.admit(&request.context, route).await,
        // A keyed call may be repeated after its session has ended.
        (_, Err(ended)) if key.is_some() && ended.code == Code::Conflict => Ok(None),
        (_, Err(error)) => Err(error.clone()),
    };
    match admitted {
        Ok(work) => request.work = work,
        Err(error) => {
            // The step should say what was tried.
            if matches!(route, Route::Act | Route::RunCommand) {
                request.buffered_body = body.buffer().await.ok();
            }
            return turn_away(request, error).await;
        }
    }

    let started = request.started;
    let bearer = request.bearer.clone();
    let answer = async {
        match key {
            Some(key) => handle_once(request, &key, entered, body).await,
            None => handle(request, body).await,
        }
    };
    // A revocation also aborts the token's sessions, and the call may notice that first.
    let answered = bearer.revoked.run_until_cancelled(answer).await.filter(|_| !bearer.revoked.is_cancelled());
    answered.unwrap_or_else(|| refusal_by(route, bearer.refusal(), started))
}

/// Moves the request from its token's default session to the one that it names.
async fn enter_session(request: &mut ApiRequest) -> Result<()> {
    let is_about_history = HISTORY_PATHS.iter().any(|path| request.route.path().starts_with(path));
    if let Some(id) = request.header("x-deskhand-session").filter(|_| !is_about_history) {
        request.context.session = request.machine().sessions.enter(request.caller(), &id).await?;
    }
    Ok(())
}

fn check_guard(request: &ApiRequest) -> Result<()> {
    request.route.permit(request.caller())?;
    match request.header("x-deskhand-machine") {
        Some(name) => request.machine().services.config.check_machine(&name),
        None => Ok(()),
    }
}

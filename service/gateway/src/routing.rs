//! Which machine a call is for.

use std::sync::Arc;

use axum::body::Body;
use axum::http::{HeaderValue, StatusCode};
use axum::response::Response;
use futures::StreamExt;
use http::tokens::hash;
use model::text::quote;
use model::{Code, Error, Result};
use protocol::Route;
use url::form_urlencoded::byte_serialize;

use crate::fleet::Fleet;
use crate::forward::{forward, relay};
use crate::headers::SESSION_HEADER;
use crate::incoming::Incoming;
use crate::machine::{Machine, Status};
use crate::mcp;
use crate::search::{ask_each, search};
use crate::state::{Identity, State};
use crate::unnamed::{first_by_name, unleased_first_by_name};

/// The one that the call names, or that its token is for.
pub(crate) fn addressed_machine(
    state: &State,
    incoming: &Incoming,
    identity: &Identity,
) -> Result<Option<Arc<Machine>>> {
    match (incoming.machine_in_header().or_else(|| incoming.machine_in_body()), &identity.machine) {
        (Some(name), Some(own)) if !name.eq_ignore_ascii_case(own) => {
            state.fleet.named(&name)?;
            let message = format!("The token is valid only for the machine {}.", quote(own));
            Err(Code::Unauthorized.error(message).remedy("Name that machine, or none."))
        }
        (_, Some(own)) => state.cached_machine(own).map(Some),
        (Some(name), None) => state.fleet.named(&name).map(Some),
        (None, None) => Ok(None),
    }
}

/// That of the call's session, else where its key was used before, else the first by name.
pub(crate) async fn implied_machine(state: &State, incoming: &Incoming) -> Result<Arc<Machine>> {
    if let Some(session) = incoming.session()? {
        return locate(state, incoming, "/v1/sessions", &session).await;
    }
    if matches!(incoming.route, Route::ResetMachine | Route::CleanMachine | Route::SaveSnapshot | Route::CreateToken) {
        let problem = "is required, since a gateway doesn't pick the machine for this";
        return Err(Error::invalid("X-Deskhand-Machine", problem).remedy("Send a name that /v1/machines lists."));
    }
    let key = incoming.key_hash();
    if let Some(key) = &key {
        let known = state.cached_owner(key);
        if let Ok(Some(machine)) = known {
            return Ok(machine);
        }
        if let Some(machine) = key_owner(state, incoming).await {
            return Ok(machine);
        }
        known?;
    }
    let machine = default_machine(state, incoming).await?;
    if let Some(key) = key {
        state.owners.insert(key, machine.name());
    }
    Ok(machine)
}

async fn default_machine(state: &State, incoming: &Incoming) -> Result<Arc<Machine>> {
    let fleet = &state.fleet;
    let refusal = match unleased_first_by_name(fleet).await {
        Ok(machine) => return Ok(machine),
        Err(refusal) => refusal,
    };
    // Signing in and MCP's handshake come before a client can name a machine, and any machine can answer them.
    let is_handshake = match incoming.route {
        Route::Mcp => mcp::tool_call(&incoming.json).is_none() && !mcp::reads_a_resource(&incoming.json),
        route => matches!(route, Route::GetHealth | Route::GetOwnToken),
    };
    if !is_handshake {
        let only_reads =
            incoming.route.method() == "GET" && incoming.route.step().is_none() && !incoming.route.is_socket();
        return first_by_name(fleet).ok().filter(|_| only_reads).ok_or(refusal);
    }
    let free = Fleet::fitting(fleet.all(), Status::is_free).next().await;
    free.or_else(|| fleet.all().into_iter().find(|machine| machine.status(Status::answers))).ok_or(refusal)
}

/// Asks without the body, so a machine that knows the key mostly answers `conflict`.
pub(crate) async fn key_owner(state: &State, incoming: &Incoming) -> Option<Arc<Machine>> {
    let mut answers = ask_each(state.fleet.all(), |machine| async move {
        let mut request = incoming.copy_for_any(Body::empty())?;
        request.headers_mut().insert("prefer", HeaderValue::from_static("only-if-keyed"));
        let response = machine.send(request).await?;
        let knows = response.status() == StatusCode::CONFLICT || response.headers().contains_key("idempotent-replayed");
        // A connection is used again only if its answer was read.
        response.into_body().into_data_stream().count().await;
        Ok(knows)
    });
    while let Some((machine, knows)) = answers.next().await {
        if matches!(knows, Ok(true)) {
            return Some(machine);
        }
    }
    None
}

/// The machine that has `id` in `collection`.
pub(crate) async fn locate(state: &State, incoming: &Incoming, collection: &str, id: &str) -> Result<Arc<Machine>> {
    let id_hash = hash(id.as_bytes());
    let known = state.cached_owner(&id_hash);
    if let Ok(Some(machine)) = known {
        return Ok(machine);
    }
    let path = format!("{collection}/{}", byte_serialize(id.as_bytes()).collect::<String>());
    let found = search(state.fleet.all(), || incoming.get_as_caller(&path)).await;
    let (machine, _) = found.map_err(|error| known.err().unwrap_or(error))?;
    state.owners.insert(id_hash, machine.name());
    Ok(machine)
}

/// For a route with an id in its path, which does nothing on a machine that lacks the id.
pub(crate) async fn send_to_owner(state: &State, incoming: &mut Incoming) -> Result<Response> {
    let id_hash = hash(incoming.id.as_bytes());
    incoming.parts.headers.remove(SESSION_HEADER);
    let known = state.cached_owner(&id_hash);
    if let Ok(Some(machine)) = known {
        return forward(state, incoming, &machine, None).await;
    }
    let found = search(state.fleet.all(), || incoming.copy_for_any(incoming.bytes.clone().into())).await;
    let (machine, response) = found.map_err(|error| known.err().unwrap_or(error))?;
    state.owners.insert(id_hash, machine.name());
    relay(state, incoming, &machine, response).await
}

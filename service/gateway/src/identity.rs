//! Who a request is from, and which machine that ties it to.

use axum::body::Body;
use axum::response::Response;
use http::tokens::{hash, secret_in};
use model::Result;
use protocol::Route;
use protocol::cluster::OwnToken;

use crate::archived::redeem_own_ticket;
use crate::forward::{forward, relay};
use crate::incoming::Incoming;
use crate::machine::read_json;
use crate::search::search;
use crate::state::{Identity, State};

pub(crate) async fn identify(state: &State, incoming: &Incoming) -> Result<Identity> {
    match state.config.tokens.caller(&incoming.parts.headers) {
        Ok(caller) => return Ok(Identity { caller, machine: None }),
        Err(error) if secret_in(&incoming.parts.headers).is_none() => return Err(error),
        Err(_) => {}
    }
    // A machine that is gone may have been made anew under another name, with its tokens.
    let known = state.identities.get(&incoming.token_hash());
    let is_listed = |it: &&Identity| it.machine.as_ref().is_none_or(|name| state.fleet.find(name).is_some());
    if let Some(identity) = known.as_ref().filter(is_listed) {
        return Ok(identity.clone());
    }
    let machines = match incoming.machine_in_header().and_then(|name| state.fleet.find(&name)) {
        Some(machine) => vec![machine],
        None => state.fleet.all(),
    };
    let _permit = state.secret_lookup_permit().await?;
    let (machine, response) = match search(machines, || incoming.get_as_caller(Route::GetOwnToken.path())).await {
        Ok(found) => found,
        Err(error) => return known.ok_or(error),
    };
    let OwnToken { name, features, .. } = read_json(response).await?;
    let identity = Identity::new(name, features, machine.name());
    state.identities.insert(incoming.token_hash(), identity.clone());
    Ok(identity)
}

/// Only the machine that issued a ticket can tell whether it is good.
pub(crate) async fn redeem_ticket(state: &State, incoming: &mut Incoming) -> Result<Response> {
    let ticket = incoming.parameter("ticket")?.unwrap_or_default();
    if let Some(response) = redeem_own_ticket(state, incoming, &ticket).await? {
        return Ok(response);
    }
    let id_hash = hash(ticket.as_bytes());
    if let Some(machine) = state.cached_owner(&id_hash)? {
        return forward(state, incoming, &machine, None).await;
    }
    let (machine, response) = {
        let _permit = state.secret_lookup_permit().await?;
        search(state.fleet.all(), || incoming.copy_for_any(Body::empty())).await?
    };
    state.owners.insert(id_hash, machine.name());
    relay(state, incoming, &machine, response).await
}

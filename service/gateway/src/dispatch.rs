//! A request's way through the gateway.

use axum::response::Response;
use http::body::Chunks;
use http::pages::page;
use model::{Code, Error, Result};
use protocol::{Feature, Guard, Route};

use crate::archived::or_from_archive;
use crate::broadcast::send_to_all;
use crate::checks::check_body;
use crate::events::merge_events;
use crate::fleet::none_answers;
use crate::forward::forward;
use crate::headers::GATEWAY_HEADER;
use crate::identity::{identify, redeem_ticket};
use crate::incoming::Incoming;
use crate::leases::lease;
use crate::lists::{merge_lists, merge_recordings, merge_sessions, merge_snapshots};
use crate::overview::{list_machines, metrics, own_token};
use crate::routing::{addressed_machine, implied_machine, locate, send_to_owner};
use crate::snapshots::{delete_snapshot, get_snapshot};
use crate::state::{Identity, State};

/// Identifies the caller, checks the request, and passes it on.
pub(crate) async fn handle(state: &State, incoming: &mut Incoming, body: Chunks) -> Result<Response> {
    if incoming.parts.headers.contains_key(GATEWAY_HEADER) {
        return Err(Code::Unavailable
            .error("This address is a gateway, not a machine.")
            .remedy("List only machines in the gateway's setting machines."));
    }
    match incoming.route.guard() {
        Guard::Open
            if incoming.route == Route::Readiness && state.fleet.is_all_lost() && state.config.archive.is_none() =>
        {
            return Err(none_answers());
        }
        Guard::Open => return page(&state.config.pages, incoming.route, &incoming.id).await,
        Guard::ReadOrTicket if incoming.parameter("ticket")?.is_some() => return redeem_ticket(state, incoming).await,
        _ => {}
    }
    let identity = identify(state, incoming).await?;
    incoming.caller_name = Some(identity.caller.name.clone());
    incoming.route.permit(&identity.caller)?;
    let stream = incoming.read_body(body).await?;
    check_body(state, incoming, &identity.caller)?;
    let of_machines = dispatch(state, incoming, &identity, stream).await;
    or_from_archive(state, incoming, &identity, of_machines).await
}

async fn dispatch(
    state: &State,
    incoming: &mut Incoming,
    identity: &Identity,
    stream: Option<Chunks>,
) -> Result<Response> {
    if incoming.route == Route::DeleteSnapshot {
        state.newest_snapshots.invalidate(&incoming.id);
    }
    if let Some(machine) = addressed_machine(state, incoming, identity)? {
        return forward(state, incoming, &machine, stream).await;
    }
    match incoming.route {
        Route::ListMachines => Ok(list_machines(&state.fleet)),
        Route::Metrics => Ok(metrics(&state.fleet)),
        Route::CreateLease => lease(state, incoming).await,
        // The review page signs in with it.
        Route::GetOwnToken if state.config.archive.is_some() && !state.fleet.does_any_answer() => {
            Ok(own_token(&identity.caller))
        }
        Route::ListSessions => merge_sessions(state, incoming, identity).await,
        Route::ListRecordings => merge_recordings(state, incoming).await,
        Route::ListLeases => merge_lists(state, incoming, "leases").await,
        Route::ListApprovals => merge_lists(state, incoming, "approvals").await,
        Route::ListTokens => merge_lists(state, incoming, "tokens").await,
        Route::ListSnapshots => merge_snapshots(state, incoming).await,
        Route::StreamEvents if incoming.parameter("session")?.is_none() => merge_events(state, incoming).await,
        Route::PutSnapshot | Route::RevokeToken => send_to_all(state, incoming, stream).await,
        Route::DeleteSnapshot => delete_snapshot(state, incoming).await,
        Route::GetSnapshot => get_snapshot(state, incoming).await,
        Route::PutSecret | Route::DeleteSecret if identity.caller.has(Feature::Admin) => {
            send_to_all(state, incoming, stream).await
        }
        Route::PutSecret | Route::DeleteSecret => {
            let error = Error::invalid("X-Deskhand-Machine", "is required, since the secret is for one lease");
            Err(error.remedy("Set that header to the name of the lease's machine."))
        }
        Route::CancelJob => {
            // Each machine would journal a refused cancellation.
            let machine = locate(state, incoming, "/v1/exec", &incoming.id).await?;
            forward(state, incoming, &machine, stream).await
        }
        _ if !incoming.id.is_empty() => send_to_owner(state, incoming).await,
        _ => {
            let machine = implied_machine(state, incoming).await?;
            forward(state, incoming, &machine, stream).await
        }
    }
}

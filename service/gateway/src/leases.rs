//! Offering a request for a lease to the machines. Each decides for itself, so gateways need not agree.

use std::sync::Arc;

use axum::response::Response;
use futures::{StreamExt, stream};
use http::tokens::hash;
use model::{Code, Result};

use crate::fleet::Fleet;
use crate::forward::{forward_without_snapshot, relay};
use crate::headers::SESSION_HEADER;
use crate::incoming::Incoming;
use crate::machine::{Machine, Status, accepted};
use crate::routing::key_owner;
use crate::snapshots::{Copies, bring_snapshot, copies_to_restore};
use crate::state::State;
use crate::unnamed::first_by_name;

pub(crate) async fn lease(state: &State, incoming: &mut Incoming) -> Result<Response> {
    incoming.parts.headers.remove(SESSION_HEADER);
    let fleet = state.fleet.clone();
    // The order is random, which spreads callers over the machines. It is the same for one idempotency key, so
    // repeats of a request go to one machine, whichever gateways they come through.
    let seed = incoming.key_hash().unwrap_or_else(host::random);
    let mut machines = fleet.all();
    machines.sort_by_cached_key(|machine| hash(&[&seed, machine.name().as_bytes()].concat()));
    // Chosen before the search, and not asked again: one that is leased meanwhile may be leased to this very key.
    let fits = |status: &Status| status.is_free() && status.info.can_be_leased;
    // Calls that name no machine go to the first by name, so it is leased last.
    let first = first_by_name(&fleet).ok();
    let last: Vec<_> =
        machines.extract_if(.., |it| first.as_ref().is_some_and(|first| Arc::ptr_eq(first, it))).collect();
    let groups = [machines, last].map(|group| group.into_iter().partition::<Vec<_>, _>(|it| it.status(fits)));
    if incoming.key_hash().is_some()
        && let Some(machine) = key_owner(state, incoming).await
    {
        return forward_without_snapshot(state, incoming, &machine, None).await;
    }
    let copies = copies_to_restore(state, incoming).await?;
    let candidates = groups.map(|(free, others)| stream::iter(free).chain(Fleet::fitting(others, fits)));
    let mut candidates = stream::iter(candidates).flatten();
    let mut failure = None;
    while let Some(machine) = candidates.next().await {
        match offer(state, incoming, &machine, copies.as_ref()).await {
            Ok(response) => return relay(state, incoming, &machine, response).await,
            // A lease that was made on a lost machine is known to nobody, and expires.
            Err(error) if matches!(error.code, Code::Busy | Code::Unavailable | Code::Interrupted) => {}
            Err(error) if matches!(error.code, Code::NotFound | Code::Internal) => failure = Some(error),
            Err(error) => return Err(error),
        }
    }
    let any = |fits: fn(&Status) -> bool| fleet.all().iter().any(|machine| machine.status(fits));
    if any(Status::answers) && !any(|status| status.info.can_be_leased) {
        let message = "No machine can be leased: that takes a desktop with a user and a home of its own.";
        return Err(Code::Disabled.error(message));
    }
    Err(failure.unwrap_or_else(|| fleet.none_free()))
}

async fn offer(state: &State, incoming: &Incoming, machine: &Machine, snapshot: Option<&Copies>) -> Result<Response> {
    if let Some(copies) = snapshot {
        bring_snapshot(state, copies, machine).await?;
    }
    accepted(machine.send(incoming.copy_for_any(incoming.bytes.clone().into())?).await?).await
}

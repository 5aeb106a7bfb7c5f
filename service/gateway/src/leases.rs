//! Offering a request for a lease to the machines. Each decides for itself, so gateways need not agree.

use std::sync::Arc;
use std::time::Duration;

use axum::response::Response;
use futures::{StreamExt, stream};
use http::tokens::hash;
use http::waiting::WAITING_HEADER;
use model::{Code, Result};
use protocol::cluster::NewLease;
use protocol::parse_body;
use tokio::time::{Instant, sleep, sleep_until};

use crate::fleet::Fleet;
use crate::forward::{forward_without_snapshot, relay};
use crate::headers::{SESSION_HEADER, header_value};
use crate::incoming::Incoming;
use crate::machine::{Machine, Status, accepted};
use crate::queue::{Place, Vacancy};
use crate::routing::key_owner;
use crate::snapshots::{bring_snapshot, check_snapshot_exists, copies_to_restore};
use crate::state::State;
use crate::unnamed::first_by_name;

/// Keeps requests that a machine turns down from asking it without end.
const PAUSE_BETWEEN_ROUNDS: Duration = Duration::from_millis(50);

/// Machines to ask in one round: those that were free when last polled, and the others.
type Group = (Vec<Arc<Machine>>, Vec<Arc<Machine>>);

pub(crate) async fn lease(state: &State, incoming: &mut Incoming) -> Result<Response> {
    incoming.parts.headers.remove(SESSION_HEADER);
    let fleet = &state.fleet;
    let wanted: NewLease = parse_body(http::body::json_of("body", &incoming.bytes)?)?;
    let deadline = Instant::now() + Duration::from_millis(wanted.wait_ms.unwrap_or_default());
    let place = fleet.queue.join(&wanted, incoming.key_hash())?;
    // Chosen before the search, and not asked again: one that is leased meanwhile may be leased to this very key.
    let mut groups = candidates(fleet, incoming, &wanted);
    if incoming.key_hash().is_some()
        && let Some(machine) = key_owner(state, incoming).await
    {
        drop(place);
        return forward_without_snapshot(state, incoming, &machine, None).await;
    }
    fleet.check_labels(&wanted)?;
    let mut is_first_round = true;
    loop {
        if let Some(response) = offer_to_each(state, incoming, &place, groups).await? {
            return Ok(response);
        }
        check_any_leasable(fleet)?;
        if std::mem::take(&mut is_first_round)
            && let Some(name) = &wanted.snapshot
        {
            check_snapshot_exists(state, name).await?;
        }
        let called = async { tokio::join!(place.called(), sleep(PAUSE_BETWEEN_ROUNDS)) };
        tokio::select! {
            _ = called => {}
            () = sleep_until(deadline) => return Err(fleet.none_free(&wanted)),
            () = state.stopping.cancelled() => {
                let error = Code::Unavailable.error("This gateway is stopping.");
                return Err(error.remedy("Send the request again, to another gateway or after this one restarts."));
            }
        }
        // Polls keep the picture current for one that waits, so only the machines that were seen free are asked.
        groups = candidates(fleet, incoming, &wanted).map(|(free, _)| (free, Vec::new()));
    }
}

/// The order is random, which spreads callers over the machines. It is the same for one idempotency key, so repeats of
/// a request go to one machine, whichever gateways they come through.
fn candidates(fleet: &Fleet, incoming: &Incoming, wanted: &NewLease) -> [Group; 2] {
    let seed = incoming.key_hash().unwrap_or_else(model::random);
    let mut machines = fleet.all();
    machines.retain(|machine| machine.status(|it| wanted.accepts(&it.info.labels)));
    let order = |status: &Status| (status.info.cleaning, hash(&[&seed, status.info.name.as_bytes()].concat()));
    machines.sort_by_cached_key(|machine| machine.status(order));
    // Calls that name no machine go to the first by name, so it is leased last.
    let first = first_by_name(fleet).ok();
    let last: Vec<_> =
        machines.extract_if(.., |it| first.as_ref().is_some_and(|first| Arc::ptr_eq(first, it))).collect();
    [machines, last].map(|group| group.into_iter().partition(|it| it.status(Status::may_lease)))
}

/// `None` if none is free for this request.
async fn offer_to_each(
    state: &State,
    incoming: &mut Incoming,
    place: &Place<'_>,
    groups: [Group; 2],
) -> Result<Option<Response>> {
    let candidates = groups.map(|(free, others)| stream::iter(free).chain(Fleet::fitting(others, Status::may_lease)));
    let mut candidates = stream::iter(candidates).flatten();
    let mut copies = None;
    let mut failure = None;
    while let Some(machine) = candidates.next().await {
        let vacancy = Vacancy { address: machine.address, labels: machine.status(|it| it.info.labels.clone()) };
        if !place.claim(&vacancy, &state.fleet.vacancies()) {
            continue;
        }
        if copies.is_none() {
            copies = copies_to_restore(state, incoming).await?;
        }
        let offer = async {
            if let Some(copies) = &copies {
                bring_snapshot(state, copies, &machine).await?;
            }
            let mut request = incoming.copy_for_any(incoming.bytes.clone().into())?;
            request.headers_mut().insert(WAITING_HEADER, header_value(&place.report().to_string())?);
            accepted(machine.send(request).await?).await
        };
        match offer.await {
            Ok(response) => return relay(state, incoming, &machine, response).await.map(Some),
            // A lease that was made on a lost machine is known to nobody, and expires.
            Err(error) if matches!(error.code, Code::Busy | Code::Unavailable | Code::Interrupted) => {}
            Err(error) if matches!(error.code, Code::NotFound | Code::Internal) => failure = Some(error),
            Err(error) => return Err(error),
        }
        place.give_up_claim();
    }
    failure.map_or(Ok(None), Err)
}

fn check_any_leasable(fleet: &Fleet) -> Result<()> {
    let any = |fits: fn(&Status) -> bool| fleet.all().iter().any(|machine| machine.status(fits));
    if any(Status::answers) && !any(|status| status.info.can_be_leased) {
        let message = "No machine can be leased: a lease needs a desktop with its own user and home.";
        return Err(Code::Disabled.error(message));
    }
    Ok(())
}

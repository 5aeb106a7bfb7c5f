//! Offering a request for a lease to the machines. Each decides for itself, so gateways need not agree.

use std::sync::Arc;

use axum::response::Response;
use futures::{StreamExt, stream};
use http::tokens::hash;
use model::{Code, Result};
use protocol::Route;

use crate::call::Call;
use crate::fleet::Fleet;
use crate::machine::{Machine, Status, accepted};
use crate::routing::SESSION_HEADER;
use crate::snapshots::Copies;

impl Call {
    pub async fn lease(&mut self) -> Result<Response> {
        self.parts.headers.remove(SESSION_HEADER);
        let fleet = self.gateway.fleet.clone();
        // Callers spread over the machines, and the same key meets itself on one, whichever gateways it comes through.
        let (seed, mut machines) = (self.key().unwrap_or_else(host::random), fleet.all());
        machines.sort_by_cached_key(|machine| hash(&[&seed, machine.name().as_bytes()].concat()));
        // Chosen before the search, and not asked again: one that is leased meanwhile may be leased to this very key.
        let fits = |status: &Status| status.is_free() && status.info.can_be_leased;
        // Calls that name no machine go to the first by name, so it is leased last.
        let first = fleet.default_machine().ok();
        let last: Vec<_> =
            machines.extract_if(.., |it| first.as_ref().is_some_and(|first| Arc::ptr_eq(first, it))).collect();
        let groups = [machines, last].map(|group| group.into_iter().partition::<Vec<_>, _>(|it| it.status(fits)));
        if self.key().is_some()
            && let Some(machine) = self.machine_with_the_key().await
        {
            return self.forward_as_it_is(&machine, None).await;
        }
        let copies = self.copies_to_restore().await?;
        let candidates = groups.map(|(free, others)| stream::iter(free).chain(Fleet::fitting(others, fits)));
        let mut candidates = stream::iter(candidates).flatten();
        let mut failure = None;
        while let Some(machine) = candidates.next().await {
            match self.offer(&machine, copies.as_ref()).await {
                Ok(response) => return self.relay(&machine, response).await,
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

    async fn offer(&self, machine: &Machine, snapshot: Option<&Copies>) -> Result<Response> {
        if let Some(copies) = snapshot {
            self.gateway.bring_snapshot(copies, machine).await?;
        }
        accepted(machine.send(self.copy_for_any(self.bytes.clone().into())?).await?).await
    }

    /// Those of the snapshot that a lease or a reset names.
    pub async fn copies_to_restore(&self) -> Result<Option<Copies>> {
        match (self.route, self.json["snapshot"].as_str()) {
            (Route::CreateLease | Route::ResetMachine, Some(name)) => self.gateway.copies_of(name).await,
            _ => Ok(None),
        }
    }
}

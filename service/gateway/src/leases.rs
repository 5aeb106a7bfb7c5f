//! Offering a request for a lease to the machines. Each decides for itself, so gateways need not agree.

use api::shared::hash;
use axum::body::Body;
use axum::http::Method;
use axum::response::Response;
use futures::{StreamExt, stream};
use model::{Code, Result};
use url::form_urlencoded::byte_serialize;

use crate::call::Call;
use crate::fleet::Fleet;
use crate::machine::{Machine, Status, accepted, own_request};
use crate::routing::SESSION_HEADER;
use crate::search::search;

impl Call {
    pub async fn lease(&mut self) -> Result<Response> {
        self.parts.headers.remove(SESSION_HEADER);
        let fleet = self.gateway.fleet.clone();
        // Callers spread over the machines, and the same key meets itself on one, whichever gateways it comes through.
        let (seed, mut machines) = (self.key().unwrap_or_else(host::random), fleet.all());
        machines.sort_by_cached_key(|machine| hash(&[&seed, machine.name().as_bytes()].concat()));
        // Chosen before the search, and not asked again: one that is leased meanwhile may be leased to this very key.
        let fits = |status: &Status| status.is_free() && status.info.can_be_leased;
        let (free, others): (Vec<_>, Vec<_>) = machines.into_iter().partition(|machine| machine.status(fits));
        if self.key().is_some()
            && let Some(machine) = self.machine_with_the_key().await
        {
            return self.forward(&machine, None).await;
        }
        let mut candidates = stream::iter(free).chain(Fleet::fitting(others, fits));
        let mut failure = None;
        while let Some(machine) = candidates.next().await {
            match self.offer(&machine).await {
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

    async fn offer(&self, machine: &Machine) -> Result<Response> {
        let ask = || async { accepted(machine.send(self.copy_for_any(self.bytes.clone().into())?).await?).await };
        match (ask().await, self.json["snapshot"].as_str()) {
            (Err(error), Some(snapshot)) if error.code == Code::NotFound => {
                self.copy_snapshot(snapshot, machine).await.unwrap_or(Err(error))?;
                ask().await
            }
            (answer, _) => answer,
        }
    }

    /// None if no machine has it, or the gateway may not read it.
    async fn copy_snapshot(&self, name: &str, to: &Machine) -> Option<Result<()>> {
        let token = self.gateway.config.admin_token.as_ref()?;
        let path = format!("/v1/snapshots/{}", byte_serialize(name.as_bytes()).collect::<String>());
        let download = || own_request(Method::GET, &path, token, Body::empty());
        let (from, archive) = search(self.gateway.fleet.all(), download).await.ok()?;
        tracing::info!(from = from.name(), to = to.name(), "copying a snapshot");
        let upload =
            async { accepted(to.send(own_request(Method::PUT, &path, token, archive.into_body())?).await?).await };
        Some(upload.await.map(drop))
    }
}

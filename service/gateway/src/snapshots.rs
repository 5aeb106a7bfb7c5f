//! Bringing the newest snapshot of a name to the machine that is about to restore it.

use std::sync::Arc;

use axum::body::Body;
use axum::http::{HeaderValue, Method};
use futures::StreamExt;
use http::SAVED_AT_HEADER;
use model::text::quote;
use model::{Code, Error, Result};
use protocol::Route;
use protocol::cluster::{Snapshot, SnapshotList};
use url::form_urlencoded::byte_serialize;

use crate::incoming::Incoming;
use crate::machine::{Machine, Status, accepted, own_request, read_json};
use crate::search::ask_each;
use crate::state::State;

/// The snapshots of one name, the newest first. Never empty.
pub(crate) struct Copies(Vec<(Arc<Machine>, Snapshot)>);

impl Copies {
    pub fn newest(&self) -> &(Arc<Machine>, Snapshot) {
        &self.0[0]
    }

    fn is_newest_on(&self, machine: &Machine) -> bool {
        self.0.iter().any(|(holder, copy)| holder.address == machine.address && copy.digest == self.newest().1.digest)
    }
}

/// `None` if no machine has it, which each will say for itself.
pub(crate) async fn copies_of(state: &State, name: &str) -> Result<Option<Copies>> {
    let mut answers = ask_each(state.fleet.all(), |machine| async move {
        let request =
            own_request(Method::GET, Route::ListSnapshots.path(), &state.config.watching_token, Body::empty());
        read_json::<SnapshotList>(machine.send(request?).await?).await
    });
    let mut copies = Vec::new();
    let mut answered = Vec::new();
    while let Some((machine, list)) = answers.next().await {
        let Ok(list) = list else { continue };
        answered.push(machine.name());
        copies.extend(list.snapshots.into_iter().find(|it| it.name == name).map(|it| (machine, it)));
    }
    // Times are all in one format, so their texts sort.
    copies.sort_by(|(_, one), (_, other)| (&other.saved_at, &other.digest).cmp(&(&one.saved_at, &one.digest)));
    let reachable = copies.first().map(|(_, copy)| copy);
    if let Some((holder, known)) = state.newest_snapshots.get(name)
        && !answered.contains(&holder)
        && reachable.is_none_or(|copy| copy.saved_at < known.saved_at && copy.digest != known.digest)
    {
        let message = format!("The newest snapshot {} is only on the lost machine {}.", quote(name), quote(&holder));
        return Err(Code::Unavailable
            .error(message)
            .remedy("Try again when that machine is back, or save the snapshot again.")
            .detail("component", "machine")
            .detail("machine", holder));
    }
    let copies = Some(Copies(copies)).filter(|copies| !copies.0.is_empty());
    if let Some((holder, copy)) = copies.as_ref().map(Copies::newest) {
        state.note_snapshot(holder, copy.clone());
    }
    Ok(copies)
}

/// So that no request waits for a machine, only to be refused by it.
pub(crate) async fn check_snapshot_exists(state: &State, name: &str) -> Result<()> {
    let machines = state.fleet.all();
    let is_fleet_known = !machines.is_empty() && machines.iter().all(|machine| machine.status(Status::answers));
    if copies_of(state, name).await?.is_none() && is_fleet_known {
        let error = Code::NotFound.error(format!("There is no snapshot {}.", quote(name)));
        return Err(error.remedy("Check its name. GET /v1/snapshots lists them."));
    }
    Ok(())
}

/// Copies the newest to `to`, unless it is there.
pub(crate) async fn bring_snapshot(state: &State, copies: &Copies, to: &Machine) -> Result<()> {
    let (from, snapshot) = copies.newest();
    if copies.is_newest_on(to) {
        return Ok(());
    }
    let lacking = || {
        let machine = quote(&to.name());
        let name = quote(&snapshot.name);
        Code::NotFound
            .error(format!("The machine {machine} lacks the newest snapshot {name}, and this gateway can't copy it."))
            .remedy("Give the gateway the setting token, or PUT the archive without naming a machine.")
    };
    let token = state.config.admin_token.as_ref().ok_or_else(lacking)?;
    let path = format!("/v1/snapshots/{}", byte_serialize(snapshot.name.as_bytes()).collect::<String>());
    tracing::info!(from = from.name(), to = to.name(), "copying a snapshot");
    let archive = accepted(from.send(own_request(Method::GET, &path, token, Body::empty())?).await?).await?;
    let mut upload = own_request(Method::PUT, &path, token, archive.into_body())?;
    // A copy must not pass for newer than a snapshot that is saved meanwhile.
    upload.headers_mut().insert(SAVED_AT_HEADER, HeaderValue::try_from(&snapshot.saved_at).map_err(Error::internal)?);
    read_json::<Snapshot>(to.send(upload).await?).await.map(drop)
}

/// The copies of the snapshot that a lease or a reset names.
pub(crate) async fn copies_to_restore(state: &State, incoming: &Incoming) -> Result<Option<Copies>> {
    match (incoming.route, incoming.json["snapshot"].as_str()) {
        (Route::CreateLease | Route::ResetMachine, Some(name)) => copies_of(state, name).await,
        _ => Ok(None),
    }
}

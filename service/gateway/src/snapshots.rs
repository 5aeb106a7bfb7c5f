//! Finding the newest snapshot of a name, and bringing it to the machine that is about to restore it.

use std::net::SocketAddr;
use std::sync::Arc;

use archive::Archive;
use axum::body::Body;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::{HeaderValue, Method};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use http::SAVED_AT_HEADER;
use http::answer::plain;
use model::text::quote;
use model::{Code, Error, Result};
use protocol::Route;
use protocol::cluster::{Snapshot, SnapshotList};
use serde_json::json;
use url::form_urlencoded::byte_serialize;

use crate::broadcast::send_to_all;
use crate::forward::forward_without_snapshot;
use crate::headers::SESSION_HEADER;
use crate::incoming::Incoming;
use crate::machine::{Machine, Status, accepted, own_request, read_json};
use crate::routing::send_to_owner;
use crate::search::ask_each;
use crate::state::State;

/// The newest snapshot of one name.
pub(crate) struct Copies {
    newest: Snapshot,
    source: Source,
    /// The machines that have it.
    holders: Vec<SocketAddr>,
}

enum Source {
    Machine(Arc<Machine>),
    Archive(Arc<Archive>),
}

/// `None` if no machine has it, which each will say for itself.
async fn copies_of(state: &State, name: &str) -> Result<Option<Copies>> {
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
    let of_machines = copies.iter().max_by_key(|(_, copy)| copy.order());
    let mut found = of_machines.map(|(machine, copy)| (Source::Machine(machine.clone()), copy.clone()));
    if let Some(archive) = &state.config.archive {
        match archive.snapshots.newest(name).await {
            Ok(Some(copy)) if found.as_ref().is_none_or(|(_, best)| best.order() < copy.order()) => {
                found = Some((Source::Archive(archive.clone()), copy));
            }
            // An archive that is down must not stop the leases that machines can serve.
            Err(error) if found.is_none() => return Err(error),
            _ => {}
        }
    }
    if let Some((holder, known)) = state.newest_snapshots.get(name)
        && !answered.contains(&holder)
        && found.as_ref().is_none_or(|(_, copy)| copy.saved_at < known.saved_at && copy.digest != known.digest)
    {
        let message = format!("The newest snapshot {} is only on the lost machine {}.", quote(name), quote(&holder));
        return Err(Code::Unavailable
            .error(message)
            .remedy("Try again when that machine is back, or save the snapshot again.")
            .detail("component", "machine")
            .detail("machine", holder));
    }
    let Some((source, newest)) = found else { return Ok(None) };
    if let Source::Machine(holder) = &source {
        state.note_snapshot(holder, newest.clone());
    }
    let holders = copies.iter().filter(|(_, copy)| copy.digest == newest.digest).map(|(it, _)| it.address).collect();
    Ok(Some(Copies { newest, source, holders }))
}

async fn content_in(archive: &Archive, snapshot: &Snapshot) -> Result<Body> {
    let replaced = || {
        Code::Busy
            .error("The snapshot has just been replaced or deleted.")
            .remedy("Try again. GET /v1/snapshots shows whether it still exists.")
    };
    Ok(Body::from_stream(archive.snapshots.file(snapshot).await?.ok_or_else(replaced)?.read(None).await?))
}

pub(crate) async fn get_snapshot(state: &State, incoming: &mut Incoming) -> Result<Response> {
    incoming.parts.headers.remove(SESSION_HEADER);
    match copies_of(state, &incoming.id).await? {
        Some(Copies { source: Source::Machine(machine), .. }) => {
            forward_without_snapshot(state, incoming, &machine, None).await
        }
        Some(Copies { source: Source::Archive(archive), newest, .. }) => {
            let content = content_in(&archive, &newest).await?;
            Ok(([(CONTENT_TYPE, "application/gzip")], [(CONTENT_LENGTH, newest.bytes)], content).into_response())
        }
        None => send_to_owner(state, incoming).await,
    }
}

/// On every machine, and in the archive.
pub(crate) async fn delete_snapshot(state: &State, incoming: &Incoming) -> Result<Response> {
    let of_machines = send_to_all(state, incoming, None).await;
    let Some(archive) = &state.config.archive else { return of_machines };
    let was_archived = archive.snapshots.delete(&incoming.id).await?;
    match of_machines {
        Err(error) if was_archived && (error.code == Code::NotFound || !state.fleet.does_any_answer()) => {
            Ok(plain(json!({"id": incoming.id, "deleted": true, "machines": []})))
        }
        of_machines => of_machines,
    }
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
    let snapshot = &copies.newest;
    if copies.holders.contains(&to.address) {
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
    tracing::info!(to = to.name(), "copying a snapshot");
    let content = match &copies.source {
        Source::Machine(from) => {
            accepted(from.send(own_request(Method::GET, &path, token, Body::empty())?).await?).await?.into_body()
        }
        Source::Archive(archive) => content_in(archive, snapshot).await?,
    };
    let mut upload = own_request(Method::PUT, &path, token, content)?;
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

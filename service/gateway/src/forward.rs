//! Passing a request on, and its answer back.

use std::sync::Arc;

use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::CONTENT_LENGTH;
use axum::response::Response;
use futures::TryStreamExt;
use http::answer::plain;
use http::body::Chunks;
use http::tokens::hash;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use model::{Error, Result};
use parking_lot::Mutex;
use protocol::cluster::{Snapshot, agent_name};
use protocol::{Feature, Route};
use serde::Deserialize;
use serde_json::Value;

use crate::headers::{MACHINE_HEADER, header_value, keep_end_to_end};
use crate::incoming::Incoming;
use crate::machine::{Machine, read_json};
use crate::snapshots::{bring_snapshot, copies_to_restore};
use crate::state::{Identity, State};

pub(crate) async fn forward(
    state: &State,
    incoming: &mut Incoming,
    machine: &Machine,
    stream: Option<Chunks>,
) -> Result<Response> {
    if let Some(copies) = copies_to_restore(state, incoming).await? {
        bring_snapshot(state, &copies, machine).await?;
    }
    forward_without_snapshot(state, incoming, machine, stream).await
}

pub(crate) async fn forward_without_snapshot(
    state: &State,
    incoming: &mut Incoming,
    machine: &Machine,
    stream: Option<Chunks>,
) -> Result<Response> {
    let client_error = Arc::new(Mutex::new(None));
    let mut request = match stream {
        Some(chunks) => {
            let noted = client_error.clone();
            let chunks = chunks.into_stream().inspect_err(move |error| *noted.lock() = Some(error.clone()));
            let mut request = incoming.copy(Body::from_stream(chunks))?;
            incoming.announce_length(&mut request);
            request
        }
        None => incoming.copy(incoming.bytes.clone().into())?,
    };
    // If the address has passed to another machine, that one refuses.
    request.headers_mut().insert(MACHINE_HEADER, header_value(&machine.name())?);
    let response = machine.send(request).await.map_err(|error| client_error.lock().take().unwrap_or(error))?;
    relay(state, incoming, machine, response).await
}

pub(crate) async fn relay(
    state: &State,
    incoming: &mut Incoming,
    machine: &Machine,
    mut response: Response,
) -> Result<Response> {
    let status = response.status();
    keep_end_to_end(response.headers_mut(), status == StatusCode::SWITCHING_PROTOCOLS);
    match incoming.route {
        _ if status == StatusCode::SWITCHING_PROTOCOLS => splice(incoming, machine, &mut response)?,
        _ if status == StatusCode::UNAUTHORIZED => state.identities.invalidate(&incoming.token_hash()),
        _ if !status.is_success() => {}
        Route::CreateSession
        | Route::CreateLease
        | Route::CreateLiveTicket
        | Route::CreateRecordingTicket
        | Route::SaveSnapshot
        | Route::PutSnapshot => {
            response = learn_from(state, incoming, machine, response).await?;
        }
        _ => {}
    }
    // A refusal may not have used up the key. If it has, the machine says so when it is asked.
    if status.is_client_error()
        && let Some(key) = incoming.key_hash()
    {
        state.owners.invalidate(&key);
    }
    // So that the caller's next call finds the machine as this one left it.
    if status.is_success() && matches!(incoming.route, Route::CreateLease | Route::EndLease | Route::ResetMachine) {
        machine.probe().await;
    }
    response.headers_mut().insert(MACHINE_HEADER, header_value(&machine.name())?);
    Ok(response)
}

/// Caches where the thing that was just made is, which saves a search for it.
async fn learn_from(state: &State, incoming: &Incoming, machine: &Machine, response: Response) -> Result<Response> {
    let (parts, body) = response.into_parts();
    let made: Value = read_json(Response::new(body)).await?;
    for id in ["id", "ticket"].into_iter().filter_map(|field| made[field].as_str()) {
        state.owners.insert(hash(id.as_bytes()), machine.name());
    }
    if let (Route::CreateLease, Some(id), Some(token)) = (incoming.route, made["id"].as_str(), made["token"].as_str()) {
        let identity = Identity::new(id.into(), vec![Feature::Drive, Feature::Exec, Feature::Files], machine.name());
        state.identities.insert(hash(token.as_bytes()), identity);
        if let Some(token) = made["agentToken"].as_str() {
            let asked = serde_json::from_value(incoming.json["agentFeatures"].clone()).unwrap_or_default();
            let identity = Identity::new(agent_name(id), [vec![Feature::Drive], asked].concat(), machine.name());
            state.identities.insert(hash(token.as_bytes()), identity);
        }
    }
    if let Ok(snapshot) = Snapshot::deserialize(&made) {
        state.note_snapshot(machine, snapshot);
    }
    let mut response = Response::from_parts(parts, plain(made).into_body());
    response.headers_mut().remove(CONTENT_LENGTH);
    Ok(response)
}

/// Joins the two ends of a WebSocket, byte for byte.
fn splice(incoming: &mut Incoming, machine: &Machine, response: &mut Response) -> Result<()> {
    let ours =
        incoming.parts.extensions.remove::<OnUpgrade>().ok_or_else(|| Error::invalid("Upgrade", "is missing"))?;
    let theirs = hyper::upgrade::on(response);
    tokio::spawn(machine.loss().run_until_cancelled_owned(async move {
        let (ours, theirs) = tokio::try_join!(ours, theirs).ok()?;
        tokio::io::copy_bidirectional(&mut TokioIo::new(ours), &mut TokioIo::new(theirs)).await.ok()
    }));
    Ok(())
}

//! Tickets for archived videos. They are signed and not stored, so that every gateway takes them.

use axum::response::Response;
use hmac::{Hmac, Mac};
use jiff::{SignedDuration, Timestamp};
use model::{Code, Result};
use protocol::Route;
use protocol::live::{NewRecordingTicket, Ticket};
use sha2::Sha256;

use super::files::serve_file;
use crate::incoming::Incoming;
use crate::state::State;

const PREFIX: &str = "archive_";

fn signature(state: &State, video: &str, expires: i64) -> Hmac<Sha256> {
    let key = state.config.admin_token.as_ref().unwrap_or(&state.config.watching_token);
    let signer = Hmac::new_from_slice(key.as_bytes()).expect("a key may have any length");
    Mac::chain_update(signer, format!("{expires} {video}"))
}

pub(super) fn issue(state: &State, incoming: &Incoming, wanted: NewRecordingTicket) -> Ticket {
    let expires = Timestamp::now() + SignedDuration::from_secs(wanted.seconds() as i64);
    let signature = signature(state, &incoming.id, expires.as_millisecond()).finalize().into_bytes();
    let ticket = format!("{PREFIX}{}_{}", expires.as_millisecond(), hex::encode(signature));
    state.config.pages.link_with_ticket(&incoming.parts, &format!("v1/recordings/{}?", incoming.id), ticket, expires)
}

/// `None` for a ticket that a machine has issued.
pub(crate) async fn redeem_own_ticket(state: &State, incoming: &Incoming, ticket: &str) -> Result<Option<Response>> {
    let (Some(archive), Some(ticket)) = (&state.config.archive, ticket.strip_prefix(PREFIX)) else { return Ok(None) };
    let check = || {
        let (expires, signed) = ticket.split_once('_').filter(|_| incoming.route == Route::GetRecording)?;
        let expires = expires.parse().ok().filter(|expires| Timestamp::now().as_millisecond() < *expires)?;
        signature(state, &incoming.id, expires).verify_slice(&hex::decode(signed).ok()?).ok()
    };
    let not_valid = || {
        Code::Unauthorized.error("The ticket has expired, or is for another resource.").remedy("Ask for a new ticket.")
    };
    check().ok_or_else(not_valid)?;
    let record = archive.sessions.record_of_video(&incoming.id).await?;
    let record = record.ok_or_else(|| Code::NotFound.error("The recording has been deleted."))?;
    serve_file(archive, &record, &incoming.id, incoming).await.map(Some)
}

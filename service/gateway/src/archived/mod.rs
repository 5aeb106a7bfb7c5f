//! Answering from the archive for sessions that no machine has any more.

mod files;
mod tickets;

use std::sync::Arc;

use archive::{Archive, Record};
use axum::http::StatusCode;
use axum::response::Response;
use http::answer::plain;
use http::body::json_of;
use model::{Code, Result};
use protocol::history::{ExportQuery, Removed, SessionInfo};
use protocol::notes::NewScore;
use protocol::{Caller, Route, parse_body};

use self::files::{Export, serve_file};
pub(crate) use self::tickets::redeem_own_ticket;
use crate::headers::{MACHINE_HEADER, header_value};
use crate::incoming::Incoming;
use crate::state::{Identity, State};

/// The machines' answer, unless it says that none has the session and the archive does.
pub(crate) async fn or_from_archive(
    state: &State,
    incoming: &Incoming,
    identity: &Identity,
    of_machines: Result<Response>,
) -> Result<Response> {
    let is_not_there = match &of_machines {
        Ok(response) => response.status() == StatusCode::NOT_FOUND,
        Err(error) => {
            matches!(error.code, Code::NotFound | Code::UnknownMachine | Code::Unavailable | Code::Interrupted)
        }
    };
    let names_one =
        !incoming.id.is_empty() && (incoming.route.is_about_records() || incoming.route == Route::DeleteSession);
    let Some(archive) = state.archive_for(identity).filter(|_| is_not_there && names_one) else { return of_machines };
    let record = if incoming.route.path().starts_with("/v1/recordings") {
        archive.sessions.record_of_video(&incoming.id).await?
    } else {
        archive.sessions.record(&incoming.id).await?
    };
    let Some(record) = record.filter(|it| it.is_visible_to(&identity.caller)) else { return of_machines };
    let machine = header_value(&record.machine)?;
    let mut response = answer(state, archive, incoming, &identity.caller, record).await?;
    response.headers_mut().insert(MACHINE_HEADER, machine);
    Ok(response)
}

/// For a record whose machine doesn't have the session. If it was open, it will never be ended.
pub(crate) fn without_its_machine(record: &Record) -> SessionInfo {
    let mut session = record.session.clone();
    if session.ended_at.is_none() {
        session.ended_at = Some(session.last_step_at.as_ref().unwrap_or(&session.started_at).clone());
        session.infrastructure_failure.get_or_insert(format!("The machine {} was lost.", record.machine));
    }
    session
}

async fn answer(
    state: &State,
    archive: &Arc<Archive>,
    incoming: &Incoming,
    caller: &Caller,
    mut record: Record,
) -> Result<Response> {
    let sessions = &archive.sessions;
    let body = || json_of("body", &incoming.bytes);
    match incoming.route {
        Route::FinishSession | Route::SetScore if !record.owners.contains(&caller.id) => Err(Code::NotFound
            .error("The session belongs to another token.")
            .remedy("Use the token that created the session.")),
        // Ending it again changes nothing.
        Route::GetSession | Route::FinishSession => Ok(plain(without_its_machine(&record))),
        Route::SetScore => {
            let NewScore { score, outcome } = parse_body(body()?)?;
            sessions.set_score(&mut record, score, outcome).await?;
            Ok(plain(without_its_machine(&record)))
        }
        Route::DeleteSession => {
            sessions.delete(&incoming.id).await?;
            Ok(plain(Removed { id: incoming.id.clone(), deleted: true }))
        }
        Route::ListSteps => sessions.steps(&record, &incoming.query()?).await.map(plain),
        Route::GetPicture | Route::GetAttachment => serve_file(archive, &record, &incoming.name, incoming).await,
        Route::GetRecording => serve_file(archive, &record, &incoming.id, incoming).await,
        Route::CreateRecordingTicket => Ok(plain(tickets::issue(state, incoming, parse_body(body()?)?))),
        Route::ExportSession => {
            let ExportQuery { format } = incoming.query()?;
            let permit = state.export_permit()?;
            record.session = without_its_machine(&record);
            Ok(export::respond(
                Export { archive: archive.clone(), record, _permit: permit },
                format.unwrap_or_default(),
            ))
        }
        _ => Err(Code::Conflict
            .error("This session is now only in the archive, and this call needs it on a machine.")
            .remedy("Export the session, and import it on a machine.")),
    }
}

//! What each route does, once its guard is passed.

use axum::http::HeaderValue;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use http::answer::{plain, refusal, refusal_by};
use http::body::{Chunks, json, json_of, parameters};
use http::pages;
use machine::Asker;
use model::text::shorten;
use model::{Code, Error, Result, StorageState};
use protocol::cluster::{MachineList, OwnToken};
use protocol::history::{Removed, StepKind};
use protocol::people::ApprovalList;
use protocol::resources::{Imported, ScreenshotQuery};
use protocol::{Route, query_as_body};
use serde_json::{Value, json};

use crate::answer::{Summary, enveloped, summarised};
use crate::request::{ApiRequest, parsed};
use crate::state::Api;
use crate::{cdp, events, export, files, live, mcp, media, providers, replay, snapshots, upload};

const MAX_STORED_PARAMETERS: usize = 20;
const MAX_STORED_PARAMETER_CHARS: usize = 4096;

/// For a route that needs no token.
pub(crate) async fn answer_open_route(api: &Api, route: Route, name: &str) -> Result<Response> {
    if route == Route::Readiness {
        api.machine.leases.await_cleaning().await?;
        api.machine.health.check_ready().await?;
    }
    pages::page(&api.pages, route, name).await
}

/// Refuses a call that no service has seen, as a step if the route's calls are steps.
pub(crate) async fn turn_away(request: ApiRequest, error: Error) -> Response {
    let machine = request.machine();
    let context = &request.context;
    let body = || json_of("body", request.buffered_body.as_ref()?).ok();
    if request.route == Route::Act
        && let Some(action) = body()
    {
        machine.engine.refuse(context, &action, error.clone()).await;
    } else if request.route == Route::RunCommand
        && let Some(command) = body()
    {
        machine.jobs.refuse(context, &command, error.clone()).await;
    } else if let Some((kind, action)) = request.route.step() {
        machine.services.journal.refuse(context, kind, action, &stored_request(&request), error.clone()).await;
    }
    refusal_by(request.route, error, request.started)
}

/// Runs the route's handler, inside a step if its calls are steps that no service journals.
pub(crate) async fn handle(mut request: ApiRequest, body: Chunks) -> Response {
    let route = request.route;
    let step = route.step().filter(|(kind, _)| *kind != StepKind::Action && route != Route::RunCommand);
    let Some((kind, action)) = step else {
        return match dispatch(&mut request, body).await {
            Ok(response) => response,
            Err(error) => turn_away(request, error).await,
        };
    };
    let entry = request.machine().services.journal.open(&request.context, kind, action, stored_request(&request)).await;
    let changes_things = matches!(
        route,
        Route::PutFile | Route::DeleteFile | Route::PutStorageState | Route::RelayCdp | Route::CleanMachine
    );
    let answered = match entry.check() {
        Err(error) if changes_things => Err(error),
        _ => dispatch(&mut request, body).await,
    };
    entry.close_with(answered.as_ref().map(summary_of).map_err(Error::clone)).await;
    answered.unwrap_or_else(refusal)
}

/// The query and the path's parts, which is all that the journal keeps of a transfer's request.
fn stored_request(request: &ApiRequest) -> Value {
    let query = parameters(&request.parts.uri).unwrap_or_default();
    let all = query.into_iter().chain(request.path.clone()).take(MAX_STORED_PARAMETERS);
    all.map(|(name, value)| (name, shorten(&value, MAX_STORED_PARAMETER_CHARS))).collect()
}

fn summary_of(response: &Response) -> Value {
    response.extensions().get::<Summary>().map_or(json!({}), |summary| summary.0.clone())
}

async fn dispatch(request: &mut ApiRequest, body: Chunks) -> Result<Response> {
    let machine = request.machine();
    let services = &machine.services;
    let context = &request.context;
    let caller = request.caller();
    let id = request.id();
    match request.route {
        Route::Liveness
        | Route::Readiness
        | Route::OpenApi
        | Route::OpenApiJson
        | Route::Docs
        | Route::Page
        | Route::Viewer
        | Route::Asset
        | Route::NoVnc => answer_open_route(&request.api, request.route, id).await,
        Route::GetHealth => Ok(plain(machine.health.report(caller, machine.archiver.state().await?).await)),
        Route::Metrics => {
            Ok(([(CONTENT_TYPE, "text/plain; version=0.0.4")], machine.metrics.text().await?).into_response())
        }

        Route::Act => Ok(enveloped(machine.engine.act(context, json(body).await?).await, request.started)),
        Route::GetScreenshot => screenshot(request).await,
        Route::DeclareAnthropic | Route::DeclareOpenai | Route::DeclareGemini => {
            providers::declare_tools(request).await
        }
        Route::AnswerAnthropic | Route::AnswerOpenai | Route::AnswerGemini => {
            providers::answer_turn(request, json(body).await?).await
        }
        Route::Mcp => mcp::answer(request, body).await,

        Route::CreateSession => machine.sessions.create(caller, parsed(body).await?).await.map(plain),
        Route::ListSessions => machine.history.sessions(caller, &request.query()?).await.map(plain),
        Route::GetSession => machine.history.session(caller, id).await.map(plain),
        Route::FinishSession => machine.sessions.end(caller, id, parsed(body).await?).await.map(plain),
        Route::SetScore => machine.sessions.set_score(caller, id, parsed(body).await?).await.map(plain),
        Route::AddNote => machine.sessions.add_note(caller, id, parsed(body).await?).await.map(plain),
        Route::ImportSession => upload::import(request, body).await,
        Route::DeleteSession => machine.delete_session(id).await.map(|()| removed(id.into())),
        Route::ListSteps => {
            let session = machine.history.session(caller, id).await?;
            machine.history.steps(&session, &request.query()?).await.map(plain)
        }
        Route::GetPicture | Route::GetAttachment => media::picture(request).await,
        Route::GetScript => machine.replays.script_of(caller, id).await.map(plain),
        Route::ExportSession => export::export(request).await,
        Route::RunReplay => replay::replay(request, body).await,
        Route::StreamEvents => events::stream(request).await,

        Route::ListRecordings => machine.recordings.list(caller, &request.query()?).await.map(plain),
        Route::GetRecording => media::recording(request).await,
        Route::GetFrames => media::frames(request).await,
        Route::CreateRecordingTicket => media::recording_ticket(request, parsed(body).await?).await,
        Route::CreateLiveTicket => live::ticket(request, parsed(body).await?),
        Route::WatchLive => live::watch(request).await,

        Route::CreateToken => machine.tokens.create(parsed(body).await?).await.map(plain),
        Route::ListTokens => machine.tokens.list().await.map(plain),
        Route::RevokeToken => machine.leases.revoke_token(caller, id).await.map(removed),
        Route::GetOwnToken => Ok(plain(OwnToken {
            name: caller.name.clone(),
            features: caller.all_features(),
            machine: services.config.name.clone(),
        })),

        Route::PutSecret => machine.secrets.put(caller, id, parsed(body).await?).map(plain),
        Route::ListSecrets => machine.secrets.list(caller).map(plain),
        Route::DeleteSecret => machine.secrets.delete(caller, id).map(|()| removed(id.into())),

        Route::Abort => Ok(plain(services.abort(context).await)),
        Route::GetControl => Ok(plain(&*services.control.subscribe().borrow())),
        Route::SetControl => machine.takeover.give_control(context, parsed(body).await?).await.map(plain),
        Route::ListApprovals => Ok(plain(ApprovalList { approvals: services.access.pending_approvals() })),
        Route::GetApproval => services.access.approval(id).map(plain),
        Route::AnswerApproval => services.access.answer(context, id, parsed(body).await?).await.map(plain),
        Route::GetApprovalPicture => {
            Ok(([(CONTENT_TYPE, "image/jpeg")], services.access.approval_picture(id)?).into_response())
        }

        Route::ResetMachine => snapshots::reset(request, parsed(body).await?).await,
        Route::CleanMachine => {
            let cleaned = machine.cleaning.clean(context).await?;
            Ok(summarised(&cleaned, plain(&cleaned)))
        }
        Route::SaveSnapshot => snapshots::save(request, parsed(body).await?).await,
        Route::ListSnapshots => machine.snapshots.list().await.map(plain),
        Route::GetSnapshot => snapshots::get(request).await,
        Route::PutSnapshot => snapshots::put(request, body).await,
        Route::DeleteSnapshot => machine.archiver.delete_snapshot(id).await.map(|()| removed(id.into())),

        Route::ListMachines => {
            if let Some(report) = request.waiting()? {
                machine.leases.note_waiting(report);
            }
            let this_one = machine.leases.describe_machine(request.prefers("quick")).await;
            Ok(plain(MachineList { machines: vec![this_one] }))
        }
        Route::CreateLease => {
            let is_keyed = request.header("idempotency-key").is_some();
            let asker = Asker { at_gateway: request.waiting()?, has_left: request.client_left.clone(), is_keyed };
            machine.leases.create(context, parsed(body).await?, asker).await.map(plain)
        }
        Route::ListLeases => Ok(plain(machine.leases.list(caller))),
        Route::RenewLease => machine.leases.renew(caller, id, parsed(body).await?).await.map(plain),
        Route::EndLease => machine.leases.end(caller, id).await.map(removed),

        Route::RunCommand => Ok(enveloped(machine.jobs.exec(context, json(body).await?).await, request.started)),
        Route::GetJob => machine.jobs.get(caller, id).map(plain),
        Route::CancelJob => machine.jobs.cancel(caller, id).await.map(plain),
        Route::GetFile => files::get(request).await,
        Route::PutFile => files::put(request, body).await,
        Route::DeleteFile => files::delete(request).await,

        Route::GetStorageState => {
            let _permit = request.open_stream()?;
            machine.logins.export(context).await.map(plain)
        }
        Route::PutStorageState => import_logins(request, body).await,
        Route::RelayCdp => cdp::relay(request).await,
    }
}

async fn screenshot(request: &ApiRequest) -> Result<Response> {
    let mut action = query_as_body::<ScreenshotQuery>(parameters(&request.parts.uri)?)?;
    action["action"] = "screenshot".into();
    if protocol::Request::parse(action.clone(), 0)?.common.target.is_none() {
        action["target"] = "desktop".into();
    }
    let mut reply = request.machine().engine.act(&request.context, action).await;
    let (Some(image), Some(frame)) = (reply.images.pop(), reply.report.frame) else {
        return Ok(refusal(reply.error.unwrap_or_else(|| Code::Internal.error("There is no picture."))));
    };
    let frame = HeaderValue::try_from(frame.id).map_err(Error::internal)?;
    Ok(([(CONTENT_TYPE, image.mime_type)], [("x-deskhand-frame", frame)], image.bytes).into_response())
}

async fn import_logins(request: &ApiRequest, body: Chunks) -> Result<Response> {
    let _permit = request.open_stream()?;
    let state: StorageState = parsed(body).await?;
    request.machine().logins.import(&request.context, &state).await?;
    let imported = Imported {
        cookies: state.cookies.len(),
        origins: state.origins.len(),
        databases: state.origins.iter().map(|origin| origin.indexed_db.len()).sum(),
        skipped_credentials: state.credentials.len(),
    };
    Ok(summarised(&imported, plain(&imported)))
}

fn removed(id: String) -> Response {
    plain(Removed { id, deleted: true })
}

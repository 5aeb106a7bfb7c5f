//! What each route does, once its guard is passed.

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::Bytes;
use axum::http::HeaderValue;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use engine::{Context, Engine, Work};
use http::answer::{plain, refusal, refusal_by};
use http::body::{Chunks, header, json, json_of, parameters};
use http::tokens::Bearer;
use model::{Code, Error, Result, StorageState};
use protocol::cluster::{MachineList, OwnToken};
use protocol::history::{Removed, StepKind};
use protocol::people::ApprovalList;
use protocol::resources::{EndSession, Imported, ScreenshotQuery};
use protocol::{JsonSchema, Route, parse_body, query_as_body};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::answer::{Summary, enveloped, summarised};
use crate::router::Api;
use crate::tickets::Opens;

pub(crate) struct Call {
    pub api: Arc<Api>,
    pub route: Route,
    pub bearer: Bearer,
    /// What its ticket opens, if it came with one in place of a token.
    pub ticket: Option<Opens>,
    pub context: Context,
    /// The parts of the route's path that are in braces.
    pub path: HashMap<String, String>,
    pub parts: Parts,
    /// Its body, if that was read before its handler ran.
    pub sent: Option<Bytes>,
    /// Keeps a lease from being made under it.
    pub work: Option<Work>,
    pub started: Instant,
}

impl Call {
    pub fn engine(&self) -> &Arc<Engine> {
        &self.api.engine
    }

    pub fn id(&self) -> &str {
        self.path.get("id").map_or("", String::as_str)
    }

    pub fn query<T: JsonSchema + DeserializeOwned>(&self) -> Result<T> {
        parse_body(query_as_body::<T>(parameters(&self.parts.uri)?)?)
    }

    /// The query and the path's parts, which is all that the journal keeps of a transfer's request.
    fn address(&self) -> Value {
        let query = parameters(&self.parts.uri).unwrap_or_default();
        query
            .into_iter()
            .chain(self.path.clone())
            .map(|(name, value)| (name, model::text::shorten(&value, 4096)))
            .take(20)
            .collect()
    }

    /// Refuses a call that the engine never saw, as a step if the route's calls are steps.
    pub async fn turn_away(self, error: Error) -> Response {
        let (engine, context, cause) = (self.engine(), &self.context, error.clone());
        let sent = || json_of("body", self.sent.as_ref()?).ok();
        if self.route == Route::Act
            && let Some(action) = sent()
        {
            engine.refuse(context, &action, cause).await;
        } else if self.route == Route::RunCommand
            && let Some(command) = sent()
        {
            engine.refuse_command(context, &command, cause).await;
        } else if let Some((kind, action)) = self.route.step() {
            engine.ledger.refuse(context, kind, action, &self.address(), cause).await;
        }
        refusal_by(self.route, error, self.started)
    }

    pub async fn handle(mut self, body: Chunks) -> Response {
        let is_journalled_by_the_engine = |kind| kind == StepKind::Action || self.route == Route::RunCommand;
        let Some((kind, action)) = self.route.step().filter(|(kind, _)| !is_journalled_by_the_engine(*kind)) else {
            return match self.dispatch(body).await {
                Ok(response) => response,
                Err(error) => self.turn_away(error).await,
            };
        };
        let entry = self.engine().ledger.open(&self.context, kind, action, self.address()).await;
        let changes_things =
            matches!(self.route, Route::PutFile | Route::DeleteFile | Route::PutStorageState | Route::RelayCdp);
        let answered = match entry.check() {
            Err(error) if changes_things => Err(error),
            _ => self.dispatch(body).await,
        };
        let summary = |response: &Response| response.extensions().get::<Summary>().map_or(json!({}), |it| it.0.clone());
        entry.close_with(answered.as_ref().map(summary).map_err(Error::clone)).await;
        answered.unwrap_or_else(refusal)
    }

    async fn dispatch(&mut self, body: Chunks) -> Result<Response> {
        let (engine, caller, id) = (self.engine(), &self.context.caller, self.id());
        let (journal, owner) = (&engine.journal, caller.confined_to());
        match self.route {
            Route::Liveness
            | Route::Readiness
            | Route::OpenApi
            | Route::OpenApiJson
            | Route::Docs
            | Route::Page
            | Route::Viewer
            | Route::Asset
            | Route::NoVnc => self.api.open(self.route, id).await,
            Route::GetHealth => Ok(plain(engine.health(caller).await)),
            Route::Metrics => {
                Ok(([(CONTENT_TYPE, "text/plain; version=0.0.4")], engine.metrics().await?).into_response())
            }
            Route::Act => Ok(enveloped(engine.act(&self.context, json(body).await?).await, self.started)),
            Route::GetScreenshot => self.screenshot().await,
            Route::DeclareAnthropic | Route::DeclareOpenai | Route::DeclareGemini => self.declare_tools().await,
            Route::AnswerAnthropic | Route::AnswerOpenai | Route::AnswerGemini => {
                self.answer_turn(json(body).await?).await
            }
            Route::CreateSession => engine.create_session(caller, parse_body(json(body).await?)?).await.map(plain),
            Route::ListSessions => journal.sessions(owner, &self.query()?).await.map(plain),
            Route::GetSession => journal.session(owner, id).await.map(plain),
            Route::FinishSession => {
                let end: EndSession = parse_body(json(body).await?)?;
                engine.end_session(caller, id, end.outcome.as_deref()).await.map(plain)
            }
            Route::DeleteSession => engine.delete_session(id).await.map(|()| removed(id.into())),
            Route::ListSteps => journal.steps(&journal.session(owner, id).await?.id, &self.query()?).await.map(plain),
            Route::GetPicture => self.picture().await,
            Route::ExportSession => self.export().await,
            Route::RunReplay => self.replay(body).await,
            Route::StreamEvents => self.events().await,
            Route::ListRecordings => journal.recordings(owner, &self.query()?).await.map(plain),
            Route::GetRecording => self.recording().await,
            Route::GetFrames => self.frames().await,
            Route::CreateRecordingTicket => self.recording_ticket(parse_body(json(body).await?)?).await,
            Route::CreateLiveTicket => self.live_ticket(parse_body(json(body).await?)?),
            Route::WatchLive => self.watch_live().await,
            Route::RunCommand => Ok(enveloped(engine.exec(&self.context, json(body).await?).await, self.started)),
            Route::Mcp => self.mcp(body).await,
            Route::CreateToken => self.api.make_token(parse_body(json(body).await?)?).await.map(plain),
            Route::ListTokens => self.api.list_tokens().await.map(plain),
            Route::RevokeToken => self.api.revoke_token(id).await.map(removed),
            Route::Abort => Ok(plain(engine.abort(&self.context).await)),
            Route::GetControl => Ok(plain(&*engine.control().borrow())),
            Route::SetControl => engine.give_control(&self.context, parse_body(json(body).await?)?).await.map(plain),
            Route::ListApprovals => Ok(plain(ApprovalList { approvals: engine.pending_approvals() })),
            Route::GetApproval => engine.approval(id).map(plain),
            Route::AnswerApproval => {
                engine.answer_approval(&self.context, id, parse_body(json(body).await?)?).await.map(plain)
            }
            Route::GetApprovalPicture => {
                Ok(([(CONTENT_TYPE, "image/jpeg")], engine.approval_picture(id)?).into_response())
            }
            Route::GetOwnToken => Ok(plain(OwnToken {
                name: caller.name.clone(),
                features: caller.all_features(),
                machine: engine.config.name.clone(),
            })),
            Route::ResetMachine => self.reset(parse_body(json(body).await?)?).await,
            Route::SaveSnapshot => self.save_snapshot(parse_body(json(body).await?)?).await,
            Route::ListSnapshots => Ok(plain(self.snapshots().await)),
            Route::GetSnapshot => self.get_snapshot().await,
            Route::PutSnapshot => self.put_snapshot(body).await,
            Route::DeleteSnapshot => engine.host.delete_snapshot(id).map(|()| removed(id.into())),
            Route::ListMachines => {
                let is_quick = header(&self.parts, "prefer").is_some_and(|wish| wish.contains("quick"));
                Ok(plain(MachineList { machines: vec![self.api.machine(is_quick).await] }))
            }
            Route::CreateLease => self.create_lease(parse_body(json(body).await?)?).await.map(plain),
            Route::ListLeases => Ok(plain(self.list_leases())),
            Route::RenewLease => self.renew_lease(parse_body(json(body).await?)?).await.map(plain),
            Route::EndLease => self.end_lease().await.map(removed),
            Route::GetJob => engine.job(caller, id).map(plain),
            Route::CancelJob => engine.cancel_job(caller, id).await.map(plain),
            Route::GetFile => self.get_file().await,
            Route::PutFile => self.put_file(body).await,
            Route::DeleteFile => self.delete_file().await,
            Route::GetStorageState => {
                let _permit = engine.open_stream(caller)?;
                engine.export_storage(&self.context).await.map(plain)
            }
            Route::PutStorageState => {
                let (_permit, state) = (engine.open_stream(caller)?, parse_body::<StorageState>(json(body).await?)?);
                engine.import_storage(&self.context, &state).await?;
                let imported = Imported { cookies: state.cookies.len(), origins: state.origins.len() };
                Ok(summarised(&imported, plain(&imported)))
            }
            Route::RelayCdp => self.relay_cdp().await,
        }
    }

    async fn screenshot(&self) -> Result<Response> {
        let mut body = query_as_body::<ScreenshotQuery>(parameters(&self.parts.uri)?)?;
        body["action"] = "screenshot".into();
        if protocol::Request::parse(body.clone(), 0)?.common.target.is_none() {
            body["target"] = "desktop".into();
        }
        let mut reply = self.engine().act(&self.context, body).await;
        let (Some(image), Some(frame)) = (reply.images.pop(), reply.report.frame) else {
            return Ok(refusal(reply.error.unwrap_or_else(|| Code::Internal.error("There is no picture."))));
        };
        let frame = HeaderValue::try_from(frame.id).map_err(Error::internal)?;
        Ok(([(CONTENT_TYPE, image.mime_type)], [("x-deskhand-frame", frame)], image.bytes).into_response())
    }
}

fn removed(id: String) -> Response {
    plain(Removed { id, deleted: true })
}

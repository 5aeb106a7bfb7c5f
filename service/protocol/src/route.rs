//! The table of routes. The router and `openapi.yaml` are both made from it, so no route can lack a guard.

use model::{Code, Result, StorageState};
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use crate::cluster::*;
use crate::history::*;
use crate::live::*;
use crate::notes::*;
use crate::people::*;
use crate::resources::*;
use crate::secrets::*;
use crate::tokens::*;
use crate::vendors::*;
use crate::{Caller, Envelope, Feature};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    Open,
    /// Any token; the action decides the feature.
    ByAction,
    Needs(Feature),
    /// `machine.read`, or a ticket that was made for the route.
    ReadOrTicket,
}

/// A route's query, body and answer, as OpenAPI wants them.
pub(crate) struct Shapes<'a> {
    generator: &'a mut SchemaGenerator,
    pub query: Option<String>,
    pub body: Option<Value>,
    pub answer: Value,
}

impl Shapes<'_> {
    fn query<T: JsonSchema>(self) -> Self {
        self.generator.subschema_for::<T>();
        Self { query: Some(T::schema_name().into()), ..self }
    }

    fn takes<T: JsonSchema>(self) -> Self {
        let schema = self.generator.subschema_for::<T>();
        self.takes_media("application/json", schema.into())
    }

    fn takes_media(mut self, media: &str, schema: Value) -> Self {
        self.body.get_or_insert_default()[media] = json!({"schema": schema});
        self
    }

    fn gives<T: JsonSchema>(mut self) -> Self {
        self.answer["application/json"] = json!({"schema": self.generator.subschema_for::<T>()});
        self
    }

    fn gives_media(mut self, media: &str) -> Self {
        self.answer[media] = json!({});
        self
    }
}

macro_rules! routes {
    ($(#[doc = $summary:literal] $name:ident: $method:ident $path:literal, $guard:expr, |$shapes:ident| $described:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Route {
            $($name,)*
        }

        impl Route {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub fn method(self) -> &'static str {
                match self { $(Self::$name => stringify!($method),)* }
            }

            pub fn path(self) -> &'static str {
                match self { $(Self::$name => $path,)* }
            }

            pub fn guard(self) -> Guard {
                use {Feature::*, Guard::*};
                match self { $(Self::$name => $guard,)* }
            }

            pub(crate) fn summary(self) -> &'static str {
                match self { $(Self::$name => $summary.trim(),)* }
            }

            pub(crate) fn describe(self, generator: &mut SchemaGenerator) -> Shapes<'_> {
                let shapes = Shapes { generator, query: None, body: None, answer: json!({}) };
                match self { $(Self::$name => { let $shapes = shapes; $described })* }
            }
        }
    };
}

routes! {
    /// Whether the service answers at all.
    Liveness: GET "/healthz", Open, |it| it.gives::<Alive>();
    /// 200 once the desktop can be driven, else 503.
    Readiness: GET "/readyz", Open, |it| it.gives::<Alive>();
    /// This document.
    OpenApi: GET "/openapi.yaml", Open, |it| it.gives_media("application/yaml");
    /// This document, as JSON.
    OpenApiJson: GET "/openapi.json", Open, |it| it.gives_media("application/json");
    /// This document, as a page to browse.
    Docs: GET "/docs", Open, |it| it.gives_media("text/html");
    /// The review page.
    Page: GET "/", Open, |it| it.gives_media("text/html");
    /// The bare viewer of the live desktop, which takes its ticket after a #.
    Viewer: GET "/live", Open, |it| it.gives_media("text/html");
    /// A file of the pages.
    Asset: GET "/assets/{id}", Open, |it| it.gives_media("*/*");
    /// A file of noVNC.
    NoVnc: GET "/novnc/{*id}", Open, |it| it.gives_media("*/*");
    /// Counts and durations, in Prometheus's text format.
    Metrics: GET "/metrics", Needs(Read), |it| it.gives_media("text/plain");
    /// The machine's version, components, screen and limits.
    GetHealth: GET "/v1/health", Needs(Read), |it| it.gives::<Health>();
    /// Runs one action.
    Act: POST "/v1/actions", ByAction,
        |it| it.takes_media("application/json", json!({"$ref": "#/components/schemas/Action"})).gives::<Envelope>();
    /// A picture's bytes, with its frame's id in the header X-Deskhand-Frame.
    GetScreenshot: GET "/v1/screenshot", Needs(Read),
        |it| it.query::<ScreenshotQuery>().gives_media("image/png").gives_media("image/jpeg");
    /// The tools to give an Anthropic model.
    DeclareAnthropic: GET "/v1/providers/anthropic", Needs(Read), |it| it.query::<AnthropicQuery>().gives::<Declaration>();
    /// Carries out the computer and browser calls of an Anthropic model's turn. The status is 200 even if one fails.
    AnswerAnthropic: POST "/v1/providers/anthropic", ByAction, |it| it.takes::<AnthropicTurn>().gives::<AnthropicResults>();
    /// The tool to give an OpenAI model.
    DeclareOpenai: GET "/v1/providers/openai", Needs(Read), |it| it.query::<OpenaiQuery>().gives::<Declaration>();
    /// Carries out the computer calls of an OpenAI model's turn. The status is 200 even if one fails.
    AnswerOpenai: POST "/v1/providers/openai", ByAction, |it| it.takes::<OpenaiTurn>().gives::<OpenaiResults>();
    /// The tool to give a Gemini model.
    DeclareGemini: GET "/v1/providers/gemini", Needs(Read), |it| it.query::<GeminiQuery>().gives::<Declaration>();
    /// Carries out the computer calls of a Gemini model's turn. The status is 200 even if one fails.
    AnswerGemini: POST "/v1/providers/gemini", ByAction, |it| it.takes::<GeminiTurn>().gives::<GeminiResults>();
    /// Starts a session, which owns its frames.
    CreateSession: POST "/v1/sessions", Needs(Read), |it| it.takes::<NewSession>().gives::<SessionInfo>();
    /// Lists the sessions of the token and of its leases, or with machine.review everyone's.
    ListSessions: GET "/v1/sessions", Needs(Read), |it| it.query::<SessionsQuery>().gives::<SessionList>();
    /// Describes a session.
    GetSession: GET "/v1/sessions/{id}", Needs(Read), |it| it.gives::<SessionInfo>();
    /// Ends a session.
    FinishSession: POST "/v1/sessions/{id}/end", Needs(Read), |it| it.takes::<EndSession>().gives::<SessionInfo>();
    /// Gives a session its score, before or after its end.
    SetScore: POST "/v1/sessions/{id}/score", Needs(Read), |it| it.takes::<NewScore>().gives::<SessionInfo>();
    /// Adds a thought, a failure or other information to a session, as a step.
    AddNote: POST "/v1/sessions/{id}/notes", Needs(Read), |it| it.takes::<NewNote>().gives::<Step>();
    /// Stores an export as a session with a new id.
    ImportSession: POST "/v1/sessions/import", Needs(Admin),
        |it| it.takes_media("application/zip", json!({})).gives::<SessionInfo>();
    /// Deletes a session, with its steps, pictures and recordings.
    DeleteSession: DELETE "/v1/sessions/{id}", Needs(Admin), |it| it.gives::<Removed>();
    /// A page of a session's steps.
    ListSteps: GET "/v1/sessions/{id}/steps", Needs(Read), |it| it.query::<StepsQuery>().gives::<StepList>();
    /// A picture that a step names.
    GetPicture: GET "/v1/sessions/{id}/pictures/{name}", Needs(Read),
        |it| it.gives_media("image/png").gives_media("image/jpeg");
    /// A note's attachment, by its `file`.
    GetAttachment: GET "/v1/sessions/{id}/attachments/{name}", Needs(Read), |it| it.gives_media("*/*");
    /// The session as steps that point by name, and that check what it read.
    GetScript: GET "/v1/sessions/{id}/script", Needs(Read), |it| it.gives::<Script>();
    /// A zip of the session that opens offline in a browser, and that replay takes.
    ExportSession: GET "/v1/sessions/{id}/export", Needs(Read), |it| it.query::<ExportQuery>().gives_media("application/zip");
    /// Runs a session's acts again, and stops at the first whose outcome differs.
    RunReplay: POST "/v1/replay", ByAction, |it| it
        .takes::<Replay>()
        .takes_media("application/zip", json!({}))
        .takes_media("multipart/form-data", json!({"type": "object", "properties": {
            "export": {"contentMediaType": "application/zip"},
            "options": {"$ref": "#/components/schemas/Replay"},
        }}))
        .gives::<Replayed>();
    /// Server-sent events: step, logs, session, approval, help and control. Takes Last-Event-ID.
    StreamEvents: GET "/v1/events", Needs(Read), |it| it.query::<EventsQuery>().gives_media("text/event-stream");
    /// Lists the token's recordings, or with machine.review everyone's.
    ListRecordings: GET "/v1/recordings", Needs(Read), |it| it.query::<NewestFirst>().gives::<RecordingList>();
    /// A recording's bytes, or a range of them.
    GetRecording: GET "/v1/recordings/{id}", ReadOrTicket,
        |it| it.query::<TicketQuery>().gives_media("video/webm").gives_media("video/mp4");
    /// Evenly spaced pictures of a recording.
    GetFrames: GET "/v1/recordings/{id}/frames", Needs(Read), |it| it.query::<FramesQuery>().gives::<Frames>();
    /// A short-lived link to a recording, for a player that can send no token.
    CreateRecordingTicket: POST "/v1/recordings/{id}/tickets", Needs(Read),
        |it| it.takes::<NewRecordingTicket>().gives::<Ticket>();
    /// A short-lived link to the bare viewer.
    CreateLiveTicket: POST "/v1/live/tickets", Needs(Read), |it| it.takes::<NewLiveTicket>().gives::<Ticket>();
    /// A WebSocket with the desktop in VNC's protocol.
    WatchLive: GET "/v1/live", ReadOrTicket, |it| it.query::<LiveQuery>();
    /// MCP over Streamable HTTP, without MCP sessions.
    Mcp: POST "/mcp", ByAction,
        |it| it.takes_media("application/json", json!({})).gives_media("application/json").gives_media("text/event-stream");
    /// Makes a token, and gives it this once.
    CreateToken: POST "/v1/tokens", Needs(Admin), |it| it.takes::<NewToken>().gives::<MadeToken>();
    /// Lists the tokens that were made here.
    ListTokens: GET "/v1/tokens", Needs(Admin), |it| it.gives::<TokenList>();
    /// Revokes a token, by its id or name, and ends its calls, streams, commands and sessions.
    RevokeToken: DELETE "/v1/tokens/{id}", Needs(Admin), |it| it.gives::<Removed>();
    /// Sets a secret that agents can enter by name. It takes an admin, or the maker of the machine's lease.
    PutSecret: PUT "/v1/secrets/{id}", Needs(Lease), |it| it.takes::<NewSecret>().gives::<SecretInfo>();
    /// Lists the secrets that the token may enter or change, without their values.
    ListSecrets: GET "/v1/secrets", ByAction, |it| it.gives::<SecretList>();
    /// Deletes a secret.
    DeleteSecret: DELETE "/v1/secrets/{id}", Needs(Lease), |it| it.gives::<Removed>();
    /// Cancels the acts and waits that run or are queued, and lets go of what is held.
    Abort: POST "/v1/abort", Needs(Drive), |it| it.gives::<Stopped>();
    /// Who holds the machine.
    GetControl: GET "/v1/control", Needs(Supervise), |it| it.gives::<Control>();
    /// Gives the machine to a person, which aborts what runs, or back to the agent.
    SetControl: POST "/v1/control", Needs(Supervise), |it| it.takes::<GiveControl>().gives::<ControlGiven>();
    /// Lists the pending approvals and calls for help.
    ListApprovals: GET "/v1/approvals", Needs(Supervise), |it| it.gives::<ApprovalList>();
    /// Describes an approval.
    GetApproval: GET "/v1/approvals/{id}", Needs(Supervise), |it| it.gives::<Approval>();
    /// Answers an approval, or changes its answer.
    AnswerApproval: POST "/v1/approvals/{id}", Needs(Supervise), |it| it.takes::<GiveAnswer>().gives::<Approval>();
    /// The screen as it was when a pending approval was asked for.
    GetApprovalPicture: GET "/v1/approvals/{id}/picture", Needs(Supervise), |it| it.gives_media("image/jpeg");
    /// The asking token's name and features. It answers on a leased machine too.
    GetOwnToken: GET "/v1/token", ByAction, |it| it.gives::<OwnToken>();
    /// Ends all that the desktop's user runs, restores its home, and answers when the desktop is ready.
    ResetMachine: POST "/v1/reset", Needs(Admin), |it| it.takes::<Reset>().gives::<WasReset>();
    /// Closes all windows, and empties the browser, the Downloads folder and the clipboard.
    CleanMachine: POST "/v1/clean", Needs(Drive), |it| it.gives::<Cleaned>();
    /// Closes the browser, and saves the home under a name.
    SaveSnapshot: POST "/v1/snapshots", Needs(Admin), |it| it.takes::<NewSnapshot>().gives::<Snapshot>();
    /// Lists the snapshots.
    ListSnapshots: GET "/v1/snapshots", Needs(Lease), |it| it.gives::<SnapshotList>();
    /// A snapshot, as a gzipped tar.
    GetSnapshot: GET "/v1/snapshots/{id}", Needs(Admin), |it| it.gives_media("application/gzip");
    /// Stores a gzipped tar as a snapshot.
    PutSnapshot: PUT "/v1/snapshots/{id}", Needs(Admin), |it| it.takes_media("application/gzip", json!({})).gives::<Snapshot>();
    /// Deletes a snapshot.
    DeleteSnapshot: DELETE "/v1/snapshots/{id}", Needs(Admin), |it| it.gives::<Removed>();
    /// Lists the machines, and whether each is well and leased.
    ListMachines: GET "/v1/machines", Needs(Lease), |it| it.gives::<MachineList>();
    /// Gives a clean machine to one caller alone.
    CreateLease: POST "/v1/leases", Needs(Lease), |it| it.takes::<NewLease>().gives::<crate::cluster::Lease>();
    /// Lists the token's leases.
    ListLeases: GET "/v1/leases", Needs(Lease), |it| it.gives::<LeaseList>();
    /// Extends a lease. It takes the token that made the lease, or the lease's own.
    RenewLease: POST "/v1/leases/{id}/renew", ByAction, |it| it.takes::<Renewal>().gives::<crate::cluster::Lease>();
    /// Revokes a lease's tokens, and its machine then resets itself. It takes the token that made the lease, or the lease's own.
    EndLease: DELETE "/v1/leases/{id}", ByAction, |it| it.gives::<Removed>();
    /// Runs a shell command. The status is 200 whatever its exit code.
    RunCommand: POST "/v1/exec", Needs(Exec), |it| it.takes::<crate::resources::Exec>().gives::<Envelope>();
    /// A background command's state and output so far.
    GetJob: GET "/v1/exec/{id}", Needs(Exec), |it| it.gives::<Job>();
    /// Ends a background command's process group.
    CancelJob: DELETE "/v1/exec/{id}", Needs(Exec), |it| it.gives::<Job>();
    /// A file's bytes, or a folder's listing.
    GetFile: GET "/v1/files", Needs(Files),
        |it| it.query::<FileQuery>().gives_media("application/octet-stream").gives::<Listing>();
    /// Writes a file atomically, making missing folders.
    PutFile: PUT "/v1/files", Needs(Files),
        |it| it.query::<FileQuery>().takes_media("application/octet-stream", json!({})).gives::<Stored>();
    /// Deletes a file, a link or a folder.
    DeleteFile: DELETE "/v1/files", Needs(Files), |it| it.query::<FileQuery>().gives::<Deleted>();
    /// Exports cookies and local storage, in Playwright's format.
    GetStorageState: GET "/v1/storage-state", Needs(Exec), |it| it.gives::<StorageState>();
    /// Adds cookies, local storage and IndexedDB, from Playwright's format.
    PutStorageState: PUT "/v1/storage-state", Needs(Exec), |it| it.takes::<StorageState>().gives::<Imported>();
    /// A WebSocket that relays CDP, if the setting `cdp` is on.
    RelayCdp: GET "/v1/cdp", Needs(Exec), |it| it;
}

impl Route {
    /// The route's own check. An action's feature is checked once its body is read.
    pub fn permit(self, caller: &Caller) -> Result<()> {
        use Route::*;
        let runs_the_episode =
            matches!(self, CreateSession | FinishSession | SetScore | AddNote | RunReplay | RenewLease | EndLease);
        if runs_the_episode && caller.agent_of().is_some() {
            return Err(Code::FeatureRequired
                .error("A lease's agentToken can only drive the desktop. This needs the lease's token."));
        }
        match self.guard() {
            Guard::Open | Guard::ByAction => Ok(()),
            // The journal then shows it only the sessions of its own leases.
            _ if self.is_about_records() && caller.has(Feature::Lease) => Ok(()),
            Guard::ReadOrTicket => caller.require(Feature::Read),
            Guard::Needs(feature) => caller.require(feature),
        }
    }

    /// Whether it reads or judges sessions that exist, and so needs no desktop.
    pub fn is_about_records(self) -> bool {
        use Route::*;
        let is_about_sessions = matches!(self, ListSessions | GetSession | FinishSession | SetScore | AddNote);
        let is_about_steps = matches!(self, ListSteps | GetPicture | GetAttachment | GetScript | ExportSession);
        let is_about_videos = matches!(self, ListRecordings | GetRecording | GetFrames | CreateRecordingTicket);
        is_about_sessions || is_about_steps || is_about_videos
    }

    /// Whether answers, refusals included, come in the envelope.
    pub fn is_enveloped(self) -> bool {
        matches!(self, Self::Act | Self::RunCommand)
    }

    /// Whether its body is a stream of bytes, which may be far larger than any JSON.
    pub fn takes_a_file(self) -> bool {
        matches!(self, Self::PutFile | Self::PutSnapshot | Self::ImportSession)
    }

    pub fn door(self) -> Door {
        match self {
            Self::AnswerAnthropic => Door::Anthropic,
            Self::AnswerOpenai => Door::Openai,
            Self::AnswerGemini => Door::Gemini,
            _ => Door::Rest,
        }
    }

    pub fn is_socket(self) -> bool {
        matches!(self, Self::RelayCdp | Self::WatchLive)
    }

    /// What the journal calls a call of it, if such a call is a step.
    pub fn step(self) -> Option<(StepKind, &'static str)> {
        Some(match self {
            Self::Act => (StepKind::Action, "unknown"),
            Self::AnswerAnthropic | Self::AnswerOpenai | Self::AnswerGemini => (StepKind::Action, "turn"),
            Self::GetScreenshot => (StepKind::Action, "screenshot"),
            Self::RunCommand => (StepKind::Command, "exec"),
            Self::CancelJob => (StepKind::Command, "cancel_exec"),
            Self::GetFile => (StepKind::File, "get_file"),
            Self::PutFile => (StepKind::File, "put_file"),
            Self::DeleteFile => (StepKind::File, "delete_file"),
            Self::GetStorageState => (StepKind::Browser, "get_storage_state"),
            Self::PutStorageState => (StepKind::Browser, "put_storage_state"),
            Self::ResetMachine => (StepKind::Machine, "reset"),
            Self::CleanMachine => (StepKind::Machine, "clean"),
            Self::SaveSnapshot => (StepKind::Machine, "save_snapshot"),
            Self::GetSnapshot => (StepKind::Machine, "get_snapshot"),
            Self::PutSnapshot => (StepKind::Machine, "put_snapshot"),
            Self::DeleteSnapshot => (StepKind::Machine, "delete_snapshot"),
            Self::PutSecret => (StepKind::Machine, "put_secret"),
            Self::DeleteSecret => (StepKind::Machine, "delete_secret"),
            Self::RelayCdp => (StepKind::Browser, "connect_cdp"),
            _ => return None,
        })
    }
}

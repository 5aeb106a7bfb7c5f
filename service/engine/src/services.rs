//! The parts that outlast a call. Each keeps its own state, and this only brings them together.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use model::text::quote;
use model::{ActivityPause, Call, Code, Error, LogEntry, Result, Target};
use policy::rules::{App, BROWSER_CLASS, Verdict};
use protocol::args::VideoFormat;
use protocol::history::{Door, StepKind};
use protocol::live::Note;
use protocol::people::{ApprovalKind, Stopped};
use protocol::{Caller, Request};
use serde_json::json;
use tokio::sync::broadcast;
use tree::refs::{Refs, Source};

use crate::blocked::{BLOCKED_STEP, BlockedRequests};
use crate::config::{Config, Drivers};
use crate::context::Context;
use crate::held::HeldInput;
use crate::journal::{JournalStore, JournalWriter, MayRead};
use crate::lifecycle::Lifecycle;
use crate::people::{Access, Control, Question, RunningCalls, StopReason};
use crate::pictures::PictureMemory;
use crate::refs::RefTable;
use crate::restarts::Restarts;
use crate::session::Session;
use crate::vault::Vault;

/// A viewer that falls further behind loses notes.
const MAX_UNREAD_NOTES: usize = 256;

/// Films the screen, for the action `record`.
#[async_trait]
pub trait Recorder: Send + Sync {
    /// Films for `length`, or until the call is over. Without `fps` it uses its default.
    async fn record_clip(
        &self,
        call: &Call,
        session: &Session,
        format: VideoFormat,
        fps: Option<u32>,
        length: Duration,
    ) -> Result<Clip>;
}

pub struct Clip {
    pub name: String,
    pub duration: Duration,
    /// Why it is shorter than was asked for. It plays up to there.
    pub cut_short: Option<Error>,
}

pub struct Services {
    pub config: Config,
    pub lifecycle: Arc<Lifecycle>,
    pub journal: Arc<JournalWriter>,
    pub access: Access,
    pub control: Control,
    pub running: RunningCalls,
    pub held: HeldInput,
    pub restarts: Restarts,
    pub vault: Arc<Vault>,
    pub blocked: BlockedRequests,
    /// What the agent does, for the viewers of the live desktop.
    pub notes: broadcast::Sender<Note>,
    pub(crate) drivers: Drivers,
    pub(crate) recorder: Arc<dyn Recorder>,
    pub(crate) refs: RefTable,
    pub(crate) pictures: Arc<PictureMemory>,
    pub(crate) ocr: scene::Reader,
    /// Starts at the time, so that a frame's id from before a restart never names a new frame.
    frames_made: AtomicU64,
}

impl Services {
    pub fn new(
        config: Config,
        drivers: Drivers,
        store: Arc<dyn JournalStore>,
        recorder: Arc<dyn Recorder>,
        refs: Refs,
    ) -> Arc<Self> {
        let lifecycle = Arc::new(Lifecycle::default());
        let vault = Vault::new(drivers.browser.clone());
        let activity = drivers.system.activity();
        let pictures = PictureMemory::new(&config.limits);
        Arc::new_cyclic(|services: &Weak<Self>| {
            let services = services.clone();
            let may_read: MayRead =
                Box::new(move |context, entry| services.upgrade().is_some_and(|it| it.may_read(context, entry)));
            let journal = JournalWriter::start(store, &config.tokens, vault.clone(), activity.clone(), may_read);
            Self {
                access: Access::new(config.rules.clone(), drivers.clone(), journal.clone()),
                control: Control::new(activity),
                running: RunningCalls::default(),
                held: HeldInput::new(drivers.clone(), Duration::from_millis(config.limits.max_hold_ms)),
                restarts: Restarts::new(drivers.clone(), lifecycle.clone(), journal.clone(), pictures.clone()),
                blocked: BlockedRequests::new(drivers.system.clone()),
                vault,
                notes: broadcast::Sender::new(MAX_UNREAD_NOTES),
                refs: RefTable::new(refs),
                ocr: scene::Reader::new(config.ocr_languages.clone()),
                frames_made: AtomicU64::new(Timestamp::now().as_millisecond().unsigned_abs() % 1_000_000_000),
                config,
                lifecycle,
                journal,
                drivers,
                recorder,
                pictures,
            }
        })
    }

    /// For one call.
    pub fn context(&self, session: Arc<Session>, caller: Caller, door: Door) -> Context {
        Context { caller, session, door, pictures: self.pictures.budget() }
    }

    /// Waits until the screen shows what earlier acts did to the browser's pages.
    pub(crate) async fn await_paint(&self, call: &model::Call) {
        if let Ok(browser) = self.drivers.browser.running() {
            browser.await_paint(call).await;
        }
    }

    pub(crate) fn next_frame_id(&self) -> String {
        format!("f{}", self.frames_made.fetch_add(1, Relaxed))
    }

    pub(crate) fn tell_viewers(&self, note: Note) {
        self.notes.send(note).ok();
    }

    /// What the request says, else what its ref or frame is of, else the session's default, else chromium if that is on.
    ///
    /// A model that gives pixels over MCP means the picture that it saw last, whichever target that was of.
    pub(crate) fn target_of(&self, context: &Context, request: &Request) -> Target {
        let of_ref = || match self.refs.meaning(request.reference()?).ok()?.1 {
            Source::Window(_) => Some(Target::Desktop),
            Source::Tab(_) => Some(Target::Chromium),
        };
        let of_frame = || Some(context.session.frame(request.frame()?)?.anchor.target());
        let default = if self.config.targets.contains(&Target::Chromium) { Target::Chromium } else { Target::Desktop };
        let of_pixels =
            || context.session.target_of_last_picture().filter(|_| context.door == Door::Mcp && request.has_pixels());
        let implied = request.common.target.or_else(of_ref).or_else(of_frame).or_else(of_pixels);
        implied.or(context.session.defaults().target).unwrap_or(default)
    }

    /// Whether the rules let the session read the application that `entry` is from.
    fn may_read(&self, context: &Context, entry: &LogEntry) -> bool {
        let app = if entry.classes.is_empty() {
            App::browser()
        } else {
            App { classes: entry.classes.clone(), ..App::default() }
        };
        self.access.verdict(context, ApprovalKind::Read, &app) == Verdict::Free
    }

    /// For windows and tabs that are about to be closed on purpose. Until the pause is dropped, no step hears of that.
    pub async fn expect_closing(&self) -> ActivityPause {
        self.journal.catch_up_logs().await;
        let pause = self.drivers.system.activity().pause();
        self.journal.finish_logs(None).await;
        self.restarts.reset();
        pause
    }

    /// Adds to a failure the causes that lie outside its call: a shutdown, or a lack of memory.
    pub fn with_cause(&self, error: Error) -> Error {
        match error.code {
            Code::Aborted if self.lifecycle.is_stopping() => {
                let message = error
                    .message
                    .replace(model::CANCELLED, "The call was interrupted, because the service is stopping.");
                Error { details: error.details, ..Code::Interrupted.error(message) }
            }
            Code::Timeout | Code::Unavailable | Code::NoPage if !error.details.contains_key("cause") => {
                match self.drivers.system.memory_shortage() {
                    Some(shortage) => error.also(shortage).remedy(model::LACK_OF_MEMORY).detail("cause", "memory"),
                    None => error,
                }
            }
            _ => error,
        }
    }

    /// Stops what runs, and lets go of what is held.
    pub async fn stop(&self, caller: &Caller, reason: StopReason) -> Stopped {
        let aborted = self.running.stop(caller, reason).await;
        Stopped { aborted, released: self.held.release_all().await.iter().map(ToString::to_string).collect() }
    }

    pub async fn abort(&self, context: &Context) -> Stopped {
        let stopped = self.stop(&context.caller, StopReason::Abort).await;
        self.journal.open(context, StepKind::Person, "abort", json!({})).await.close_with(Ok(json!(stopped))).await;
        stopped
    }

    /// The gates of the shell.
    pub async fn permit_shell(&self, context: &Context, action: &str, summary: &str) -> Result<()> {
        self.permit_without_window(context, ApprovalKind::Shell, action, summary.into()).await
    }

    /// The gates of writing or deleting a file. An upload passes them again before it replaces the file.
    pub async fn permit_file_change(&self, context: &Context, action: &str, path: &str) -> Result<()> {
        // A reset that is under way would wipe the file.
        self.lifecycle.check_open()?;
        self.permit_without_window(context, ApprovalKind::Files, action, format!("{action} {}", quote(path))).await
    }

    /// The gates of the routes that reach past actions into the browser, which amount to a shell.
    pub async fn permit_browser(&self, context: &Context, action: &str) -> Result<()> {
        if self.access.verdict(context, ApprovalKind::Read, &App::browser()) == Verdict::DeniedByRule {
            let error = Code::AppDenied.error("The browser is denied by this machine's rules.");
            return Err(error.detail("application", BROWSER_CLASS));
        }
        self.permit_shell(context, action, "Reach the browser's logins and pages directly.").await
    }

    /// Cleaning reaches into every application, so it passes the gates of a shell.
    pub async fn permit_cleaning(&self, context: &Context) -> Result<()> {
        self.permit_shell(context, "clean", "Close all windows, and empty the browser and the Downloads folder.").await
    }

    async fn permit_without_window(
        &self,
        context: &Context,
        kind: ApprovalKind,
        action: &str,
        summary: String,
    ) -> Result<()> {
        self.control.check_holder()?;
        self.access.note_call(context).await;
        self.access.permit(context, Question { kind, app: App::default(), window: None, action, summary }).await
    }

    /// Journals what was blocked after the last call.
    pub async fn journal_blocked(&self) {
        let Some((session, mut reply)) = self.blocked.take_unjournalled() else { return };
        let context = self.context(session.clone(), session.as_caller(), Door::Rest);
        self.journal.open(&context, StepKind::Machine, BLOCKED_STEP, json!({})).await.close(&mut reply).await;
    }

    /// For a session that has ended. Its pending approvals are withdrawn.
    pub async fn forget_session(&self, id: &str) {
        self.journal.finish_logs(Some(id)).await;
        self.access.forget_session(id).await;
        self.restarts.forget_session(id);
    }

    /// For a token that was revoked or has expired.
    pub fn forget_token(&self, owner: &str) {
        self.access.forget_token(owner);
        self.journal.forget_secrets(Some(owner));
    }

    /// For a desktop that has been reset.
    pub async fn forget_the_desktop(&self) {
        self.journal.forget_secrets(None);
        self.vault.forget_the_past();
        self.refs.forget();
        self.restarts.reset();
        self.control.forget_presence();
        self.access.reset().await;
    }
}

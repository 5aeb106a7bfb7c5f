//! The one pipeline that every action goes through: authorise, lock, locate, act, settle, report.

mod actions;
mod admit;
mod after;
mod batch;
mod causes;
mod commands;
mod film;
mod handle;
mod health;
mod held;
mod ledger;
mod locate;
mod logins;
mod metrics;
mod people;
mod pictures;
mod pipeline;
mod quota;
mod ready;
mod receivers;
mod replay;
mod reply;
mod reset;
mod restarts;
mod search;
mod secrecy;
mod session;
mod sessions;
mod sight;
mod step;
mod studio;
mod survey;
mod tree;
mod upkeep;
mod usage;
mod verify;
mod view;
mod watchdog;
mod witness;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use chromium::Chromium;
use desktop::Desktop;
use host::Host;
use journal::Journal;
use model::{KeyDenylist, Target};
use protocol::history::Door;
use protocol::live::Note;
use protocol::{Caller, Limits};
use tokio::sync::{Mutex, Notify, broadcast};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use chromium::Relay;
pub use ledger::{Entry, Ledger};
pub use people::{Hands, Rules};
pub use pictures::PictureBudget;
pub use quota::Permit;
pub use replay::Source;
pub use reply::{Image, Reply};
pub use session::Session;
pub use studio::VideoFile;
pub use tree::refs::Refs;
pub use usage::Work;

/// A viewer that falls further behind loses notes.
const MOST_UNREAD_NOTES: usize = 256;
const LAST_CALLS_LIMIT: std::time::Duration = std::time::Duration::from_secs(3);

pub struct Config {
    pub name: String,
    pub targets: Vec<Target>,
    pub limits: Limits,
    pub denylist: Arc<KeyDenylist>,
    pub hold_keys_across_calls: bool,
    pub relay_cdp: bool,
    pub rules: Rules,
    pub blocks_captchas: bool,
    /// The tokens of the settings, which the journal masks.
    pub tokens: Vec<String>,
    /// As Tesseract names them.
    pub ocr_languages: Vec<String>,
    /// An empty folder beside the recordings.
    pub scratch: PathBuf,
    /// Exists while a person has control.
    pub takeover_file: PathBuf,
    /// Whether the journal was another machine's, whose home this one doesn't have.
    pub replaces_a_machine: bool,
}

/// Who is calling, and in which session.
#[derive(Clone)]
pub struct Context {
    pub caller: Caller,
    pub session: Arc<Session>,
    pub door: Door,
    pub pictures: Arc<PictureBudget>,
}

impl Context {
    /// Whether the call is a model vendor's tool, whose waits and holds may last as long as the vendor allows.
    fn is_vendors(&self) -> bool {
        matches!(self.door, Door::Anthropic | Door::Openai | Door::Gemini)
    }
}

pub struct Engine {
    pub config: Config,
    pub host: Arc<Host>,
    pub journal: Arc<Journal>,
    pub ledger: Arc<Ledger>,
    sessions: sessions::Sessions,
    studio: studio::Studio,
    people: people::People,
    notes: broadcast::Sender<Note>,
    calls: TaskTracker,
    desktop: Arc<Desktop>,
    chromium: Arc<Chromium>,
    /// Fair, so acts run in the order of their arrival.
    input: Mutex<()>,
    /// Held while the desktop starts, is reset or is saved.
    resetting: Mutex<()>,
    queued_acts: quota::Quota,
    streams: quota::Quota,
    viewers: quota::Quota,
    jobs: commands::Jobs,
    refs: parking_lot::Mutex<Refs>,
    pictures: Arc<pictures::PictureMemory>,
    reader: scene::Reader,
    something_pressed: Notify,
    /// Asks for a look at whether the components answer.
    watchdog: Notify,
    long_holds: parking_lot::Mutex<held::LongHolds>,
    /// The presses, by their times, that a frozen or slow X server has not yet let us end.
    overdue: parking_lot::Mutex<Vec<std::time::Instant>>,
    has_started: AtomicBool,
    stopping: CancellationToken,
}

impl Engine {
    pub async fn start(
        config: Config,
        host: Arc<Host>,
        desktop: Arc<Desktop>,
        chromium: Arc<Chromium>,
        refs: Refs,
        journal: Arc<Journal>,
    ) -> model::Result<Arc<Self>> {
        let limits = &config.limits;
        let engine = Arc::new(Self {
            sessions: sessions::Sessions::new(limits, journal.open_sessions().await?),
            ledger: Ledger::start(journal.clone(), config.tokens.clone(), limits.keep_pictures),
            studio: studio::Studio::new(limits.max_recordings, config.scratch.clone()),
            notes: broadcast::Sender::new(MOST_UNREAD_NOTES),
            calls: TaskTracker::new(),
            people: people::People::new(config.rules.clone()),
            journal,
            queued_acts: quota::Quota::new("acts waiting or running", limits.max_queued_acts),
            streams: quota::Quota::new("reads and transfers open", limits.max_streams),
            viewers: quota::Quota::new("live views open", limits.max_viewers),
            jobs: commands::Jobs::new(limits.max_jobs),
            pictures: pictures::PictureMemory::new(limits),
            refs: refs.into(),
            reader: scene::Reader::new(config.ocr_languages.clone()),
            config,
            host,
            desktop,
            chromium,
            input: Mutex::default(),
            resetting: Mutex::default(),
            something_pressed: Notify::new(),
            watchdog: Notify::new(),
            long_holds: Default::default(),
            overdue: Default::default(),
            has_started: AtomicBool::new(false),
            stopping: CancellationToken::new(),
        });
        engine.tell_of_service_restart().await?;
        engine.resume_takeover();
        tokio::spawn(engine.clone().watch_for_restarts());
        tokio::spawn(engine.clone().watch_for_freezes());
        tokio::spawn(engine.clone().release_what_is_held_too_long());
        tokio::spawn(engine.clone().stay_on_the_accessibility_bus());
        tokio::spawn(engine.clone().mend_videos(engine.journal.unfinished_videos().await?));
        tokio::spawn(engine.clone().keep_the_journal());
        if engine.host.is_attached() {
            tokio::spawn(engine.clone().watch_the_desk());
        }
        Ok(engine)
    }

    /// For one call, in the caller's default session.
    pub fn context(&self, caller: Caller, door: Door) -> Context {
        self.context_in(self.default_session(&caller), caller, door)
    }

    fn context_in(&self, session: Arc<Session>, caller: Caller, door: Door) -> Context {
        Context { caller, session, door, pictures: self.pictures.budget() }
    }

    pub fn open_viewer(&self, caller: &Caller) -> model::Result<Permit> {
        self.viewers.take(&caller.id)
    }

    /// What the agent does from now on, for a viewer of the live desktop.
    pub fn notes(&self) -> broadcast::Receiver<Note> {
        self.notes.subscribe()
    }

    fn tell_viewers(&self, note: Note) {
        self.notes.send(note).ok();
    }

    /// Counts a read or transfer against the caller's cap until the permit is dropped.
    pub fn open_stream(&self, caller: &Caller) -> model::Result<Permit> {
        self.streams.take(&caller.id)
    }

    /// Ends the commands and sessions of a token that is no more.
    pub async fn dismiss(&self, owner: &str, outcome: &str) {
        self.jobs.cancel_running(Some(owner));
        self.people.forget_token(owner);
        self.ledger.forget_secrets(Some(owner));
        for session in self.sessions.open().iter().filter(|session| session.owner == owner) {
            self.close_session(&session.id, Some(outcome)).await.ok();
        }
    }

    /// Stops what runs, lets go of what is held, and closes the browser.
    pub async fn shut_down(&self) {
        self.stopping.cancel();
        self.jobs.cancel_running(None);
        self.calls.close();
        tokio::time::timeout(LAST_CALLS_LIMIT, self.calls.wait()).await.ok();
        self.release(|_, _| true).await;
        self.stop_filming(None).await;
        self.ledger.await_pictures().await;
        self.journal.flush().await.ok();
        self.chromium.shut_down().await;
        self.desktop.shut_down().await;
    }
}

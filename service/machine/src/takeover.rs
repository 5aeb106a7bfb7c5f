//! A person's taking control of the machine, and handing it back. A takeover outlasts a restart of the service.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use engine::{Context, Services, StopReason};
use jiff::{SignedDuration, Timestamp};
use model::{Error, Result, time_text};
use protocol::Caller;
use protocol::history::{Door, StepKind};
use protocol::people::{Control, ControlGiven, GiveControl, Holder, Stopped};
use serde_json::{Value, json};

use crate::sessions::Sessions;

/// A session with a step this recent is told in its own journal what a person did.
const RECENT: Duration = Duration::from_secs(600);

pub struct Takeover {
    /// Exists while a person has control.
    file: PathBuf,
    services: Arc<Services>,
    sessions: Arc<Sessions>,
}

impl Takeover {
    /// Resumes the takeover that the last run ended in, if there was one.
    pub(crate) fn start(file: PathBuf, services: Arc<Services>, sessions: Arc<Sessions>) -> Arc<Self> {
        let takeover = Arc::new(Self { file, services, sessions });
        if let Ok(stored) = fs::read(&takeover.file) {
            // A file that a crash or a full disk left empty still stands for a takeover.
            let control = Control { holder: Holder::Human, ..serde_json::from_slice(&stored).unwrap_or_default() };
            takeover.services.control.replace(control.clone(), |_| {});
            takeover.hand_back_on_expiry(&takeover.person_at_the_desk(), &control);
        }
        takeover
    }

    /// A client that leaves doesn't cut it short.
    pub async fn give_control(self: &Arc<Self>, person: &Context, wanted: GiveControl) -> Result<ControlGiven> {
        let is_taken = wanted.holder == Holder::Human;
        let ttl = wanted.ttl_seconds.filter(|_| is_taken).map(|seconds| SignedDuration::from_secs(seconds.into()));
        let control = Control {
            holder: wanted.holder,
            by: Some(person.caller.name.clone()).filter(|_| is_taken && person.door != Door::Desk),
            until: ttl.map(|ttl| time_text(Timestamp::now() + ttl)),
        };
        let before = self.replace_control(control.clone());
        self.hand_back_on_expiry(person, &control);

        let takeover = self.clone();
        let person = person.clone();
        let request = json!({"ttlSeconds": wanted.ttl_seconds});
        let change = tokio::spawn(async move {
            let stopped = takeover.complete_change(&person, before.holder, &control, request).await;
            ControlGiven { control, stopped }
        });
        change.await.map_err(Error::internal)
    }

    /// For the stop shortcut. It has no expiry.
    pub(crate) async fn take_control(self: &Arc<Self>, person: &Context) -> Result<()> {
        self.give_control(person, GiveControl { holder: Holder::Human, ttl_seconds: None }).await.map(drop)
    }

    /// Gives a desktop that has been reset back to the agent.
    pub(crate) async fn reset(&self) {
        let control = Control::default();
        if self.replace_control(control.clone()).holder != control.holder {
            self.announce(&control).await;
        }
    }

    /// Adds a step to the person's own session, and to each that was at work.
    pub(crate) async fn journal_person(&self, person: &Context, action: &str, request: Value) {
        let mut sessions = self.sessions.all();
        sessions.retain(|session| session.id() != person.session.id() && session.has_called_within(RECENT));
        sessions.insert(0, person.session.clone());
        for session in sessions {
            let context = Context { session, ..person.clone() };
            let entry = self.services.journal.open(&context, StepKind::Person, action, request.clone()).await;
            entry.close_with(Ok(json!({}))).await;
        }
    }

    /// Whoever sits at the attached display.
    pub(crate) fn person_at_the_desk(&self) -> Context {
        let caller = Caller::named("desk", Vec::new());
        self.sessions.default_context(caller, Door::Desk)
    }

    /// Returns what it was before.
    fn replace_control(&self, control: Control) -> Control {
        self.services.control.replace(control, |control| {
            if let Err(error) = store(&self.file, control) {
                tracing::warn!(%error, "could not store who has control");
            }
        })
    }

    /// Does nothing if the control has no expiry, or changes before it.
    fn hand_back_on_expiry(self: &Arc<Self>, person: &Context, control: &Control) {
        let Some(until) = control.until.as_ref().and_then(|until| until.parse().ok()) else { return };
        let time_left = Timestamp::now().duration_until(until).try_into().unwrap_or_default();
        let takeover = self.clone();
        let person = person.clone();
        let mut changes = self.services.control.subscribe();
        tokio::spawn(async move {
            if tokio::time::timeout(time_left, changes.changed()).await.is_err() {
                let control = Control::default();
                let before = takeover.replace_control(control.clone());
                takeover.complete_change(&person, before.holder, &control, json!({"expired": true})).await;
            }
        });
    }

    /// Stops the agent or lets go of the person's keys, and journals the change.
    async fn complete_change(&self, person: &Context, before: Holder, now: &Control, request: Value) -> Stopped {
        let services = &self.services;
        if now.holder == Holder::Agent {
            services.control.forget_presence();
        }
        let mut stopped = Stopped::default();
        let action = match (before, now.holder) {
            (Holder::Agent, Holder::Human) => {
                stopped = services.stop(&person.caller, StopReason::Takeover).await;
                Some("take_control")
            }
            (Holder::Human, Holder::Agent) => {
                services.held.release_all().await;
                services.access.withdraw_calls_for_help(None).await;
                Some("hand_back")
            }
            _ => None,
        };
        self.announce(now).await;
        if let Some(action) = action {
            self.journal_person(person, action, request).await;
        }
        stopped
    }

    async fn announce(&self, control: &Control) {
        self.services.journal.announce("control", None, json!(control)).await;
    }
}

fn store(file: &Path, control: &Control) -> io::Result<()> {
    match control.holder {
        Holder::Human => fs::write(file, serde_json::to_vec(control)?),
        Holder::Agent if file.exists() => fs::remove_file(file),
        Holder::Agent => Ok(()),
    }
}

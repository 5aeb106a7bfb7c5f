//! Who holds the machine: the agent, or a person.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use model::{Code, Result};
use protocol::Caller;
use protocol::history::{Door, StepKind};
use protocol::people::{Control, ControlGiven, GiveControl, Holder, Stopped};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::Reason;
use crate::{Context, Engine};

/// A session with a step this recent is told in its own journal what a person did.
const RECENT: Duration = Duration::from_secs(600);

impl Engine {
    pub fn control(&self) -> watch::Receiver<Control> {
        self.people.control.subscribe()
    }

    pub(crate) fn holder(&self) -> Holder {
        self.people.control.borrow().holder
    }

    pub(crate) fn check_holder(&self) -> Result<()> {
        match self.holder() {
            Holder::Agent => Ok(()),
            Holder::Human => {
                Err(Code::HumanActive.error("A person has control of the machine.").detail("holder", Holder::Human))
            }
        }
    }

    /// A client that leaves doesn't cut it short.
    pub async fn give_control(self: &Arc<Self>, person: &Context, wanted: GiveControl) -> Result<ControlGiven> {
        let (engine, person) = (self.clone(), person.clone());
        let is_taken = wanted.holder == Holder::Human;
        let life = wanted.ttl_seconds.filter(|_| is_taken).map(|seconds| SignedDuration::from_secs(seconds.into()));
        let control = Control {
            holder: wanted.holder,
            by: Some(person.caller.name.clone()).filter(|_| is_taken && person.door != Door::Desk),
            until: life.map(|life| journal::time_text(Timestamp::now() + life)),
        };
        let before = self.set_control(control.clone());
        self.hand_back_in_time(&person, &control);
        let follow = tokio::spawn(async move {
            let stopped =
                engine.follow_control(&person, before, &control, json!({"ttlSeconds": wanted.ttl_seconds})).await;
            ControlGiven { control, stopped }
        });
        follow.await.map_err(model::Error::internal)
    }

    /// Returns what it was before. The file changes under the same lock, so the two never disagree.
    pub(super) fn set_control(&self, mut control: Control) -> Control {
        self.people.control.send_modify(|current| {
            if let Err(error) = self.store_control(&control) {
                tracing::warn!(%error, "could not store who has control");
            }
            std::mem::swap(current, &mut control);
        });
        control
    }

    fn store_control(&self, control: &Control) -> io::Result<()> {
        let path = &self.config.takeover_file;
        match control.holder {
            Holder::Human => std::fs::File::create(path)?.write_all(&serde_json::to_vec(control)?),
            Holder::Agent if path.exists() => std::fs::remove_file(path),
            Holder::Agent => Ok(()),
        }
    }

    /// Call it at the start. A file that a crash or a full disk left empty still stands for a takeover.
    pub(crate) fn resume_takeover(self: &Arc<Self>) {
        let Ok(stored) = std::fs::read(&self.config.takeover_file) else { return };
        let control = Control { holder: Holder::Human, ..serde_json::from_slice(&stored).unwrap_or_default() };
        self.people.control.send_replace(control.clone());
        self.hand_back_in_time(&self.person_at_the_desk(), &control);
    }

    /// Unless the control has no end, or changes before it.
    fn hand_back_in_time(self: &Arc<Self>, person: &Context, control: &Control) {
        let Some(until) = control.until.as_ref().and_then(|until| until.parse().ok()) else { return };
        let left = Timestamp::now().duration_until(until).try_into().unwrap_or_default();
        let (engine, person, mut changes) = (self.clone(), person.clone(), self.control());
        tokio::spawn(async move {
            if tokio::time::timeout(left, changes.changed()).await.is_err() {
                let before = engine.set_control(Control::default());
                engine.follow_control(&person, before, &Control::default(), json!({"expired": true})).await;
            }
        });
    }

    async fn follow_control(&self, person: &Context, before: Control, now: &Control, request: Value) -> Stopped {
        let (stopped, action) = match now.holder {
            Holder::Human if before.holder == Holder::Human => (Stopped::default(), None),
            Holder::Human => (self.stop(person, Reason::Takeover).await, Some("take_control")),
            Holder::Agent => (Stopped::default(), (before.holder == Holder::Human).then_some("hand_back")),
        };
        if now.holder == Holder::Agent {
            *self.people.presence.lock() = Default::default();
        }
        if action == Some("hand_back") {
            self.release(|_, _| true).await;
            self.withdraw_questions(None, true).await;
        }
        self.journal.announce("control", None, now).await.ok();
        if let Some(action) = action {
            self.journal_person(person, action, request).await;
        }
        stopped
    }

    /// In the person's own session, and in each that was at work.
    pub(super) async fn journal_person(&self, person: &Context, action: &str, request: Value) {
        let at_work =
            self.sessions.open().into_iter().filter(|it| it.id != person.session.id && it.has_worked_within(RECENT));
        for session in [person.session.clone()].into_iter().chain(at_work) {
            let context = Context { session, ..person.clone() };
            self.ledger.open(&context, StepKind::Person, action, request.clone()).await.close_with(Ok(json!({}))).await;
        }
    }

    /// Whoever sits at the attached display.
    pub(super) fn person_at_the_desk(&self) -> Context {
        let caller = Caller { id: "desk".into(), name: "desk".into(), features: Vec::new() };
        self.context(caller, Door::Desk)
    }
}

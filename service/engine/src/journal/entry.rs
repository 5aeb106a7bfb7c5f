//! One step, from its first record in the journal to its last.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use model::{Code, Error, MASK, Receiver, Result, Secrets, time_text};
use policy::stored;
use protocol::Request;
use protocol::history::{STEP_REVISION, Status, Step, StepKind};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::logs::{Listener, StepLogs};
use super::masking::StepSecrets;
use super::pictures::{Picture, PictureQueue};
use super::store::JournalStore;
use super::thoughts::Thoughts;
use crate::context::Context;
use crate::reply::{Evidence, Reply, milliseconds};

/// Where a step and its parts go.
pub(super) struct Outlets {
    pub store: Arc<dyn JournalStore>,
    pub pictures: PictureQueue,
    pub logs: Arc<StepLogs>,
    pub thoughts: Thoughts,
}

/// A step that is running. Dropping it closes it as aborted.
pub struct Entry {
    outlets: Arc<Outlets>,
    step: Step,
    /// The id of its token.
    owner: String,
    /// `None` if it is of a kind that has no logs.
    listener: Option<Listener>,
    is_recorded: bool,
    /// Why it is not in the journal.
    failure: Option<Error>,
    /// The field that is withheld until it is known where its text went, and its value.
    typed: Option<(&'static str, Value)>,
    secrets: StepSecrets,
    started: Instant,
    writing: Duration,
}

/// Proof that a request may run as far as the journal goes: its step is stored, or it changes nothing.
pub(crate) struct Journalled(());

impl Entry {
    pub(super) async fn begin(
        outlets: Arc<Outlets>,
        listener: Option<Listener>,
        context: &Context,
        mut step: Step,
        secrets: StepSecrets,
        stored_session: impl Future<Output = Result<()>>,
    ) -> Self {
        let started = Instant::now();
        step.session = context.session.id().into();
        step.token = context.caller.name.clone();
        step.door = context.door;
        step.revision = Some(STEP_REVISION);
        step.started_at = time_text(Timestamp::now());
        secrets.mask_request(&mut step, &secrets.own);
        stored::cut_if_deep(&mut step.request);
        let id = async {
            stored_session.await?;
            outlets.store.begin_step(&step).await
        };
        let failure = id.await.map(|id| step.id = id).err();
        let is_recorded = context.session.is_recorded();
        let owner = context.caller.account().to_owned();
        Self {
            outlets,
            step,
            owner,
            listener,
            is_recorded,
            failure,
            typed: None,
            secrets,
            started,
            writing: started.elapsed(),
        }
    }

    /// `None` if it is not in the journal.
    pub(super) fn id(&self) -> Option<&str> {
        self.failure.is_none().then_some(&self.step.id)
    }

    pub(super) fn is_act(&self) -> bool {
        self.listener.as_ref().is_some_and(|listener| listener.is_act)
    }

    pub(super) fn withhold_for_now(&mut self, field: &'static str, value: Value) {
        self.typed = Some((field, value));
    }

    pub(super) fn mask_result_with(&mut self, secrets: Secrets) {
        self.secrets.own = secrets;
    }

    /// Fails if the step is not stored, since what can't be journalled is not done.
    pub fn check(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), |error| Err(error.also("Nothing was done.")))
    }

    pub(crate) fn admit(&self, request: &Request) -> Result<Journalled> {
        if request.changes_things() {
            self.check()?;
        }
        Ok(Journalled(()))
    }

    /// Puts a batch's step, as that was stored in the end, into the batch's own request.
    pub(crate) fn restate_step(&mut self, index: usize, request: Value) {
        if let Some(step) = self.step.request["steps"].get_mut(index) {
            *step = request;
        }
    }

    /// For a call that doesn't answer in the envelope.
    pub async fn close_with(self, outcome: Result<Value>) {
        let result = outcome.as_ref().ok().cloned();
        let mut reply = outcome.err().map_or_else(Reply::default, Reply::from);
        reply.report.ok = true;
        self.close_as(&mut reply, result).await;
    }

    /// Returns the step as it is stored.
    pub(crate) async fn close_note(self, mut reply: Reply, result: Value) -> Result<Step> {
        self.check()?;
        reply.report.ok = self.step.kind != StepKind::Failure;
        let outlets = self.outlets.clone();
        let owner = self.owner.clone();
        let step = self.close_as(&mut reply, Some(result)).await;
        if step.kind == StepKind::Thought {
            outlets.thoughts.add(&owner, step.clone());
        }
        Ok(step)
    }

    /// Masks the named secrets in `reply` too. Returns the request as it is stored.
    pub async fn close(self, reply: &mut Reply) -> Value {
        self.secrets.vault.masks().reply(reply);
        reply.report.timings.total_ms = milliseconds(self.started.elapsed());
        reply.report.ok &= reply.error.is_none();
        // The text has the rows, and a batch's steps are stored on their own.
        let nodes = reply.report.nodes.take();
        let steps = reply.report.steps.take();
        let result = json!(reply.report);
        reply.report.nodes = nodes;
        reply.report.steps = steps;
        self.close_as(reply, Some(result)).await.request
    }

    async fn close_as(mut self, reply: &mut Reply, result: Option<Value>) -> Step {
        let closing = Instant::now();
        let mut evidence = std::mem::take(&mut reply.evidence);
        let mut step = std::mem::take(&mut self.step);
        step.status = status_of(reply);
        step.duration_ms = Some(milliseconds(self.started.elapsed()));
        self.outlets.store.count_step(&step, reply.error.as_ref().map(|error| error.code));
        let is_withheld = self.settle_typed_text(&mut step, evidence.receiver);
        let has_entered_a_secret = is_withheld
            || !evidence.secrets.is_empty()
            || step.request["secretName"].is_string()
            || step.request["secret"] == true;
        if let Some(listener) = self.listener.as_ref().filter(|_| has_entered_a_secret) {
            listener.note_secret_entered(&step);
            // A field may hold a part of it, which no mask would match.
            evidence.tree.take_if(|_| reply.has_acted() || step.request["secret"] == true);
        }
        if let Some(error) = &self.failure {
            if reply.error.is_none() {
                reply.note(format!("This is not in the journal. {error}"));
            }
            return step;
        }
        self.add_masked_outcome(&mut step, reply, result, &evidence);
        if let Some(listener) = &mut self.listener {
            listener.fill(&mut step, &self.secrets, std::mem::take(&mut evidence.unanswered)).await;
        }
        if has_entered_a_secret {
            self.outlets.thoughts.mask_again(&self.owner, &self.secrets, &*self.outlets.store).await;
        }
        self.add_pictures(&mut step, reply, evidence).await;
        if let Err(error) = self.outlets.store.end_step(&step).await {
            reply.note(format!("The journal has only the start of this step so far. {error}"));
        }
        if let Some(listener) = self.listener.take() {
            listener.linger(step.clone(), self.secrets.take()).await;
        }
        let writing = self.writing + closing.elapsed();
        reply.report.timings.journal_ms = Some(writing.as_micros() as f64 / 1000.0);
        step
    }

    /// Stores the withheld text if it went to ordinary fields, and masks it otherwise. Returns whether it stays withheld.
    fn settle_typed_text(&mut self, step: &mut Step, receiver: Receiver) -> bool {
        match (self.typed.take(), receiver) {
            (None, _) => return false,
            // A single key is a shortcut or a move in a game, unless `key` found that it may be in a password.
            (Some((field, value)), Receiver::Plain) | (Some((field @ "key", value)), Receiver::Unknown) => {
                step.request[field] = value;
                return false;
            }
            (Some(("key", _)), _) => {}
            (Some((_, value)), Receiver::Password) => self.secrets.remembered.write().add_all(&value),
            (Some((_, value)), Receiver::Unknown) => self.secrets.own.add_all(&value),
        }
        true
    }

    fn add_masked_outcome(&self, step: &mut Step, reply: &Reply, mut result: Option<Value>, evidence: &Evidence) {
        let hits = Some(&evidence.hits).filter(|hits| !hits.is_empty());
        let mut text = Some(reply.account().join("\n")).filter(|text| !text.is_empty());
        let outcome = self.secrets.with_all(|mask| {
            if let Some(value) = result.as_mut().and_then(|result| result.get_mut("value")) {
                if reads_cookies(&step.request) {
                    *value = stored::withheld(value);
                    text = Some(MASK.into());
                } else {
                    mask.whole(value);
                }
            }
            let mut outcome =
                json!([text, result, reply.error, hits, evidence.window, evidence.tree, evidence.attachment]);
            mask.each(&mut outcome, &|_, masked| masked.into());
            outcome
        });
        self.secrets.mask_request(step, &Secrets::default());
        (step.text, step.result, step.error, step.hits, step.window, step.tree, step.attachment) =
            serde_json::from_value(outcome).unwrap_or_default();
        step.text = step.text.as_deref().map(stored::cut_text);
        step.tree = step.tree.as_deref().map(stored::cut_text);
        step.result.iter_mut().for_each(stored::cut_result);
        step.origin = evidence.origin;
    }

    async fn add_pictures(&self, step: &mut Step, reply: &mut Reply, evidence: Evidence) {
        for image in reply.images.iter_mut().filter(|image| !image.is_journalled) {
            let (picture, name) = Picture::of_reply(image, self.is_recorded);
            self.outlets.pictures.add(&name, &step.session, self.is_recorded, picture).await;
            step.pictures.get_or_insert_default().push(name);
            image.is_journalled = true;
        }
        for (still, slot) in [(evidence.before, &mut step.before), (evidence.after, &mut step.after)] {
            let Some(still) = still else { continue };
            if let Some(pixels) = still.pixels {
                self.outlets
                    .pictures
                    .add(&still.name, &step.session, self.is_recorded, Picture::of_screen(pixels, &still.name))
                    .await;
            }
            *slot = Some(still.name);
        }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let mut step = std::mem::take(&mut self.step);
        if step.id.is_empty() {
            return;
        }
        // A thought that was cut off with its turn is no failure of its own.
        step.status = if step.kind == StepKind::Thought { Status::Ok } else { Status::Failed };
        step.duration_ms = Some(milliseconds(self.started.elapsed()));
        step.error = Some(Code::Aborted.error("The client disconnected before the reply."));
        self.outlets.store.count_step(&step, Some(Code::Aborted));
        let store = self.outlets.store.clone();
        tokio::spawn(async move { store.end_step(&step).await });
    }
}

fn reads_cookies(request: &Value) -> bool {
    let script = request["expression"].as_str().or(request["expression"]["masked"].as_str()).unwrap_or_default();
    ["document.cookie", "cookieStore"].iter().any(|name| script.contains(name))
}

fn status_of(reply: &Reply) -> Status {
    match &reply.error {
        None if reply.report.ok => Status::Ok,
        Some(error) if !reply.has_acted() && error.code.is_refusal() => Status::Refused,
        Some(error) if error.code == Code::Interrupted => Status::Interrupted,
        _ => Status::Failed,
    }
}

//! Each call's step in the journal: opened before anything is done, and closed before the reply.

mod album;
mod mask;
mod stored;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use journal::{FileKind, Journal};
use model::secrets::texts_in;
use model::{Code, Error, MASK, Receiver, Result, Secrets, Target, address};
use parking_lot::{Mutex, RwLock};
use protocol::history::{Status, Step, StepKind};
use protocol::{Caller, Feature, Request};
use serde_json::{Value, json};

use self::album::{Album, Content};
use self::mask::Mask;
pub(crate) use self::stored::{DEEPEST, depth_of, typed_field};
use crate::metrics::Metrics;
use crate::reply::milliseconds;
use crate::{Context, Reply};

const PICTURE_LIMIT: Duration = Duration::from_secs(5);

pub struct Ledger {
    journal: Arc<Journal>,
    /// The tokens of the settings.
    tokens: Secrets,
    /// What each token has entered since the last reset, by the token's id.
    remembered: Mutex<HashMap<String, Arc<RwLock<Secrets>>>>,
    album: Album,
    pub(crate) metrics: Metrics,
}

/// A step that is running. Dropping it closes it as aborted.
pub struct Entry {
    ledger: Arc<Ledger>,
    step: Step,
    is_recorded: bool,
    /// Why it is not in the journal.
    failure: Option<Error>,
    /// The field that is withheld for now, and its value.
    typed: Option<(&'static str, Value)>,
    /// Masked in this step only.
    own_secrets: Secrets,
    /// Its token's. The step keeps them, since it may outlast a reset.
    remembered: Arc<RwLock<Secrets>>,
    started: Instant,
    writing: Duration,
}

/// How an action comes to be a step.
pub(crate) enum Arrival<'a> {
    Alone,
    InBatch(&'a Entry),
    /// By its door, as when the machine is leased to another.
    TurnedAway,
}

impl Ledger {
    pub(crate) fn start(journal: Arc<Journal>, tokens: Vec<String>, most_passing: u64) -> Arc<Self> {
        let (album, mut known) = (Album::start(journal.clone(), most_passing), Secrets::matching_inside_words());
        tokens.iter().for_each(|token| known.add(token));
        Arc::new(Self { journal, tokens: known, remembered: Mutex::default(), album, metrics: Metrics::default() })
    }

    /// Waits until the pictures of the steps so far are on the disk.
    pub async fn await_pictures(&self) {
        self.album.catch_up().await;
    }

    fn secrets_of(&self, caller: &Caller) -> Arc<RwLock<Secrets>> {
        self.remembered.lock().entry(caller.id.clone()).or_default().clone()
    }

    /// Masks `secret` in the later steps of this token.
    pub(crate) fn remember(&self, caller: &Caller, secret: &str) {
        self.secrets_of(caller).write().add(secret);
    }

    /// Those of one token, or of all.
    pub(crate) fn forget_secrets(&self, owner: Option<&str>) {
        self.remembered.lock().retain(|id, _| owner.is_some_and(|owner| owner != id));
    }

    /// For text from the screen or from a request.
    pub(crate) fn masked(&self, caller: &Caller, text: &str) -> String {
        Mask(&[&self.tokens, &self.secrets_of(caller).read()]).text(text)
    }

    /// For a label or an outcome. They are the caller's own words, so only tokens and addresses are masked.
    pub(crate) fn masked_label(&self, text: &str) -> String {
        Mask(&[&self.tokens]).text(text)
    }

    /// The same, for each text in it.
    pub(crate) fn mask_metadata(&self, value: &mut Value) {
        Mask(&[&self.tokens]).each(value, &|_, masked| masked.into());
    }

    /// `request` must hold nothing that is never stored.
    pub async fn open(self: &Arc<Self>, context: &Context, kind: StepKind, action: &str, request: Value) -> Entry {
        let step = Step { kind, action: action.into(), request, ..Step::default() };
        self.open_step(context, step, Secrets::default()).await
    }

    pub(crate) async fn open_action(
        self: &Arc<Self>,
        context: &Context,
        request: &Request,
        target: Target,
        arrival: Arrival<'_>,
    ) -> Entry {
        let (secrets, mut own_secrets) = (secrets_in(request), Secrets::default());
        secrets.iter().for_each(|secret| own_secrets.add(secret));
        // What is never entered can't show up later, and must not blot out later steps.
        if context.caller.has(Feature::Drive) && !matches!(arrival, Arrival::TurnedAway) {
            secrets.iter().for_each(|secret| self.remember(&context.caller, secret));
        }
        let parent = match arrival {
            Arrival::InBatch(batch) if batch.failure.is_none() => Some(batch.step.id.clone()),
            _ => None,
        };
        let step = Step {
            action: request.spec.name.into(),
            request: stored::action(&request.body),
            parent,
            target: Some(target),
            ..Step::default()
        };
        let mut entry = self.open_step(context, step, own_secrets).await;
        let field = stored::typed_field(&request.body).filter(|_| request.secret().is_none());
        entry.typed = field.map(|field| (field, request.body[field].clone()));
        entry
    }

    pub(crate) async fn open_command(self: &Arc<Self>, context: &Context, request: &Value) -> Entry {
        let mut entry = self.open(context, StepKind::Command, "exec", stored::command(request)).await;
        entry.own_secrets = Secrets::matching_inside_words();
        entry.own_secrets.add_all(&json!([request["env"], request["stdin"]]));
        entry
    }

    /// The step of a call that was turned away before it was understood.
    pub async fn refuse(
        self: &Arc<Self>,
        context: &Context,
        kind: StepKind,
        action: &str,
        request: &Value,
        error: Error,
    ) -> Reply {
        let (mut reply, mut own_secrets) = (Reply::from(error), Secrets::default());
        own_secrets.add_all(&stored::left_out_of(request));
        let step = Step { kind, action: action.into(), request: stored::malformed(request), ..Step::default() };
        self.open_step(context, step, own_secrets).await.close(&mut reply).await;
        reply
    }

    fn mask_request(&self, step: &mut Step, own: &Secrets, remembered: &Secrets) {
        Mask(&[&self.tokens, own, remembered]).all_but_labels(&mut step.request, &stored::partly_withheld);
        Mask(&[&self.tokens, own]).each(&mut step.request, &stored::partly_withheld);
        let label = &step.request["label"];
        step.label = label.as_str().or(label["masked"].as_str()).map(Into::into);
    }

    async fn open_step(self: &Arc<Self>, context: &Context, mut step: Step, own_secrets: Secrets) -> Entry {
        let started = Instant::now();
        (step.session, step.token, step.door) = (context.session.id.clone(), context.caller.name.clone(), context.door);
        step.started_at = journal::time_text(Timestamp::now());
        let remembered = self.secrets_of(&context.caller);
        self.mask_request(&mut step, &own_secrets, &remembered.read());
        stored::cut_if_deep(&mut step.request);
        let failure = async {
            context.session.store(&self.journal).await?;
            self.journal.begin_step(&step).await
        };
        let failure = failure.await.map(|id| step.id = id).err();
        Entry {
            ledger: self.clone(),
            step,
            is_recorded: context.session.is_recorded(),
            failure,
            typed: None,
            own_secrets,
            remembered,
            started,
            writing: started.elapsed(),
        }
    }
}

impl Entry {
    /// Call it before anything is changed: what can't be journalled is not done.
    pub fn check(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), |error| Err(error.also("Nothing was done.")))
    }

    /// Puts a batch's step, as that was stored in the end, into the batch's own request.
    pub(crate) fn restate_step(&mut self, index: usize, request: Value) {
        if let Some(step) = self.step.request["steps"].get_mut(index) {
            *step = request;
        }
    }

    /// For a call that doesn't answer in the envelope.
    pub async fn close_with(self, outcome: Result<Value>) {
        let (result, error) = (outcome.as_ref().ok().cloned(), outcome.err());
        let mut reply = error.map_or_else(Reply::default, Reply::from);
        reply.report.ok = true;
        self.close_as(&mut reply, result).await;
    }

    /// Returns the request as it is stored.
    pub(crate) async fn close(self, reply: &mut Reply) -> Value {
        reply.report.timings.total_ms = milliseconds(self.started.elapsed());
        reply.report.ok &= reply.error.is_none();
        let (nodes, steps) = (reply.report.nodes.take(), reply.report.steps.take());
        let result = json!(reply.report);
        (reply.report.nodes, reply.report.steps) = (nodes, steps);
        self.close_as(reply, Some(result)).await
    }

    async fn close_as(mut self, reply: &mut Reply, mut result: Option<Value>) -> Value {
        let (closing, ledger, trace) = (Instant::now(), self.ledger.clone(), std::mem::take(&mut reply.trace));
        let mut step = std::mem::take(&mut self.step);
        (step.status, step.duration_ms) = (status_of(reply), Some(milliseconds(self.started.elapsed())));
        ledger.metrics.count(&step, reply.error.as_ref().map(|error| error.code));
        match (self.typed.take(), trace.receiver) {
            // A single key is a shortcut or a move in a game, unless it is known to be part of a password.
            (Some((field, value)), Receiver::Plain) | (Some((field @ "key", value)), Receiver::Unknown) => {
                step.request[field] = value;
            }
            (Some(("key", _)) | None, _) => {}
            (Some((_, value)), Receiver::Password) => self.remembered.write().add_all(&value),
            (Some((_, value)), Receiver::Unknown) => self.own_secrets.add_all(&value),
        }
        if let Some(error) = &self.failure {
            if reply.error.is_none() {
                reply.note(format!("This is not in the journal. {error}"));
            }
            return step.request;
        }
        let hits = Some(trace.hits).filter(|hits| !hits.is_empty());
        let mut text = Some(reply.account().join("\n")).filter(|text| !text.is_empty());
        let told = {
            let remembered = self.remembered.read();
            let mask = Mask(&[&ledger.tokens, &self.own_secrets, &remembered]);
            if let Some(value) = result.as_mut().and_then(|result| result.get_mut("value")) {
                if reads_cookies(&step.request) {
                    (*value, text) = (stored::withheld(value), Some(MASK.into()));
                } else {
                    mask.whole(value);
                }
            }
            let mut told = json!([text, result, reply.error, hits, trace.window]);
            mask.each(&mut told, &|_, masked| masked.into());
            ledger.mask_request(&mut step, &Secrets::default(), &remembered);
            told
        };
        (step.text, step.result, step.error, step.hits, step.window) = serde_json::from_value(told).unwrap_or_default();
        step.text = step.text.as_deref().map(stored::cut_text);
        step.result.iter_mut().for_each(stored::cut_result);
        step.origin = trace.origin;

        let kind = if self.is_recorded { FileKind::Picture } else { FileKind::Passing };
        for image in reply.images.iter_mut().filter(|image| !image.is_journalled) {
            let name = host::random_id("p_") + if image.mime_type == "image/png" { ".png" } else { ".jpg" };
            ledger.album.add(&name, kind, &step.session, Content::Encoded(image.bytes.clone())).await;
            step.pictures.get_or_insert_default().push(name);
            image.is_journalled = true;
        }
        for (still, slot) in [(trace.before, &mut step.before), (trace.after, &mut step.after)] {
            let Some(still) = still else { continue };
            if let Some(pixels) = still.pixels {
                ledger.album.add(&still.name, kind, &step.session, Content::Raw(pixels)).await;
            }
            *slot = Some(still.name);
        }
        if let Err(error) = ledger.journal.end_step(&step).await {
            reply.note(format!("The journal has only the start of this step so far. {error}"));
        }
        let writing = self.writing + closing.elapsed();
        reply.report.timings.journal_ms = Some(writing.as_micros() as f64 / 1000.0);
        step.request
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let (mut step, journal) = (std::mem::take(&mut self.step), self.ledger.journal.clone());
        if !step.id.is_empty() {
            (step.status, step.duration_ms) = (Status::Failed, Some(milliseconds(self.started.elapsed())));
            step.error = Some(Code::Aborted.error("The client left before the answer."));
            self.ledger.metrics.count(&step, Some(Code::Aborted));
            tokio::spawn(async move { journal.end_step(&step).await });
        }
    }
}

fn secrets_in(request: &Request) -> Vec<String> {
    let mut secrets = Vec::new();
    for each in [request].into_iter().chain(&request.steps) {
        secrets.extend(each.body["url"].as_str().and_then(address::password_in).map(String::from));
        secrets.extend(each.secret().into_iter().flat_map(texts_in));
    }
    secrets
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

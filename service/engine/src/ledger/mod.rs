//! Each call's step in the journal: opened before anything is done, and closed before the reply.

mod album;
mod secrets;
mod stored;

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use journal::{FileKind, Journal};
use model::{Code, Error, MASK, Result, Target};
use parking_lot::RwLock;
use protocol::history::{Status, Step, StepKind};
use protocol::{Action, Feature, Request};
use serde_json::{Value, json};

use self::album::{Album, Content};
use self::secrets::{Secrets, password_in};
pub(crate) use self::stored::{DEEPEST, depth_of};
use crate::metrics::Metrics;
use crate::reply::milliseconds;
use crate::witness::Receiver;
use crate::{Context, Reply};

const PICTURE_LIMIT: Duration = Duration::from_secs(5);

pub struct Ledger {
    journal: Arc<Journal>,
    secrets: RwLock<Secrets>,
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
        let (album, secrets) = (Album::start(journal.clone(), most_passing), Secrets::with_tokens(tokens).into());
        Arc::new(Self { journal, secrets, album, metrics: Metrics::default() })
    }

    /// Waits until the pictures of the steps so far are on the disk.
    pub async fn await_pictures(&self) {
        self.album.catch_up().await;
    }

    pub(crate) fn add_secret(&self, secret: &str) {
        self.secrets.write().add(secret);
    }

    pub(crate) fn masked(&self, mut text: String) -> String {
        self.secrets.read().mask(&mut text);
        text
    }

    pub(crate) fn mask_texts_in(&self, value: &mut Value) {
        self.secrets.read().mask_all(value, &|_, masked| masked.into());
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
        // A caller that can type nothing must not push out the secrets of others, or blot out their steps.
        if context.caller.has(Feature::Drive) && !matches!(arrival, Arrival::TurnedAway) {
            secrets.iter().for_each(|secret| self.add_secret(secret));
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
        let field = stored::typed_field(&request.body).filter(|_| !is_secret(request));
        entry.typed = field.map(|field| (field, request.body[field].clone()));
        entry
    }

    pub(crate) async fn open_command(self: &Arc<Self>, context: &Context, request: &Value) -> Entry {
        let mut entry = self.open(context, StepKind::Command, "exec", stored::command(request)).await;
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

    fn mask_request(&self, step: &mut Step) {
        self.secrets.read().mask_all(&mut step.request, &stored::partly_withheld);
        let label = &step.request["label"];
        step.label = label.as_str().or(label["masked"].as_str()).map(Into::into);
    }

    async fn open_step(self: &Arc<Self>, context: &Context, mut step: Step, own_secrets: Secrets) -> Entry {
        let started = Instant::now();
        (step.session, step.token, step.door) = (context.session.id.clone(), context.caller.name.clone(), context.door);
        step.started_at = journal::time_text(Timestamp::now());
        own_secrets.mask_all(&mut step.request, &stored::partly_withheld);
        self.mask_request(&mut step);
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
            (Some((field, value)), Receiver::Plain) => step.request[field] = value,
            (Some((_, value)), Receiver::Password) => ledger.add_secret(&text_of(&value)),
            (Some((_, value)), Receiver::Unknown) => self.own_secrets.add(&text_of(&value)),
            (None, _) => {}
        }
        if let Some(error) = &self.failure {
            if reply.error.is_none() {
                reply.note(format!("This is not in the journal. {error}"));
            }
            return step.request;
        }
        let hits = Some(trace.hits).filter(|hits| !hits.is_empty());
        let mut text = Some(reply.account().join("\n")).filter(|text| !text.is_empty());
        if let Some(value) = result.as_mut().and_then(|result| result.get_mut("value")) {
            if reads_cookies(&step.request) {
                (*value, text) = (stored::withheld(value), Some(MASK.into()));
            } else {
                [&*ledger.secrets.read(), &self.own_secrets].iter().for_each(|secrets| secrets.mask_whole(value));
            }
        }
        let mut told = json!([text, result, reply.error, hits, trace.window]);
        for secrets in [&*ledger.secrets.read(), &self.own_secrets] {
            secrets.mask_all(&mut told, &|_, masked| masked.into());
        }
        ledger.mask_request(&mut step);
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
        secrets.extend(each.body["url"].as_str().and_then(password_in).map(String::from));
        let field = stored::typed_field(&each.body).filter(|_| is_secret(each));
        secrets.extend(field.map(|field| text_of(&each.body[field])));
    }
    secrets
}

fn is_secret(request: &Request) -> bool {
    match &request.action {
        Action::Type(typing) => typing.secret == Some(true),
        Action::Fill(fill) => fill.secret == Some(true),
        _ => false,
    }
}

fn reads_cookies(request: &Value) -> bool {
    let script = request["expression"].as_str().or(request["expression"]["masked"].as_str()).unwrap_or_default();
    ["document.cookie", "cookieStore"].iter().any(|name| script.contains(name))
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

fn status_of(reply: &Reply) -> Status {
    match &reply.error {
        None if reply.report.ok => Status::Ok,
        Some(error) if !reply.has_acted() && error.code.is_refusal() => Status::Refused,
        _ => Status::Failed,
    }
}

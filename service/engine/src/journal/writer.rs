//! Opening steps, and remembering the secrets that later steps have to mask.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use model::secrets::texts_in;
use model::{ActivityLog, Error, LogEntry, Secrets, Target, address};
use parking_lot::{Mutex, RwLock};
use policy::mask::Mask;
use policy::stored;
use protocol::history::{Step, StepKind};
use protocol::{Access, Caller, Feature, Request};
use serde_json::{Value, json};
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::entry::{Entry, Outlets};
use super::logs::{Listener, MayRead, StepLogs};
use super::masking::StepSecrets;
use super::pictures::PictureQueue;
use super::store::JournalStore;
use crate::context::Context;
use crate::reply::Reply;
use crate::session::Session;
use crate::vault::Vault;

pub struct JournalWriter {
    outlets: Arc<Outlets>,
    /// The tokens of the settings.
    tokens: Arc<Secrets>,
    vault: Arc<Vault>,
    /// What each token has entered since the last reset, by the token's id.
    remembered: Mutex<HashMap<String, Arc<RwLock<Secrets>>>>,
    _amender: AbortOnDropHandle<()>,
}

/// How an action comes to be a step.
pub(crate) enum Arrival<'a> {
    Alone,
    InBatch(&'a Entry),
    /// By its door, as when the machine is leased to another.
    TurnedAway,
}

impl JournalWriter {
    pub(crate) fn start(
        store: Arc<dyn JournalStore>,
        tokens: &[String],
        vault: Arc<Vault>,
        activity: Arc<ActivityLog>,
        may_read: MayRead,
    ) -> Arc<Self> {
        let mut known = Secrets::matching_inside_words();
        tokens.iter().for_each(|token| known.add(token));
        let pictures = PictureQueue::start(store.clone());
        let logs = StepLogs::new(activity, store.clone(), may_read);
        Arc::new(Self {
            _amender: AbortOnDropHandle::new(tokio::spawn(logs.clone().amend_between_steps())),
            outlets: Arc::new(Outlets { store, pictures, logs, thoughts: Default::default() }),
            tokens: known.into(),
            vault,
            remembered: Mutex::default(),
        })
    }

    /// Waits until the pictures of the steps so far are on the disk.
    pub async fn await_pictures(&self) {
        self.outlets.pictures.catch_up().await;
    }

    /// The errors of pages and applications that the session may be told of.
    pub(crate) fn errors_since(&self, context: &Context, moment: Instant) -> Vec<LogEntry> {
        self.outlets.logs.errors_since(context, moment)
    }

    /// Adds to the latest step what pages and applications have reported since its end.
    pub async fn catch_up_logs(&self) {
        self.outlets.logs.catch_up().await;
    }

    /// The same for the last time: for a session that ends, or with `None` for a desktop that does.
    pub async fn finish_logs(&self, session: Option<&str>) {
        self.catch_up_logs().await;
        self.outlets.logs.forget(session).await;
    }

    /// It is kept for as long as its session.
    pub(crate) async fn store_attachment(&self, session: &Session, file: &str, bytes: Bytes) -> model::Result<()> {
        self.store_session(session).await?;
        self.outlets.store.add_picture(file, session.id(), true, bytes).await
    }

    /// Stores it, unless it is stored already.
    pub async fn store_session(&self, session: &Session) -> model::Result<()> {
        session.store_once(async { self.outlets.store.add_session(session).await }).await
    }

    /// A failure is only logged.
    pub async fn announce(&self, kind: &str, session: Option<&str>, body: Value) {
        if let Err(error) = self.outlets.store.announce(kind, session, body).await {
            tracing::warn!(%error, kind, "could not announce an event");
        }
    }

    fn secrets_of(&self, caller: &Caller) -> Arc<RwLock<Secrets>> {
        self.remembered.lock().entry(caller.account().into()).or_default().clone()
    }

    /// Masks `secret` in the later steps of this token.
    pub fn remember(&self, caller: &Caller, secret: &str) {
        self.secrets_of(caller).write().add(secret);
    }

    /// Those of one token, or of all.
    pub(crate) fn forget_secrets(&self, owner: Option<&str>) {
        self.remembered.lock().retain(|id, _| owner.is_some_and(|owner| owner != id));
    }

    fn with_mask_of<T>(&self, caller: &Caller, use_mask: impl FnOnce(Mask) -> T) -> T {
        use_mask(Mask(&self.vault.masks().with(&[&self.tokens, &self.secrets_of(caller).read()])))
    }

    /// For text from the screen or from a request.
    pub fn masked(&self, caller: &Caller, text: &str) -> String {
        self.with_mask_of(caller, |mask| mask.text(text))
    }

    /// The same for a whole result.
    pub fn mask_result(&self, caller: &Caller, result: &mut Value) {
        self.with_mask_of(caller, |mask| {
            result.get_mut("value").into_iter().for_each(|value| mask.whole(value));
            mask.each(result, &|_, masked| masked.into());
        });
    }

    /// For a label or an outcome. They are the caller's own words, so only tokens and addresses are masked.
    pub fn masked_label(&self, text: &str) -> String {
        Mask(&[&self.tokens]).text(text)
    }

    /// The same, for each text in it.
    pub fn mask_metadata(&self, value: &mut Value) {
        Mask(&[&self.tokens]).each(value, &|_, masked| masked.into());
    }

    /// `request` must hold nothing that is never stored.
    pub async fn open(&self, context: &Context, kind: StepKind, action: &str, request: Value) -> Entry {
        let step = Step { kind, action: action.into(), request, ..Step::default() };
        let has_logs = matches!(kind, StepKind::Command | StepKind::Browser);
        let listener = if has_logs { Some(self.outlets.logs.listen(context, false).await) } else { None };
        self.open_step(context, step, Secrets::default(), listener).await
    }

    pub(crate) async fn open_action(
        &self,
        context: &Context,
        request: &Request,
        target: Target,
        arrival: Arrival<'_>,
    ) -> Entry {
        let secrets = secrets_in(request);
        let mut own_secrets = Secrets::default();
        secrets.iter().for_each(|secret| own_secrets.add(secret));
        // What is never entered can't show up later, and must not blot out later steps.
        if context.caller.has(Feature::Drive) && !matches!(arrival, Arrival::TurnedAway) {
            secrets.iter().for_each(|secret| self.remember(&context.caller, secret));
        }
        let step = Step {
            action: request.spec.name.into(),
            request: stored::action(&request.body),
            parent: if let Arrival::InBatch(batch) = arrival { batch.id().map(Into::into) } else { None },
            target: Some(target),
            ..Step::default()
        };
        let listener = match arrival {
            Arrival::Alone => Some(self.outlets.logs.listen(context, request.access() == Access::Drive).await),
            Arrival::InBatch(batch) => Some(self.outlets.logs.listen(context, batch.is_act()).await),
            Arrival::TurnedAway => None,
        };
        let mut entry = self.open_step(context, step, own_secrets, listener).await;
        if let Some(field) = stored::typed_field(&request.body).filter(|_| request.secret().is_none()) {
            entry.withhold_for_now(field, request.body[field].clone());
        }
        entry
    }

    pub async fn open_command(&self, context: &Context, request: &Value) -> Entry {
        let mut entry = self.open(context, StepKind::Command, "exec", stored::command(request)).await;
        let mut secrets = Secrets::matching_inside_words();
        secrets.add_all(&json!([request["env"], request["stdin"]]));
        entry.mask_result_with(secrets);
        entry
    }

    /// The step of a call that was turned away before it was understood.
    pub async fn refuse(
        &self,
        context: &Context,
        kind: StepKind,
        action: &str,
        request: &Value,
        error: Error,
    ) -> Reply {
        let mut own_secrets = Secrets::default();
        own_secrets.add_all(&stored::left_out_of(request));
        let step = Step { kind, action: action.into(), request: stored::malformed(request), ..Step::default() };
        let mut reply = Reply::from(error);
        self.open_step(context, step, own_secrets, None).await.close(&mut reply).await;
        reply
    }

    async fn open_step(&self, context: &Context, step: Step, own: Secrets, listener: Option<Listener>) -> Entry {
        let secrets = StepSecrets {
            tokens: self.tokens.clone(),
            vault: self.vault.clone(),
            own,
            remembered: self.secrets_of(&context.caller),
        };
        let stored_session = self.store_session(&context.session);
        Entry::begin(self.outlets.clone(), listener, context, step, secrets, stored_session).await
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

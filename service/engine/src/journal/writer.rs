//! Opening steps, and remembering the secrets that later steps have to mask.

use std::collections::HashMap;
use std::sync::Arc;

use model::secrets::texts_in;
use model::{Error, Secrets, Target, address};
use parking_lot::{Mutex, RwLock};
use policy::mask::Mask;
use policy::stored;
use protocol::history::{Step, StepKind};
use protocol::{Caller, Feature, Request};
use serde_json::{Value, json};

use super::entry::Entry;
use super::masking::StepSecrets;
use super::pictures::PictureQueue;
use super::store::JournalStore;
use crate::context::Context;
use crate::reply::Reply;
use crate::session::Session;
use crate::vault::Vault;

pub struct JournalWriter {
    store: Arc<dyn JournalStore>,
    pictures: PictureQueue,
    /// The tokens of the settings.
    tokens: Arc<Secrets>,
    vault: Arc<Vault>,
    /// What each token has entered since the last reset, by the token's id.
    remembered: Mutex<HashMap<String, Arc<RwLock<Secrets>>>>,
}

/// How an action comes to be a step.
pub(crate) enum Arrival<'a> {
    Alone,
    InBatch(&'a Entry),
    /// By its door, as when the machine is leased to another.
    TurnedAway,
}

impl JournalWriter {
    pub(crate) fn start(store: Arc<dyn JournalStore>, tokens: &[String], vault: Arc<Vault>) -> Arc<Self> {
        let mut known = Secrets::matching_inside_words();
        tokens.iter().for_each(|token| known.add(token));
        let pictures = PictureQueue::start(store.clone());
        Arc::new(Self { store, pictures, tokens: known.into(), vault, remembered: Mutex::default() })
    }

    /// Waits until the pictures of the steps so far are on the disk.
    pub async fn await_pictures(&self) {
        self.pictures.catch_up().await;
    }

    /// Stores it, unless it is stored already.
    pub async fn store_session(&self, session: &Session) -> model::Result<()> {
        session.store_once(async { self.store.add_session(session).await }).await
    }

    /// A failure is only logged.
    pub async fn announce(&self, kind: &str, session: Option<&str>, body: Value) {
        if let Err(error) = self.store.announce(kind, session, body).await {
            tracing::warn!(%error, kind, "could not announce an event");
        }
    }

    fn secrets_of(&self, caller: &Caller) -> Arc<RwLock<Secrets>> {
        self.remembered.lock().entry(caller.id.clone()).or_default().clone()
    }

    /// Masks `secret` in the later steps of this token.
    pub fn remember(&self, caller: &Caller, secret: &str) {
        self.secrets_of(caller).write().add(secret);
    }

    /// Those of one token, or of all.
    pub(crate) fn forget_secrets(&self, owner: Option<&str>) {
        self.remembered.lock().retain(|id, _| owner.is_some_and(|owner| owner != id));
    }

    /// For text from the screen or from a request.
    pub fn masked(&self, caller: &Caller, text: &str) -> String {
        Mask(&self.vault.masks().with(&[&self.tokens, &self.secrets_of(caller).read()])).text(text)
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
        self.open_step(context, step, Secrets::default()).await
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
        let mut entry = self.open_step(context, step, own_secrets).await;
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
        self.open_step(context, step, own_secrets).await.close(&mut reply).await;
        reply
    }

    async fn open_step(&self, context: &Context, step: Step, own: Secrets) -> Entry {
        let secrets = StepSecrets {
            tokens: self.tokens.clone(),
            vault: self.vault.clone(),
            own,
            remembered: self.secrets_of(&context.caller),
        };
        let stored_session = self.store_session(&context.session);
        Entry::begin(self.store.clone(), self.pictures.clone(), context, step, secrets, stored_session).await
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

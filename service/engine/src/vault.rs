//! The named secrets. They are kept in memory only, and masked in every reply and step.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use model::driver::BrowserLauncher;
use model::secrets::mask_spans;
use model::text::{offer_near, quote};
use model::{Code, Error, Result, Secrets};
use parking_lot::RwLock;
use policy::secret::Secret;
use protocol::secrets::{SecretInfo, SecretSource};
use serde_json::Value;

use crate::reply::Reply;

/// Each is searched for in every text of every reply.
const MAX_SECRETS: usize = 200;
const MAX_PAST_MASKS: usize = 200;

pub struct Vault {
    state: RwLock<State>,
    browser: Arc<dyn BrowserLauncher>,
}

#[derive(Default)]
struct State {
    secrets: BTreeMap<String, Arc<Secret>>,
    /// Of deleted values and of one-time codes, which a field or a page may still show. Newest first.
    past_masks: VecDeque<Arc<Secrets>>,
}

impl State {
    fn keep_masking(&mut self, mask: Arc<Secrets>) {
        self.past_masks.push_front(mask);
        self.past_masks.truncate(MAX_PAST_MASKS);
    }

    /// A file's secret is nobody's to change, and a lease's maker has only its own.
    fn check_changeable(&self, name: &str, by: SecretSource) -> Result<()> {
        let owner = match self.secrets.get(name).map(|secret| secret.info().source) {
            Some(SecretSource::File) => "comes from a file",
            Some(SecretSource::Admin) if by == SecretSource::Lease => "was set by an admin",
            _ => return Ok(()),
        };
        Err(Code::Conflict.error(format!("The secret {} {owner}.", quote(name))).remedy("Use another name."))
    }
}

impl Vault {
    pub(crate) fn new(browser: Arc<dyn BrowserLauncher>) -> Arc<Self> {
        Arc::new(Self { state: RwLock::default(), browser })
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.write();
        let outcome = change(&mut state);
        self.browser.set_logins(state.secrets.values().filter_map(|secret| secret.login()).collect());
        outcome
    }

    /// Replaces any secret of its name.
    pub fn put(&self, secret: Secret) -> Result<SecretInfo> {
        let info = secret.info().clone();
        self.change(|state| {
            state.check_changeable(&info.name, info.source)?;
            if state.secrets.len() >= MAX_SECRETS && !state.secrets.contains_key(&info.name) {
                return Err(Code::Busy
                    .error(format!("There are {MAX_SECRETS} secrets, which is the cap."))
                    .remedy("Delete one with DELETE /v1/secrets/{id}."));
            }
            if let Some(earlier) = state.secrets.insert(info.name.clone(), secret.into()) {
                state.keep_masking(earlier.mask());
            }
            Ok(info)
        })
    }

    pub fn delete(&self, name: &str, by: SecretSource) -> Result<()> {
        self.change(|state| {
            state.check_changeable(name, by)?;
            let not_found = || {
                Code::NotFound
                    .error(format!("There is no secret {}.", quote(name)))
                    .remedy("GET /v1/secrets lists the names.")
            };
            let secret = state.secrets.remove(name).ok_or_else(not_found)?;
            state.keep_masking(secret.mask());
            Ok(())
        })
    }

    pub fn delete_those_of_the_lease(&self) {
        self.change(|state| {
            let ended = state.secrets.extract_if(.., |_, secret| secret.info().source == SecretSource::Lease);
            let masks: Vec<_> = ended.map(|(_, secret)| secret.mask()).collect();
            masks.into_iter().for_each(|mask| state.keep_masking(mask));
        });
    }

    /// By name.
    pub fn list(&self) -> Vec<SecretInfo> {
        self.state.read().secrets.values().map(|secret| secret.info().clone()).collect()
    }

    /// For a request's `secretName`.
    pub(crate) fn get(&self, name: &str) -> Result<Arc<Secret>> {
        let secrets = &self.state.read().secrets;
        secrets.get(name).cloned().ok_or_else(|| {
            let near = offer_near(name, secrets.keys().map(String::as_str));
            Error::invalid("secretName", format!("there is no secret {}.{near}", quote(name)))
                .remedy("The secrets action lists the names. If it is missing there, ask the user to set it.")
        })
    }

    /// For a one-time code that is about to be entered.
    pub(crate) fn mask_from_now_on(&self, code: &str) {
        let mut mask = Secrets::default();
        mask.add(code);
        self.state.write().keep_masking(mask.into());
    }

    /// For a desktop that has been reset.
    pub(crate) fn forget_the_past(&self) {
        self.state.write().past_masks.clear();
    }

    pub fn masks(&self) -> Masks {
        let state = self.state.read();
        Masks(state.secrets.values().map(|secret| secret.mask()).chain(state.past_masks.iter().cloned()).collect())
    }
}

/// All that the vault masks at one moment.
pub struct Masks(Vec<Arc<Secrets>>);

impl Masks {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// These and `others`, for the journal.
    pub(crate) fn with<'a>(&'a self, others: &[&'a Secrets]) -> Vec<&'a Secrets> {
        self.0.iter().map(Arc::as_ref).chain(others.iter().copied()).collect()
    }

    pub fn text(&self, text: &str) -> String {
        mask_spans(text, self.0.iter().flat_map(|mask| mask.places_in(text)).collect())
    }

    pub fn reply(&self, reply: &mut Reply) {
        if self.is_empty() {
            return;
        }
        reply.texts_mut().into_iter().for_each(|text| *text = self.text(text));
        reply.report.value.iter_mut().for_each(|value| self.json(value));
    }

    /// In what a script returned, a number or a field's name can be the secret too.
    fn json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Number(number) if self.text(&number.to_string()) != number.to_string() => {
                *value = model::MASK.into()
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.json(field));
                *fields = std::mem::take(fields).into_iter().map(|(name, field)| (self.text(&name), field)).collect();
            }
            _ => {}
        }
    }
}

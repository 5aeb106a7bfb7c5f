//! The secrets that one step is masked with.

use std::sync::Arc;

use model::Secrets;
use parking_lot::RwLock;
use policy::mask::Mask;
use policy::stored;
use protocol::history::Step;

use crate::vault::Vault;

pub(super) struct StepSecrets {
    /// The tokens of the settings.
    pub tokens: Arc<Secrets>,
    pub vault: Arc<Vault>,
    /// Masked in this step only.
    pub own: Secrets,
    /// What its token has entered. The step keeps them, since it may outlast a reset.
    pub remembered: Arc<RwLock<Secrets>>,
}

impl StepSecrets {
    /// Leaves this one without `own`.
    pub fn take(&mut self) -> Self {
        let own = std::mem::take(&mut self.own);
        Self { tokens: self.tokens.clone(), vault: self.vault.clone(), own, remembered: self.remembered.clone() }
    }

    pub fn with_all<T>(&self, use_mask: impl FnOnce(Mask) -> T) -> T {
        use_mask(Mask(&self.vault.masks().with(&[&self.tokens, &self.own, &self.remembered.read()])))
    }

    pub fn mask_texts<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) {
        self.with_all(|mask| texts.into_iter().for_each(|text| *text = mask.text(text)));
    }

    /// `own` is passed apart, since text that is merely withheld must not blot out the rest of its request.
    pub fn mask_request(&self, step: &mut Step, own: &Secrets) {
        let remembered = self.remembered.read();
        Mask(&[&self.tokens, own, &remembered]).all_but_labels(&mut step.request, &stored::partly_withheld);
        Mask(&self.vault.masks().with(&[&self.tokens, own])).each(&mut step.request, &stored::partly_withheld);
        let label = &step.request["label"];
        step.label = label.as_str().or(label["masked"].as_str()).map(Into::into);
    }
}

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
    /// `own` is passed apart, since text that is merely withheld must not blot out the rest of its request.
    pub fn mask_request(&self, step: &mut Step, own: &Secrets) {
        let remembered = self.remembered.read();
        Mask(&[&self.tokens, own, &remembered]).all_but_labels(&mut step.request, &stored::partly_withheld);
        Mask(&self.vault.masks().with(&[&self.tokens, own])).each(&mut step.request, &stored::partly_withheld);
        let label = &step.request["label"];
        step.label = label.as_str().or(label["masked"].as_str()).map(Into::into);
    }
}

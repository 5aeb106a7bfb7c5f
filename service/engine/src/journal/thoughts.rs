//! A model often names a password a turn before it types it. So the latest thoughts are masked again when one is entered.

use std::collections::VecDeque;

use parking_lot::Mutex;
use protocol::history::Step;

use super::masking::StepSecrets;
use super::store::JournalStore;

const MAX_THOUGHTS: usize = 200;

/// Oldest first, each with the id of its token.
#[derive(Default)]
pub(super) struct Thoughts(Mutex<VecDeque<(String, Step)>>);

impl Thoughts {
    pub fn add(&self, owner: &str, step: Step) {
        let mut thoughts = self.0.lock();
        if thoughts.len() == MAX_THOUGHTS {
            thoughts.pop_front();
        }
        thoughts.push_back((owner.into(), step));
    }

    pub async fn mask_again(&self, owner: &str, secrets: &StepSecrets, store: &dyn JournalStore) {
        let mut changed = Vec::new();
        for (_, step) in self.0.lock().iter_mut().filter(|(id, _)| id == owner) {
            let masked = step.text.as_deref().map(|text| secrets.remembered.read().masked(text));
            if masked != step.text {
                step.text = masked;
                changed.push(step.clone());
            }
        }
        for step in changed {
            if let Err(error) = store.amend_step(&step).await {
                tracing::warn!(%error, "could not mask a thought");
            }
        }
    }
}

//! The idempotency keys that have been used, and their sealed answers.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use http::tokens::Hash;
use journal::{Claim, Journal};
use model::Result;
use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

pub struct IdempotencyKeys {
    journal: Arc<Journal>,
    /// One for each key that is in use. Whoever holds it is bounded by the call's own deadline.
    locks: Mutex<HashMap<Hash, Weak<tokio::sync::Mutex<()>>>>,
}

/// Other calls with the same key wait until it is dropped.
pub struct LockedKey {
    id: Hash,
    journal: Arc<Journal>,
    _guard: OwnedMutexGuard<()>,
}

impl IdempotencyKeys {
    pub(crate) fn new(journal: Arc<Journal>) -> Self {
        Self { journal, locks: Mutex::default() }
    }

    pub async fn lock(&self, id: Hash) -> LockedKey {
        let guard = self.lock_of(id).lock_owned().await;
        LockedKey { id, journal: self.journal.clone(), _guard: guard }
    }

    fn lock_of(&self, id: Hash) -> Arc<tokio::sync::Mutex<()>> {
        let mut locks = self.locks.lock();
        locks.retain(|_, lock| lock.strong_count() > 0);
        let lock = locks.get(&id).and_then(Weak::upgrade).unwrap_or_default();
        locks.insert(id, Arc::downgrade(&lock));
        lock
    }
}

impl LockedKey {
    pub async fn claim(&self) -> Result<Claim> {
        self.journal.claim_key(&self.id).await
    }

    pub async fn keep_answer(&self, sealed: Vec<u8>) -> Result<()> {
        self.journal.answer_key(&self.id, sealed).await
    }

    /// For a call that did nothing, so that the key can be used again.
    pub async fn release(&self) -> Result<()> {
        self.journal.release_key(&self.id).await
    }
}

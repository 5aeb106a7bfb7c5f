//! What each session's model has been told, for as long as the session is open.

use std::sync::{Arc, Weak};

use engine::Session;
use parking_lot::Mutex;
use providers::anthropic::Memory;

#[derive(Default)]
pub(crate) struct VendorMemories(Mutex<Vec<(Weak<Session>, Memory)>>);

impl VendorMemories {
    pub fn get(&self, session: &Arc<Session>) -> Memory {
        let memories = self.0.lock();
        let found = memories.iter().find(|(owner, _)| owner.as_ptr() == Arc::as_ptr(session));
        found.map(|(_, memory)| memory.clone()).unwrap_or_default()
    }

    pub fn set(&self, session: &Arc<Session>, memory: Memory) {
        let mut memories = self.0.lock();
        memories.retain(|(owner, _)| owner.strong_count() > 0 && owner.as_ptr() != Arc::as_ptr(session));
        memories.push((Arc::downgrade(session), memory));
    }
}

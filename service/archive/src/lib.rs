//! Sessions and snapshots in a folder or a bucket, where they outlive their machines. Machines write, and gateways read.

mod sessions;
mod snapshots;
mod store;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use model::Result;

pub use sessions::{LateScore, Record, Sessions, Upload};
pub use snapshots::Snapshots;
pub use store::{Chunks, Location, StoredFile};

use crate::store::Store;

pub struct Archive {
    pub sessions: Sessions,
    pub snapshots: Snapshots,
    store: Store,
}

impl Archive {
    /// It sends nothing, so an archive that is down keeps no service from starting.
    pub fn open(location: &Location) -> Result<Arc<Self>> {
        let store = Store::open(location)?;
        Ok(Arc::new(Self { sessions: Sessions::new(store.clone()), snapshots: Snapshots::new(store.clone()), store }))
    }

    /// Makes it, unless it exists. Until then it counts as down.
    pub async fn create(&self) -> Result<()> {
        self.store.create().await
    }

    /// Tells it from any other that is, or once was, at its location.
    pub async fn id(&self) -> Result<String> {
        self.store.id().await
    }
}

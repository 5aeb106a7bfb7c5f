//! What all requests share: the settings, the machines, and the caches that save searches.

use std::sync::Arc;
use std::time::Duration;

use archive::Archive;
use http::tokens::{Hash, OWN_NAMES};
use model::{Code, Result};
use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use protocol::cluster::Snapshot;
use protocol::{Caller, Feature};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::config::Config;
use crate::fleet::Fleet;
use crate::machine::{Machine, unreachable};

const MAX_CACHE_ENTRIES: u64 = 100_000;
const CACHE_TTL: Duration = Duration::from_secs(3600);
/// Anyone can make up a token or a ticket, and each costs a request to every machine.
const MAX_SECRET_LOOKUPS: usize = 16;
/// Each export from the archive takes a thread.
const MAX_EXPORTS: usize = 32;
const LOOKUP_QUEUE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(crate) struct Identity {
    pub caller: Caller,
    /// The machine that made the token, and that alone takes it.
    pub machine: Option<String>,
}

impl Identity {
    pub fn new(name: String, features: Vec<Feature>, machine: String) -> Self {
        let machine = Some(machine).filter(|_| !OWN_NAMES.contains(&name.as_str()));
        Self { caller: Caller::named(&name, features), machine }
    }
}

pub(crate) struct State {
    pub config: Config,
    pub fleet: Arc<Fleet>,
    /// The tokens that machines have vouched for, by their hashes.
    pub identities: Cache<Hash, Identity>,
    /// The name of the machine that has a session, job, recording, approval, lease or key, by the id's hash.
    pub owners: Cache<Hash, String>,
    /// The newest snapshot seen of each name, and the machine that had it.
    pub newest_snapshots: Cache<String, (String, Snapshot)>,
    /// Is cancelled by a signal to stop.
    pub stopping: CancellationToken,
    secret_lookups: Semaphore,
    exports: Arc<Semaphore>,
}

impl State {
    pub async fn start(config: Config) -> Self {
        Self {
            fleet: Fleet::watch(&config).await,
            config,
            identities: cache(),
            owners: cache(),
            newest_snapshots: cache(),
            stopping: CancellationToken::new(),
            exports: Arc::new(Semaphore::new(MAX_EXPORTS)),
            secret_lookups: Semaphore::new(MAX_SECRET_LOOKUPS),
        }
    }

    /// Only for the tokens of the settings. Any other is one machine's, and no gateway can tell whether it still holds.
    pub fn archive_for(&self, identity: &Identity) -> Option<&Arc<Archive>> {
        self.config.archive.as_ref().filter(|_| identity.machine.is_none())
    }

    pub fn export_permit(&self) -> Result<OwnedSemaphorePermit> {
        let full = |_| {
            Code::Busy
                .error(format!("The gateway is making {MAX_EXPORTS} exports, which is its cap."))
                .remedy("Try again when one of them has finished.")
        };
        self.exports.clone().try_acquire_owned().map_err(full)
    }

    /// The machine of a name that came from a cache, and may have gone since.
    pub fn cached_machine(&self, name: &str) -> Result<Arc<Machine>> {
        self.fleet.find(name).ok_or_else(|| unreachable(name, "it is gone").also("Nothing was sent to it."))
    }

    /// An error if that machine is gone. Callers search before they report it, since a machine that was made anew may
    /// have the data under another name.
    pub fn cached_owner(&self, id_hash: &Hash) -> Result<Option<Arc<Machine>>> {
        self.owners.get(id_hash).map(|name| self.cached_machine(&name)).transpose()
    }

    pub fn note_snapshot(&self, holder: &Machine, newest: Snapshot) {
        self.newest_snapshots.insert(newest.name.clone(), (holder.name(), newest));
    }

    /// Waits for a turn to ask the machines about an unknown token or ticket.
    pub async fn secret_lookup_permit(&self) -> Result<SemaphorePermit<'_>> {
        let permit = timeout(LOOKUP_QUEUE_TIMEOUT, self.secret_lookups.acquire()).await.ok().and_then(Result::ok);
        permit.ok_or_else(|| Code::Busy.error("The gateway is looking up too many unknown tokens."))
    }
}

fn cache<K, V>() -> Cache<K, V>
where
    K: Eq + std::hash::Hash + Send + Sync + 'static,
    V: Clone + Send + Sync + 'static,
{
    // The default policy can turn away a new entry, and a new session's is the one that is needed next.
    Cache::builder()
        .eviction_policy(EvictionPolicy::lru())
        .max_capacity(MAX_CACHE_ENTRIES)
        .time_to_live(CACHE_TTL)
        .build()
}

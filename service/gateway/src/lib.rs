//! One address in front of many machines. It keeps only caches, so any number of gateways can serve the same machines.

mod broadcast;
mod call;
mod checks;
mod events;
mod fleet;
mod forward;
mod identity;
mod leases;
mod lists;
mod machine;
mod mcp;
mod overview;
mod recent;
mod roster;
mod routing;
mod search;
mod snapshots;
mod unnamed;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::HeaderValue;
use http::tokens::{Hash, Tokens};
use model::KeyDenylist;
use protocol::cluster::Snapshot;
use tokio::sync::Semaphore;
use tokio_util::task::TaskTracker;

use crate::fleet::Fleet;
pub use crate::fleet::Source;
use crate::identity::Identity;
use crate::recent::Recent;

/// Anyone can make up a token or a ticket, and each costs a question to every machine.
const MOST_SEARCHES_FOR_STRANGERS: usize = 16;

pub struct Config {
    pub sources: Vec<Source>,
    pub poll: Duration,
    /// How long a machine may be silent before its calls are failed.
    pub lost_after: Duration,
    /// A token with `machine.lease`, to ask machines how they are.
    pub watching_token: HeaderValue,
    /// To copy snapshots between machines.
    pub admin_token: Option<HeaderValue>,
    pub tokens: Tokens,
    pub denylist: Arc<KeyDenylist>,
    pub max_body_bytes: u64,
    pub pages: http::pages::Config,
}

pub struct Gateway {
    config: Config,
    fleet: Arc<Fleet>,
    /// The tokens that machines have vouched for.
    identities: Recent<Hash, Identity>,
    /// The name of the machine that has a session, job, recording, approval, lease or key, by the id's hash.
    places: Recent<Hash, String>,
    /// The newest snapshot of each name that it has seen, and the machine that had it.
    newest_snapshots: Recent<String, (String, Snapshot)>,
    strangers: Semaphore,
    calls: TaskTracker,
}

impl Gateway {
    /// Returns once each machine has been asked how it is.
    pub async fn start(config: Config) -> Arc<Self> {
        Arc::new(Self {
            fleet: Fleet::watch(&config).await,
            config,
            identities: Recent::default(),
            places: Recent::default(),
            newest_snapshots: Recent::default(),
            strangers: Semaphore::new(MOST_SEARCHES_FOR_STRANGERS),
            calls: TaskTracker::new(),
        })
    }

    pub fn router(self: &Arc<Self>) -> Router {
        let gateway = self.clone();
        http::routing::routed(move |route, request| gateway.clone().answer(route, request))
    }

    /// Waits for the calls that are under way, but not for event streams or WebSockets.
    pub async fn drain(&self) {
        self.calls.close();
        self.calls.wait().await;
    }
}

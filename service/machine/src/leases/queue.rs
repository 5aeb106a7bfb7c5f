//! Whose turn it is to lease this machine, among those who wait here and at gateways.

use std::collections::HashMap;
use std::time::Duration;

use http::waiting::Waiting;
use model::{Code, Result};
use parking_lot::Mutex;
use tokio::sync::{MutexGuard, Semaphore, SemaphorePermit};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

/// Each holds a connection, and perhaps a snapshot's file.
const MAX_WAITING: usize = 400;
const MAX_GATEWAYS: usize = 100;
/// What a gateway's poll said holds for this long, so that one that has died blocks nobody.
const REPORT_LIFE: Duration = Duration::from_secs(3);
/// Reports take time to arrive. Without a margin, two gateways could each seem to be behind the other.
const MARGIN: Duration = Duration::from_millis(250);

/// Where a request for a lease comes from.
pub struct Asker {
    /// If it waits at a gateway, and so not here.
    pub at_gateway: Option<Waiting>,
    /// Is cancelled when its client has gone.
    pub has_left: CancellationToken,
    /// Whether it has an idempotency key, by which a client that has gone can still get its answer.
    pub is_keyed: bool,
}

pub(super) struct Queue {
    places: Semaphore,
    /// Tokio's lock is given in order of arrival.
    front: tokio::sync::Mutex<()>,
    /// By the gateway: how long its oldest request had waited, and when it said so.
    reports: Mutex<HashMap<String, (Duration, Instant)>>,
}

impl Queue {
    pub fn new() -> Self {
        Self { places: Semaphore::new(MAX_WAITING), front: tokio::sync::Mutex::default(), reports: Mutex::default() }
    }

    pub fn waiting(&self) -> usize {
        MAX_WAITING - self.places.available_permits()
    }

    pub fn join(&self) -> Result<SemaphorePermit<'_>> {
        let full = |_| {
            Code::Busy
                .error(format!("{MAX_WAITING} requests are already waiting for this machine, which is the cap."))
                .remedy("Try again later, or use another machine.")
        };
        self.places.try_acquire().map_err(full)
    }

    pub async fn reach_the_front(&self) -> MutexGuard<'_, ()> {
        self.front.lock().await
    }

    /// Replaces what that gateway said before.
    pub fn note_report(&self, Waiting { gateway, waited }: Waiting) {
        let mut reports = self.reports.lock();
        reports.retain(|name, (_, said_at)| *name != gateway && said_at.elapsed() < REPORT_LIFE);
        if let Some(waited) = waited.filter(|_| reports.len() < MAX_GATEWAYS) {
            reports.insert(gateway, (waited, Instant::now()));
        }
    }

    /// Whether a request at a gateway, other than `own`, has waited for longer than `waited`.
    pub fn has_older_elsewhere(&self, own: Option<&str>, waited: Duration) -> bool {
        self.reports.lock().iter().any(|(gateway, (theirs, said_at))| {
            let age = said_at.elapsed();
            Some(gateway.as_str()) != own && age < REPORT_LIFE && *theirs + age > waited + MARGIN
        })
    }
}

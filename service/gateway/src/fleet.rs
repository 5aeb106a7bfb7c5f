//! Finding the machines, and polling them.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use axum::http::HeaderValue;
use futures::future::join_all;
use futures::stream::{self, BoxStream, FuturesUnordered, StreamExt};
use model::text::quote;
use model::{Code, Error, Result};
use parking_lot::{Mutex, RwLock};
use protocol::cluster::{Labels, NewLease};
use tokio::net::lookup_host;
use tokio::time::{sleep, timeout};

use crate::config::{Config, Source};
use crate::machine::{Machine, Status};
use crate::queue::{Queue, Vacancy};
use crate::roster::{Listed, Roster};

const LOOKUP_TIMEOUT: Duration = Duration::from_secs(5);
/// How many machines are asked again before a caller is told that none is free.
const MAX_RECHECKS: usize = 16;
const MAX_KNOWN_LABELS: usize = 1000;
const CHECK_MACHINES: &str = "Try again when /v1/machines shows one as ok. Check that the machines are running.";

pub(crate) struct Fleet {
    pub queue: Arc<Queue>,
    /// Those of every machine that has answered, so that a request can wait for one that is being replaced.
    known_labels: Mutex<BTreeSet<Labels>>,
    machines: RwLock<BTreeMap<SocketAddr, Arc<Machine>>>,
    /// The addresses at the gateway's start.
    first_addresses: OnceLock<BTreeSet<SocketAddr>>,
    roster: Mutex<Roster>,
    sources: Vec<Source>,
    token: HeaderValue,
    poll: Duration,
    lost_after: Duration,
}

impl Fleet {
    pub async fn watch(config: &Config) -> Arc<Self> {
        let fleet = Arc::new(Self {
            queue: Arc::new(Queue::new()),
            known_labels: Mutex::default(),
            machines: RwLock::default(),
            first_addresses: OnceLock::new(),
            roster: Mutex::default(),
            sources: config.sources.clone(),
            token: config.watching_token.clone(),
            poll: config.poll,
            lost_after: config.lost_after,
        });
        fleet.discover().await;
        if fleet.all().is_empty() {
            tracing::warn!("no name in the setting machines has an address yet");
        }
        let watched = fleet.clone();
        tokio::spawn(async move {
            loop {
                sleep(watched.poll).await;
                watched.discover().await;
            }
        });
        fleet
    }

    async fn discover(&self) {
        let lookups = self.sources.iter().map(|source| timeout(LOOKUP_TIMEOUT, lookup_host(&source.0)));
        let addresses: BTreeSet<_> = join_all(lookups).await.into_iter().flatten().flatten().flatten().collect();
        self.first_addresses.get_or_init(|| addresses.clone());
        let mut found = Vec::new();
        {
            let mut machines = self.machines.write();
            // One that still answers stays, so a failure of DNS fails no call.
            machines.retain(|address, machine| addresses.contains(address) || !machine.is_lost());
            for address in addresses {
                machines.entry(address).or_insert_with(|| {
                    let machine =
                        Arc::new(Machine::new(address, self.token.clone(), self.lost_after, self.queue.clone()));
                    found.push(machine.clone());
                    machine
                });
            }
        }
        join_all(found.iter().map(|machine| machine.probe())).await;
        self.update_roster();
        self.note_labels();
        for machine in found {
            let machine = Arc::downgrade(&machine);
            let poll = self.poll;
            tokio::spawn(async move {
                loop {
                    sleep(poll).await;
                    let Some(machine) = machine.upgrade() else { break };
                    machine.probe().await;
                }
            });
        }
    }

    fn update_roster(&self) {
        let listed = self.all().into_iter().filter(|machine| machine.status(Status::has_name)).map(|machine| Listed {
            name: machine.name(),
            answers: machine.status(Status::answers),
            is_original: self.is_original(&machine),
        });
        self.roster.lock().update(&listed.collect::<Vec<_>>(), Instant::now());
    }

    fn note_labels(&self) {
        let mut known = self.known_labels.lock();
        if known.len() >= MAX_KNOWN_LABELS {
            known.clear();
        }
        let labels_of = |status: &Status| status.has_name().then(|| status.info.labels.clone());
        known.extend(self.machines.read().values().filter_map(|machine| machine.status(labels_of)));
    }

    /// Refuses labels that no machine has had, since a wait for those would most likely be for a typing mistake.
    pub fn check_labels(&self, wanted: &NewLease) -> Result<()> {
        if wanted.labels.as_ref().is_none_or(Labels::is_empty) {
            return Ok(());
        }
        self.note_labels();
        let is_any_unknown = self.machines.read().values().any(|machine| !machine.status(Status::has_name));
        let known = self.known_labels.lock();
        if is_any_unknown || known.is_empty() || known.iter().any(|labels| wanted.accepts(labels)) {
            return Ok(());
        }
        Err(wanted.no_such_labels(&*known))
    }

    /// How many have left DNS, with none in their place so far.
    pub fn departed(&self) -> usize {
        self.roster.lock().missing()
    }

    fn is_original(&self, machine: &Machine) -> bool {
        self.first_addresses.get().is_some_and(|addresses| addresses.contains(&machine.address))
    }

    /// The first name that has answered, even if its machine has since gone and none has replaced it.
    pub fn first_known_name(&self) -> Option<String> {
        self.roster.lock().first()
    }

    /// Whether it was there before this gateway started, and has never said its name. It may then be the first by name,
    /// and other gateways may be sending it the calls that name no machine.
    pub fn may_be_the_first(&self, machine: &Machine) -> bool {
        !machine.status(Status::has_name) && self.is_original(machine)
    }

    /// By name. A name at several addresses is one machine, reached at the first that answers.
    pub fn all(&self) -> Vec<Arc<Machine>> {
        let keyed = |machine: &Arc<Machine>| (machine.name().to_ascii_lowercase(), machine.is_lost(), machine.clone());
        let mut machines: Vec<_> = self.machines.read().values().map(keyed).collect();
        machines.sort_by(|a, b| (&a.0, a.1).cmp(&(&b.0, b.1)));
        machines.dedup_by(|a, b| a.0 == b.0);
        machines.into_iter().map(|(.., machine)| machine).collect()
    }

    pub fn is_all_lost(&self) -> bool {
        self.machines.read().values().all(|machine| machine.is_lost())
    }

    pub fn does_any_answer(&self) -> bool {
        self.machines.read().values().any(|machine| machine.status(Status::answers))
    }

    pub fn vacancies(&self) -> Vec<Vacancy> {
        self.all().iter().filter_map(|machine| machine.vacancy()).collect()
    }

    pub fn find(&self, name: &str) -> Option<Arc<Machine>> {
        let machines = self.machines.read();
        let named = machines.values().filter(|machine| machine.status(|it| it.info.name.eq_ignore_ascii_case(name)));
        named.min_by_key(|machine| machine.is_lost()).cloned()
    }

    pub fn named(&self, name: &str) -> Result<Arc<Machine>> {
        self.find(name).ok_or_else(|| {
            Code::UnknownMachine
                .error(format!("There is no machine {} behind this gateway.", quote(name)))
                .remedy("Use a name that /v1/machines lists, or name none.")
        })
    }

    /// Those of `machines` that say, when asked now, that they fit. What a poll said may be out of date, since other
    /// gateways lease and release too: the ones that fitted then come first and in order, and then a few others.
    pub fn fitting(machines: Vec<Arc<Machine>>, fits: fn(&Status) -> bool) -> BoxStream<'static, Arc<Machine>> {
        let (likely, mut others): (Vec<_>, Vec<_>) = machines.into_iter().partition(|machine| machine.status(fits));
        others.retain(|machine| machine.status(Status::answers));
        others.sort_by_cached_key(|machine| machine.status(|status| status.asked_at));
        let confirm = move |machine: Arc<Machine>| async move { fits(&machine.confirm().await).then_some(machine) };
        let probe = move |machine: Arc<Machine>| async move { fits(&machine.probe().await).then_some(machine) };
        let others: FuturesUnordered<_> = others.into_iter().take(MAX_RECHECKS).map(probe).collect();
        stream::iter(likely).then(confirm).chain(others).filter_map(std::future::ready).boxed()
    }

    pub fn none_free(&self, wanted: &NewLease) -> Error {
        let would_do = |status: &Status| status.answers() && wanted.accepts(&status.info.labels);
        let answering = self.all().iter().filter(|it| it.status(would_do)).count();
        let which = if wanted.labels.is_some() { " with those labels" } else { "" };
        if answering == 0 {
            return Code::Unavailable
                .error(format!("No machine{which} answers the gateway."))
                .remedy(CHECK_MACHINES)
                .detail("component", "machines");
        }
        let message = format!(
            "No machine{which} is free: all {answering} that answer are leased, in use, starting or being reset."
        );
        Code::Busy.error(message).remedy("Wait for one with waitMs, or try again later.").detail("machines", answering)
    }
}

pub(crate) fn none_answers() -> Error {
    Code::Unavailable.error("No machine answers the gateway.").remedy(CHECK_MACHINES).detail("component", "machines")
}

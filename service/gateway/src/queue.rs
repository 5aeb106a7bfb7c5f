//! The requests for a lease that are at this gateway, in order of arrival. A request gets a machine only if that leaves
//! one for each earlier request that waits and could use it.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;

use http::tokens::Hash;
use http::waiting::Waiting;
use model::{Code, Result, random_id};
use parking_lot::Mutex;
use protocol::cluster::{Labels, NewLease};
use tokio::sync::Notify;
use tokio::time::Instant;

const MAX_REQUESTS: usize = 10_000;

pub(crate) struct Queue {
    /// Tells this gateway from the others.
    id: String,
    /// By a number that grows with each arrival.
    requests: Mutex<BTreeMap<u64, Request>>,
}

/// A machine that may be free.
pub(crate) struct Vacancy {
    pub address: SocketAddr,
    pub labels: Labels,
}

struct Request {
    wanted: NewLease,
    key: Option<Hash>,
    arrival: Instant,
    /// The machine that it is being offered to.
    claim: Option<SocketAddr>,
    wake: Arc<Notify>,
}

/// A request leaves the queue when this is dropped.
pub(crate) struct Place<'a> {
    queue: &'a Queue,
    number: u64,
    arrival: Instant,
    wake: Arc<Notify>,
}

impl Request {
    fn is_waiting(&self) -> bool {
        self.claim.is_none() && self.wanted.wait_ms.is_some_and(|ms| ms > 0)
    }

    fn waits_for(&self, labels: &Labels) -> bool {
        self.is_waiting() && self.wanted.accepts(labels)
    }
}

impl Queue {
    pub fn new() -> Self {
        Self { id: random_id("g_"), requests: Mutex::default() }
    }

    pub fn join(&self, wanted: &NewLease, key: Option<Hash>) -> Result<Place<'_>> {
        let mut requests = self.requests.lock();
        if requests.len() >= MAX_REQUESTS {
            return Err(Code::Busy
                .error(format!("{MAX_REQUESTS} requests are already waiting for a lease, which is the cap."))
                .remedy("Try again later, or add machines."));
        }
        let number = requests.last_key_value().map_or(0, |(last, _)| last + 1);
        let place = Place { queue: self, number, arrival: Instant::now(), wake: Arc::default() };
        let wanted = NewLease { wait_ms: wanted.wait_ms, labels: wanted.labels.clone(), ..NewLease::default() };
        requests.insert(number, Request { wanted, key, arrival: place.arrival, claim: None, wake: place.wake.clone() });
        Ok(place)
    }

    /// How many have no machine in sight.
    pub fn waiting(&self) -> usize {
        self.requests.lock().values().filter(|request| request.is_waiting()).count()
    }

    /// For a poll of a machine with `labels`.
    pub fn report_for(&self, labels: &Labels) -> Waiting {
        let oldest = self.requests.lock().values().find(|request| request.waits_for(labels)).map(|it| it.arrival);
        Waiting { gateway: self.id.clone(), waited: oldest.map(|arrival| arrival.elapsed()) }
    }

    /// Wakes the request that is next for each of `vacancies`.
    pub fn announce(&self, vacancies: &[Vacancy]) {
        let requests = self.requests.lock();
        for vacancy in unclaimed(&requests, vacancies) {
            if let Some(next) = requests.values().find(|request| request.waits_for(&vacancy.labels)) {
                next.wake.notify_one();
            }
        }
    }
}

fn unclaimed<'a>(requests: &BTreeMap<u64, Request>, vacancies: &'a [Vacancy]) -> Vec<&'a Vacancy> {
    let claimed: Vec<_> = requests.values().filter_map(|request| request.claim).collect();
    vacancies.iter().filter(|vacancy| !claimed.contains(&vacancy.address)).collect()
}

impl Place<'_> {
    /// Whether this request may be offered to `machine`. If so, no other is until `give_up_claim`.
    pub fn claim(&self, machine: &Vacancy, vacancies: &[Vacancy]) -> bool {
        let mut requests = self.queue.requests.lock();
        let key = requests[&self.number].key;
        if let Some(claimant) = requests.values().find(|request| request.claim == Some(machine.address)) {
            // A repeat must follow its first request, or each would get a lease.
            return key.is_some() && claimant.key == key;
        }
        let mut spare = unclaimed(&requests, vacancies);
        spare.retain(|vacancy| vacancy.address != machine.address);
        for (_, earlier) in requests.range(..self.number).filter(|(_, request)| request.is_waiting()) {
            match spare.iter().position(|vacancy| earlier.wanted.accepts(&vacancy.labels)) {
                Some(at) => _ = spare.swap_remove(at),
                None if earlier.wanted.accepts(&machine.labels) => return false,
                None => {}
            }
        }
        requests.entry(self.number).and_modify(|request| request.claim = Some(machine.address));
        drop(requests);
        self.queue.announce(vacancies);
        true
    }

    pub fn give_up_claim(&self) {
        self.queue.requests.lock().entry(self.number).and_modify(|request| request.claim = None);
    }

    /// For the machine that it is offered to.
    pub fn report(&self) -> Waiting {
        Waiting { gateway: self.queue.id.clone(), waited: Some(self.arrival.elapsed()) }
    }

    /// Resolves when a machine may be free for it.
    pub async fn called(&self) {
        self.wake.notified().await;
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.queue.requests.lock().remove(&self.number);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(kind: u8) -> Labels {
        [("kind".into(), kind.to_string())].into()
    }

    #[test]
    fn no_request_takes_the_machine_that_an_earlier_one_waits_for() {
        let mut rng = fastrand::Rng::with_seed(20);
        for _ in 0..500 {
            let queue = Queue::new();
            let vacancy = |port| Vacancy { address: ([127, 0, 0, 1], port).into(), labels: labels(port as u8 % 2) };
            let vacancies: Vec<_> = (0..rng.u16(1..6)).map(vacancy).collect();
            let kinds: Vec<_> = (0..rng.usize(1..9)).map(|_| rng.u8(0..2)).collect();
            let wanted = |kind| NewLease { wait_ms: Some(1), labels: Some(labels(kind)), ..NewLease::default() };
            let places: Vec<_> = kinds.iter().map(|kind| queue.join(&wanted(*kind), None).unwrap()).collect();

            let mut order: Vec<_> = (0..kinds.len()).collect();
            rng.shuffle(&mut order);
            let of_kind = |kind| vacancies.iter().filter(move |it| it.labels == labels(kind));
            order.retain(|at| of_kind(kinds[*at]).any(|machine| places[*at].claim(machine, &vacancies)));
            order.sort();

            let rank = |at: usize| kinds[..at].iter().filter(|kind| **kind == kinds[at]).count();
            let first_come: Vec<_> = (0..kinds.len()).filter(|at| rank(*at) < of_kind(kinds[*at]).count()).collect();
            assert_eq!(order, first_come);
            assert_eq!(queue.waiting(), kinds.len() - first_come.len());
        }
    }
}

//! Workers that are kept between jobs, since a new one has to load some 150 libraries.

use model::Result;
use parking_lot::Mutex;
use worker::Worker;

const MAX_IDLE_WORKERS: usize = 2;

static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

pub(crate) fn take() -> Result<Worker> {
    let mut idle = IDLE.lock();
    idle.retain(Worker::is_alive);
    let kept = idle.pop();
    drop(idle);
    kept.map_or_else(Worker::start, Ok)
}

/// For a worker whose job is over.
pub(crate) fn put_back(worker: Worker) {
    let mut idle = IDLE.lock();
    if worker.is_alive() && idle.len() < MAX_IDLE_WORKERS {
        idle.push(worker);
    }
}

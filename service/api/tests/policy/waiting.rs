//! Waiting for a condition.

use std::thread::sleep;
use std::time::{Duration, Instant};

/// What a test gives to something that must happen. Only a failure uses it up, so it allows for a stalled machine.
pub const PATIENCE: Duration = Duration::from_secs(45);
const RECHECK: Duration = Duration::from_millis(5);

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    eventually_some(|| holds().then_some(()));
}

/// The first value that `read` gives.
#[track_caller]
pub fn eventually_some<T>(mut read: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let is_last = Instant::now() > deadline;
        if let Some(value) = read() {
            return value;
        }
        assert!(!is_last, "it did not happen in {PATIENCE:?}");
        sleep(RECHECK);
    }
}

//! A cap on how many of something each token has at once.

use std::collections::HashMap;
use std::sync::Arc;

use model::{Code, Result};
use parking_lot::Mutex;

pub struct Quota {
    what: &'static str,
    limit: u64,
    in_use: Arc<Mutex<HashMap<String, u64>>>,
}

pub struct Permit {
    token: String,
    in_use: Arc<Mutex<HashMap<String, u64>>>,
}

impl Quota {
    pub fn new(what: &'static str, limit: u64) -> Self {
        Self { what, limit, in_use: Arc::default() }
    }

    pub fn total(&self) -> u64 {
        self.in_use.lock().values().sum()
    }

    pub fn take(&self, token: &str) -> Result<Permit> {
        let mut in_use = self.in_use.lock();
        let count = in_use.entry(token.into()).or_default();
        if *count >= self.limit {
            let message = format!("This token already has {} {}, which is its cap.", self.limit, self.what);
            return Err(Code::Busy.error(message).detail("limit", self.limit));
        }
        *count += 1;
        Ok(Permit { token: token.into(), in_use: self.in_use.clone() })
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut in_use = self.in_use.lock();
        if *in_use.entry(self.token.clone()).and_modify(|count| *count -= 1).or_default() == 0 {
            in_use.remove(&self.token);
        }
    }
}

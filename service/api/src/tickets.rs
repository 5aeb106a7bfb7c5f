//! Short-lived secrets that open one thing, for links. They live in memory only.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use http::tokens::{Bearer, Hash, hash, new_secret};
use jiff::Timestamp;
use machine::VideoFile;
use model::{Code, Result};
use parking_lot::Mutex;
use protocol::live::LiveMode;

const MAX_TICKETS_OF_ONE_TOKEN: usize = 1000;
/// Each holds a copy of a video on the disk. A further one pushes out the oldest.
const MAX_COPIES_OF_ONE_TOKEN: usize = 8;

#[derive(Clone)]
pub(crate) enum Opens {
    Live(LiveMode),
    Recording { name: String, file: Arc<VideoFile> },
}

struct Issued {
    bearer: Bearer,
    opens: Opens,
    at: Timestamp,
}

#[derive(Default)]
pub(crate) struct Tickets(Arc<Mutex<HashMap<Hash, Issued>>>);

impl Tickets {
    /// Returns the ticket, and when it expires.
    pub fn issue(&self, bearer: &Bearer, opens: Opens, ttl: Duration) -> Result<(String, Timestamp)> {
        let mut issued = self.0.lock();
        let own = || issued.iter().filter(|(_, ticket)| ticket.bearer.caller.id == bearer.caller.id);
        if own().count() >= MAX_TICKETS_OF_ONE_TOKEN {
            return Err(Code::Busy
                .error(format!("This token already has {MAX_TICKETS_OF_ONE_TOKEN} tickets, which is its cap."))
                .remedy("Wait until some of them expire, then try again."));
        }
        let copies = || own().filter(|(_, ticket)| ticket.opens.holds_a_copy());
        let oldest = copies().min_by_key(|(_, ticket)| ticket.at).map(|(key, _)| *key);
        if let Some(oldest) = oldest.filter(|_| opens.holds_a_copy() && copies().count() >= MAX_COPIES_OF_ONE_TOKEN) {
            issued.remove(&oldest);
        }
        let secret = new_secret();
        let at = Timestamp::now();
        let key = hash(secret.as_bytes());
        issued.insert(key, Issued { bearer: bearer.clone(), opens, at });
        let all = self.0.clone();
        tokio::spawn(async move {
            tokio::time::sleep(ttl).await;
            all.lock().remove(&key);
        });
        Ok((secret, at + ttl))
    }

    pub fn redeem(&self, secret: &str) -> Result<(Bearer, Opens)> {
        let issued = self.0.lock();
        let ticket = issued.get(&hash(secret.as_bytes())).filter(|ticket| !ticket.bearer.revoked.is_cancelled());
        ticket.map(|ticket| (ticket.bearer.clone(), ticket.opens.clone())).ok_or_else(not_valid)
    }
}

impl Opens {
    fn holds_a_copy(&self) -> bool {
        matches!(self, Self::Recording { file, .. } if matches!(**file, VideoFile::Copy(_)))
    }
}

pub(crate) fn not_valid() -> model::Error {
    Code::Unauthorized.error("The ticket has expired, or is for another resource.").remedy("Ask for a new ticket.")
}

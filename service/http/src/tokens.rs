//! Who a request is from. Only hashes are kept, which also makes comparing them safe from timing.

use std::collections::{HashMap, VecDeque};

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use jiff::Timestamp;
use model::text::quote;
use model::{Code, Error, Result};
use parking_lot::{Mutex, RwLock};
use protocol::{Caller, Feature};
use sha2::{Digest, Sha256};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

/// The names that the service gives its own tokens, which no other may take.
pub const OWN_NAMES: [&str; 5] = ["admin", "drive", "read", "lease", "desk"];

const MAX_EXPIRED_LEASE_TOKENS: usize = 2000;

pub type Hash = [u8; 32];
pub type Expiry = watch::Receiver<Option<Timestamp>>;

#[derive(Clone)]
pub struct Bearer {
    pub caller: Caller,
    /// Ends its calls and streams.
    pub revoked: CancellationToken,
    expires: watch::Sender<Option<Timestamp>>,
}

#[derive(Default)]
pub struct Tokens {
    current: RwLock<HashMap<Hash, Bearer>>,
    /// The tokens of the latest leases that ran out, so that their holders learn why. Oldest first.
    expired_leases: Mutex<VecDeque<(Hash, Caller)>>,
}

impl Bearer {
    fn has_expired(&self) -> bool {
        self.expires.borrow().is_some_and(|expires| expires <= Timestamp::now())
    }

    /// For a call that the token's end has cut short.
    pub fn refusal(&self) -> Error {
        match &self.caller.lease {
            Some(lease) if self.has_expired() => lease_expired(&lease.id),
            _ => Code::Unauthorized.error("The token was revoked, or expired, during the call."),
        }
    }
}

pub fn lease_expired(id: &str) -> Error {
    Code::LeaseExpired.error(format!("The lease {id} has expired.")).detail("lease", id)
}

pub fn hash(secret: &[u8]) -> Hash {
    Sha256::digest(secret).into()
}

/// For a token or a ticket. The journal masks whatever has this form.
pub fn new_secret() -> String {
    let mut bytes = [0; 20];
    getrandom::fill(&mut bytes).expect("the kernel gives random bytes");
    format!("dh_{}", hex::encode(bytes))
}

/// Our own header comes first, because a router in between may use `Authorization` for itself.
pub fn secret_in(headers: &HeaderMap) -> Option<&[u8]> {
    let bearer = headers.get(AUTHORIZATION).and_then(|value| {
        let (scheme, secret) = value.as_bytes().split_at_checked("bearer ".len())?;
        scheme.eq_ignore_ascii_case(b"bearer ").then_some(secret)
    });
    headers.get("x-deskhand-token").map(|value| value.as_bytes()).or(bearer).map(<[u8]>::trim_ascii)
}

impl Tokens {
    /// A token of the settings. False if another already has this secret.
    pub fn add(&mut self, name: &str, secret: &str, feature: Feature) -> bool {
        let caller = Caller::named(name, vec![feature]);
        let bearer = Bearer { caller, revoked: CancellationToken::new(), expires: watch::Sender::default() };
        self.current.get_mut().insert(hash(secret.as_bytes()), bearer).is_none()
    }

    /// Returns a channel with the token's expiry, which closes when the token is revoked.
    pub fn insert(&self, sha256: Hash, caller: Caller, expires: Option<Timestamp>) -> Result<Expiry> {
        let mut known = self.current.write();
        let (expires, expiry) = watch::channel(expires);
        if OWN_NAMES.contains(&caller.name.as_str()) || known.values().any(|other| other.caller.name == caller.name) {
            return Err(Code::Conflict
                .error(format!("The name {} is taken.", quote(&caller.name)))
                .remedy("Choose another name, or revoke the token that has it."));
        }
        known.insert(sha256, Bearer { caller, revoked: CancellationToken::new(), expires });
        Ok(expiry)
    }

    pub fn remove(&self, id: &str) {
        for (sha256, bearer) in self.current.write().extract_if(|_, bearer| bearer.caller.id == id) {
            bearer.revoked.cancel();
            if bearer.caller.lease.is_some() && bearer.has_expired() {
                let mut expired = self.expired_leases.lock();
                if expired.len() == MAX_EXPIRED_LEASE_TOKENS {
                    expired.pop_front();
                }
                expired.push_back((sha256, bearer.caller));
            }
        }
    }

    /// The id of the token that took the lease `id`, if that has lately expired.
    pub fn maker_of_expired_lease(&self, id: &str) -> Option<String> {
        let expired = self.expired_leases.lock();
        expired.iter().find(|(_, caller)| caller.id == id)?.1.lease.as_ref().map(|lease| lease.maker.clone())
    }

    /// With a lease's id, for both of its tokens.
    pub fn set_expiry(&self, id: &str, expires: Option<Timestamp>) {
        for bearer in self.current.read().values().filter(|bearer| bearer.caller.account() == id) {
            bearer.expires.send_replace(expires);
        }
    }

    pub fn count(&self) -> usize {
        self.current.read().len()
    }

    pub fn caller(&self, headers: &HeaderMap) -> Result<Caller> {
        self.identify(headers).map(|bearer| bearer.caller)
    }

    pub fn identify(&self, headers: &HeaderMap) -> Result<Bearer> {
        let secret = secret_in(headers).ok_or_else(|| Code::Unauthorized.error("The request has no token."))?;
        let sha256 = hash(secret);
        let bearer = self.current.read().get(&sha256).cloned();
        let expired = match bearer {
            Some(bearer) if !bearer.has_expired() => return Ok(bearer),
            Some(bearer) => Some(bearer.caller),
            None => self.expired_leases.lock().iter().find(|(known, _)| *known == sha256).map(|(_, it)| it.clone()),
        };
        Err(match expired.and_then(|caller| caller.lease) {
            Some(lease) => lease_expired(&lease.id),
            None => Code::Unauthorized
                .error("The token is not valid: it is mistyped, has expired or was revoked.")
                .remedy("Tell the user. Whoever gave out the token can give another."),
        })
    }
}

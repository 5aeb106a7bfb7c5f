//! Who a request is from. Only hashes are kept, which also makes comparing them safe from timing.

use std::collections::HashMap;

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use jiff::Timestamp;
use model::text::quote;
use model::{Code, Result};
use parking_lot::RwLock;
use protocol::{Caller, Feature};
use sha2::{Digest, Sha256};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

/// The names that the service gives its own tokens, which no other may take.
pub const OWN_NAMES: [&str; 5] = ["admin", "drive", "read", "lease", "desk"];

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
pub struct Tokens(RwLock<HashMap<Hash, Bearer>>);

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
        let caller = Caller { id: name.into(), name: name.into(), features: vec![feature] };
        let bearer = Bearer { caller, revoked: CancellationToken::new(), expires: watch::Sender::default() };
        self.0.get_mut().insert(hash(secret.as_bytes()), bearer).is_none()
    }

    /// Returns a channel with the token's expiry, which closes when the token is revoked.
    pub fn insert(&self, sha256: Hash, caller: Caller, expires: Option<Timestamp>) -> Result<Expiry> {
        let mut known = self.0.write();
        let (expires, expiry) = watch::channel(expires);
        if OWN_NAMES.contains(&caller.name.as_str()) || known.values().any(|other| other.caller.name == caller.name) {
            return Err(Code::Conflict
                .error(format!("The name {} is taken.", quote(&caller.name)))
                .remedy("Choose another."));
        }
        known.insert(sha256, Bearer { caller, revoked: CancellationToken::new(), expires });
        Ok(expiry)
    }

    pub fn remove(&self, id: &str) {
        for (_, bearer) in self.0.write().extract_if(|_, bearer| bearer.caller.id == id) {
            bearer.revoked.cancel();
        }
    }

    pub fn set_expiry(&self, id: &str, expires: Option<Timestamp>) {
        for bearer in self.0.read().values().filter(|bearer| bearer.caller.id == id) {
            bearer.expires.send_replace(expires);
        }
    }

    pub fn count(&self) -> usize {
        self.0.read().len()
    }

    pub fn caller(&self, headers: &HeaderMap) -> Result<Caller> {
        self.identify(headers).map(|bearer| bearer.caller)
    }

    pub fn identify(&self, headers: &HeaderMap) -> Result<Bearer> {
        let secret = secret_in(headers).ok_or_else(|| Code::Unauthorized.error("The request has no token."))?;
        let bearer = self.0.read().get(&hash(secret)).cloned();
        let is_current = |bearer: &Bearer| bearer.expires.borrow().is_none_or(|expires| Timestamp::now() < expires);
        bearer.filter(is_current).ok_or_else(|| {
            Code::Unauthorized
                .error("The token is not valid: it is mistyped, has expired or was revoked.")
                .remedy("Tell the user. Whoever gave out the token can give another.")
        })
    }
}

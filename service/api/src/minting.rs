//! Making, listing and revoking tokens.

use std::sync::Arc;

use http::tokens::{Expiry, Hash, hash, new_secret};
use jiff::{SignedDuration, Timestamp};
use model::text::quote;
use model::{Code, Error, Result};
use protocol::Caller;
use protocol::tokens::{MadeToken, NewToken, TokenInfo, TokenList};

use crate::router::Api;

const MOST_TOKENS: usize = 10_000;

impl Api {
    pub async fn load_tokens(self: &Arc<Self>) -> Result<()> {
        for (sha256, info) in self.engine.journal.tokens().await? {
            self.accept(sha256.try_into().map_err(|_| Error::internal("A stored token is damaged."))?, &info)?;
        }
        Ok(())
    }

    pub async fn make_token(self: &Arc<Self>, NewToken { name, features, ttl_seconds }: NewToken) -> Result<MadeToken> {
        if self.tokens.count() >= MOST_TOKENS {
            return Err(Code::Busy
                .error(format!("There are {MOST_TOKENS} tokens, which is the cap."))
                .remedy("Revoke some."));
        }
        let now = Timestamp::now();
        let expires_at = ttl_seconds.map(|seconds| journal::time_text(now + SignedDuration::from_secs(seconds.into())));
        self.mint(TokenInfo {
            id: host::random_id("t_"),
            name,
            features,
            created_at: journal::time_text(now),
            expires_at,
            leased_by: None,
            snapshot_digest: None,
        })
        .await
    }

    pub async fn mint(self: &Arc<Self>, info: TokenInfo) -> Result<MadeToken> {
        let token = new_secret();
        self.accept(hash(token.as_bytes()), &info)?;
        self.engine
            .journal
            .add_token(&hash(token.as_bytes()), &info)
            .await
            .inspect_err(|_| self.tokens.remove(&info.id))?;
        Ok(MadeToken { info, token })
    }

    /// Lets it in, until it expires.
    fn accept(self: &Arc<Self>, sha256: Hash, info: &TokenInfo) -> Result<()> {
        let caller = Caller { id: info.id.clone(), name: info.name.clone(), features: info.features.clone() };
        let (api, id, expiry) = (self.clone(), info.id.clone(), self.tokens.insert(sha256, caller, expiry_of(info)?)?);
        if info.leased_by.is_some() {
            self.leases.hold(info);
        }
        tokio::spawn(async move {
            if expired(expiry).await.is_some() {
                api.revoke(&id)
                    .await
                    .inspect_err(|error| tracing::warn!(%error, "could not end an expired token"))
                    .ok();
            }
        });
        Ok(())
    }

    pub async fn change_expiry(&self, info: &TokenInfo) -> Result<()> {
        self.engine.journal.change_token(info).await?;
        self.tokens.set_expiry(&info.id, expiry_of(info)?);
        Ok(())
    }

    pub async fn list_tokens(&self) -> Result<TokenList> {
        Ok(TokenList { tokens: self.engine.journal.tokens().await?.into_iter().map(|(_, info)| info).collect() })
    }

    /// Returns its id.
    pub async fn revoke_token(self: &Arc<Self>, id_or_name: &str) -> Result<String> {
        let found = self
            .list_tokens()
            .await?
            .tokens
            .into_iter()
            .find(|token| token.id == id_or_name || token.name == id_or_name);
        let id = found
            .ok_or_else(|| Code::NotFound.error(format!("No token {} was made through the API.", quote(id_or_name))))?
            .id;
        // A client that leaves must not leave it half revoked.
        let api = self.clone();
        tokio::spawn(async move { api.revoke(&id).await.map(|()| id) }).await.map_err(Error::internal)?
    }

    async fn revoke(&self, id: &str) -> Result<()> {
        let ends_the_lease = self.leases.begin_to_end(id);
        self.tokens.remove(id);
        let forgotten = self.engine.journal.remove_token(id).await;
        self.engine.dismiss(id, if ends_the_lease { "lease ended" } else { "revoked" }).await;
        let reset = if ends_the_lease { self.reset_after_lease().await } else { Ok(()) };
        forgotten.map_err(|error| error.also("The token is refused until the next start.")).and(reset)
    }
}

fn expiry_of(info: &TokenInfo) -> Result<Option<Timestamp>> {
    info.expires_at.as_deref().map(str::parse).transpose().map_err(Error::internal)
}

/// `None` if it never expires, or is revoked first.
async fn expired(mut expiry: Expiry) -> Option<()> {
    loop {
        let left = Timestamp::now().duration_until((*expiry.borrow_and_update())?).try_into().unwrap_or_default();
        match tokio::time::timeout(left, expiry.changed()).await {
            Ok(changed) => changed.ok()?,
            Err(_) => return Some(()),
        }
    }
}

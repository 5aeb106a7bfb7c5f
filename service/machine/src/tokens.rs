//! Making, listing and revoking tokens.

use std::sync::Arc;

use engine::Services;
use http::tokens::{Expiry, Hash, hash, new_secret};
use jiff::{SignedDuration, Timestamp};
use journal::Journal;
use model::text::quote;
use model::{Code, Error, Result, random_id, time_text};
use protocol::tokens::{MadeToken, NewToken, TokenInfo, TokenList};

use crate::jobs::Jobs;
use crate::sessions::Sessions;

const MAX_TOKENS: usize = 10_000;

pub struct Tokens {
    accepted: http::tokens::Tokens,
    services: Arc<Services>,
    journal: Arc<Journal>,
    sessions: Arc<Sessions>,
    jobs: Arc<Jobs>,
}

impl Tokens {
    /// `of_the_settings` are those that are never stored.
    pub(crate) fn new(
        of_the_settings: http::tokens::Tokens,
        services: Arc<Services>,
        journal: Arc<Journal>,
        sessions: Arc<Sessions>,
        jobs: Arc<Jobs>,
    ) -> Arc<Self> {
        Arc::new(Self { accepted: of_the_settings, services, journal, sessions, jobs })
    }

    /// All that a request may come with.
    pub fn accepted(&self) -> &http::tokens::Tokens {
        &self.accepted
    }

    /// Accepts the stored tokens. Returns those of leases, whose expiry is left to the caller.
    pub(crate) async fn load(self: &Arc<Self>) -> Result<Vec<(TokenInfo, Expiry)>> {
        let mut leases: Vec<(TokenInfo, Expiry)> = Vec::new();
        for (sha256, info) in self.journal.tokens().await? {
            let sha256 = sha256.try_into().map_err(|_| Error::internal("A stored token is damaged."))?;
            let expiry = self.accept(sha256, &info)?;
            if info.is_lease() {
                leases.push((info, expiry));
            } else if info.agent_of.is_none() {
                self.revoke_on_expiry(info.id, expiry);
            } else if let Some((lease, _)) = leases.iter().find(|(lease, _)| info.agent_of.as_ref() == Some(&lease.id))
            {
                self.share_expiry(lease)?;
            } else {
                self.revoke(&info.id, "lease ended").await?;
            }
        }
        Ok(leases)
    }

    pub async fn create(self: &Arc<Self>, wanted: NewToken) -> Result<MadeToken> {
        if self.accepted.count() >= MAX_TOKENS {
            let error = Code::Busy.error(format!("There are {MAX_TOKENS} tokens, which is the cap."));
            return Err(error.remedy("Revoke one with DELETE /v1/tokens/{id}."));
        }
        let now = Timestamp::now();
        let info = TokenInfo {
            id: random_id("t_"),
            name: wanted.name,
            features: wanted.features,
            created_at: time_text(now),
            expires_at: wanted.ttl_seconds.map(|seconds| time_text(now + SignedDuration::from_secs(seconds.into()))),
            ..TokenInfo::default()
        };
        self.mint(info, |info, expiry| self.revoke_on_expiry(info.id.clone(), expiry)).await
    }

    /// `on_accepted` runs before the token is stored, so that it expires even if this future is dropped.
    pub(crate) async fn mint(
        &self,
        info: TokenInfo,
        on_accepted: impl FnOnce(&TokenInfo, Expiry),
    ) -> Result<MadeToken> {
        let token = new_secret();
        let sha256 = hash(token.as_bytes());
        on_accepted(&info, self.accept(sha256, &info)?);
        self.journal.add_token(&sha256, &info).await.inspect_err(|_| self.accepted.remove(&info.id))?;
        Ok(MadeToken { info, token })
    }

    fn accept(&self, sha256: Hash, info: &TokenInfo) -> Result<Expiry> {
        self.accepted.insert(sha256, info.caller(), expiry_of(info)?)
    }

    fn revoke_on_expiry(self: &Arc<Self>, id: String, expiry: Expiry) {
        let tokens = self.clone();
        tokio::spawn(on_expiry(expiry, async move { tokens.revoke(&id, "revoked").await }));
    }

    pub(crate) async fn change_expiry(&self, info: &TokenInfo) -> Result<()> {
        self.journal.change_token(info).await?;
        self.share_expiry(info)
    }

    /// Gives both tokens of a lease its expiry, which only the main one stores.
    pub(crate) fn share_expiry(&self, lease: &TokenInfo) -> Result<()> {
        self.accepted.set_expiry(&lease.id, expiry_of(lease)?);
        Ok(())
    }

    pub async fn list(&self) -> Result<TokenList> {
        Ok(TokenList { tokens: self.journal.tokens().await?.into_iter().map(|(_, info)| info).collect() })
    }

    pub(crate) async fn find(&self, id_or_name: &str) -> Result<TokenInfo> {
        let found = self.list().await?.tokens.into_iter().find(|it| it.id == id_or_name || it.name == id_or_name);
        found.ok_or_else(|| {
            Code::NotFound
                .error(format!("No token {} was made through the API.", quote(id_or_name)))
                .remedy("GET /v1/tokens lists the tokens that can be revoked.")
        })
    }

    /// Cuts its calls short, and accepts no more.
    pub(crate) fn refuse(&self, id: &str) {
        self.accepted.remove(id);
    }

    /// Also ends its commands, and its sessions with `outcome`.
    pub(crate) async fn revoke(&self, id: &str, outcome: &str) -> Result<()> {
        self.refuse(id);
        let removed = self.journal.remove_token(id).await;
        self.jobs.cancel_running(Some(id));
        self.services.forget_token(id);
        for session in self.sessions.all().iter().filter(|session| session.owner() == id) {
            self.sessions.close(session.id(), Some(outcome)).await.ok();
        }
        removed.map_err(|error| error.also("The token is refused until the next start."))
    }
}

fn expiry_of(info: &TokenInfo) -> Result<Option<Timestamp>> {
    info.expires_at.as_deref().map(str::parse).transpose().map_err(Error::internal)
}

/// Runs `end` when a token expires, unless it is revoked first.
pub(crate) async fn on_expiry(mut expiry: Expiry, end: impl Future<Output = Result<()>>) {
    loop {
        let Some(expires) = *expiry.borrow_and_update() else { return };
        let time_left = Timestamp::now().duration_until(expires).try_into().unwrap_or_default();
        match tokio::time::timeout(time_left, expiry.changed()).await {
            Ok(Ok(())) => {}
            Ok(Err(_revoked)) => return,
            Err(_expired) => break,
        }
    }
    if let Err(error) = end.await {
        tracing::warn!(%error, "could not end an expired token");
    }
}

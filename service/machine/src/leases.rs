//! This machine's lease. A lease is a token that names its holder, so it is stored, and expires, as tokens do.

use std::sync::Arc;

use engine::{Context, Services};
use host::OpenSnapshot;
use http::tokens::Expiry;
use jiff::{SignedDuration, Timestamp};
use model::text::quote;
use model::{AllowedHosts, Code, Error, Result, random_id, time_text};
use parking_lot::Mutex;
use protocol::cluster::{self, Lease, LeaseList, NewLease, Renewal};
use protocol::history::{Door, StepKind};
use protocol::people::Holder;
use protocol::tokens::TokenInfo;
use protocol::{Caller, Feature, Route};

use crate::health::Health;
use crate::platform::Platform;
use crate::resets::Resets;
use crate::sessions::{Sessions, Work};
use crate::tokens::{Tokens, on_expiry};

const DEFAULT_TTL_SECONDS: u32 = 600;
const FEATURES: [Feature; 3] = [Feature::Drive, Feature::Exec, Feature::Files];
const ID_PREFIX: &str = "l_";

pub struct Leases {
    state: Mutex<State>,
    services: Arc<Services>,
    platform: Arc<dyn Platform>,
    health: Arc<Health>,
    sessions: Arc<Sessions>,
    tokens: Arc<Tokens>,
    resets: Arc<Resets>,
}

#[derive(Clone)]
enum State {
    Free,
    /// A lease is being made or ended.
    Changing,
    Held(TokenInfo),
}

impl State {
    fn is_free(&self) -> bool {
        matches!(self, Self::Free)
    }

    fn token(&self) -> Option<&TokenInfo> {
        if let Self::Held(token) = self { Some(token) } else { None }
    }

    fn is_held_by(&self, token_id: &str) -> bool {
        self.token().is_some_and(|token| token.id == token_id)
    }
}

impl Leases {
    pub(crate) fn new(
        services: Arc<Services>,
        platform: Arc<dyn Platform>,
        health: Arc<Health>,
        sessions: Arc<Sessions>,
        tokens: Arc<Tokens>,
        resets: Arc<Resets>,
    ) -> Arc<Self> {
        Arc::new(Self { state: State::Free.into(), services, platform, health, sessions, tokens, resets })
    }

    /// Keeps a leased machine to its lease and to admins. While a call's `Work` lasts, no other token gets a lease.
    pub fn admit(&self, context: &Context, route: Route) -> Result<Option<Work>> {
        use Route::*;
        let is_about_leases = matches!(route, CreateLease | ListLeases | RenewLease | EndLease);
        let is_about_secrets = matches!(route, PutSecret | ListSecrets | DeleteSecret);
        if is_about_leases || is_about_secrets || matches!(route, ListMachines | ListSnapshots | GetOwnToken) {
            return Ok(None);
        }
        // The lock is held to the end, so that no call slips in between a lease's look at the desktop and its start.
        let state = self.state.lock();
        if !state.is_free() && !state.is_held_by(&context.caller.id) && !context.caller.has(Feature::Admin) {
            return Err(leased());
        }
        // Gateways copy snapshots, which touches no desktop.
        if matches!(route, GetSnapshot | PutSnapshot | DeleteSnapshot) {
            return Ok(None);
        }
        if route.method() != "GET" || route.is_socket() || route.step().is_some() {
            self.resets.note_possible_change();
        }
        let is_work = matches!(route, Mcp | RunReplay | CleanMachine)
            || route.step().is_some_and(|(kind, _)| kind != StepKind::Machine);
        Ok(is_work.then(|| self.sessions.begin_work(context)))
    }

    /// `is_quick` spares the X server, for a gateway that asks before a call and has a recent poll's word for the rest.
    pub async fn describe_machine(&self, is_quick: bool) -> cluster::Machine {
        let ok = if is_quick { self.health.is_running() } else { self.health.check_ready().await.is_ok() };
        let state = self.state.lock().clone();
        cluster::Machine {
            name: self.services.config.name.clone(),
            ok,
            leased: !state.is_free(),
            in_use: state.is_free() && self.check_unused(None).is_err(),
            leased_until: state.token().and_then(|token| token.expires_at.clone()),
            can_be_leased: self.check_leasable().is_ok(),
            version: env!("CARGO_PKG_VERSION").into(),
        }
    }

    /// A client that leaves doesn't cut it short.
    pub async fn create(self: &Arc<Self>, context: &Context, wanted: NewLease) -> Result<Lease> {
        self.check_leasable()?;
        let hosts = wanted.allow_hosts.map(|hosts| self.platform.check_hosts_of_lease(&hosts)).transpose()?;
        let snapshot = self.resets.open_snapshot(wanted.snapshot.as_deref()).await?;
        self.reserve_for(&context.caller)?;
        let leases = self.clone();
        let context = context.clone();
        let lease = tokio::spawn(async move {
            let lease = leases.lease_out(&context, wanted.ttl_seconds, snapshot, hosts).await;
            lease.inspect_err(|_| {
                // The desktop may have started under the list, which the next lease must not inherit.
                leases.platform.set_hosts_of_lease(None);
                leases.resets.note_possible_change();
                *leases.state.lock() = State::Free;
            })
        });
        lease.await.map_err(Error::internal)?
    }

    pub fn list(&self, caller: &Caller) -> LeaseList {
        LeaseList { leases: self.visible_to(caller).iter().map(|token| self.describe(token)).collect() }
    }

    pub async fn renew(&self, caller: &Caller, id: &str, renewal: Renewal) -> Result<Lease> {
        let token = TokenInfo { expires_at: Some(expiry_after(renewal.ttl_seconds)), ..self.find(caller, id)? };
        self.tokens.change_expiry(&token).await?;
        let mut state = self.state.lock();
        if !state.is_held_by(&token.id) {
            return Err(Code::NotFound.error("The lease has just ended."));
        }
        *state = State::Held(token.clone());
        Ok(self.describe(&token))
    }

    pub async fn end(self: &Arc<Self>, caller: &Caller, id: &str) -> Result<String> {
        self.revoke_token(&self.find(caller, id)?.id).await
    }

    /// Revokes any token that was made through the API, which ends its lease if it has one. Returns its id.
    pub async fn revoke_token(self: &Arc<Self>, id_or_name: &str) -> Result<String> {
        let id = self.tokens.find(id_or_name).await?.id;
        // In a task of its own, since a client that leaves must not leave it half revoked.
        let leases = self.clone();
        tokio::spawn(async move { leases.revoke(&id).await.map(|()| id) }).await.map_err(Error::internal)?
    }

    /// Runs `change` if `caller` made the lease that is held, which can't end meanwhile.
    pub(crate) fn while_made_by<T>(&self, caller: &Caller, change: impl FnOnce() -> Result<T>) -> Result<T> {
        let state = self.state.lock();
        if state.token().is_some_and(|token| token.leased_by.as_ref() == Some(&caller.id)) {
            return change();
        }
        let error = Code::FeatureRequired.error("This takes an admin, or the token that made this machine's lease.");
        Err(error.remedy("Make a lease first, and name its machine.").detail("feature", Feature::Admin))
    }

    /// For a lease that the service's last run made.
    pub(crate) fn resume(self: &Arc<Self>, token: &TokenInfo, expiry: Expiry) -> Result<()> {
        if let Some(hosts) = &token.allow_hosts {
            // The settings may have become narrower. What they no longer allow is left out.
            let fitting =
                hosts.iter().filter(|host| self.platform.check_hosts_of_lease(std::slice::from_ref(host)).is_ok());
            let hosts = self.platform.check_hosts_of_lease(&fitting.cloned().collect::<Vec<_>>())?;
            self.platform.set_hosts_of_lease(Some(hosts));
        }
        self.hold(token, expiry);
        Ok(())
    }

    /// Keeps the machine to `token` until that expires.
    fn hold(self: &Arc<Self>, token: &TokenInfo, expiry: Expiry) {
        *self.state.lock() = State::Held(token.clone());
        let leases = self.clone();
        let id = token.id.clone();
        tokio::spawn(on_expiry(expiry, async move { leases.revoke(&id).await }));
    }

    fn check_leasable(&self) -> Result<()> {
        self.platform.check_resettable()?;
        if self.platform.has_separate_user() {
            return Ok(());
        }
        Err(Code::Disabled.error("The desktop shares the service's user, so a lease's holder could read every token."))
    }

    /// Refuses if a person has control, or a session is at work that is not `exempt`'s own.
    fn check_unused(&self, exempt: Option<&Caller>) -> Result<()> {
        if self.services.control.holder() == Holder::Human {
            return Err(in_use("A person has control of this machine.", "Try again once they have handed it back."));
        }
        let idle_ms = self.services.config.limits.lease_idle_ms;
        let since = Timestamp::now() - SignedDuration::from_millis(idle_ms as i64);
        if self.sessions.has_any_worked_since(since, exempt) {
            let remedy = format!("Try again when it has ended, or has been idle for {} s.", idle_ms.div_ceil(1000));
            return Err(in_use("Another token's session is at work on this machine.", &remedy));
        }
        Ok(())
    }

    fn reserve_for(&self, maker: &Caller) -> Result<()> {
        let mut state = self.state.lock();
        if !state.is_free() {
            return Err(leased());
        }
        self.check_unused(Some(maker))?;
        *state = State::Changing;
        Ok(())
    }

    async fn lease_out(
        self: &Arc<Self>,
        context: &Context,
        ttl_seconds: Option<u32>,
        snapshot: Option<OpenSnapshot>,
        hosts: Option<AllowedHosts>,
    ) -> Result<Lease> {
        self.sessions.close_for_lease(&context.caller).await?;
        let snapshot_digest = snapshot.as_ref().map(|snapshot| snapshot.info.digest.clone());
        let allow_hosts = hosts.as_ref().map(AllowedHosts::names);
        self.platform.set_hosts_of_lease(hosts);
        if allow_hosts.is_some() || !self.resets.is_fresh(snapshot.as_ref()) || self.health.check_ready().await.is_err()
        {
            // After a failure there is no lease, so a retry may use its idempotency key again.
            self.resets.reset_as_step(context, snapshot).await.map_err(|error| error.detail("sent", false))?;
        }
        let id = random_id(ID_PREFIX);
        let info = TokenInfo {
            name: id.clone(),
            id,
            features: FEATURES.into(),
            created_at: time_text(Timestamp::now()),
            expires_at: Some(expiry_after(ttl_seconds)),
            leased_by: Some(context.caller.id.clone()),
            snapshot_digest,
            allow_hosts,
        };
        let made = self.tokens.mint(info, |info, expiry| self.hold(info, expiry)).await?;
        Ok(Lease { token: Some(made.token), ..self.describe(&made.info) })
    }

    async fn revoke(&self, token_id: &str) -> Result<()> {
        if !self.begin_to_end(token_id) {
            return self.tokens.revoke(token_id, "revoked").await;
        }
        let revoked = self.tokens.revoke(token_id, "lease ended").await;
        self.services.vault.delete_those_of_the_lease();
        self.platform.set_hosts_of_lease(None);
        let caller = Caller { id: "lease".into(), name: "lease".into(), features: Vec::new() };
        let context = self.sessions.default_context(caller, Door::Rest);
        let reset = self.resets.reset_as_step(&context, None).await;
        *self.state.lock() = State::Free;
        revoked.and(reset)
    }

    /// True for the one caller who gets to end this token's lease.
    fn begin_to_end(&self, token_id: &str) -> bool {
        let mut state = self.state.lock();
        let is_held = state.is_held_by(token_id);
        if is_held {
            *state = State::Changing;
        }
        is_held
    }

    /// The lease, if the caller made it, has its token or is an admin.
    fn visible_to(&self, caller: &Caller) -> Option<TokenInfo> {
        let token = self.state.lock().token()?.clone();
        let is_own = token.id == caller.id || token.leased_by.as_ref() == Some(&caller.id);
        (is_own || caller.has(Feature::Admin)).then_some(token)
    }

    fn find(&self, caller: &Caller, id: &str) -> Result<TokenInfo> {
        if !caller.id.starts_with(ID_PREFIX) {
            caller.require(Feature::Lease)?;
        }
        let not_found = || Code::NotFound.error(format!("There is no lease {}, or it has ended.", quote(id)));
        self.visible_to(caller).filter(|token| token.id == id).ok_or_else(not_found)
    }

    fn describe(&self, token: &TokenInfo) -> Lease {
        Lease {
            id: token.id.clone(),
            machine: self.services.config.name.clone(),
            expires_at: token.expires_at.clone().unwrap_or_default(),
            snapshot_digest: token.snapshot_digest.clone(),
            allow_hosts: token.allow_hosts.clone(),
            token: None,
        }
    }
}

fn expiry_after(seconds: Option<u32>) -> String {
    time_text(Timestamp::now() + SignedDuration::from_secs(seconds.unwrap_or(DEFAULT_TTL_SECONDS).into()))
}

fn leased() -> Error {
    let error = Code::Busy.error("This machine is leased.");
    error.remedy("Use the lease's token, or another machine.").detail("leased", true)
}

fn in_use(message: &str, remedy: &str) -> Error {
    Code::Busy.error(message).remedy(remedy).detail("inUse", true)
}

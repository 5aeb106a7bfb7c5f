//! This machine's lease. A lease is a token that names its holder, so it is stored, and expires, as tokens do.

mod desktop;
mod queue;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use engine::{Context, Services};
use http::tokens::{Expiry, lease_expired};
use http::waiting::Waiting;
use jiff::{SignedDuration, Timestamp};
use model::text::quote;
use model::{AllowedHosts, Code, Error, Result, random_id, time_text};
use protocol::cluster::{self, Labels, Lease, LeaseList, NewLease, Renewal, agent_name};
use protocol::history::{Door, StepKind};
use protocol::people::Holder;
use protocol::tokens::TokenInfo;
use protocol::{Caller, Feature, Route};
use tokio::sync::watch;
use tokio::time::{Instant, timeout, timeout_at};

pub(crate) use self::desktop::LeasedDesktop;
use self::desktop::Terms;
pub use self::queue::Asker;
use self::queue::Queue;
use crate::health::Health;
use crate::sessions::{Sessions, Work};
use crate::tokens::{Tokens, on_expiry};

const DEFAULT_TTL_SECONDS: u32 = 600;
const FEATURES: [Feature; 3] = [Feature::Drive, Feature::Exec, Feature::Files];
const MAX_CLEANING_WAIT: Duration = Duration::from_secs(180);
/// Nothing announces that a machine is no longer in use.
const RECHECK: Duration = Duration::from_millis(200);

pub struct Leases {
    state: watch::Sender<State>,
    is_draining: AtomicBool,
    queue: Queue,
    labels: Labels,
    desktop: LeasedDesktop,
    services: Arc<Services>,
    health: Arc<Health>,
    sessions: Arc<Sessions>,
    tokens: Arc<Tokens>,
}

#[derive(Clone)]
enum State {
    Free,
    /// A lease is being made.
    Reserved,
    Held(Box<TokenInfo>),
    /// Its tokens and sessions are being ended.
    Ending,
    /// The lease is over, and the desktop is being reset.
    Cleaning,
}

impl State {
    fn is_leased(&self) -> bool {
        matches!(self, Self::Reserved | Self::Held(_))
    }

    fn is_cleaning(&self) -> bool {
        matches!(self, Self::Ending | Self::Cleaning)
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
        labels: Labels,
        desktop: LeasedDesktop,
        services: Arc<Services>,
        health: Arc<Health>,
        sessions: Arc<Sessions>,
        tokens: Arc<Tokens>,
    ) -> Arc<Self> {
        let state = watch::Sender::new(State::Free);
        let queue = Queue::new();
        Arc::new(Self { state, is_draining: false.into(), queue, labels, desktop, services, health, sessions, tokens })
    }

    /// Keeps a leased machine to its lease and to admins, and holds a call back while the machine cleans itself. While
    /// a call's `Work` lasts, no other token gets a lease.
    pub async fn admit(&self, context: &Context, route: Route) -> Result<Option<Work>> {
        use Route::*;
        let caller = &context.caller;
        let is_about_leases = matches!(route, CreateLease | ListLeases | RenewLease | EndLease | ListMachines);
        let is_about_secrets = matches!(route, PutSecret | ListSecrets | DeleteSecret);
        let is_about_own_episodes = route.is_about_records() && caller.has(Feature::Lease);
        // Gateways copy snapshots, which touches no desktop.
        let is_about_snapshots = matches!(route, ListSnapshots | GetSnapshot | PutSnapshot | DeleteSnapshot);
        let is_open_to_all = matches!(route, GetOwnToken | Metrics);
        if is_about_leases || is_about_secrets || is_about_own_episodes || is_about_snapshots || is_open_to_all {
            return Ok(None);
        }
        let mut changes = self.state.subscribe();
        // The state is locked to the end, so that no call slips in between a lease's look at the desktop and its start.
        let state = cleaned(&mut changes).await?;
        if state.is_leased() && !state.is_held_by(caller.account()) && !caller.has(Feature::Admin) {
            return Err(leased());
        }
        if route.method() != "GET" || route.is_socket() || route.step().is_some() {
            self.desktop.note_possible_change();
        }
        let is_work = matches!(route, Mcp | RunReplay | CleanMachine)
            || route.step().is_some_and(|(kind, _)| kind != StepKind::Machine);
        Ok(is_work.then(|| self.sessions.begin_work(context)))
    }

    /// Returns at once unless the machine is cleaning itself.
    pub async fn await_cleaning(&self) -> Result<()> {
        cleaned(&mut self.state.subscribe()).await.map(drop)
    }

    /// `is_quick` spares the X server, for a gateway that asks before a call and has a recent poll's word for the rest.
    pub async fn describe_machine(&self, is_quick: bool) -> cluster::Machine {
        let was_cleaning = self.state.borrow().is_cleaning();
        let ok =
            was_cleaning || if is_quick { self.health.is_running() } else { self.health.check_ready().await.is_ok() };
        let state = self.state.borrow().clone();
        cluster::Machine {
            name: self.services.config.name.clone(),
            ok: ok || state.is_cleaning(),
            leased: state.is_leased(),
            in_use: matches!(state, State::Free) && self.check_unused(None).is_err(),
            leased_until: state.token().and_then(|token| token.expires_at.clone()),
            can_be_leased: self.desktop.check_leasable().is_ok(),
            cleaning: state.is_cleaning(),
            draining: self.is_draining.load(SeqCst),
            labels: self.labels.clone(),
            version: env!("CARGO_PKG_VERSION").into(),
        }
    }

    /// From a gateway's poll.
    pub fn note_waiting(&self, report: Waiting) {
        self.queue.note_report(report);
    }

    /// How many requests wait here.
    pub(crate) fn waiting(&self) -> u64 {
        self.queue.waiting() as u64
    }

    /// A client that leaves gives up its place, and the lease too if it has no way to learn of it.
    pub async fn create(self: &Arc<Self>, context: &Context, wanted: NewLease, asker: Asker) -> Result<Lease> {
        let agent_features = agent_features(&wanted)?;
        if !wanted.accepts(&self.labels) {
            return Err(wanted.no_such_labels([&self.labels]));
        }
        let terms = self.desktop.terms(&wanted).await?;
        let wait = Duration::from_millis(wanted.wait_ms.filter(|_| asker.at_gateway.is_none()).unwrap_or_default());
        let reserving = self.reserve_in_turn(&context.caller, wait, asker.at_gateway);
        let left = || Err(Code::Busy.error("The client disconnected while it waited."));
        asker.has_left.run_until_cancelled(reserving).await.unwrap_or_else(left)?;
        let leases = self.clone();
        let context = context.clone();
        let lease = tokio::spawn(async move {
            let lease = leases.lease_out(&context, wanted.ttl_seconds, terms, agent_features).await;
            if let Some(lease) = lease.as_ref().ok().filter(|_| asker.has_left.is_cancelled() && !asker.is_keyed) {
                leases.revoke(&lease.id).await?;
            }
            lease.map_err(|error| {
                leases.desktop.drop_terms();
                leases.state.send_replace(State::Free);
                // There is no lease, so a retry may use its idempotency key again.
                error.detail("sent", false)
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
        if !self.replace_if_held(id, State::Held(token.clone().into())) {
            return Err(self.has_ended(caller, id));
        }
        Ok(self.describe(&token))
    }

    pub async fn end(self: &Arc<Self>, caller: &Caller, id: &str) -> Result<String> {
        self.revoke_token(caller, &self.find(caller, id)?.id).await
    }

    /// Revokes any token that was made through the API, which ends its lease if it has one. Returns its id.
    pub async fn revoke_token(self: &Arc<Self>, caller: &Caller, id_or_name: &str) -> Result<String> {
        let id = self.tokens.find(id_or_name).await?.id;
        if self.state.borrow().token().is_some_and(|token| token.id == id && !is_own(token, caller)) {
            self.sessions.note_infrastructure_failure("An admin ended the lease.").await;
        }
        // In a task of its own, since a client that leaves must not leave it half revoked.
        let leases = self.clone();
        tokio::spawn(async move { leases.revoke(&id).await.map(|()| id) }).await.map_err(Error::internal)?
    }

    /// Gives no further lease, and waits at most `limit` for the present one to end.
    pub async fn drain(&self, limit: Duration) {
        self.is_draining.store(true, SeqCst);
        if self.state.borrow().is_leased() && !limit.is_zero() {
            tracing::info!("waiting for the lease to end");
        }
        let mut changes = self.state.subscribe();
        timeout(limit, changes.wait_for(|state| matches!(state, State::Free | State::Cleaning))).await.ok();
    }

    /// Runs `change` if `caller` made the lease that is held, which can't end meanwhile.
    pub(crate) fn while_made_by<T>(&self, caller: &Caller, change: impl FnOnce() -> Result<T>) -> Result<T> {
        let state = self.state.borrow();
        if state.token().is_some_and(|token| token.leased_by.as_ref() == Some(&caller.id)) {
            return change();
        }
        let error =
            Code::FeatureRequired.error("This needs an admin token, or the token that made this machine's lease.");
        Err(error.remedy("Make a lease first, and name its machine.").detail("feature", Feature::Admin))
    }

    /// For a lease that the service's last run made.
    pub(crate) fn resume(self: &Arc<Self>, token: &TokenInfo, expiry: Expiry) -> Result<()> {
        self.desktop.resume(token)?;
        self.hold(token, expiry);
        Ok(())
    }

    /// Keeps the machine to `token` until that expires.
    fn hold(self: &Arc<Self>, token: &TokenInfo, expiry: Expiry) {
        self.state.send_replace(State::Held(token.clone().into()));
        let leases = self.clone();
        let id = token.id.clone();
        tokio::spawn(on_expiry(expiry, async move {
            leases.sessions.note_infrastructure_failure("The lease expired.").await;
            leases.revoke(&id).await
        }));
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
            return Err(in_use("Another token's session is using this machine.", &remedy));
        }
        Ok(())
    }

    /// The wait for a cleaning doesn't count, since the machine is as good as free then.
    async fn reserve_in_turn(&self, maker: &Caller, wait: Duration, at_gateway: Option<Waiting>) -> Result<()> {
        let arrival = Instant::now();
        let deadline = arrival + wait;
        let gateway = at_gateway.as_ref().map(|it| it.gateway.as_str());
        let waited_before = at_gateway.as_ref().and_then(|it| it.waited).unwrap_or_default();
        let _place = self.queue.join()?;
        let _front = timeout_at(deadline, self.queue.reach_the_front()).await.map_err(|_| others_came_first())?;
        let mut changes = self.state.subscribe();
        loop {
            if self.is_draining.load(SeqCst) {
                let error = Code::Unavailable.error("This machine is stopping, and grants no new leases.");
                return Err(error.remedy("Use another machine.").detail("component", "machine"));
            }
            let reserved = if self.queue.has_older_elsewhere(gateway, waited_before + arrival.elapsed()) {
                Err(others_came_first())
            } else {
                cleaned(&mut changes).await.map(drop).and_then(|()| self.reserve_for(maker))
            };
            if reserved.is_ok() || Instant::now() >= deadline {
                return reserved;
            }
            timeout_at(deadline.min(Instant::now() + RECHECK), changes.changed()).await.ok();
        }
    }

    fn reserve_for(&self, maker: &Caller) -> Result<()> {
        let mut reserved = Err(leased());
        self.state.send_if_modified(|state| {
            if matches!(state, State::Free) && !self.is_draining.load(SeqCst) {
                reserved = self.check_unused(Some(maker)).map(|()| *state = State::Reserved);
            }
            reserved.is_ok()
        });
        reserved
    }

    async fn lease_out(
        self: &Arc<Self>,
        context: &Context,
        ttl_seconds: Option<u32>,
        terms: Terms,
        agent_features: Vec<Feature>,
    ) -> Result<Lease> {
        self.sessions.close_for_lease(&context.caller).await?;
        let snapshot_digest = terms.snapshot.as_ref().map(|snapshot| snapshot.info.digest.clone());
        let allow_hosts = terms.hosts.as_ref().map(AllowedHosts::names);
        let screen = terms.screen;
        self.desktop.prepare(context, terms).await?;

        let id = random_id("l_");
        let named = |name: String, features| TokenInfo {
            id: name.clone(),
            name,
            features,
            created_at: time_text(Timestamp::now()),
            leased_by: Some(context.caller.id.clone()),
            ..TokenInfo::default()
        };
        let agent = TokenInfo { agent_of: Some(id.clone()), ..named(agent_name(&id), agent_features) };
        let expires_at = Some(expiry_after(ttl_seconds));
        let main = TokenInfo { expires_at, snapshot_digest, allow_hosts, screen, ..named(id, FEATURES.into()) };
        let main = self.tokens.mint(main, |info, expiry| self.hold(info, expiry)).await?;
        match self.tokens.mint(agent, |_, _| {}).await {
            Ok(agent) => {
                self.tokens.share_expiry(&main.info)?;
                Ok(Lease { token: Some(main.token), agent_token: Some(agent.token), ..self.describe(&main.info) })
            }
            Err(error) => self.tokens.revoke(&main.info.id, "lease ended").await.and(Err(error)),
        }
    }

    /// A lease's sessions have ended when this returns, and its machine is still being reset.
    async fn revoke(self: &Arc<Self>, token_id: &str) -> Result<()> {
        if !self.replace_if_held(token_id, State::Ending) {
            return self.tokens.revoke(token_id, "revoked").await;
        }
        self.desktop.schedule_renewal();
        let agent = agent_name(token_id);
        // Each may have calls in the other's sessions, which must not be aborted before they learn the cause.
        [token_id, &agent].into_iter().for_each(|id| self.tokens.refuse(id));
        let revoked =
            tokio::join!(self.tokens.revoke(token_id, "lease ended"), self.tokens.revoke(&agent, "lease ended"));
        self.services.vault.delete_those_of_the_lease();
        self.desktop.drop_terms();
        self.state.send_replace(State::Cleaning);
        if !self.is_draining.load(SeqCst) {
            let leases = self.clone();
            tokio::spawn(async move {
                let context = leases.sessions.default_context(Caller::named("lease", Vec::new()), Door::Rest);
                leases.desktop.renew(&context).await;
                leases.state.send_replace(State::Free);
            });
        }
        revoked.0.and(revoked.1)
    }

    /// False if `token_id` doesn't have the lease, or no longer.
    fn replace_if_held(&self, token_id: &str, next: State) -> bool {
        self.state.send_if_modified(|state| {
            let is_held = state.is_held_by(token_id);
            if is_held {
                *state = next;
            }
            is_held
        })
    }

    fn visible_to(&self, caller: &Caller) -> Option<TokenInfo> {
        let token = self.state.borrow().token()?.clone();
        (is_own(&token, caller) || caller.has(Feature::Admin)).then_some(token)
    }

    fn find(&self, caller: &Caller, id: &str) -> Result<TokenInfo> {
        if caller.lease.is_none() {
            caller.require(Feature::Lease)?;
        }
        self.visible_to(caller).filter(|token| token.id == id).ok_or_else(|| self.has_ended(caller, id))
    }

    fn has_ended(&self, caller: &Caller, id: &str) -> Error {
        match self.tokens.accepted().maker_of_expired_lease(id) {
            Some(maker) if [&maker, id].contains(&&*caller.id) || caller.has(Feature::Admin) => lease_expired(id),
            _ => Code::NotFound
                .error(format!("There is no lease {}, or it has ended.", quote(id)))
                .remedy("Check the id, or take a new lease with POST /v1/leases."),
        }
    }

    fn describe(&self, token: &TokenInfo) -> Lease {
        Lease {
            id: token.id.clone(),
            machine: self.services.config.name.clone(),
            expires_at: token.expires_at.clone().unwrap_or_default(),
            snapshot_digest: token.snapshot_digest.clone(),
            allow_hosts: token.allow_hosts.clone(),
            token: None,
            agent_token: None,
        }
    }
}

/// The state once it is no cleaning. It can't change while the result is kept.
async fn cleaned(changes: &mut watch::Receiver<State>) -> Result<watch::Ref<'_, State>> {
    let state = timeout(MAX_CLEANING_WAIT, changes.wait_for(|state| !state.is_cleaning())).await;
    let late = || Error::unavailable("desktop").also("The machine is still cleaning itself after a lease.");
    state.map_err(|_| late())?.map_err(Error::internal)
}

/// Whether `caller` made the lease, or has one of its tokens.
fn is_own(lease: &TokenInfo, caller: &Caller) -> bool {
    lease.id == caller.account() || lease.leased_by.as_ref() == Some(&caller.id)
}

fn agent_features(wanted: &NewLease) -> Result<Vec<Feature>> {
    let asked = wanted.agent_features.as_deref().unwrap_or_default();
    if let Some(beyond) = asked.iter().find(|feature| **feature != Feature::Read && !FEATURES.contains(feature)) {
        let problem = format!("may contain only exec.machine and machine.files, not {beyond}");
        return Err(Error::invalid("agentFeatures", problem));
    }
    Ok(FEATURES.into_iter().filter(|feature| *feature == Feature::Drive || asked.contains(feature)).collect())
}

fn expiry_after(seconds: Option<u32>) -> String {
    time_text(Timestamp::now() + SignedDuration::from_secs(seconds.unwrap_or(DEFAULT_TTL_SECONDS).into()))
}

fn leased() -> Error {
    let error = Code::Busy.error("This machine is leased.");
    error.remedy("Use the lease's token, or another machine.").detail("leased", true)
}

fn others_came_first() -> Error {
    let error = Code::Busy.error("An earlier request is waiting for this machine.");
    error.remedy("Wait for your turn with waitMs, or use another machine.").detail("leased", true)
}

fn in_use(message: &str, remedy: &str) -> Error {
    Code::Busy.error(message).remedy(remedy).detail("inUse", true)
}

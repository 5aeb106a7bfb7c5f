//! This machine's lease. A lease is a token that names its holder, so it is stored, and expires, as tokens do.

use std::sync::Arc;

use engine::{Context, Work};
use host::OpenSnapshot;
use jiff::{SignedDuration, Timestamp};
use model::text::quote;
use model::{Code, Error, Result};
use parking_lot::Mutex;
use protocol::cluster::{Lease, LeaseList, Machine, NewLease, Renewal};
use protocol::history::{Door, StepKind};
use protocol::tokens::TokenInfo;
use protocol::{Caller, Feature, Route};

use crate::handlers::Call;
use crate::router::Api;

const USUAL_SECONDS: u32 = 600;
const FEATURES: [Feature; 3] = [Feature::Drive, Feature::Exec, Feature::Files];

#[derive(Default)]
pub(crate) struct Leases {
    state: Mutex<State>,
    /// The snapshot's digest, or none for the template, of the last reset, if nothing can have touched the desktop since.
    clean: Mutex<Option<Option<String>>>,
}

#[derive(Clone, Default)]
enum State {
    #[default]
    Free,
    /// A lease is being made or ended.
    Changing,
    Held(TokenInfo),
}

fn expiry(seconds: Option<u32>) -> String {
    journal::time_text(Timestamp::now() + SignedDuration::from_secs(seconds.unwrap_or(USUAL_SECONDS).into()))
}

fn digest_of(snapshot: &Option<OpenSnapshot>) -> Option<String> {
    snapshot.as_ref().map(|snapshot| snapshot.info.digest.clone())
}

fn is_leased() -> Error {
    Code::Busy
        .error("This machine is leased.")
        .remedy("Use the lease's token, or another machine.")
        .detail("leased", true)
}

impl Leases {
    pub fn hold(&self, token: &TokenInfo) {
        *self.state.lock() = State::Held(token.clone());
    }

    /// True for the one caller who gets to end it.
    pub fn begin_to_end(&self, id: &str) -> bool {
        let mut state = self.state.lock();
        let is_it = matches!(&*state, State::Held(token) if token.id == id);
        if is_it {
            *state = State::Changing;
        }
        is_it
    }

    /// Keeps a leased machine to its lease and to admins. While a call's `Work` lasts, no other token gets a lease.
    pub fn admit(&self, context: &Context, route: Route) -> Result<Option<Work>> {
        use Route::*;
        let caller = &context.caller;
        if matches!(
            route,
            CreateLease | ListLeases | RenewLease | EndLease | ListMachines | ListSnapshots | GetOwnToken
        ) {
            return Ok(None);
        }
        // Held across both, so that no call slips in between a lease's look at the desktop and its start.
        let state = self.state.lock();
        if !matches!(&*state, State::Free)
            && !matches!(&*state, State::Held(token) if token.id == caller.id)
            && !caller.has(Feature::Admin)
        {
            return Err(is_leased());
        }
        // Gateways copy snapshots, which touches no desktop.
        if matches!(route, GetSnapshot | PutSnapshot | DeleteSnapshot) {
            return Ok(None);
        }
        if route.method() != "GET" || route.is_socket() || route.step().is_some() {
            *self.clean.lock() = None;
        }
        let is_work =
            matches!(route, Mcp | RunReplay) || route.step().is_some_and(|(kind, _)| kind != StepKind::Machine);
        Ok(is_work.then(|| context.begin_work()))
    }
}

impl Api {
    pub async fn reset(&self, context: &Context, snapshot: Option<OpenSnapshot>) -> Result<()> {
        // First, so that a call that comes meanwhile undoes it.
        *self.leases.clean.lock() = Some(digest_of(&snapshot));
        self.engine.reset(context, snapshot).await.inspect_err(|_| *self.leases.clean.lock() = None)
    }

    /// Call it once the lease's token is revoked.
    pub async fn reset_after_lease(&self) -> Result<()> {
        let caller = Caller { id: "lease".into(), name: "lease".into(), features: Vec::new() };
        let context = self.engine.context(caller, Door::Rest);
        let outcome = self.journalled_reset(&context, None).await;
        *self.leases.state.lock() = State::Free;
        outcome
    }

    async fn journalled_reset(&self, context: &Context, snapshot: Option<OpenSnapshot>) -> Result<()> {
        let (kind, action) = Route::ResetMachine.step().expect("a reset is a step");
        let request = serde_json::json!({"snapshot": snapshot.as_ref().map(|snapshot| &snapshot.info.name)});
        let entry = self.engine.ledger.open(context, kind, action, request).await;
        let outcome = self.reset(context, snapshot).await;
        entry.close_with(outcome.clone().map(|()| serde_json::json!({}))).await;
        outcome
    }

    fn check_leasable(&self) -> Result<()> {
        self.engine.host.check_resettable()?;
        match self.engine.host.user.separate {
            true => Ok(()),
            false => Err(Code::Disabled
                .error("The desktop shares the service's user, so a lease's holder could read every token.")),
        }
    }

    /// `is_quick` spares the X server, for a gateway that asks before a call and has a recent poll's word for the rest.
    pub async fn machine(&self, is_quick: bool) -> Machine {
        let ok = if is_quick { self.engine.is_running() } else { self.engine.check_ready().await.is_ok() };
        let state = self.leases.state.lock().clone();
        Machine {
            name: self.engine.config.name.clone(),
            ok,
            leased: !matches!(state, State::Free),
            in_use: matches!(state, State::Free) && self.engine.check_unused(None).is_err(),
            leased_until: if let State::Held(token) = state { token.expires_at } else { None },
            can_be_leased: self.check_leasable().is_ok(),
            version: env!("CARGO_PKG_VERSION").into(),
        }
    }

    async fn lease_out(
        self: &Arc<Self>,
        context: &Context,
        seconds: Option<u32>,
        snapshot: Option<OpenSnapshot>,
    ) -> Result<Lease> {
        self.engine.end_sessions_for_lease(&context.caller).await?;
        let snapshot_digest = digest_of(&snapshot);
        let is_clean = self.leases.clean.lock().as_ref() == Some(&snapshot_digest);
        if !is_clean || self.engine.check_ready().await.is_err() {
            // No lease came of it, so a retry may use its key again.
            self.journalled_reset(context, snapshot).await.map_err(|error| error.detail("sent", false))?;
        }
        let id = host::random_id("l_");
        let info = TokenInfo {
            name: id.clone(),
            id,
            features: FEATURES.into(),
            created_at: journal::time_text(Timestamp::now()),
            expires_at: Some(expiry(seconds)),
            leased_by: Some(context.caller.id.clone()),
            snapshot_digest,
        };
        let made = self.mint(info).await?;
        Ok(Lease { token: Some(made.token), ..self.describe(&made.info) })
    }

    fn describe(&self, token: &TokenInfo) -> Lease {
        Lease {
            id: token.id.clone(),
            machine: self.engine.config.name.clone(),
            expires_at: token.expires_at.clone().unwrap_or_default(),
            snapshot_digest: token.snapshot_digest.clone(),
            token: None,
        }
    }
}

impl Call {
    pub async fn create_lease(&self, wanted: NewLease) -> Result<Lease> {
        self.api.check_leasable()?;
        let snapshot = self.engine().open_snapshot(wanted.snapshot.as_deref()).await?;
        match &mut *self.api.leases.state.lock() {
            state @ State::Free => {
                self.engine().check_unused(Some(&self.context.caller))?;
                *state = State::Changing;
            }
            _ => return Err(is_leased()),
        }
        let (api, context) = (self.api.clone(), self.context.clone());
        let lease = async move {
            api.lease_out(&context, wanted.ttl_seconds, snapshot)
                .await
                .inspect_err(|_| *api.leases.state.lock() = State::Free)
        };
        tokio::spawn(lease).await.map_err(Error::internal)?
    }

    /// The lease, if the caller made it, has its token or is an admin.
    fn own_lease(&self) -> Option<TokenInfo> {
        let (caller, State::Held(token)) = (&self.context.caller, self.api.leases.state.lock().clone()) else {
            return None;
        };
        (caller.has(Feature::Admin) || token.id == caller.id || token.leased_by.as_ref() == Some(&caller.id))
            .then_some(token)
    }

    fn named_lease(&self) -> Result<TokenInfo> {
        let caller = &self.context.caller;
        if !caller.id.starts_with("l_") {
            caller.require(Feature::Lease)?;
        }
        let none = || Code::NotFound.error(format!("There is no lease {}, or it has ended.", quote(self.id())));
        self.own_lease().filter(|token| token.id == self.id()).ok_or_else(none)
    }

    pub fn list_leases(&self) -> LeaseList {
        LeaseList { leases: self.own_lease().iter().map(|token| self.api.describe(token)).collect() }
    }

    pub async fn renew_lease(&self, renewal: Renewal) -> Result<Lease> {
        let token = TokenInfo { expires_at: Some(expiry(renewal.ttl_seconds)), ..self.named_lease()? };
        self.api.change_expiry(&token).await?;
        match &mut *self.api.leases.state.lock() {
            State::Held(held) if held.id == token.id => *held = token.clone(),
            _ => return Err(Code::NotFound.error("The lease has just ended.")),
        }
        Ok(self.api.describe(&token))
    }

    pub async fn end_lease(&self) -> Result<String> {
        self.api.revoke_token(&self.named_lease()?.id).await
    }
}

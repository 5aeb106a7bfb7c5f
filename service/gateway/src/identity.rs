//! Who a request is from, and which machine that ties it to.

use std::time::Duration;

use axum::body::Body;
use axum::response::Response;
use http::tokens::{Hash, OWN_NAMES, hash, secret_in};
use model::{Code, Result};
use protocol::cluster::OwnToken;
use protocol::{Caller, Feature, Route};
use tokio::sync::SemaphorePermit;
use tokio::time::timeout;

use crate::call::Call;
use crate::machine::read_json;
use crate::search::search;

const QUEUE_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(crate) struct Identity {
    pub caller: Caller,
    /// The machine that made the token, and that alone takes it.
    pub machine: Option<String>,
}

impl Identity {
    pub fn new(name: String, features: Vec<Feature>, machine: String) -> Self {
        let machine = Some(machine).filter(|_| !OWN_NAMES.contains(&name.as_str()));
        Self { caller: Caller { id: name.clone(), name, features }, machine }
    }
}

impl Call {
    pub fn token_hash(&self) -> Hash {
        hash(secret_in(&self.parts.headers).unwrap_or_default())
    }

    pub async fn identify(&self) -> Result<Identity> {
        match self.gateway.config.tokens.caller(&self.parts.headers) {
            Ok(caller) => return Ok(Identity { caller, machine: None }),
            Err(error) if secret_in(&self.parts.headers).is_none() => return Err(error),
            Err(_) => {}
        }
        // A machine that is gone may have been made anew under another name, with its tokens.
        let known = self.gateway.identities.get(&self.token_hash());
        let is_listed = |it: &&Identity| it.machine.as_ref().is_none_or(|name| self.gateway.fleet.find(name).is_some());
        if let Some(identity) = known.as_ref().filter(is_listed) {
            return Ok(identity.clone());
        }
        let machines = match self.named_in_header().and_then(|name| self.gateway.fleet.find(&name)) {
            Some(machine) => vec![machine],
            None => self.gateway.fleet.all(),
        };
        let _turn = self.turn_as_a_stranger().await?;
        let (machine, response) = match search(machines, || self.question(Route::GetOwnToken.path())).await {
            Ok(found) => found,
            Err(error) => return known.ok_or(error),
        };
        let OwnToken { name, features, .. } = read_json(response).await?;
        let identity = Identity::new(name, features, machine.name());
        self.gateway.identities.insert(self.token_hash(), identity.clone());
        Ok(identity)
    }

    /// Only the machine that issued a ticket can tell whether it is good.
    pub async fn redeem_ticket(&mut self) -> Result<Response> {
        let place = hash(self.parameter("ticket")?.unwrap_or_default().as_bytes());
        if let Some(machine) = self.known_place(&place)? {
            return self.forward(&machine, None).await;
        }
        let (machine, response) = {
            let _turn = self.turn_as_a_stranger().await?;
            search(self.gateway.fleet.all(), || self.copy_for_any(Body::empty())).await?
        };
        self.gateway.places.insert(place, machine.name());
        self.relay(&machine, response).await
    }

    async fn turn_as_a_stranger(&self) -> Result<SemaphorePermit<'_>> {
        let turn = timeout(QUEUE_LIMIT, self.gateway.strangers.acquire()).await.ok().and_then(Result::ok);
        turn.ok_or_else(|| Code::Busy.error("The gateway is looking up too many unknown tokens."))
    }
}

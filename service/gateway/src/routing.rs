//! Which machine a call is for.

use std::sync::Arc;

use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::response::Response;
use futures::StreamExt;
use http::body::has_export;
use http::tokens::{Hash, hash};
use model::text::quote;
use model::{Code, Error, Result};
use protocol::Route;
use url::form_urlencoded::byte_serialize;

use crate::call::Call;
use crate::fleet::Fleet;
use crate::identity::Identity;
use crate::machine::{MACHINE_HEADER, Machine, Status, unreachable};
use crate::mcp;
use crate::search::{ask_each, search};

pub(crate) const SESSION_HEADER: &str = "x-deskhand-session";
pub(crate) const KEY_HEADER: &str = "idempotency-key";
/// The name for whichever machine the caller would get anyway.
const OWN_MACHINE: &str = "machine-user";

/// Bodies are streamed, except the small ones that decide where a call goes, or that go to several machines.
pub(crate) fn is_read_whole(route: Route, parts: &Parts) -> bool {
    match route {
        Route::RunReplay => !has_export(parts),
        Route::Act | Route::RunCommand | Route::Mcp | Route::CreateLease | Route::ResetMachine => true,
        _ => route.method() != "PUT" && (route.method() != "POST" || route.path().contains('{')),
    }
}

impl Call {
    pub fn named_in_header(&self) -> Option<String> {
        self.header(MACHINE_HEADER).filter(|name| name != OWN_MACHINE)
    }

    /// A batch's steps may name it too. The machine refuses a call that also names another.
    fn named_in_body(&self) -> Option<String> {
        let request = match self.route {
            Route::Act | Route::RunCommand => &self.json,
            Route::Mcp => mcp::tool_call(&self.json)?.1,
            _ => return None,
        };
        let requests = [request].into_iter().chain(request["steps"].as_array().into_iter().flatten());
        requests.filter_map(|it| it["uri"].as_str()?.strip_suffix("://")).find(|it| *it != OWN_MACHINE).map(Into::into)
    }

    /// The one that the call names, or that its token is for.
    pub fn addressed_machine(&self, identity: &Identity) -> Result<Option<Arc<Machine>>> {
        match (self.named_in_header().or_else(|| self.named_in_body()), &identity.machine) {
            (Some(name), Some(own)) if !name.eq_ignore_ascii_case(own) => {
                self.gateway.fleet.named(&name)?;
                let message = format!("The token is good only for the machine {}.", quote(own));
                Err(Code::Unauthorized.error(message).remedy("Name that machine, or none."))
            }
            (_, Some(own)) => self.remembered(own).map(Some),
            (Some(name), None) => self.gateway.fleet.named(&name).map(Some),
            (None, None) => Ok(None),
        }
    }

    /// That of the call's session, else where its key was used before, else the first by name.
    pub async fn implied_machine(&self) -> Result<Arc<Machine>> {
        if let Some(session) = self.session()? {
            return self.locate("/v1/sessions", &session).await;
        }
        if matches!(self.route, Route::ResetMachine | Route::SaveSnapshot | Route::CreateToken) {
            let problem = "is required, since a gateway doesn't pick the machine for this";
            return Err(Error::invalid("X-Deskhand-Machine", problem).remedy("Send a name that /v1/machines lists."));
        }
        let key = self.key();
        if let Some(key) = &key {
            let known = self.known_place(key);
            if let Ok(Some(machine)) = known {
                return Ok(machine);
            }
            if let Some(machine) = self.machine_with_the_key().await {
                return Ok(machine);
            }
            known?;
        }
        let machine = self.default_machine().await?;
        key.into_iter().for_each(|key| self.gateway.places.insert(key, machine.name()));
        Ok(machine)
    }

    fn session(&self) -> Result<Option<String>> {
        Ok(match self.route {
            Route::StreamEvents => self.parameter("session")?,
            Route::RunReplay => self.json["session"].as_str().map(Into::into).or(self.header(SESSION_HEADER)),
            _ => self.header(SESSION_HEADER),
        })
    }

    async fn default_machine(&self) -> Result<Arc<Machine>> {
        let fleet = &self.gateway.fleet;
        let refusal = match fleet.unleased_default_machine().await {
            Ok(machine) => return Ok(machine),
            Err(refusal) => refusal,
        };
        // Signing in and MCP's handshake come before a client can name a machine, and any machine can answer them.
        let is_greeting = match self.route {
            Route::Mcp => mcp::tool_call(&self.json).is_none() && !mcp::reads_a_resource(&self.json),
            route => matches!(route, Route::GetHealth | Route::GetOwnToken),
        };
        if !is_greeting {
            let only_looks = self.route.method() == "GET" && self.route.step().is_none() && !self.route.is_socket();
            return fleet.default_machine().ok().filter(|_| only_looks).ok_or(refusal);
        }
        let free = Fleet::fitting(fleet.all(), Status::is_free).next().await;
        free.or_else(|| fleet.all().into_iter().find(|machine| machine.status(Status::answers))).ok_or(refusal)
    }

    /// Stands for the token and the `Idempotency-Key` together.
    pub fn key(&self) -> Option<Hash> {
        let key = self.header(KEY_HEADER).filter(|_| self.route.method() != "GET")?;
        Some(hash(&[&self.token_hash(), key.as_bytes()].concat()))
    }

    /// Asks without the body, so a machine that knows the key mostly answers `conflict`.
    pub async fn machine_with_the_key(&self) -> Option<Arc<Machine>> {
        let mut answers = ask_each(self.gateway.fleet.all(), |machine| async move {
            let mut request = self.copy_for_any(Body::empty())?;
            request.headers_mut().insert("prefer", HeaderValue::from_static("only-if-keyed"));
            let response = machine.send(request).await?;
            let knows =
                response.status() == StatusCode::CONFLICT || response.headers().contains_key("idempotent-replayed");
            // A connection is used again only if its answer was read.
            response.into_body().into_data_stream().count().await;
            Ok(knows)
        });
        while let Some((machine, knows)) = answers.next().await {
            if matches!(knows, Ok(true)) {
                return Some(machine);
            }
        }
        None
    }

    fn remembered(&self, name: &str) -> Result<Arc<Machine>> {
        self.gateway.fleet.find(name).ok_or_else(|| unreachable(name, "it is gone").also("Nothing was sent to it."))
    }

    /// An error if that machine is gone. One that was made anew may have its data under another name.
    pub fn known_place(&self, place: &Hash) -> Result<Option<Arc<Machine>>> {
        self.gateway.places.get(place).map(|name| self.remembered(&name)).transpose()
    }

    /// The machine that has `id` in `collection`.
    pub async fn locate(&self, collection: &str, id: &str) -> Result<Arc<Machine>> {
        let place = hash(id.as_bytes());
        let known = self.known_place(&place);
        if let Ok(Some(machine)) = known {
            return Ok(machine);
        }
        let path = format!("{collection}/{}", byte_serialize(id.as_bytes()).collect::<String>());
        let found = search(self.gateway.fleet.all(), || self.question(&path)).await;
        let (machine, _) = found.map_err(|error| known.err().unwrap_or(error))?;
        self.gateway.places.insert(place, machine.name());
        Ok(machine)
    }

    /// For a route with an id in its path, which does nothing on a machine that lacks the id.
    pub async fn send_to_its_owner(&mut self) -> Result<Response> {
        let place = hash(self.id.as_bytes());
        self.parts.headers.remove(SESSION_HEADER);
        // Machines make up all ids but a snapshot's, which may be on any number of them.
        let known = match self.route {
            Route::GetSnapshot => Ok(self.gateway.copies_of(&self.id).await?.map(|copies| copies.newest().0.clone())),
            _ => self.known_place(&place),
        };
        if let Ok(Some(machine)) = known {
            return self.forward(&machine, None).await;
        }
        let found = search(self.gateway.fleet.all(), || self.copy_for_any(self.bytes.clone().into())).await;
        let (machine, response) = found.map_err(|error| known.err().unwrap_or(error))?;
        self.gateway.places.insert(place, machine.name());
        self.relay(&machine, response).await
    }
}

//! Passing a request on, and its answer back.

use std::sync::Arc;

use axum::body::Body;
use axum::http::header::{AUTHORIZATION, CONNECTION, CONTENT_LENGTH, EXPECT, HOST, UPGRADE};
use axum::http::{HeaderMap, HeaderValue, Request, StatusCode};
use axum::response::Response;
use futures::TryStreamExt;
use http::answer::plain;
use http::body::Chunks;
use http::tokens::hash;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use model::{Error, Result};
use parking_lot::Mutex;
use protocol::cluster::Snapshot;
use protocol::{Feature, Route};
use serde::Deserialize;
use serde_json::Value;
use url::Position;

use crate::call::Call;
use crate::identity::Identity;
use crate::machine::{MACHINE_HEADER, Machine, TOKEN_HEADER, read_json};
use crate::routing::SESSION_HEADER;

const OF_ONE_CONNECTION: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

fn keep_end_to_end(headers: &mut HeaderMap, is_upgrade: bool) {
    let upgrade = headers.get(UPGRADE).cloned().filter(|_| is_upgrade);
    OF_ONE_CONNECTION.into_iter().for_each(|name| drop(headers.remove(name)));
    if let Some(upgrade) = upgrade {
        headers.extend([(UPGRADE, upgrade), (CONNECTION, HeaderValue::from_static("upgrade"))]);
    }
}

fn header_value(text: &str) -> Result<HeaderValue> {
    HeaderValue::from_bytes(text.as_bytes()).map_err(Error::internal)
}

impl Call {
    /// A GET in the caller's name.
    pub fn question(&self, path: &str) -> Result<Request<Body>> {
        let mut request = Request::get(path).body(Body::empty()).map_err(Error::internal)?;
        let is_a_token = |name: &_| name == AUTHORIZATION || name == TOKEN_HEADER;
        let tokens = self.parts.headers.iter().filter(|(name, _)| is_a_token(*name));
        request.headers_mut().extend(tokens.map(|(name, value)| (name.clone(), value.clone())));
        Ok(request)
    }

    fn copy(&self, body: Body) -> Result<Request<Body>> {
        let mut request = Request::new(body);
        (*request.method_mut(), *request.uri_mut()) = (self.parts.method.clone(), self.parts.uri.clone());
        let headers = request.headers_mut();
        headers.clone_from(&self.parts.headers);
        keep_end_to_end(headers, self.route.is_socket());
        headers.remove(EXPECT);
        headers.remove(CONTENT_LENGTH);
        // The machine makes its links from these. What a proxy in front of the gateway said stands.
        if let Some(host) = headers.remove(HOST) {
            headers.entry("x-forwarded-host").or_insert(host);
        }
        headers.entry("x-forwarded-proto").or_insert(HeaderValue::from_static("http"));
        if let Some(url) = &self.gateway.config.pages.public_url {
            headers.insert("x-forwarded-proto", header_value(url.scheme())?);
            headers.insert("x-forwarded-host", header_value(&url[Position::BeforeHost..Position::AfterPort])?);
            headers.insert("x-forwarded-prefix", header_value(url.path().trim_end_matches('/'))?);
        }
        Ok(request)
    }

    /// The request, without what only one machine would take.
    pub fn copy_for_any(&self, body: Body) -> Result<Request<Body>> {
        let mut request = self.copy(body)?;
        request.headers_mut().remove(SESSION_HEADER);
        request.headers_mut().remove(MACHINE_HEADER);
        Ok(request)
    }

    /// With the length, a machine refuses a body that is too large before it has come.
    pub fn announce_length(&self, request: &mut Request<Body>) {
        request.headers_mut().extend(self.parts.headers.get(CONTENT_LENGTH).map(|it| (CONTENT_LENGTH, it.clone())));
    }

    pub async fn forward(&mut self, machine: &Machine, stream: Option<Chunks>) -> Result<Response> {
        if let Some(copies) = self.copies_to_restore().await? {
            self.gateway.bring_snapshot(&copies, machine).await?;
        }
        self.forward_as_it_is(machine, stream).await
    }

    pub async fn forward_as_it_is(&mut self, machine: &Machine, stream: Option<Chunks>) -> Result<Response> {
        let clients_fault = Arc::new(Mutex::new(None));
        let mut request = match stream {
            Some(chunks) => {
                let fault = clients_fault.clone();
                let chunks = chunks.into_stream().inspect_err(move |error| *fault.lock() = Some(error.clone()));
                let mut request = self.copy(Body::from_stream(chunks))?;
                self.announce_length(&mut request);
                request
            }
            None => self.copy(self.bytes.clone().into())?,
        };
        // If the address has passed to another machine, that one refuses.
        request.headers_mut().insert(MACHINE_HEADER, header_value(&machine.name())?);
        let response = machine.send(request).await.map_err(|error| clients_fault.lock().take().unwrap_or(error))?;
        self.relay(machine, response).await
    }

    pub async fn relay(&mut self, machine: &Machine, mut response: Response) -> Result<Response> {
        let status = response.status();
        keep_end_to_end(response.headers_mut(), status == StatusCode::SWITCHING_PROTOCOLS);
        match self.route {
            _ if status == StatusCode::SWITCHING_PROTOCOLS => self.splice(machine, &mut response)?,
            _ if status == StatusCode::UNAUTHORIZED => self.gateway.identities.remove(&self.token_hash()),
            _ if !status.is_success() => {}
            Route::CreateSession
            | Route::CreateLease
            | Route::CreateLiveTicket
            | Route::CreateRecordingTicket
            | Route::SaveSnapshot
            | Route::PutSnapshot => {
                response = self.learn_from(machine, response).await?;
            }
            _ => {}
        }
        // A refusal may not have used up the key. If it has, the machine says so when it is asked.
        self.key().iter().filter(|_| status.is_client_error()).for_each(|key| self.gateway.places.remove(key));
        // So that the caller's next call finds the machine as this one left it.
        if status.is_success() && matches!(self.route, Route::CreateLease | Route::EndLease | Route::ResetMachine) {
            machine.probe().await;
        }
        response.headers_mut().insert(MACHINE_HEADER, header_value(&machine.name())?);
        Ok(response)
    }

    /// Saves a search for what was just made.
    async fn learn_from(&self, machine: &Machine, response: Response) -> Result<Response> {
        let (parts, body) = response.into_parts();
        let made: Value = read_json(Response::new(body)).await?;
        for id in ["id", "ticket"].into_iter().filter_map(|field| made[field].as_str()) {
            self.gateway.places.insert(hash(id.as_bytes()), machine.name());
        }
        if let (Route::CreateLease, Some(id), Some(token)) = (self.route, made["id"].as_str(), made["token"].as_str()) {
            let identity =
                Identity::new(id.into(), vec![Feature::Drive, Feature::Exec, Feature::Files], machine.name());
            self.gateway.identities.insert(hash(token.as_bytes()), identity);
        }
        if let Ok(snapshot) = Snapshot::deserialize(&made) {
            self.gateway.note_snapshot(machine, snapshot);
        }
        let mut response = Response::from_parts(parts, plain(made).into_body());
        response.headers_mut().remove(CONTENT_LENGTH);
        Ok(response)
    }

    /// Joins the two ends of a WebSocket, byte for byte.
    fn splice(&mut self, machine: &Machine, response: &mut Response) -> Result<()> {
        let ours =
            self.parts.extensions.remove::<OnUpgrade>().ok_or_else(|| Error::invalid("Upgrade", "is missing"))?;
        let theirs = hyper::upgrade::on(response);
        tokio::spawn(machine.cut().run_until_cancelled_owned(async move {
            let (ours, theirs) = tokio::try_join!(ours, theirs).ok()?;
            tokio::io::copy_bidirectional(&mut TokioIo::new(ours), &mut TokioIo::new(theirs)).await.ok()
        }));
        Ok(())
    }
}

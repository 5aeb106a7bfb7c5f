//! A client's request: what it says, and the requests to machines that are made from it.

use std::collections::HashMap;

use axum::body::{Body, Bytes};
use axum::extract::{FromRequestParts, Path};
use axum::http::header::{AUTHORIZATION, CONTENT_LENGTH, EXPECT, HOST};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Request};
use http::body::{Chunks, has_export, header, parameters};
use http::tokens::{Hash, hash, secret_in};
use model::{Error, Result};
use protocol::{JsonSchema, Route, parse_body, query_as_body};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::{Position, Url};

use crate::config::Config;
use crate::headers::{KEY_HEADER, MACHINE_HEADER, SESSION_HEADER, TOKEN_HEADER, header_value, keep_end_to_end};
use crate::mcp;

/// The name for whichever machine the caller would get anyway.
const OWN_MACHINE: &str = "machine-user";

pub(crate) struct Incoming {
    pub route: Route,
    pub parts: Parts,
    /// The `{id}` of the route's path.
    pub id: String,
    /// And its `{name}`.
    pub name: String,
    /// Empty if the body is streamed.
    pub bytes: Bytes,
    /// Null if the body is streamed or is no JSON, which is for the machine to refuse.
    pub json: Value,
    /// For the log, once the token is known.
    pub caller_name: Option<String>,
    public_url: Option<Url>,
}

impl Incoming {
    /// The body is left unread, since the caller is not known yet.
    pub async fn new(route: Route, request: Request<Body>, config: &Config) -> (Self, Chunks) {
        let (mut parts, body) = request.into_parts();
        let path = Path::<HashMap<String, String>>::from_request_parts(&mut parts, &()).await;
        let mut path = path.map(|Path(path)| path).unwrap_or_default();
        let [id, name] = ["id", "name"].map(|part| path.remove(part).unwrap_or_default());
        let max_bytes = if is_read_whole(route, &parts) { config.max_body_bytes } else { u64::MAX };
        let public_url = config.pages.public_url.clone();
        let incoming =
            Self { route, parts, id, name, bytes: Bytes::new(), json: Value::Null, caller_name: None, public_url };
        (incoming, Chunks::new(body, max_bytes))
    }

    /// Reads the body into `bytes` and `json`, or gives it back if it is to be streamed.
    pub async fn read_body(&mut self, mut body: Chunks) -> Result<Option<Chunks>> {
        if !is_read_whole(self.route, &self.parts) {
            return Ok(Some(body));
        }
        self.bytes = body.rest().await?.into();
        let text = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
        self.json = serde_json::from_slice(text).unwrap_or_default();
        Ok(None)
    }

    pub fn header(&self, name: &str) -> Option<String> {
        header(&self.parts, name)
    }

    pub fn parameter(&self, name: &str) -> Result<Option<String>> {
        Ok(parameters(&self.parts.uri)?.into_iter().find(|(given, _)| given == name).map(|(_, value)| value))
    }

    pub fn query<T: JsonSchema + DeserializeOwned>(&self) -> Result<T> {
        parse_body(query_as_body::<T>(parameters(&self.parts.uri)?)?)
    }

    pub fn token_hash(&self) -> Hash {
        hash(secret_in(&self.parts.headers).unwrap_or_default())
    }

    /// A hash of the token and the `Idempotency-Key` together.
    pub fn key_hash(&self) -> Option<Hash> {
        let key = self.header(KEY_HEADER).filter(|_| self.route.method() != "GET")?;
        Some(hash(&[&self.token_hash(), key.as_bytes()].concat()))
    }

    pub fn machine_in_header(&self) -> Option<String> {
        self.header(MACHINE_HEADER).filter(|name| name != OWN_MACHINE)
    }

    /// A batch's steps may name it too. The machine refuses a call that also names another.
    pub fn machine_in_body(&self) -> Option<String> {
        let request = match self.route {
            Route::Act | Route::RunCommand => &self.json,
            Route::Mcp => mcp::tool_call(&self.json)?.1,
            _ => return None,
        };
        let requests = [request].into_iter().chain(request["steps"].as_array().into_iter().flatten());
        requests.filter_map(|it| it["uri"].as_str()?.strip_suffix("://")).find(|it| *it != OWN_MACHINE).map(Into::into)
    }

    pub fn session(&self) -> Result<Option<String>> {
        Ok(match self.route {
            Route::StreamEvents => self.parameter("session")?,
            Route::RunReplay => self.json["session"].as_str().map(Into::into).or(self.header(SESSION_HEADER)),
            _ => self.header(SESSION_HEADER),
        })
    }

    /// A GET with the caller's token.
    pub fn get_as_caller(&self, path: &str) -> Result<Request<Body>> {
        let mut request = Request::get(path).body(Body::empty()).map_err(Error::internal)?;
        let is_a_token = |name: &_| name == AUTHORIZATION || name == TOKEN_HEADER;
        let tokens = self.parts.headers.iter().filter(|(name, _)| is_a_token(*name));
        request.headers_mut().extend(tokens.map(|(name, value)| (name.clone(), value.clone())));
        Ok(request)
    }

    pub fn copy(&self, body: Body) -> Result<Request<Body>> {
        let mut request = Request::new(body);
        *request.method_mut() = self.parts.method.clone();
        *request.uri_mut() = self.parts.uri.clone();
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
        if let Some(url) = &self.public_url {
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
}

/// Bodies are streamed, except the small ones that decide where a call goes, or that go to several machines.
fn is_read_whole(route: Route, parts: &Parts) -> bool {
    match route {
        Route::RunReplay => !has_export(parts),
        Route::Act | Route::RunCommand | Route::Mcp | Route::CreateLease | Route::ResetMachine => true,
        _ => route.method() != "PUT" && (route.method() != "POST" || route.path().contains('{')),
    }
}

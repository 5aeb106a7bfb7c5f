//! The HTTP client that every command uses.

use std::fmt;
use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::redirect::Policy;
use reqwest::{Body, Method, RequestBuilder, Response, Url};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio_util::io::ReaderStream;

use crate::exit_code::{COULD_NOT_RUN, FAILED};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The service bounds its calls; this is for one that has stopped answering. A request may set a longer one.
pub const ANSWER_LIMIT: Duration = Duration::from_secs(600);
/// For what lasts as long as a session or a home is large.
pub(crate) const TRANSFER_TIMEOUT: Duration = Duration::from_secs(6 * 3600);

/// The service on this machine, as its own settings describe it.
pub struct Local {
    pub url: String,
    pub token: anyhow::Result<String>,
}

/// Finds the service on this machine.
pub type FindLocal = fn() -> anyhow::Result<Local>;

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    /// May have a path prefix.
    root: Url,
    headers: HeaderMap,
}

/// The service's `error`. The code is text, since a newer service has codes that this program doesn't know.
#[derive(Debug, Deserialize, Serialize)]
pub struct Refusal {
    pub code: String,
    pub message: String,
    #[serde(default)]
    pub remedy: String,
    #[serde(default)]
    pub details: Value,
}

impl Client {
    pub fn new(url: &str, token: &str) -> anyhow::Result<Self> {
        let root = root_of(url)?;
        let builder = reqwest::Client::builder().connect_timeout(CONNECT_TIMEOUT).redirect(Policy::none());
        let http = if is_loopback(&root) { builder.no_proxy() } else { builder }.build()?;
        let token = token.trim_start_matches('\u{feff}').trim();
        ensure!(!token.is_empty(), "the token is empty");
        // Routers that strip Authorization, or want it for themselves, let this header through.
        Self { http, root, headers: HeaderMap::new() }.with_header("x-deskhand-token", token)
    }

    /// Reads `DESKHAND_URL`, and `DESKHAND_TOKEN` or `DESKHAND_TOKEN_FILE`. `local` is asked for what they leave out.
    pub fn from_environment(local: impl FnOnce() -> anyhow::Result<Local>) -> anyhow::Result<Self> {
        Self::at(variable("DESKHAND_URL"), local)
    }

    pub(crate) fn at(url: Option<String>, local: impl FnOnce() -> anyhow::Result<Local>) -> anyhow::Result<Self> {
        match (url, token_in_environment()?) {
            (Some(url), Some(token)) => Self::new(&url, &token),
            // This machine's own token is not for other hosts.
            (Some(url), None) if !is_loopback(&root_of(&url)?) => bail!("set DESKHAND_TOKEN or DESKHAND_TOKEN_FILE"),
            (url, token) => {
                let local = local()?;
                let token = token.map_or(local.token, Ok).context("set DESKHAND_TOKEN or DESKHAND_TOKEN_FILE")?;
                Self::new(&url.unwrap_or(local.url), &token)
            }
        }
    }

    /// The same client, with a header on every request.
    pub fn with_header(mut self, name: &'static str, value: &str) -> anyhow::Result<Self> {
        let mut value = HeaderValue::try_from(value).map_err(|_| anyhow!("{name}: it has a control character"))?;
        value.set_sensitive(true);
        self.headers.insert(name, value);
        Ok(self)
    }

    /// The service's address, without any login.
    pub fn address(&self) -> String {
        format!("{}{}", self.root.origin().ascii_serialization(), self.root.path().trim_end_matches('/'))
    }

    /// The service's address as another client needs it, with any login.
    pub(crate) fn url(&self) -> &str {
        self.root.as_str().trim_end_matches('/')
    }

    /// A request with the token, to the route whose path has these parts, such as `["v1", "sessions", id]`.
    pub fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.root.clone();
        url.path_segments_mut().expect("an http address").pop_if_empty().extend(path);
        self.http.request(method, url).headers(self.headers.clone()).timeout(ANSWER_LIMIT)
    }

    /// Any answer, whatever its status.
    pub async fn send(&self, request: RequestBuilder) -> anyhow::Result<Response> {
        request.send().await.map_err(|error| self.connection_error(error))
    }

    /// A successful answer. The service's refusal is an error that holds a [`Refusal`].
    pub async fn fetch(&self, request: RequestBuilder) -> anyhow::Result<Response> {
        let response = self.send(request).await?;
        if response.status().is_success() {
            return Ok(response);
        }
        let status = response.status();
        let body = self.body(response).await?;
        Err(Refusal::of(&body).map_or_else(|| anyhow!("{} answered {status}", self.address()), Into::into))
    }

    /// The JSON of a successful answer.
    pub async fn json(&self, request: RequestBuilder) -> anyhow::Result<Value> {
        self.body(self.fetch(request).await?).await
    }

    /// Sends a file as the request's body, and gives the JSON of a successful answer.
    pub(crate) async fn upload(&self, request: RequestBuilder, path: &Path, media_type: &str) -> anyhow::Result<Value> {
        let file = tokio::fs::File::open(path).await.with_context(|| path.display().to_string())?;
        ensure!(!file.metadata().await?.is_dir(), "{} is a folder", path.display());
        let body = Body::wrap_stream(ReaderStream::new(file));
        self.json(request.timeout(TRANSFER_TIMEOUT).header(CONTENT_TYPE, media_type).body(body)).await
    }

    /// Sends an action or a command, and gives its envelope, be it a success or a failure.
    pub(crate) async fn envelope(&self, route: &str, body: &Value) -> anyhow::Result<Value> {
        let asked = Duration::from_millis(body["timeoutMs"].as_u64().unwrap_or_default().min(u32::MAX.into()));
        let request = self.request(Method::POST, &["v1", route]).json(body).timeout(ANSWER_LIMIT + asked);
        let answer = self.body(self.send(request).await?).await?;
        if answer["structuredContent"].is_object() {
            return Ok(answer);
        }
        Err(Refusal::of(&answer).map_or_else(|| anyhow!("{} is not deskhand", self.address()), Into::into))
    }

    async fn body(&self, response: Response) -> anyhow::Result<Value> {
        let status = response.status();
        let bytes = response.bytes().await.map_err(|error| self.connection_error(error))?;
        serde_json::from_slice(&bytes)
            .map_err(|_| anyhow!("{} answered {status}, but not with a deskhand reply", self.address()))
    }

    pub(crate) fn connection_error(&self, error: reqwest::Error) -> anyhow::Error {
        let address = self.address();
        let was_never_sent = error.is_connect();
        let cause = anyhow::Error::from(error.without_url()).root_cause().to_string();
        if was_never_sent {
            anyhow!("could not reach {address}: {cause}. Start the service, or set DESKHAND_URL")
        } else {
            anyhow!("the reply from {address} was missing or incomplete: {cause}. The call may have run")
        }
    }
}

impl Refusal {
    /// A fault of the set-up says nothing about the application under test.
    pub(crate) fn exit_code(&self) -> u8 {
        match self.code.as_str() {
            "invalid_request" | "unsupported" | "unauthorized" | "feature_required" | "disabled"
            | "unknown_machine" | "too_large" | "busy" | "unavailable" | "internal" | "interrupted" | "restarted"
            | "lease_expired" => COULD_NOT_RUN,
            _ => FAILED,
        }
    }

    pub fn of(body: &Value) -> Option<Self> {
        Self::deserialize(body.get("error")?).ok()
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{}: {}\n{}", self.code, self.message, self.remedy).trim_end())
    }
}

impl std::error::Error for Refusal {}

/// The service's code, if it refused.
pub(crate) fn code_of(error: &anyhow::Error) -> Option<&str> {
    error.downcast_ref::<Refusal>().map(|refusal| refusal.code.as_str())
}

/// Compose and CI pass a variable that is not set as an empty one.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn token_in_environment() -> anyhow::Result<Option<String>> {
    match (variable("DESKHAND_TOKEN"), variable("DESKHAND_TOKEN_FILE")) {
        (Some(_), Some(_)) => bail!("DESKHAND_TOKEN and DESKHAND_TOKEN_FILE are both set; keep one"),
        (None, Some(file)) => {
            std::fs::read_to_string(&file).map(Some).with_context(|| format!("DESKHAND_TOKEN_FILE: {file}"))
        }
        (token, None) => Ok(token),
    }
}

fn root_of(url: &str) -> anyhow::Result<Url> {
    let url = url.trim();
    let root = Url::parse(&if url.contains("://") { url.into() } else { format!("http://{url}") }).ok();
    root.filter(|root| ["http", "https"].contains(&root.scheme()) && root.query().is_none())
        .context("the service's address must be like http://127.0.0.1:8722")
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

//! One machine: how it was when last asked, and the connections to it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::http::{HeaderValue, Method, Request, Uri};
use axum::response::Response;
use futures::{StreamExt, stream};
use http::waiting::WAITING_HEADER;
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use model::text::quote;
use model::{Code, Error, Result};
use parking_lot::Mutex;
use protocol::Route;
use protocol::cluster::{Labels, Machine as MachineInfo, MachineList};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use crate::headers::{GATEWAY_HEADER, TOKEN_HEADER, header_value};
use crate::queue::{Queue, Vacancy};

/// Shorter than a machine keeps an idle connection, so that it never closes one as we take it.
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_IDLE_CONNECTIONS: usize = 8;
const MAX_ANSWER_BYTES: usize = 32 << 20;

pub(crate) struct Machine {
    pub address: SocketAddr,
    token: HeaderValue,
    lost_after: Duration,
    queue: Arc<Queue>,
    status: Mutex<Status>,
    link: Mutex<Link>,
}

#[derive(Clone)]
pub(crate) struct Status {
    /// Its name is its address until it has answered.
    pub info: MachineInfo,
    /// Why the last question got no answer.
    pub problem: Option<String>,
    pub is_lost: bool,
    pub asked_at: Instant,
    answered_at: Instant,
    /// When it was last seen without a lease.
    pub unleased_at: Instant,
}

/// Replaced when the machine is lost, so that no later call gets a dead connection.
#[derive(Clone)]
struct Link {
    client: Client<HttpConnector, Body>,
    loss: CancellationToken,
}

impl Link {
    fn new() -> Self {
        let mut connector = HttpConnector::new();
        connector.set_nodelay(true);
        let client = Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_TIMEOUT)
            .pool_max_idle_per_host(MAX_IDLE_CONNECTIONS)
            .build(connector);
        Self { client, loss: CancellationToken::new() }
    }
}

impl Status {
    pub fn answers(&self) -> bool {
        !self.is_lost && self.problem.is_none()
    }

    /// False until it has answered once.
    pub fn has_name(&self) -> bool {
        !self.info.version.is_empty()
    }

    pub fn is_free(&self) -> bool {
        self.info.ok && !self.info.leased
    }

    /// Whether it is worth asking for a lease. One that is in use still gives one to the token that uses it.
    pub fn may_lease(&self) -> bool {
        self.is_free() && self.info.can_be_leased && !self.info.draining
    }
}

impl Machine {
    pub fn new(address: SocketAddr, token: HeaderValue, lost_after: Duration, queue: Arc<Queue>) -> Self {
        let info = MachineInfo { name: address.to_string(), ..MachineInfo::default() };
        let now = Instant::now();
        let status = Status { info, problem: None, is_lost: true, asked_at: now, answered_at: now, unleased_at: now };
        Self { address, token, lost_after, queue, status: status.into(), link: Link::new().into() }
    }

    pub fn status<T>(&self, read: impl FnOnce(&Status) -> T) -> T {
        read(&self.status.lock())
    }

    pub fn name(&self) -> String {
        self.status(|status| status.info.name.clone())
    }

    pub fn is_lost(&self) -> bool {
        self.status(|status| status.is_lost)
    }

    /// Is cancelled when the machine is next lost.
    pub fn loss(&self) -> CancellationToken {
        self.link.lock().loss.clone()
    }

    /// Asks it how it is.
    pub async fn probe(&self) -> Status {
        let status = self.take_answer(Instant::now(), self.ask(None).await);
        self.queue.announce(self.vacancy().as_slice());
        status
    }

    /// `Some` if it would give anyone a lease, as far as is known.
    pub fn vacancy(&self) -> Option<Vacancy> {
        let vacancy = |labels: &Labels| Vacancy { address: self.address, labels: labels.clone() };
        self.status(|it| (it.may_lease() && !it.info.in_use).then(|| vacancy(&it.info.labels)))
    }

    /// Asks whether it is still free, in a way that spares its X server. A yes therefore says nothing of its health,
    /// and leaves the status as it was.
    pub async fn confirm(&self) -> Status {
        let asked_at = Instant::now();
        let answer = self.ask(Some("quick")).await;
        let is_free = answer.as_ref().is_ok_and(|info| info.ok && !info.leased && info.name == self.name());
        if is_free && self.status(|status| status.answers() && !status.info.leased) {
            return self.status(Status::clone);
        }
        self.take_answer(asked_at, answer)
    }

    async fn ask(&self, preference: Option<&'static str>) -> Result<MachineInfo> {
        let ask = async {
            let mut request = own_request(Method::GET, Route::ListMachines.path(), &self.token, Body::empty())?;
            let waiting = self.queue.report_for(&self.status(|it| it.info.labels.clone()));
            request.headers_mut().insert(WAITING_HEADER, header_value(&waiting.to_string())?);
            if let Some(preference) = preference {
                request.headers_mut().insert("prefer", HeaderValue::from_static(preference));
            }
            let list: MachineList = read_json(self.exchange(request).await?).await?;
            list.machines.into_iter().next().ok_or_else(|| Error::internal("The machine's /v1/machines list is empty."))
        };
        timeout(self.lost_after, ask).await.unwrap_or_else(|_| Err(self.unreachable("it does not answer")))
    }

    fn take_answer(&self, asked_at: Instant, answer: Result<MachineInfo>) -> Status {
        let mut status = self.status.lock();
        // An older question's answer may come after a newer one's.
        if asked_at >= status.asked_at {
            status.asked_at = asked_at;
            self.update_status(&mut status, answer);
        }
        status.clone()
    }

    fn update_status(&self, status: &mut Status, answer: Result<MachineInfo>) {
        match answer {
            Ok(info) => {
                if !status.answers() {
                    tracing::info!(machine = info.name, address = %self.address, "a machine answers");
                }
                status.problem = None;
                status.is_lost = false;
                status.answered_at = Instant::now();
                if !info.leased {
                    status.unleased_at = status.answered_at;
                }
                status.info = info;
            }
            Err(error) => {
                if status.problem.is_none() {
                    tracing::warn!(machine = status.info.name, address = %self.address, %error, "a machine does not answer");
                }
                status.problem = Some(error.message);
                status.info.ok = false;
                if !status.is_lost && status.answered_at.elapsed() >= self.lost_after {
                    status.is_lost = true;
                    std::mem::replace(&mut *self.link.lock(), Link::new()).loss.cancel();
                }
            }
        }
    }

    /// Sends it once. The wait, and the answer's body, last only as long as the machine answers probes.
    pub async fn send(&self, request: Request<Body>) -> Result<Response> {
        if self.is_lost() {
            return Err(self.unreachable("it has stopped answering").also("Nothing was sent to it."));
        }
        self.exchange(request).await
    }

    async fn exchange(&self, mut request: Request<Body>) -> Result<Response> {
        let Link { client, loss } = self.link.lock().clone();
        let may_have_effect = request.method() != Method::GET;
        let path = request.uri().path_and_query().map_or("/", |path| path.as_str());
        *request.uri_mut() = Uri::try_from(format!("http://{}{path}", self.address)).map_err(Error::internal)?;
        request.headers_mut().insert(GATEWAY_HEADER, HeaderValue::from_static("true"));
        let cause = match loss.run_until_cancelled(client.request(request)).await {
            Some(Ok(response)) => return Ok(response.map(|body| until_lost(Body::new(body), loss))),
            Some(Err(error)) if error.is_connect() => {
                return Err(self.unreachable("the connection failed").also("Nothing was sent to it."));
            }
            Some(Err(_)) => "the connection to it broke",
            None => "it has stopped answering",
        };
        if !may_have_effect {
            return Err(self.unreachable(cause));
        }
        let message = format!("The machine {} was lost during the call: {cause}.", quote(&self.name()));
        Err(Code::Interrupted.error(message).detail("machine", self.name()))
    }

    fn unreachable(&self, cause: &str) -> Error {
        unreachable(&self.name(), cause)
    }
}

pub(crate) fn unreachable(name: &str, cause: &str) -> Error {
    Code::Unavailable
        .error(format!("The machine {} can't be reached: {cause}.", quote(name)))
        .remedy("Try again when /v1/machines shows it as ok, or start over on another machine.")
        .detail("component", "machine")
        .detail("machine", name)
}

/// Ends with an error, so that the client doesn't take a part for the whole.
fn until_lost(body: Body, loss: CancellationToken) -> Body {
    Body::from_stream(stream::unfold(Some((body.into_data_stream(), loss)), async |state| {
        let (mut chunks, loss) = state?;
        match loss.run_until_cancelled(chunks.next()).await {
            Some(chunk) => Some((chunk?, Some((chunks, loss)))),
            None => Some((Err(axum::Error::new("the machine was lost")), None)),
        }
    }))
}

/// A request that the gateway makes in its own name.
pub(crate) fn own_request(method: Method, path: &str, token: &HeaderValue, body: Body) -> Result<Request<Body>> {
    Request::builder().method(method).uri(path).header(TOKEN_HEADER, token).body(body).map_err(Error::internal)
}

/// A success as it is, and a refusal as the error that it holds.
pub(crate) async fn accepted(response: Response) -> Result<Response> {
    let status = response.status();
    if status.is_success() || status.is_informational() {
        return Ok(response);
    }
    let error = parse::<Value>(response)
        .await
        .ok()
        .and_then(|mut body| serde_json::from_value(body.get_mut("error")?.take()).ok());
    Err(error.unwrap_or_else(|| Code::Unavailable.error(format!("A machine answered with HTTP {status}."))))
}

pub(crate) async fn read_json<T: DeserializeOwned>(response: Response) -> Result<T> {
    parse(accepted(response).await?).await
}

async fn parse<T: DeserializeOwned>(response: Response) -> Result<T> {
    let unreadable = |cause: String| Code::Unavailable.error(format!("A machine's answer can't be read: {cause}."));
    let bytes = to_bytes(response.into_body(), MAX_ANSWER_BYTES).await.map_err(|it| unreadable(it.to_string()))?;
    serde_json::from_slice(&bytes).map_err(|error| unreadable(error.to_string()))
}

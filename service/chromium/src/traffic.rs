//! The headers and bodies of a tab's requests.

use std::borrow::Cow;
use std::collections::VecDeque;

use base64::prelude::*;
use encoding_rs::Encoding;
use mime::Mime;
use model::text::shorten;
use model::{Call, Exchange, Header, Message, Result, Secrets, masked_words};

use serde_json::Value;

use crate::Tab;
use crate::command::Command;
use crate::events::text;
use crate::logs::{Logs, Request, push_bounded};

/// What Chromium keeps of the responses of one page or frame, and of each. The oldest make room.
const MAX_KEPT_BYTES: i64 = 20 << 20;
const MAX_RESPONSE_BYTES: i64 = 5 << 20;
/// A request's body up to this size is kept here, and so outlasts its page, as a form's has to.
const MAX_OWN_BODY_BYTES: i64 = 16 << 10;
const MAX_HEADERS_BYTES: usize = 16 << 10;
const MAX_HEADER_CHARS: usize = 2000;
const MAX_CREDENTIALS: usize = 30;

pub(crate) fn follow_requests() -> Command {
    with_buffer_sizes(Command::new("Network.enable")).with("maxPostDataSize", MAX_OWN_BODY_BYTES)
}

/// Has the network service keep responses too. A page's own process lacks those that the page never read, and can't
/// give any while a dialog is open.
pub(crate) fn keep_responses() -> Command {
    with_buffer_sizes(Command::new("Network.configureDurableMessages"))
}

fn with_buffer_sizes(command: Command) -> Command {
    command.with("maxTotalBufferSize", MAX_KEPT_BYTES).with("maxResourceBufferSize", MAX_RESPONSE_BYTES)
}

/// What is kept of one request besides its entry. A redirect is a request of its own under the same DevTools id.
#[derive(Clone, Default)]
pub(crate) struct Details {
    /// The session that can be asked for its bodies.
    session: String,
    request_headers: Vec<Header>,
    response_headers: Option<Vec<Header>>,
    /// What was masked in its headers.
    credentials: Vec<String>,
    has_body: bool,
    body: Option<Vec<u8>>,
    pub was_redirected: bool,
}

impl Details {
    pub fn of_request(session: &str, request: &Value) -> Self {
        let decoded = |part: &Value| BASE64_STANDARD.decode(part["bytes"].as_str()?).ok();
        let parts = request["postDataEntries"].as_array().and_then(|parts| parts.iter().map(decoded).collect());
        let (request_headers, credentials) = headers_in(request);
        Self {
            session: session.into(),
            request_headers,
            credentials,
            has_body: request["hasPostData"] == true,
            body: parts.map(|parts: Vec<_>| parts.concat()).filter(|body| body.len() as i64 <= MAX_OWN_BODY_BYTES),
            ..Self::default()
        }
    }

    pub fn note_response(&mut self, response: &Value) {
        self.response_headers = Some(headers_in(response).0);
    }

    /// The document of a frame in another process ends in that frame's own session.
    pub fn note_end(&mut self, session: &str) {
        self.session = session.into();
    }
}

/// Headers as they went over the wire, with cookies. They come in events of their own, in no fixed order with the rest.
#[derive(Default)]
pub(crate) struct WireHeaders(VecDeque<Hop>);

struct Hop {
    id: String,
    headers: Vec<Header>,
    credentials: Vec<String>,
}

impl WireHeaders {
    pub fn record(&mut self, limit: usize, event: &Value) {
        let id = text(&event["requestId"]).into();
        let (headers, credentials) = headers_in(event);
        push_bounded(&mut self.0, limit, Hop { id, headers, credentials });
    }

    fn all_of<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Hop> {
        self.0.iter().filter(move |hop| hop.id == id)
    }

    /// Those of one of the `hops` that share an id. A hop from the cache has none, and then none can be matched up.
    fn of(&self, id: &str, hop: usize, hops: &[&Request]) -> Option<Vec<Header>> {
        let all: Vec<_> = self.all_of(id).collect();
        let answered = hops.iter().filter(|hop| hop.entry.status.is_some()).count();
        all.get(hop).filter(|_| [hops.len(), answered].contains(&all.len())).map(|hop| hop.headers.clone())
    }
}

/// Its masked headers, and the credentials that masking took out.
fn headers_in(message: &Value) -> (Vec<Header>, Vec<String>) {
    let mut headers = Vec::new();
    let mut credentials = Vec::new();
    let mut bytes = 0;
    for (name, values) in message["headers"].as_object().into_iter().flatten() {
        // DevTools joins the values of a repeated header with line breaks.
        for value in text(values).split('\n') {
            let header = Header::masked(name, value);
            let words = masked_words(value, &header.value).into_iter().filter(|word| word.len() <= MAX_HEADER_CHARS);
            credentials.extend(words.take(MAX_CREDENTIALS - credentials.len()).map(String::from));
            let header = Header { value: shorten(&header.value, MAX_HEADER_CHARS), ..header };
            bytes += header.name.len() + header.value.len();
            headers.extend((bytes <= MAX_HEADERS_BYTES).then_some(header));
        }
    }
    (headers, credentials)
}

/// The request with the headers that went over the wire, as far as those are known.
pub(crate) fn with_wire_headers(logs: &Logs, mut found: Request) -> Request {
    let hops: Vec<_> = logs.requests.iter().filter(|request| request.id == found.id).collect();
    let Some(hop) = hops.iter().position(|request| request.entry.id == found.entry.id) else { return found };
    let details = &mut found.details;
    let on_the_wire = logs.sent_headers.all_of(&found.id).chain(logs.received_headers.all_of(&found.id));
    details.credentials.extend(on_the_wire.flat_map(|hop| hop.credentials.clone()));
    if let Some(sent) = logs.sent_headers.of(&found.id, hop, &hops) {
        details.request_headers = sent;
    }
    details.response_headers = logs.received_headers.of(&found.id, hop, &hops).or(details.response_headers.take());
    found
}

pub(crate) fn find(tab: &Tab, id: &str) -> Option<Request> {
    let in_logs = |logs: &Logs| {
        let found = logs.requests.iter().find(|request| request.entry.id == id)?;
        Some(with_wire_headers(logs, found.clone()))
    };
    tab.read(|tab| in_logs(&tab.logs)).flatten()
}

pub(crate) fn without_bodies(Request { entry, details, .. }: &Request) -> Exchange {
    let message = |headers: &Vec<Header>| Message { headers: headers.clone(), ..Message::default() };
    let response = details.response_headers.as_ref().map(message);
    Exchange { entry: entry.clone(), request: message(&details.request_headers), response }
}

/// What a failure leaves out stays as it was.
pub(crate) async fn add_bodies(tab: &Tab, call: &Call, request: Request, exchange: &mut Exchange) -> Result<()> {
    let Request { id, entry, details, .. } = request;
    let connection = &tab.browser.0.connection;
    let session = Some(details.session.as_str());
    let mut credentials = Secrets::matching_inside_words();
    details.credentials.iter().for_each(|word| credentials.add(word));
    if details.has_body {
        let body = match details.body {
            Some(body) => Some(body),
            None => {
                let answer = connection.ask(session, Command::new("Network.getRequestPostData").with("requestId", &id));
                body_in(call.bound("the page to answer", answer).await?.ok(), "postData")
            }
        };
        add_body(&mut exchange.request, body, &mut credentials);
    }
    let has_a_body = !details.was_redirected && entry.method != "HEAD" && entry.status != Some(204);
    if let Some(response) = exchange.response.as_mut().filter(|_| has_a_body) {
        let body = Command::new("Network.getResponseBody").with("requestId", id);
        let answer = call.bound("the page to answer", connection.ask(session, body));
        match body_in(answer.await?.ok(), "body") {
            None if entry.duration_ms.is_none() => response.omitted = Some("It has not ended yet.".into()),
            body => add_body(response, body, &mut credentials),
        }
    }
    Ok(())
}

pub(crate) async fn exchange(tab: &Tab, call: &Call, id: &str) -> Result<Option<Exchange>> {
    let Some(request) = find(tab, id) else { return Ok(None) };
    let mut exchange = without_bodies(&request);
    tab.guard(call, add_bodies(tab, call, request, &mut exchange)).await??;
    Ok(Some(exchange))
}

/// Chromium gives a text as it is if it has decoded it, and else its bytes.
fn body_in(answer: Option<Value>, field: &str) -> Option<Vec<u8>> {
    let answer = answer?;
    let body = answer[field].as_str()?;
    if answer["base64Encoded"] == true { BASE64_STANDARD.decode(body).ok() } else { Some(body.into()) }
}

/// Masks `credentials` in it, and adds those that it has.
fn add_body(message: &mut Message, body: Option<Vec<u8>>, credentials: &mut Secrets) {
    let Some(bytes) = body else {
        message.omitted = Some("Chromium does not have it: it is too large, or later ones have taken its room.".into());
        return;
    };
    let in_its_charset = || {
        let kind = message.headers.iter().find(|header| header.name == "content-type")?;
        let charset = kind.value.parse::<Mime>().ok()?.get_param(mime::CHARSET)?.to_string();
        Encoding::for_label(charset.as_bytes())?.decode_without_bom_handling_and_without_replacement(&bytes)
    };
    match str::from_utf8(&bytes).ok().map(Cow::from).or_else(in_its_charset).filter(|text| !text.contains('\0')) {
        Some(text) => {
            message.set_body(&text);
            let masked = message.body.take().unwrap_or_default();
            message.body = Some(credentials.masked(&masked));
            masked_words(&text, &masked).into_iter().for_each(|word| credentials.add(word));
        }
        None => message.omitted = Some(format!("It has {} bytes, and is not UTF-8 text.", bytes.len())),
    }
}

//! A tab's console messages and requests, of which only the newest are kept.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use jiff::Timestamp;
use model::text::shorten;
use model::{ConsoleEntry, NetworkEntry, Notice};
use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use crate::console::{message, show};
use crate::events::text;
use crate::traffic::{Details, WireHeaders};

const MAX_TEXT_CHARS: usize = 2000;
const MAX_EXCEPTIONS: usize = 20;
/// The kinds of request that a page makes to get something done. A missing picture or icon is no news.
pub(crate) const WORKING_REQUESTS: [&str; 3] = ["fetch", "xhr", "script"];
/// The status text with which the proxy of the allowed hosts says that it got no answer. That is no answer of the site.
const PROXY_FAILURE: &str = "Internal Privoxy Error";
pub(crate) const UNREACHABLE: &str = "the proxy could not reach the host";

/// An entry's id is never given out twice, in any tab.
static REQUESTS_SEEN: AtomicU64 = AtomicU64::new(0);

#[derive(Clone)]
pub(crate) struct Request {
    /// DevTools' own.
    pub id: String,
    pub started: Instant,
    pub started_at: Timestamp,
    /// How long its headers took, if it was news from then on.
    pub answered_ms: Option<f64>,
    pub entry: NetworkEntry,
    pub details: Details,
}

/// What an event has added, for the machine's log of activity.
pub(crate) enum News {
    Message(ConsoleEntry),
    /// A message in which Chromium only advises, as on a header that it ignores.
    Advice(ConsoleEntry),
    Exception(ConsoleEntry),
    /// One that has ended, or that has its status and may never end.
    Request(Box<Request>),
}

#[derive(Default)]
pub(crate) struct Logs {
    limit: usize,
    pub console: VecDeque<ConsoleEntry>,
    pub requests: VecDeque<Request>,
    pub sent_headers: WireHeaders,
    pub received_headers: WireHeaders,
    /// Apart from the others, so that a busy page doesn't push its own status out.
    documents: VecDeque<(String, Result<u16, String>)>,
    /// The first line of each.
    exceptions: VecDeque<(Instant, String)>,
    pub dropped_console: bool,
    pub dropped_requests: bool,
    pub news: Vec<News>,
}

/// Returns whether the oldest item had to go.
pub(crate) fn push_bounded<T>(list: &mut VecDeque<T>, limit: usize, item: T) -> bool {
    list.push_back(item);
    list.len() > limit && list.pop_front().is_some()
}

impl Logs {
    pub fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    /// The HTTP status of the document that `loader` fetched, or why it got none.
    pub fn outcome(&self, loader: &str) -> Option<&Result<u16, String>> {
        self.documents.iter().find(|(id, _)| id == loader).map(|(_, outcome)| outcome)
    }

    pub fn unanswered(&self) -> impl Iterator<Item = &Request> {
        self.requests.iter().filter(|request| request.entry.status.is_none() && request.entry.duration_ms.is_none())
    }

    pub fn faults_since(&self, moment: Instant) -> Vec<Notice> {
        let thrown = self.exceptions.iter().filter(|(time, _)| *time > moment);
        let requests = self.requests.iter().filter(|request| request.started > moment).map(|request| &request.entry);
        let failed = requests.filter(|entry| WORKING_REQUESTS.contains(&entry.kind.as_str())).filter_map(|entry| {
            let outcome = failure_of(entry)?;
            Some(Notice::FailedRequest { method: entry.method.clone(), url: entry.url.clone(), outcome })
        });
        thrown.map(|(_, text)| Notice::Exception(text.clone())).chain(failed).collect()
    }

    pub fn record(&mut self, session: &str, method: &str, event: &Value) {
        match method {
            // These have their own name as their argument, and print nothing.
            "Runtime.consoleAPICalled" if event["type"] == "endGroup" || event["type"] == "clear" => {}
            "Runtime.consoleAPICalled" => {
                let arguments = event["args"].as_array().map_or(&[][..], Vec::as_slice);
                let said = self.say(text(&event["type"]), &message(arguments), &event["stackTrace"]["callFrames"][0]);
                self.news.push(News::Message(said));
            }
            "Runtime.exceptionThrown" => {
                let details = &event["exceptionDetails"];
                let thrown = show(&details["exception"]);
                let first_line = shorten(thrown.lines().next().unwrap_or_default(), MAX_TEXT_CHARS);
                push_bounded(&mut self.exceptions, MAX_EXCEPTIONS, (Instant::now(), first_line));
                let said = self.say("error", &format!("{} {thrown}", text(&details["text"])), details);
                self.news.push(News::Exception(said));
            }
            "Log.entryAdded" => {
                let said = self.say(text(&event["entry"]["level"]), text(&event["entry"]["text"]), &event["entry"]);
                match text(&event["entry"]["source"]) {
                    // The request's own entry says more.
                    _ if said.text.starts_with("Failed to load resource") => {}
                    "javascript" | "network" | "security" | "worker" => self.news.push(News::Message(said)),
                    _ => self.news.push(News::Advice(said)),
                }
            }
            "Network.requestWillBeSent" => {
                // A redirect goes on under the same id.
                self.finish(event, |request| {
                    request.entry.status = status(&event["redirectResponse"]);
                    request.details.note_response(&event["redirectResponse"]);
                    request.details.was_redirected = true;
                });
                let entry = NetworkEntry {
                    id: format!("r{}", REQUESTS_SEEN.fetch_add(1, Relaxed) + 1),
                    method: shorten(text(&event["request"]["method"]), 50),
                    url: without_credentials(text(&event["request"]["url"])),
                    kind: text(&event["type"]).to_lowercase(),
                    status: None,
                    error: None,
                    duration_ms: None,
                };
                let details = Details::of_request(session, &event["request"]);
                let request = Request {
                    id: text(&event["requestId"]).into(),
                    started: Instant::now(),
                    started_at: Timestamp::now(),
                    answered_ms: None,
                    entry,
                    details,
                };
                self.dropped_requests |= push_bounded(&mut self.requests, self.limit, request);
            }
            "Network.responseReceived" if event["response"]["statusText"] == PROXY_FAILURE => {
                self.finish(event, |request| request.entry.error = Some(UNREACHABLE.into()));
                self.note_document(event, Err(UNREACHABLE.into()));
            }
            "Network.responseReceived" => {
                if let Some(request) = self.open_request(event) {
                    request.entry.status = status(&event["response"]);
                    request.details.note_response(&event["response"]);
                    // A fetch never ends if the page doesn't read its body.
                    if failure_of(&request.entry).is_some() || ["fetch", "eventsource"].contains(&&*request.entry.kind)
                    {
                        request.answered_ms = Some(request.started.elapsed().as_millis() as f64);
                        let answered = News::Request(request.clone().into());
                        self.news.push(answered);
                    }
                }
                if let Some(status) =
                    status(&event["response"]).filter(|_| text(&event["response"]["url"]).starts_with("http"))
                {
                    self.note_document(event, Ok(status));
                }
            }
            "Network.requestWillBeSentExtraInfo" => self.sent_headers.record(self.limit, event),
            "Network.responseReceivedExtraInfo" => self.received_headers.record(self.limit, event),
            "Network.loadingFinished" => self.finish(event, |request| request.details.note_end(session)),
            "Network.loadingFailed" => {
                self.finish(event, |request| request.entry.error = Some(text(&event["errorText"]).into()));
                self.note_document(event, Err(text(&event["errorText"]).into()));
            }
            _ => {}
        }
    }

    fn note_document(&mut self, event: &Value, outcome: Result<u16, String>) {
        if event["type"] == "Document" {
            push_bounded(&mut self.documents, 200, (text(&event["requestId"]).into(), outcome));
        }
    }

    fn open_request(&mut self, event: &Value) -> Option<&mut Request> {
        self.requests
            .iter_mut()
            .rev()
            .find(|request| request.id == event["requestId"] && request.entry.duration_ms.is_none())
    }

    fn finish(&mut self, event: &Value, complete: impl FnOnce(&mut Request)) {
        if let Some(request) = self.open_request(event) {
            request.entry.duration_ms = Some(request.started.elapsed().as_millis() as f64);
            let known_failure = failure_of(&request.entry);
            complete(request);
            if request.answered_ms.is_none() || failure_of(&request.entry) != known_failure {
                let ended = News::Request(request.clone().into());
                self.news.push(ended);
            }
        }
    }

    fn say(&mut self, kind: &str, message: &str, place: &Value) -> ConsoleEntry {
        let level = match kind {
            "error" | "assert" => "error",
            "debug" | "verbose" => "debug",
            "warning" | "info" => kind,
            _ => "log",
        };
        let entry = ConsoleEntry {
            level: level.into(),
            text: shorten(message, MAX_TEXT_CHARS),
            url: place["url"].as_str().filter(|url| !url.is_empty()).map(without_credentials),
            line: place["lineNumber"].as_u64().map(|line| line as u32 + 1),
        };
        self.dropped_console |= push_bounded(&mut self.console, self.limit, entry.clone());
        entry
    }
}

/// Its HTTP status or network error, if it has failed. One that its page has cancelled has not.
pub(crate) fn failure_of(entry: &NetworkEntry) -> Option<String> {
    let status = entry.status.filter(|status| *status >= 400).map(|status| format!("HTTP {status}"));
    status.or(entry.error.clone().filter(|error| error != "net::ERR_ABORTED"))
}

fn status(response: &Value) -> Option<u16> {
    response["status"].as_u64().and_then(|status| status.try_into().ok())
}

fn without_credentials(address: &str) -> String {
    let Ok(mut url) = Url::parse(address) else { return shorten(address, MAX_TEXT_CHARS) };
    if url.scheme() == "data" {
        return address.split(',').next().map(|kind| format!("{},…", shorten(kind, 100))).unwrap_or_default();
    }
    url.set_username("").and(url.set_password(None)).ok();
    shorten(&model::address::masked(url.as_str()), MAX_TEXT_CHARS)
}

#[cfg(test)]
mod tests {
    #[test]
    fn credentials_leave_an_address() {
        let address = "https://me:hunter2@a.test/p?q=1&access_token=abc&Password=x";
        let masked = super::without_credentials(address).replace(model::MASK, "*");
        assert_eq!(masked, "https://a.test/p?q=1&access_token=*&Password=*");
    }
}

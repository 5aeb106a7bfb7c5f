//! Passing what a tab reports on to the machine's log of activity.

use std::time::Duration;

use model::{Call, ConsoleEntry, Exchange, LogEntry, LogKind, Message, NetworkEntry, time_text};

use crate::logs::{News, Request, WORKING_REQUESTS, failure_of};
use crate::state::TabState;
use crate::{Browser, Tab, traffic};

const MAX_BODY_BYTES: usize = 16 << 10;
/// How long the end of a failed request's answer is awaited before each try to get it. A page that never reads the
/// answer never reports its end.
const END_WAITS: [Duration; 2] = [Duration::from_millis(20), Duration::from_millis(500)];
const BODY_LIMIT: Duration = Duration::from_millis(500);

pub(crate) fn publish_news(browser: &Browser, tab: &mut TabState) {
    let activity = &browser.0.shared.host.activity;
    for news in std::mem::take(&mut tab.logs.news) {
        match news {
            News::Message(said) => activity.add(of_console(LogKind::Console, &tab.id, said)),
            News::Advice(said) => {
                activity.add(LogEntry { is_error: false, ..of_console(LogKind::Console, &tab.id, said) })
            }
            News::Exception(said) => activity.add(of_console(LogKind::Exception, &tab.id, said)),
            News::Request(request) if !is_sent(&request.entry) => {}
            News::Request(request) if !is_working(&request.entry) => {
                let response = request.entry.status.map(|_| Message::default());
                let exchange = Exchange { entry: request.entry.clone(), request: Message::default(), response };
                activity.add(of_request(&tab.id, &request, exchange));
            }
            News::Request(request) => {
                let request = traffic::with_wire_headers(&tab.logs, *request);
                let Some(expected) = failure_of(&request.entry).and_then(|_| activity.expect()) else {
                    activity.add(of_request(&tab.id, &request, traffic::without_bodies(&request)));
                    continue;
                };
                let tab = Tab::new(browser.clone(), tab);
                tokio::spawn(async move {
                    tab.browser.0.shared.host.activity.add(with_bodies(&tab, request).await);
                    drop(expected);
                });
            }
        }
    }
}

pub(crate) fn publish_crash(browser: &Browser, tab: &TabState) {
    let cause = tab.lack_of_memory.map(|cause| format!(", because {cause}")).unwrap_or_default();
    let crash = LogEntry::new(LogKind::Exit, &tab.id, format!("The tab crashed{cause}."));
    browser.0.shared.host.activity.add(LogEntry { is_error: true, ..crash });
}

pub(crate) fn unanswered_requests(browser: &Browser) -> Vec<LogEntry> {
    let mut entries = Vec::new();
    for tab in &browser.0.state.borrow().tabs {
        // Nothing reports the end of a request whose page has been left.
        let open = tab.logs.unanswered().filter(|it| is_working(&it.entry) && Some(it.started) > tab.loading.committed);
        entries.extend(open.map(|request| of_request(&tab.id, request, traffic::without_bodies(request))));
    }
    entries
}

/// Unlike a `data:` address, or a part of one of Chromium's own pages.
fn is_sent(entry: &NetworkEntry) -> bool {
    ["http:", "https:", "file:"].iter().any(|scheme| entry.url.starts_with(scheme))
}

fn is_working(entry: &NetworkEntry) -> bool {
    entry.kind == "document" || WORKING_REQUESTS.contains(&entry.kind.as_str())
}

/// Chromium forgets bodies when their tab closes or others need the room, so they are fetched at once.
async fn with_bodies(tab: &Tab, mut request: Request) -> LogEntry {
    let id = request.entry.id.clone();
    let has_ended =
        |tab: &TabState| tab.logs.requests.iter().rfind(|request| request.entry.id == id)?.entry.duration_ms.map(drop);
    let mut exchange = traffic::without_bodies(&request);
    for wait in END_WAITS {
        tab.wait_for(&Call::detached(wait), "the answer's end", has_ended).await.ok();
        request = traffic::find(tab, &id).unwrap_or(request);
        exchange = traffic::without_bodies(&request);
        let added = traffic::add_bodies(tab, &Call::detached(BODY_LIMIT), request.clone(), &mut exchange).await;
        let Some(response) = exchange.response.as_mut().filter(|response| response.body.is_none()) else { break };
        response.omitted = response.omitted.take().or(added.err().map(|error| error.message));
        if request.entry.duration_ms.is_some() {
            break;
        }
    }
    for message in [&mut exchange.request].into_iter().chain(&mut exchange.response) {
        message.cut_body(MAX_BODY_BYTES);
    }
    of_request(&tab.id, &request, exchange)
}

fn of_console(kind: LogKind, tab: &str, said: ConsoleEntry) -> LogEntry {
    let is_error = said.level == "error";
    let level = Some(said.level).filter(|_| kind == LogKind::Console);
    let line = said.line.filter(|_| said.url.is_some());
    LogEntry { is_error, level, url: said.url, line, ..LogEntry::new(kind, tab, said.text) }
}

fn of_request(tab: &str, request: &Request, mut exchange: Exchange) -> LogEntry {
    let entry = &request.entry;
    exchange.entry.duration_ms = entry.duration_ms.or(request.answered_ms);
    let outcome = entry.status.map(|status| format!("HTTP {status}")).or(entry.error.clone());
    let outcome = failure_of(entry).or(outcome).unwrap_or("no answer yet".into());
    LogEntry {
        at: time_text(request.started_at),
        is_error: is_working(entry) && failure_of(entry).is_some(),
        exchange: Some(exchange.into()),
        ..LogEntry::new(LogKind::Request, tab, format!("{} {}: {outcome}", entry.method, entry.url))
    }
}

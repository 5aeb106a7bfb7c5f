//! Reading the headers and bodies of one request.

use model::text::quote;
use model::{Code, Exchange, Message, NetworkEntry, Result};

use super::paging::{excerpt, span};
use crate::read::{Output, ReadContext};
use crate::reply::Reply;

pub(super) fn line_of(entry: &NetworkEntry) -> String {
    let outcome = entry.status.map(|status| status.to_string()).or(entry.error.clone());
    let outcome = outcome.as_deref().unwrap_or("open");
    format!("{} {} {} {outcome} ({})", entry.id, entry.method, quote(&entry.url), entry.kind)
}

impl Output for Exchange {
    fn write(self, reply: &mut Reply) {
        reply.say(line_of(&self.entry));
        for (side, message) in [("Request", Some(&self.request)), ("Response", self.response.as_ref())] {
            let Some(Message { headers, body, omitted, truncated }) = message else {
                reply.say("No response has come.");
                continue;
            };
            reply.say(format!("{side} headers:"));
            headers.iter().for_each(|header| reply.say(format!("  {}: {}", header.name, header.value)));
            match (body.as_deref(), omitted) {
                (Some(""), _) => reply.say(format!("{side} body: (empty)")),
                (Some(body), _) => reply.say(format!("{side} body{}:\n{body}", if *truncated { ", cut" } else { "" })),
                (None, Some(why)) => reply.say(format!("{side} body: not given. {why}")),
                (None, None) => {}
            }
        }
        reply.report.exchange = Some(self);
    }
}

pub(super) async fn read_exchange(read: &mut ReadContext<'_>, id: &str) -> Result<Exchange> {
    let mut found = None;
    for tab in read.services.drivers.browser.running()?.open_tabs() {
        found = found.or(tab.exchange(&read.call, id).await?);
    }
    let mut exchange = found.ok_or_else(|| {
        let error =
            Code::NoMatch.error(format!("request: there is no request {} in the log of any open tab.", quote(id)));
        error.remedy("Use an id that read_network lists now.").detail("field", "request")
    })?;
    // A form sends the passwords that were typed into it under any name.
    let answered = exchange.response.iter_mut().flat_map(Message::texts_mut);
    for text in exchange.request.texts_mut().chain(answered) {
        *text = read.services.journal.masked(&read.context.caller, text);
    }
    let (_, length) = span(read);
    if let Some(body) = &mut exchange.request.body
        && let Some((end, _)) = body.char_indices().nth(length)
    {
        body.truncate(end);
        exchange.request.truncated = true;
    }
    if let Some(Message { body: Some(body), truncated, .. }) = &mut exchange.response {
        let part = excerpt(read, body);
        *truncated = part != *body;
        *body = part;
    }
    Ok(exchange)
}

//! The requests in a session's steps, as an HTTP Archive (HAR 1.2).

use std::collections::BTreeMap;
use std::io::{self, Write};

use axum::http::StatusCode;
use model::{Exchange, LogEntry, Message};
use protocol::history::Step;
use serde_json::{Value, json};

/// Writes entries as they come, since a session's requests need not fit in memory.
pub(crate) struct Har<W> {
    file: W,
    is_empty: bool,
    /// Those that a failed step listed as open, and that no later step has seen end. By their ids.
    unanswered: BTreeMap<String, Value>,
}

impl<W: Write> Har<W> {
    pub fn begin(mut file: W) -> io::Result<Self> {
        let creator = json!({"name": "deskhand", "version": env!("CARGO_PKG_VERSION")});
        write!(file, r#"{{"log":{{"version":"1.2","creator":{creator},"entries":["#)?;
        Ok(Self { file, is_empty: true, unanswered: BTreeMap::new() })
    }

    pub fn add(&mut self, step: &Step) -> io::Result<()> {
        for log in step.logs.iter().flatten() {
            let Some(exchange) = &log.exchange else { continue };
            let entry = entry_of(step, log, exchange);
            if exchange.entry.status.is_none() && exchange.entry.duration_ms.is_none() {
                self.unanswered.insert(exchange.entry.id.clone(), entry);
            } else {
                self.unanswered.remove(&exchange.entry.id);
                self.write(&entry)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        for entry in std::mem::take(&mut self.unanswered).values() {
            self.write(entry)?;
        }
        writeln!(self.file, "\n]}}}}")
    }

    fn write(&mut self, entry: &Value) -> io::Result<()> {
        let comma = if std::mem::take(&mut self.is_empty) { "" } else { "," };
        self.file.write_all(format!("{comma}\n{entry}").as_bytes())
    }
}

fn header<'a>(message: &'a Message, name: &str) -> Option<&'a str> {
    Some(&message.headers.iter().find(|header| header.name == name)?.value)
}

fn size_of(message: &Message) -> i64 {
    let announced = header(message, "content-length").filter(|_| header(message, "content-encoding").is_none());
    let kept = message.body.as_ref().filter(|_| !message.truncated).map(|body| body.len() as i64);
    announced.and_then(|length| length.parse().ok()).or(kept).unwrap_or(-1)
}

/// What is not known is -1 or empty, as the format asks. Fields with an underscore are as Chromium writes them.
fn entry_of(step: &Step, log: &LogEntry, Exchange { entry, request, response }: &Exchange) -> Value {
    let no_response = Message::default();
    let response = response.as_ref().unwrap_or(&no_response);
    let url = url::Url::parse(&entry.url).ok();
    let query = url.iter().flat_map(|url| url.query_pairs()).map(|(name, value)| json!({"name": name, "value": value}));
    let status = entry.status.unwrap_or(0);
    let time = entry.duration_ms.unwrap_or(0.0);
    let mut har = json!({
        "startedDateTime": log.at,
        "time": time,
        "request": {
            "method": entry.method, "url": entry.url, "httpVersion": "", "cookies": [], "headers": request.headers,
            "queryString": Vec::from_iter(query), "headersSize": -1, "bodySize": -1,
        },
        "response": {
            "status": status,
            "statusText": StatusCode::from_u16(status).ok().and_then(|it| it.canonical_reason()).unwrap_or_default(),
            "httpVersion": "", "cookies": [], "headers": response.headers,
            "content": {
                "size": size_of(response),
                "mimeType": header(response, "content-type").unwrap_or("x-unknown"),
            },
            "redirectURL": header(response, "location").unwrap_or_default(), "headersSize": -1, "bodySize": -1,
            "_error": entry.error,
        },
        "cache": {},
        "timings": {"send": 0, "wait": time, "receive": 0},
        "comment": format!("step {}", step.id),
        "_resourceType": entry.kind,
    });
    if let Some(text) = &request.body {
        har["request"]["postData"] =
            json!({"mimeType": header(request, "content-type").unwrap_or_default(), "text": text});
    }
    if let Some(text) = &response.body {
        har["response"]["content"]["text"] = json!(text);
    }
    if let Some(why) = response.omitted.as_deref().or(response.truncated.then_some("The body is cut.")) {
        har["response"]["content"]["comment"] = json!(why);
    }
    har
}

//! `deskhand sessions replay`.

use std::hash::{BuildHasher, RandomState};
use std::io::Cursor;
use std::path::Path;

use anyhow::Context;
use clap::Args;
use model::text::counted;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Body, Method, RequestBuilder};
use serde_json::{Map, Value, json};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio_util::io::ReaderStream;

use crate::client::{Client, Refusal, TRANSFER_TIMEOUT};
use crate::exit_code::{FAILED, PASSED};
use crate::output::{as_text, items, print_either};
use crate::secrets::read_variable;

/// Run a session's acts again, and stop at the first whose outcome differs.
#[derive(Args)]
#[command(after_help = "Exits 0 if every outcome was the same, 1 if one differed, and 2 if it could not be run.")]
pub(crate) struct Replay {
    /// An export's file, - for one on standard input, or else a session's id.
    source: String,
    /// Take a value that the journal never stored from a variable. A replay that lacks one lists their names.
    #[arg(long, value_name = "NAME=VARIABLE")]
    secret: Vec<String>,
    /// Don't compare the titles of windows and pages.
    #[arg(long)]
    ignore_titles: bool,
    /// The most that is kept of the pause before a step that names no element [default: 1000].
    #[arg(long, value_name = "MS")]
    max_pause_ms: Option<u64>,
    /// Fail at the first read, script or command that returns something else.
    #[arg(long)]
    strict: bool,
}

impl Replay {
    pub async fn run(&self, client: &Client, as_json: bool) -> anyhow::Result<u8> {
        let secrets: Map<String, Value> = self.secret.iter().map(|word| secret(word)).collect::<Result<_, _>>()?;
        let mut options =
            json!({"secrets": secrets, "ignoreTitles": self.ignore_titles, "maxPauseMs": self.max_pause_ms});
        options["strict"] = self.strict.into();
        let request = client.request(Method::POST, &["v1", "replay"]).timeout(TRANSFER_TIMEOUT);
        let request = match self.source.as_str() {
            "-" => with_export(request, &options, tokio::io::stdin()),
            path if path.contains(['.', '/']) || Path::new(path).is_file() => {
                with_export(request, &options, tokio::fs::File::open(path).await.context(path.to_owned())?)
            }
            id => {
                options["session"] = id.into();
                request.json(&options)
            }
        };
        let replayed = client.json(request).await.map_err(with_secret_options_as_remedy)?;
        print_either(as_json, &replayed, &summary(&replayed))?;
        Ok(if replayed["ok"] == true { PASSED } else { FAILED })
    }
}

/// The error doesn't quote the word, in case it is the secret itself.
fn secret(word: &str) -> anyhow::Result<(String, Value)> {
    let (name, variable) = word.split_once('=').context("--secret takes NAME=VARIABLE")?;
    let value = read_variable(variable).ok().with_context(|| format!("--secret {name}: no such variable is set"))?;
    Ok((name.into(), value.into()))
}

fn with_export(request: RequestBuilder, options: &Value, export: impl AsyncRead + Send + 'static) -> RequestBuilder {
    let boundary = format!("deskhand-{:016x}", RandomState::new().hash_one(()));
    let part = |name| format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n");
    let head = format!("{}{options}\r\n{}", part("options"), part("export"));
    let tail = format!("\r\n--{boundary}--\r\n");
    let form = ReaderStream::new(Cursor::new(head).chain(export).chain(Cursor::new(tail)));
    request.header(CONTENT_TYPE, format!("multipart/form-data; boundary={boundary}")).body(Body::wrap_stream(form))
}

fn with_secret_options_as_remedy(mut error: anyhow::Error) -> anyhow::Error {
    if let Some(refusal) = error.downcast_mut::<Refusal>().filter(|refusal| refusal.details["needed"].is_array()) {
        let line = |it: &Value| {
            let [name, action, element] = ["name", "action", "element"].map(|field| as_text(&it[field]));
            format!("\n  --secret {name}=VARIABLE   for {action} {element}")
        };
        refusal.remedy = "Add:".to_owned() + &items(&refusal.details["needed"]).iter().map(line).collect::<String>();
    }
    error
}

fn summary(replayed: &Value) -> String {
    let mut lines = Vec::new();
    for skipped in items(&replayed["skipped"]) {
        let [step, action, reason] = ["step", "action", "reason"].map(|field| as_text(&skipped[field]));
        lines.push(format!("skipped step {step} ({action}): {reason}"));
    }
    let stop = Some(&replayed["difference"]).filter(|difference| difference.is_object());
    let differences = items(&replayed["differences"]);
    for it in differences.iter().filter(|it| Some(*it) != stop).chain(stop) {
        let [step, action, field] = ["step", "action", "field"].map(|field| as_text(&it[field]));
        lines.push(format!("step {step} ({action}): {field} was {}, and is now {}", it["expected"], it["actual"]));
    }
    lines.extend(stop.map(|it| as_text(&it["text"])).unwrap_or_default().lines().map(|line| format!("    {line}")));
    let [completed, total, session] = ["completed", "total", "session"].map(|field| as_text(&replayed[field]));
    let outcome = if replayed["ok"] == true { "passed" } else { "failed" };
    let differing =
        if differences.is_empty() { String::new() } else { format!(", {}", counted(differences.len(), "difference")) };
    lines.push(format!("{outcome}: {completed} of {total} steps{differing}, session {session}"));
    lines.join("\n")
}

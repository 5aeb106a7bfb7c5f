//! `deskhand sessions`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use model::text::shorten;
use reqwest::Method;
use serde_json::{Value, json};

use crate::client::{Client, FindLocal, TRANSFER_TIMEOUT};
use crate::connection::Connection;
use crate::destination::Destination;
use crate::exit_code::PASSED;
use crate::output::{as_text, items, print_either, table};
use crate::replay::Replay;

const MAX_PAGE_SIZE: usize = 1000;
const DEFAULT_COUNT: u32 = 20;
const EXAMPLES: &str = "\
Examples:
  export DESKHAND_SESSION=$(deskhand sessions start --record --label 'Try the importer')
  deskhand do launch_app app=mousepad
  deskhand sessions end $DESKHAND_SESSION --outcome passed
  deskhand sessions export $DESKHAND_SESSION --output importer.zip
  deskhand sessions replay importer.zip";

/// List, inspect, start, end, export and replay sessions.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Sessions {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    pub(crate) connection: Connection,
}

#[derive(Subcommand)]
enum Command {
    /// List sessions, newest first. This is the default.
    List {
        /// How many.
        #[arg(long, default_value_t = DEFAULT_COUNT, value_parser = clap::value_parser!(u32).range(1..))]
        limit: u32,
    },
    /// Describe a session, with its steps.
    Show {
        id: String,
    },
    /// List a session's steps, oldest first.
    Steps {
        id: String,
        /// Only those that failed, were refused or were interrupted.
        #[arg(long)]
        failed: bool,
    },
    /// Start a session, and print its id.
    Start {
        /// What the lists call it.
        #[arg(long)]
        label: Option<String>,
        /// Film it, and keep a picture of each act.
        #[arg(long)]
        record: bool,
        /// The target of actions that imply none [default: chromium].
        #[arg(long, value_parser = ["desktop", "chromium"])]
        target: Option<String>,
    },
    /// End a session.
    End {
        id: String,
        /// Free text, such as passed or failed.
        #[arg(long)]
        outcome: Option<String>,
    },
    /// Save a session as a zip that opens offline, and that replay takes.
    Export {
        id: String,
        /// Where to save it; - is standard output [default: ID.zip].
        #[arg(short, long, value_name = "ZIP")]
        output: Option<PathBuf>,
    },
    Replay(Replay),
    /// Delete a session, with its steps, pictures and recordings.
    Delete {
        id: String,
    },
}

impl Sessions {
    pub(crate) async fn run(&self, local: FindLocal) -> anyhow::Result<u8> {
        let client = &self.connection.open(local)?;
        let as_json = self.connection.json;
        let (answer, text) = match self.command.as_ref().unwrap_or(&Command::List { limit: DEFAULT_COUNT }) {
            Command::List { limit } => {
                let sessions = pages(client, &["v1", "sessions"], "before", &[], *limit as usize).await?;
                (json!({"sessions": sessions}), session_table(&sessions))
            }
            Command::Show { id } => {
                let mut session = client.json(client.request(Method::GET, &["v1", "sessions", id])).await?;
                let steps = steps_of(client, id, false).await?;
                let text = format!("{}\n\n{}", session_table(std::slice::from_ref(&session)), step_table(&steps));
                session.as_object_mut().map(|fields| fields.insert("steps".into(), steps.into()));
                (session, text)
            }
            Command::Steps { id, failed } => {
                let steps = steps_of(client, id, *failed).await?;
                (json!({"steps": steps}), step_table(&steps))
            }
            Command::Start { label, record, target } => {
                let body = json!({"label": label, "record": record, "defaults": {"target": target}});
                let session = client.json(client.request(Method::POST, &["v1", "sessions"]).json(&body)).await?;
                let id = as_text(&session["id"]);
                (session, id)
            }
            Command::End { id, outcome } => {
                let request = client.request(Method::POST, &["v1", "sessions", id, "end"]);
                (client.json(request.json(&json!({"outcome": outcome}))).await?, format!("Ended {id}."))
            }
            Command::Export { id, output } => {
                let path = output.clone().unwrap_or_else(|| format!("{}.zip", id.replace('/', "_")).into());
                export(client, id, Destination::open(&path, as_json)?).await?;
                if path.as_os_str() == "-" {
                    return Ok(PASSED);
                }
                (json!({"path": path.to_string_lossy()}), path.display().to_string())
            }
            Command::Replay(replay) => return replay.run(client, as_json).await,
            Command::Delete { id } => {
                (client.json(client.request(Method::DELETE, &["v1", "sessions", id])).await?, format!("Deleted {id}."))
            }
        };
        print_either(as_json, &answer, &text)?;
        Ok(PASSED)
    }
}

pub(crate) async fn export(client: &Client, id: &str, destination: Destination) -> anyhow::Result<()> {
    let request = client.request(Method::GET, &["v1", "sessions", id, "export"]).timeout(TRANSFER_TIMEOUT);
    destination.download(client, client.fetch(request).await?).await
}

async fn steps_of(client: &Client, id: &str, failed: bool) -> anyhow::Result<Vec<Value>> {
    pages(client, &["v1", "sessions", id, "steps"], "after", &[("failed", failed)], usize::MAX).await
}

/// Follows `next` through a list whose field is named as its route's last part.
async fn pages(
    client: &Client,
    path: &[&str],
    cursor: &str,
    filter: &[(&str, bool)],
    max_items: usize,
) -> anyhow::Result<Vec<Value>> {
    let mut all = Vec::new();
    let mut next = None::<String>;
    loop {
        let limit = (max_items - all.len()).min(MAX_PAGE_SIZE);
        let request = client.request(Method::GET, path).query(filter).query(&[("limit", limit)]);
        let page = client.json(request.query(next.map(|next| (cursor, next)).as_slice())).await?;
        let found = items(&page[path[path.len() - 1]]);
        all.extend_from_slice(found);
        next = page["next"].as_str().map(String::from);
        if next.is_none() || found.is_empty() || all.len() >= max_items {
            return Ok(all);
        }
    }
}

/// To the second, in UTC.
fn short_time(time: &Value) -> String {
    as_text(time).chars().take("2000-01-01T00:00:00".len()).collect::<String>().replace('T', " ")
}

fn table_with_header<const N: usize>(head: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    table(&[head.map(String::from)].into_iter().chain(rows).map(Vec::from).collect::<Vec<_>>())
}

fn session_table(sessions: &[Value]) -> String {
    let row = |it: &Value| {
        let state = if it["endedAt"].is_null() { "open" } else { it["outcome"].as_str().unwrap_or("ended") };
        let [id, token, steps, failures, label] =
            ["id", "token", "stepCount", "failureCount", "label"].map(|field| as_text(&it[field]));
        [id, short_time(&it["startedAt"]), token, shorten(state, 20), steps, failures, shorten(&label, 80)]
    };
    table_with_header(["ID", "STARTED (UTC)", "TOKEN", "STATE", "STEPS", "FAILED", "LABEL"], sessions.iter().map(row))
}

fn step_table(steps: &[Value]) -> String {
    let row = |it: &Value| {
        let action = format!("{}{}", if it["parent"].is_null() { "" } else { "  " }, as_text(&it["action"]));
        let about = [&it["error"]["message"], &it["label"], &it["text"]].into_iter().find_map(Value::as_str);
        let about = shorten(about.and_then(|text| text.lines().next()).unwrap_or_default(), 100);
        let ms = it["durationMs"].as_f64().map(|ms| format!("{ms:.0}")).unwrap_or_default();
        [as_text(&it["id"]), short_time(&it["startedAt"]), as_text(&it["status"]), ms, action, about]
    };
    table_with_header(["STEP", "STARTED (UTC)", "STATUS", "MS", "ACTION", "ABOUT"], steps.iter().map(row))
}

//! `deskhand sessions`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use model::text::shorten;
use reqwest::Method;
use serde::Serialize;
use serde_json::{Value, json};

use crate::client::{Client, FindLocal, TRANSFER_TIMEOUT};
use crate::connection::Connection;
use crate::destination::Destination;
use crate::exit_code::PASSED;
use crate::lists::pages;
use crate::output::{as_text, items, print_either, print_stderr, short_time, table_with_header};
use crate::replay::Replay;
use crate::script::Script;

const DEFAULT_COUNT: u32 = 20;
const EXAMPLES: &str = "\
Examples:
  export DESKHAND_SESSION=$(deskhand sessions start --record --label 'Try the importer')
  deskhand do launch_app app=mousepad
  deskhand sessions end $DESKHAND_SESSION --outcome passed
  deskhand sessions export $DESKHAND_SESSION --output importer.zip
  deskhand sessions replay importer.zip";

/// List, inspect, start, end, score, export, import and replay sessions, or turn one into a test.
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
        #[command(flatten)]
        filter: Filter,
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
        /// The test run or evaluation that it belongs to.
        #[arg(long)]
        run: Option<String>,
        /// What it sets out to do.
        #[arg(long)]
        task: Option<String>,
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
        /// Any number, such as 1 for a success.
        #[arg(long, allow_negative_numbers = true, value_parser = parse_score)]
        score: Option<f64>,
    },
    /// Give a session its score, before or after its end.
    Score {
        id: String,
        /// Any number, such as 1 for a success.
        #[arg(allow_negative_numbers = true, value_parser = parse_score)]
        score: f64,
        /// Replace its outcome too.
        #[arg(long)]
        outcome: Option<String>,
    },
    /// Add a note to a session.
    Note {
        id: String,
        #[arg(value_parser = ["thought", "failure", "info"])]
        kind: String,
        text: String,
    },
    /// Save a session as a zip that opens offline, and that replay takes.
    Export {
        id: String,
        /// Where to save it; - is standard output [default: ID.zip, or ID.atif.zip].
        #[arg(short, long, value_name = "ZIP")]
        output: Option<PathBuf>,
        /// Save a trajectory in Harbor's format instead, with its pictures.
        #[arg(long, value_parser = ["atif"])]
        format: Option<String>,
    },
    /// Store an export as a session, for the review page, and print its id.
    Import {
        #[arg(value_name = "ZIP")]
        export: PathBuf,
    },
    Replay(Replay),
    Script(Script),
    /// Delete a session, with its steps, pictures and recordings.
    Delete {
        id: String,
    },
}

#[derive(Args, Default, Serialize)]
struct Filter {
    /// Only those of this run.
    #[arg(long)]
    run: Option<String>,
    /// Only those of this task.
    #[arg(long)]
    task: Option<String>,
    /// Only those that ended with this outcome.
    #[arg(long)]
    outcome: Option<String>,
    /// Only those with this text in their label, run, task or metadata, or in a failure's message.
    #[arg(long)]
    text: Option<String>,
}

impl Sessions {
    pub(crate) async fn run(&self, local: FindLocal) -> anyhow::Result<u8> {
        let client = &self.connection.open(local)?;
        let as_json = self.connection.json;
        let list = Command::List { limit: DEFAULT_COUNT, filter: Filter::default() };
        let (answer, text) = match self.command.as_ref().unwrap_or(&list) {
            Command::List { limit, filter } => {
                let limit = *limit as usize;
                let mut list = pages(client, &["v1", "sessions"], "before", filter, limit + 1).await?;
                if let Some(sessions) = list["sessions"].as_array_mut().filter(|sessions| sessions.len() > limit) {
                    sessions.truncate(limit);
                    print_stderr(&format!("deskhand: these are the newest {limit}. For more, give a larger --limit."));
                }
                let text = session_table(items(&list["sessions"]));
                (list, text)
            }
            Command::Show { id } => {
                let mut session = client.json(client.request(Method::GET, &["v1", "sessions", id])).await?;
                let steps = steps_of(client, id, false).await?;
                let mut text = session_table(std::slice::from_ref(&session));
                text.extend(
                    session["infrastructureFailure"].as_str().map(|why| format!("\n\nInfrastructure failure: {why}")),
                );
                text += &format!("\n\n{}", step_table(&steps));
                session.as_object_mut().map(|fields| fields.insert("steps".into(), steps.into()));
                (session, text)
            }
            Command::Steps { id, failed } => {
                let steps = steps_of(client, id, *failed).await?;
                (json!({"steps": steps}), step_table(&steps))
            }
            Command::Start { label, run, task, record, target } => {
                let body =
                    json!({"label": label, "run": run, "task": task, "record": record, "defaults": {"target": target}});
                let session = client.json(client.request(Method::POST, &["v1", "sessions"]).json(&body)).await?;
                let id = as_text(&session["id"]);
                (session, id)
            }
            Command::End { id, outcome, score } => {
                let request = client.request(Method::POST, &["v1", "sessions", id, "end"]);
                (client.json(request.json(&json!({"outcome": outcome, "score": score}))).await?, format!("Ended {id}."))
            }
            Command::Score { id, score, outcome } => {
                let request = client.request(Method::POST, &["v1", "sessions", id, "score"]);
                (
                    client.json(request.json(&json!({"score": score, "outcome": outcome}))).await?,
                    format!("Scored {id}."),
                )
            }
            Command::Export { id, output, format } => {
                let ending = format.as_ref().map_or("zip".into(), |format| format!("{format}.zip"));
                let path = output.clone().unwrap_or_else(|| format!("{}.{ending}", id.replace('/', "_")).into());
                export(client, id, format.as_deref(), Destination::open(&path, as_json)?).await?;
                if path.as_os_str() == "-" {
                    return Ok(PASSED);
                }
                (json!({"path": path.to_string_lossy()}), path.display().to_string())
            }
            Command::Note { id, kind, text } => {
                let request = client.request(Method::POST, &["v1", "sessions", id, "notes"]);
                let step = client.json(request.json(&json!({"kind": kind, "text": text}))).await?;
                let added = format!("Added step {}.", as_text(&step["id"]));
                (step, added)
            }
            Command::Import { export } => {
                let request = client.request(Method::POST, &["v1", "sessions", "import"]);
                let session = client.upload(request, export, "application/zip").await?;
                let id = as_text(&session["id"]);
                (session, id)
            }
            Command::Script(script) => return script.run(client, as_json).await,
            Command::Replay(replay) => return replay.run(client, as_json).await,
            Command::Delete { id } => {
                (client.json(client.request(Method::DELETE, &["v1", "sessions", id])).await?, format!("Deleted {id}."))
            }
        };
        print_either(as_json, &answer, &text)?;
        Ok(PASSED)
    }
}

pub(crate) async fn export(
    client: &Client,
    id: &str,
    format: Option<&str>,
    destination: Destination,
) -> anyhow::Result<()> {
    let request = client.request(Method::GET, &["v1", "sessions", id, "export"]).timeout(TRANSFER_TIMEOUT);
    destination.download(client, client.fetch(request.query(&[("format", format)])).await?).await
}

/// JSON has no NaN, which would be sent as no score.
fn parse_score(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|score: &f64| score.is_finite()).ok_or("it is not a number")
}

async fn steps_of(client: &Client, id: &str, failed: bool) -> anyhow::Result<Vec<Value>> {
    let list = pages(client, &["v1", "sessions", id, "steps"], "after", &[("failed", failed)], usize::MAX).await?;
    Ok(items(&list["steps"]).to_vec())
}

fn session_table(sessions: &[Value]) -> String {
    let row = |it: &Value| {
        let state = if it["endedAt"].is_null() { "open" } else { it["outcome"].as_str().unwrap_or("ended") };
        let state = if it["infrastructureFailure"].is_null() { state } else { "infra-failure" };
        let [id, token, steps, failures, score, label] =
            ["id", "token", "stepCount", "failureCount", "score", "label"].map(|field| as_text(&it[field]));
        [id, short_time(&it["startedAt"]), token, shorten(state, 20), steps, failures, score, shorten(&label, 80)]
    };
    table_with_header(
        ["ID", "STARTED (UTC)", "TOKEN", "STATE", "STEPS", "FAILED", "SCORE", "LABEL"],
        sessions.iter().map(row),
    )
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

//! `deskhand run`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;
use clap::Args;
use model::text::shorten;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::act::{exit_code_of, text_of};
use crate::client::{Client, FindLocal, code_of};
use crate::connection::Connection;
use crate::destination::Destination;
use crate::exit_code::{COULD_NOT_RUN, FAILED, PASSED};
use crate::output::{as_text, error_as_json, items, print_either, print_stderr};
use crate::secrets::Secrets;
use crate::sessions;
use crate::step_file::{Step, StepFile};

const END_TIMEOUT: Duration = Duration::from_secs(60);
const EXAMPLES: &str = "\
A step is an action, or a shell command that must exit with 0:

  - {action: navigate, url: \"http://app:8000/login\"}
  - action: fill
    element: {role: textbox, name: Password}
    value: {env: APP_PASSWORD}      # read from this process, and kept out of the journal
  - {action: key, key: enter}
  - {action: wait_for_text, text: Welcome}
  - {action: read_text, selector: \"#total\", expect: {text: Total 10}}
  - {action: exec, command: test -s Downloads/report.csv}

The list may also stand under `steps`, beside the session's `label`, `defaults`, `metadata` and `record`.

Exits 0 if every step passed, 1 if one failed, and 2 if they could not be run.";

/// Run a JSON or YAML list of steps in a new session, and stop at the first that fails.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    /// The steps; - is standard input.
    file: PathBuf,
    /// Record the session and save its export here, whether it passes or not; - is standard output.
    #[arg(long, value_name = "ZIP")]
    export: Option<PathBuf>,
    /// Record the session, for the review page.
    #[arg(long)]
    record: bool,
    /// The session's label [default: the file's own, else its name].
    #[arg(long)]
    label: Option<String>,
    #[command(flatten)]
    pub(crate) connection: Connection,
}

#[derive(Default)]
struct Progress {
    code: u8,
    completed: usize,
    steps: Vec<Value>,
    error: Option<Value>,
}

impl Progress {
    fn give_up(&mut self, error: &anyhow::Error) {
        print_stderr(&format!("deskhand: {error:#}"));
        self.error.get_or_insert_with(|| error_as_json(error));
        // A step that failed is the more important news.
        if self.code == PASSED {
            self.code = COULD_NOT_RUN;
        }
    }

    fn outcome(&self) -> &'static str {
        match self.code {
            PASSED => "passed",
            FAILED => "failed",
            _ => "error",
        }
    }
}

impl Run {
    pub(crate) async fn run(&self, local: FindLocal) -> anyhow::Result<u8> {
        let mut secrets = Secrets::default();
        let file = StepFile::read(&self.file, &mut secrets).with_context(|| self.file.display().to_string())?;
        secrets.exposed.iter().for_each(|note| print_stderr(note));
        let client = self.connection.open(local)?;
        let export = self.export.as_ref().map(|path| Destination::open(path, self.connection.json)).transpose()?;
        let exports_to_stdout = export.as_ref().is_some_and(Destination::is_stdout);
        let mut stop = Stop::listen()?;
        let given = self.connection.session();
        let id = match &given {
            Some(id) => Some(id.clone()),
            None => stop.run_until_signal(self.start_session(&client, file.session)).await?,
        };
        let id = id.as_deref();
        let client = match id {
            Some(id) => client.with_header("x-deskhand-session", id)?,
            None => client,
        };
        let mut progress = Progress::default();

        if let Err(error) = stop.run_until_signal(run_steps(&client, id, &file.steps, &secrets, &mut progress)).await {
            progress.give_up(&error);
        }
        if let (None, Some(id)) = (&given, id) {
            let end = client.request(Method::POST, &["v1", "sessions", id, "end"]).timeout(END_TIMEOUT);
            if let Err(error) =
                stop.run_until_signal(client.json(end.json(&json!({"outcome": progress.outcome()})))).await
            {
                progress.give_up(&error.context("could not end the session"));
            }
        }
        let mut saved = None;
        if let (Some(export), Some(id)) = (export, id) {
            match stop.run_until_signal(sessions::export(&client, id, None, export)).await {
                Ok(()) => saved = self.export.as_ref().map(|path| path.to_string_lossy()),
                Err(error) => progress.give_up(&error.context("could not export the session")),
            }
        }

        let outcome = progress.outcome();
        let completed = progress.completed;
        let total = file.steps.len();
        let mut verdict = format!("{outcome}: {completed} of {total} steps");
        verdict.extend(id.map(|id| format!(", session {id}")));
        verdict.extend(saved.iter().map(|path| format!(", export {path}")));
        let report = json!({
            "ok": progress.code == PASSED, "outcome": outcome, "session": id, "completed": completed, "total": total,
            "export": saved, "error": progress.error, "steps": progress.steps,
        });
        if exports_to_stdout {
            print_stderr(&verdict)
        } else {
            print_either(self.connection.json, &report, &verdict)?
        }
        Ok(progress.code)
    }

    /// An agent's token can't start one. Its steps then go into its lease's session.
    async fn start_session(&self, client: &Client, mut body: Value) -> anyhow::Result<Option<String>> {
        let name = self.file.file_name().filter(|name| *name != "-").map(|name| name.to_string_lossy().into());
        body["label"] = json!(self.label.clone().or(body["label"].as_str().map(String::from)).or(name));
        if self.record || (self.export.is_some() && body["record"].is_null()) {
            body["record"] = true.into();
        }
        match client.json(client.request(Method::POST, &["v1", "sessions"]).json(&body)).await {
            Err(error) if code_of(&error) == Some("feature_required") && !self.record && self.export.is_none() => {
                if !body["defaults"].is_null() || body["record"] == true {
                    print_stderr(
                        "note: this token can't start a session, so the file's defaults and record don't apply",
                    );
                }
                Ok(None)
            }
            session => Ok(Some(as_text(&session?["id"]))),
        }
    }
}

async fn body_of(client: &Client, step: &Step) -> anyhow::Result<Value> {
    let mut body = step.body.clone();
    if let Some(nth) = step.nth_tab {
        let listed = client.envelope("actions", &json!({"action": "tabs"})).await?;
        let tab = items(&listed["structuredContent"]["tabs"]).get(nth.wrapping_sub(1));
        // The service then says which tabs there are.
        body["tab"] = tab.map_or(format!("number {nth}").into(), |tab| tab["id"].clone());
    }
    Ok(body)
}

async fn run_steps(
    client: &Client,
    session: Option<&str>,
    steps: &[Step],
    secrets: &Secrets,
    progress: &mut Progress,
) -> anyhow::Result<()> {
    for (number, step) in (1..).zip(steps) {
        let started = Instant::now();
        let answer = async { client.envelope(step.route, &body_of(client, step).await?).await };
        let mut envelope = answer.await.with_context(|| format!("step {number}"))?;
        progress.code = exit_code_of(&envelope);
        let unmet = step.unmet_expectation(&envelope["structuredContent"]).filter(|_| progress.code == PASSED);
        secrets.mask(&mut envelope);
        let mut text = text_of(&envelope);
        if let Some(unmet) = unmet {
            progress.code = FAILED;
            text = secrets.masked(&unmet);
            envelope["error"] = json!({"code": "unexpected", "message": text});
            if let Some(session) = session {
                note_failure(client, session, &text).await;
            }
        }
        let is_ok = progress.code == PASSED;
        let ms = started.elapsed().as_millis();
        let about = step.body["label"].as_str().or(text.lines().next().filter(|_| is_ok)).unwrap_or_default();
        let mark = if is_ok { "ok" } else { "FAILED" };
        let total = steps.len();
        print_stderr(format!("[{number}/{total}] {mark} {} ({ms} ms) {}", step.action, shorten(about, 100)).trim_end());
        let result = envelope["structuredContent"].take();
        progress
            .steps
            .push(json!({"action": step.action, "label": step.body["label"], "text": text, "result": result}));
        if !is_ok {
            text.lines().for_each(|line| print_stderr(&format!("    {line}")));
            progress.error = envelope.get("error").cloned();
            break;
        }
        progress.completed += 1;
    }
    Ok(())
}

async fn note_failure(client: &Client, session: &str, text: &str) {
    let note = client.request(Method::POST, &["v1", "sessions", session, "notes"]);
    // An agent's token may add none.
    if let Err(error) = client.json(note.json(&json!({"kind": "failure", "text": text}))).await
        && code_of(&error) != Some("feature_required")
    {
        print_stderr(&format!("deskhand: could not add the failure to the session: {error:#}"));
    }
}

/// Ctrl+C, or a CI job that is cancelled. The session is still ended and exported.
struct Stop([Signal; 2]);

impl Stop {
    fn listen() -> std::io::Result<Self> {
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn run_until_signal<T>(&mut self, work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            outcome = work => outcome,
            _ = interrupt.recv() => anyhow::bail!("interrupted"),
            _ = terminate.recv() => anyhow::bail!("terminated"),
        }
    }
}

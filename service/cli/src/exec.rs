//! `deskhand exec`.

use std::io::Write;
use std::path::Path;

use anyhow::Context;
use clap::Args;
use reqwest::Method;
use serde_json::{Map, Value, json};

use crate::client::{FindLocal, Refusal};
use crate::connection::Connection;
use crate::exit_code::PASSED;
use crate::output::{as_text, print, print_json, print_raw, print_stderr};
use crate::step_file;

/// As timeout(1) has them, since every lower code may be the command's own.
const TIMED_OUT: u8 = 124;
pub(crate) const NOT_RUN: u8 = 125;
const EXAMPLES: &str = "\
Examples:
  deskhand exec 'ls Downloads | wc -l'
  deskhand exec --env API_KEY --timeout 300 ./import.sh 'first file.csv'
  deskhand exec --stdin 'cat > notes.txt' < notes.txt

Exits with the command's own code, 124 if it timed out, and 125 if it could not be run.";

/// Run a shell command as the desktop's user.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Exec {
    /// One word is a line for bash. Several are a program and its arguments.
    #[arg(trailing_var_arg = true, required_unless_present_any = ["job", "cancel"])]
    command: Vec<String>,
    /// The folder to run in [default: the desktop's home].
    #[arg(long, value_name = "FOLDER")]
    cwd: Option<String>,
    /// Set a variable. NAME alone passes on this process's, which keeps a secret off the command line.
    #[arg(short, long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Pass on standard input, which must be text.
    #[arg(short = 'i', long)]
    stdin: bool,
    /// When to end the command [default: 60].
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: Option<u32>,
    /// Print the command's id at once, and leave it running.
    #[arg(long)]
    background: bool,
    /// Print what a background command has written so far.
    #[arg(long, value_name = "ID", conflicts_with_all = ["command", "cancel"])]
    job: Option<String>,
    /// End a background command.
    #[arg(long, value_name = "ID", conflicts_with = "command")]
    cancel: Option<String>,
    #[command(flatten)]
    pub(crate) connection: Connection,
}

impl Exec {
    pub(crate) async fn run(&self, local: FindLocal) -> anyhow::Result<u8> {
        let client = self.connection.open(local)?;
        let answer = match (&self.job, &self.cancel) {
            (Some(id), _) => client.json(client.request(Method::GET, &["v1", "exec", id])).await?,
            (_, Some(id)) => client.json(client.request(Method::DELETE, &["v1", "exec", id])).await?,
            _ => client.envelope("exec", &self.body()?).await?,
        };
        if let Some(refusal) = Refusal::of(&answer) {
            return Err(refusal.into());
        }
        let report = answer.get("structuredContent").unwrap_or(&answer);
        if self.connection.json {
            print_json(&answer)?;
        } else if self.background {
            print(&as_text(&report["id"]))?;
        } else {
            print_raw(&as_text(&report["stdout"]))?;
            std::io::stderr().write_all(as_text(&report["stderr"]).as_bytes()).ok();
            let notes = [("truncated", "the output was cut"), ("timedOut", "timed out"), ("running", "still running")];
            for (_, note) in notes.into_iter().filter(|(field, _)| report[field] == true) {
                print_stderr(&format!("deskhand: {note}"));
            }
        }
        Ok(match report["exitCode"].as_u64() {
            _ if self.cancel.is_some() => PASSED,
            _ if report["timedOut"] == true => TIMED_OUT,
            code => code.map_or(PASSED, |code| code.try_into().unwrap_or(u8::MAX)),
        })
    }

    fn body(&self) -> anyhow::Result<Value> {
        let command = match &self.command[..] {
            [line] => line.clone(),
            words => shlex::try_join(words.iter().map(String::as_str))?,
        };
        let variable = |word: &String| match word.split_once('=') {
            Some((name, value)) => Ok((name.into(), value.into())),
            None => std::env::var(word).map(|value| (word.clone(), value.into())).context(format!("--env {word}")),
        };
        let env: Map<String, Value> = self.env.iter().map(variable).collect::<anyhow::Result<_>>()?;
        let stdin =
            self.stdin.then(|| String::from_utf8(step_file::read_bytes(Path::new("-"))?).context("it is not UTF-8"));
        Ok(json!({
            "command": command,
            "cwd": self.cwd,
            "env": Some(env).filter(|env| !env.is_empty()),
            "stdin": stdin.transpose().context("standard input")?,
            "timeoutMs": self.timeout.map(|seconds| u64::from(seconds) * 1000),
            "background": self.background.then_some(true),
        }))
    }
}

//! `deskhand lease`.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::ffi::OsString;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::Args;
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use crate::child::{self, Signals, exit_code_after};
use crate::client::{ANSWER_LIMIT, Client, FindLocal, code_of};
use crate::connection::Connection;
use crate::exec::NOT_RUN;
use crate::exit_code::PASSED;
use crate::output::print_stderr;

const CALL_TIMEOUT: Duration = Duration::from_secs(30);
const RETRY_PAUSE: Duration = Duration::from_secs(2);
/// The command gets the lease's tokens, and none that reaches further.
const WITHHELD: [&str; 8] = [
    "DESKHAND_SESSION",
    "DESKHAND_TOKEN_FILE",
    "DESKHAND_LEASE_TOKEN",
    "DESKHAND_LEASE_TOKEN_FILE",
    "DESKHAND_DRIVE_TOKEN",
    "DESKHAND_DRIVE_TOKEN_FILE",
    "DESKHAND_READ_TOKEN",
    "DESKHAND_READ_TOKEN_FILE",
];
const EXAMPLES: &str = "\
Examples:
  deskhand lease --wait 600 -- deskhand run steps.yaml
  deskhand lease --snapshot logged-in --label apps=office -- pytest

The command gets DESKHAND_URL, DESKHAND_MACHINE, DESKHAND_LEASE_ID, the lease's token as DESKHAND_TOKEN, and the agent's as \
DESKHAND_AGENT_TOKEN. The lease is renewed while it runs, and released when it ends.

Exits with the command's own code, and 125 if there was no lease, or if the command failed and the lease or its desktop was lost.";

/// Run a program here, with a clean machine to itself.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Lease {
    /// The program and its arguments.
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
    /// How long to wait for a free machine.
    #[arg(long, value_name = "SECONDS", default_value_t = 0, value_parser = clap::value_parser!(u64).range(..=3600))]
    wait: u64,
    /// The screen's size [default: the machine's].
    #[arg(long, value_name = "WIDTHxHEIGHT")]
    screen: Option<String>,
    /// Only a machine with this label. Repeat it for more.
    #[arg(long = "label", value_name = "NAME=VALUE", value_parser = parse_label)]
    labels: Vec<(String, String)>,
    /// The home to start with [default: the template].
    #[arg(long, value_name = "NAME")]
    snapshot: Option<String>,
    /// Let the desktop reach only this host. Repeat it for more.
    #[arg(long = "allow-host", value_name = "HOST", value_delimiter = ',')]
    allow_hosts: Option<Vec<String>>,
    /// What the agent's token may do besides driving, such as exec.machine. Repeat it for more.
    #[arg(long = "agent-feature", value_name = "FEATURE", value_delimiter = ',')]
    agent_features: Option<Vec<String>>,
    /// How long the lease lasts without a renewal, as when this process is killed.
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    ttl: u32,
    /// How long the command may take to end after a signal.
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    kill_after: u32,
    #[command(flatten)]
    pub(crate) connection: Connection,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Granted {
    id: String,
    machine: String,
    token: String,
    agent_token: String,
}

impl Lease {
    pub(crate) async fn run(&self, local: FindLocal) -> anyhow::Result<u8> {
        let client = self.connection.open_outside_sessions(local)?;
        let mut signals = Signals::listen()?;
        let lease = tokio::select! {
            biased;
            lease = self.take(&client) => lease?,
            signal = signals.next() => return Ok(exit_code_after(signal.as_raw())),
        };
        // A gateway then needn't search for the lease, and can tell a lost machine from a lease that has ended.
        let client = client.with_header("x-deskhand-machine", &lease.machine)?;
        let grace = Duration::from_secs(self.kill_after.into());
        let code = tokio::select! {
            code = child::run(self.command_for(&lease, &client), &mut signals, grace) => code,
            never = self.keep_renewing(&client, &lease.id) => match never {},
        };

        let release = client.request(Method::DELETE, &["v1", "leases", &lease.id]).timeout(CALL_TIMEOUT);
        match (code?, client.json(release).await) {
            (code, Ok(_)) => Ok(exit_code(&client, &lease.id, code).await),
            // The command may have ended it itself.
            (code, Err(error)) if code_of(&error) == Some("not_found") => {
                print_stderr("deskhand: the lease ended before the command finished");
                Ok(exit_code(&client, &lease.id, code).await)
            }
            (code, Err(error)) => {
                print_stderr(&format!("deskhand: the command exited with {code}, and its lease was lost: {error:#}"));
                // Such a failure says nothing about the command.
                Ok(if code == PASSED { PASSED } else { NOT_RUN })
            }
        }
    }

    async fn take(&self, client: &Client) -> anyhow::Result<Granted> {
        let mut labels = BTreeMap::new();
        for (name, value) in &self.labels {
            ensure!(labels.insert(name, value).is_none(), "--label {name} is given twice");
        }
        let body = json!({
            "ttlSeconds": self.ttl,
            "waitMs": self.wait * 1000,
            "screen": self.screen,
            "labels": Some(labels).filter(|labels| !labels.is_empty()),
            "snapshot": self.snapshot,
            "allowHosts": self.allow_hosts,
            "agentFeatures": self.agent_features,
        });
        let request = client.request(Method::POST, &["v1", "leases"]).json(&body);
        let answer = client.json(request.timeout(ANSWER_LIMIT + Duration::from_secs(self.wait))).await?;
        Granted::deserialize(answer).with_context(|| format!("{} answered with no lease", client.address()))
    }

    fn command_for(&self, lease: &Granted, client: &Client) -> Command {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).envs([
            ("DESKHAND_URL", client.url()),
            ("DESKHAND_MACHINE", &lease.machine),
            ("DESKHAND_LEASE_ID", &lease.id),
            ("DESKHAND_TOKEN", &lease.token),
            ("DESKHAND_AGENT_TOKEN", &lease.agent_token),
        ]);
        for name in WITHHELD {
            command.env_remove(name);
        }
        command
    }

    /// A command that loses its lease is left to run: its next call fails, and it may have results to save.
    async fn keep_renewing(&self, client: &Client, id: &str) -> Infallible {
        let period = Duration::from_secs(self.ttl.into()) / 3;
        let mut is_failing = false;
        loop {
            tokio::time::sleep(if is_failing { RETRY_PAUSE.min(period) } else { period }).await;
            let request = client.request(Method::POST, &["v1", "leases", id, "renew"]);
            let request =
                request.json(&json!({"ttlSeconds": self.ttl})).timeout(period.clamp(RETRY_PAUSE, CALL_TIMEOUT));
            let failure = client.json(request).await.err();
            if let Some(error) = &failure {
                if matches!(code_of(error), Some("lease_expired" | "not_found")) {
                    print_stderr(&format!("deskhand: the lease is over: {error:#}"));
                    return std::future::pending().await;
                }
                if !is_failing {
                    print_stderr(&format!("deskhand: could not renew the lease, and will try again: {error:#}"));
                }
            }
            is_failing = failure.is_some();
        }
    }
}

/// The command's own `code`, unless it failed after it had lost its desktop.
async fn exit_code(client: &Client, lease: &str, code: u8) -> u8 {
    if code != PASSED
        && let Some(cause) = infrastructure_failure(client, lease).await
    {
        print_stderr(&format!("deskhand: the command exited with {code}, and lost its desktop: {cause}"));
        return NOT_RUN;
    }
    code
}

/// The cause, if one of the lease's sessions was marked.
async fn infrastructure_failure(client: &Client, lease: &str) -> Option<String> {
    let request = client.request(Method::GET, &["v1", "sessions"]).query(&[("limit", 1000)]).timeout(CALL_TIMEOUT);
    let list = client.json(request).await.ok()?;
    let mut own = list["sessions"].as_array()?.iter().filter(|session| session["lease"] == lease);
    own.find_map(|session| session["infrastructureFailure"].as_str()).map(String::from)
}

fn parse_label(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("write it as NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

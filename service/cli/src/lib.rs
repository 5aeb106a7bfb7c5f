//! Clients of the HTTP API.

mod act;
mod child;
mod client;
mod connection;
mod destination;
mod doctor;
mod document;
mod exec;
mod exit_code;
mod fields;
#[cfg(test)]
#[path = "../../../tests/fuzzing/fuzzer.rs"]
mod fuzzer;
mod lease;
mod leases;
mod lists;
mod machines;
mod mcp;
mod named_secrets;
mod output;
mod python;
mod replay;
mod reset;
mod run;
mod screenshot;
mod script;
mod secrets;
mod sessions;
mod snapshots;
mod step_file;
mod tokens;

use std::process::ExitCode;

use clap::Subcommand;

pub use client::{ANSWER_LIMIT, Client, FindLocal, Local, Refusal};
pub use mcp::Bridge;

use crate::exit_code::COULD_NOT_RUN;

/// The variables that only clients read.
pub const VARIABLES: [&str; 5] =
    ["DESKHAND_URL", "DESKHAND_SESSION", "DESKHAND_MACHINE", "DESKHAND_LEASE_ID", "DESKHAND_AGENT_TOKEN"];

#[derive(Subcommand)]
pub enum Command {
    Do(act::Do),
    Screenshot(screenshot::Screenshot),
    Exec(exec::Exec),
    Run(run::Run),
    Sessions(sessions::Sessions),
    Lease(lease::Lease),
    Leases(leases::Leases),
    Machines(machines::Machines),
    Reset(reset::Reset),
    Snapshots(snapshots::Snapshots),
    Tokens(tokens::Tokens),
    Secrets(named_secrets::Secrets),
    Doctor(doctor::Doctor),
}

impl Command {
    pub fn run(self, local: FindLocal) -> ExitCode {
        let outcome = tokio::runtime::Builder::new_current_thread().enable_all().build().map(|runtime| {
            let outcome = runtime.block_on(async {
                match &self {
                    Self::Do(command) => command.run(local).await,
                    Self::Screenshot(command) => command.run(local).await,
                    Self::Exec(command) => command.run(local).await,
                    Self::Run(command) => command.run(local).await,
                    Self::Sessions(command) => command.run(local).await,
                    Self::Lease(command) => command.run(local).await,
                    Self::Leases(command) => command.run(local).await,
                    Self::Machines(command) => command.run(local).await,
                    Self::Reset(command) => command.run(local).await,
                    Self::Snapshots(command) => command.run(local).await,
                    Self::Tokens(command) => command.run(local).await,
                    Self::Secrets(command) => command.run(local).await,
                    Self::Doctor(command) => command.run(local).await,
                }
            });
            // A read of standard input can't be cancelled.
            runtime.shutdown_background();
            outcome
        });
        outcome.unwrap_or_else(|error| Err(error.into())).unwrap_or_else(|error| self.report(&error)).into()
    }

    fn report(&self, error: &anyhow::Error) -> u8 {
        let connection = match self {
            Self::Do(command) => &command.connection,
            Self::Screenshot(command) => &command.connection,
            Self::Exec(command) => &command.connection,
            Self::Run(command) => &command.connection,
            Self::Sessions(command) => &command.connection,
            Self::Lease(command) => &command.connection,
            Self::Leases(command) => &command.connection,
            Self::Machines(command) => &command.connection,
            Self::Reset(command) => &command.connection,
            Self::Snapshots(command) => &command.connection,
            Self::Tokens(command) => &command.connection,
            Self::Secrets(command) => &command.connection,
            Self::Doctor(command) => &command.connection,
        };
        output::print_stderr(&format!("deskhand: {error:#}"));
        if connection.json {
            output::print_json(&serde_json::json!({"error": output::error_as_json(error)})).ok();
        }
        match self {
            Self::Exec(_) | Self::Lease(_) => exec::NOT_RUN,
            Self::Run(_) => COULD_NOT_RUN,
            _ => error.downcast_ref::<Refusal>().map_or(COULD_NOT_RUN, Refusal::exit_code),
        }
    }
}

//! Clients of the HTTP API.

mod act;
mod client;
mod connection;
mod destination;
mod doctor;
mod document;
mod exec;
mod fields;
#[cfg(test)]
#[path = "../../../tests/fuzzing/fuzzer.rs"]
mod fuzzer;
mod mcp;
mod output;
mod replay;
mod run;
mod screenshot;
mod secrets;
mod sessions;
mod step_file;

use std::process::ExitCode;

use clap::Subcommand;

pub use client::{ANSWER_LIMIT, Client, Local, Refusal};
pub use mcp::Bridge;

/// The variables that only clients read.
pub const VARIABLES: [&str; 3] = ["DESKHAND_URL", "DESKHAND_SESSION", "DESKHAND_MACHINE"];

const PASSED: u8 = 0;
const FAILED: u8 = 1;
const COULD_NOT_RUN: u8 = 2;

/// Finds the service on this machine.
pub type FindLocal = fn() -> anyhow::Result<Local>;

#[derive(Subcommand)]
pub enum Command {
    Do(act::Do),
    Screenshot(screenshot::Screenshot),
    Exec(exec::Exec),
    Run(run::Run),
    Sessions(sessions::Sessions),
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
            Self::Doctor(command) => &command.connection,
        };
        output::tell(&format!("deskhand: {error:#}"));
        if connection.json {
            output::print_json(&serde_json::json!({"error": output::error_as_json(error)})).ok();
        }
        match self {
            Self::Exec(_) => exec::NOT_RUN,
            Self::Run(_) => COULD_NOT_RUN,
            _ => error.downcast_ref::<Refusal>().map_or(COULD_NOT_RUN, Refusal::exit_code),
        }
    }
}

impl Refusal {
    /// A fault of the set-up says nothing about the application under test.
    fn exit_code(&self) -> u8 {
        match self.code.as_str() {
            "invalid_request" | "unsupported" | "unauthorized" | "feature_required" | "disabled"
            | "unknown_machine" | "too_large" | "busy" | "unavailable" | "internal" | "interrupted" | "restarted" => {
                COULD_NOT_RUN
            }
            _ => FAILED,
        }
    }
}

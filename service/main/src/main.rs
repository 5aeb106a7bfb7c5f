//! The `deskhand` command.

mod configs;
mod data;
mod firewall;
mod gateway;
mod layers;
mod mcp;
mod process;
mod serve;
mod settings;
mod tokens;
mod values;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::settings::Settings;

/// A Linux desktop and browser that agents drive over HTTP.
#[derive(Parser)]
#[command(name = "deskhand", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start a desktop and serve the API.
    ///
    /// Each option is also a variable (--max-jobs is DESKHAND_MAX_JOBS) and a key of the settings file (max_jobs).
    /// Flags win over variables, and variables over the file.
    Serve(Settings),
    /// Serve the same API in front of many machines.
    ///
    /// Its options are also variables and keys of a settings file, as those of serve are. Its tokens are the machines'.
    Gateway(gateway::Settings),
    /// Serve MCP on standard input and output.
    ///
    /// It connects to the service at DESKHAND_URL, or to the one that runs here. Otherwise it starts a desktop, with the
    /// settings of serve, and ends it when its input ends.
    Mcp(mcp::Options),
    /// Print the token that has every feature, generating it if none is set.
    Token(tokens::Options),
    /// Print the OpenAPI document.
    Openapi,
    #[command(flatten)]
    Client(cli::Command),
}

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("deskhand: {error:#}");
        ExitCode::FAILURE
    })
}

fn run() -> anyhow::Result<ExitCode> {
    let (cli, unknown_variables) = layers::parse(std::env::args_os().collect())?;
    match cli.command {
        Command::Serve(settings) => serve::run(settings, &unknown_variables, async |_, stop| {
            stop.await;
            Ok(())
        })?,
        Command::Gateway(settings) => gateway::run(settings, &unknown_variables)?,
        Command::Mcp(options) => mcp::run(options, &unknown_variables)?,
        Command::Token(options) => writeln!(std::io::stdout(), "{}", options.admin.read_or_generate(&options.data)?)?,
        Command::Openapi => std::io::stdout().write_all(protocol::openapi::yaml().as_bytes())?,
        Command::Client(command) => return Ok(command.run(local_service)),
    }
    Ok(ExitCode::SUCCESS)
}

/// Clients find it by the variables and the settings file that it reads itself.
fn local_service() -> anyhow::Result<cli::Local> {
    match layers::parse(vec!["deskhand".into(), "serve".into()])?.0.command {
        Command::Serve(settings) => settings.local(),
        _ => unreachable!("the command is serve"),
    }
}

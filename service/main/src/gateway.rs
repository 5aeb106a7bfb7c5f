//! `deskhand gateway`: its settings, and running it until a signal.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::{Args, value_parser};
use gateway::{Gateway, Source};
use model::{Chord, KeyDenylist};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::TcpListener;

use crate::configs;
use crate::process::{start_log, stop_signal};
use crate::settings::{PageSettings, ServerSettings};
use crate::tokens::TokenSettings;

#[derive(Args)]
pub(crate) struct Settings {
    #[command(flatten)]
    server: ServerSettings,
    /// Where the machines are, as HOST or HOST:PORT. Each address that a host has in DNS is a machine.
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    machines: Vec<Source>,
    /// How often the hosts are looked up, and each machine is asked how it is.
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u64).range(50..=600_000))]
    poll_ms: u64,
    /// How long a machine may leave that question unanswered before its calls are failed.
    #[arg(long, value_name = "N", default_value_t = 5000, value_parser = value_parser!(u64).range(100..=600_000))]
    lost_after_ms: u64,
    /// How long calls that are under way may go on after a signal to stop.
    #[arg(long, value_name = "N", default_value_t = 8000, value_parser = value_parser!(u64).range(..=3_600_000))]
    drain_ms: u64,
    /// More chords for the key denylist.
    #[arg(long, value_name = "CHORDS", value_delimiter = ',')]
    deny_keys: Vec<Chord>,
    /// Largest JSON body that the gateway reads. Files and archives are streamed.
    #[arg(long, value_name = "N", default_value_t = 2 << 20, value_parser = value_parser!(u64).range(1024..=1 << 30))]
    max_body_bytes: u64,

    #[command(flatten)]
    tokens: TokenSettings,
    #[command(flatten)]
    pages: PageSettings,
}

pub(crate) fn run(settings: Settings, unknown_variables: &[String]) -> anyhow::Result<()> {
    start_log(settings.server.log, unknown_variables);
    let config = config(&settings)?;
    // Each machine takes a connection or more, and the usual soft limit is 1,024.
    let max_files = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: max_files, maximum: max_files })?;
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        let stop = stop_signal()?;
        let address = settings.server.listen;
        let listener = TcpListener::bind(address).await.with_context(|| format!("listen: {address}"))?;
        tracing::info!(address = %listener.local_addr()?, version = env!("CARGO_PKG_VERSION"), "listening");
        let gateway = Gateway::start(config).await;
        tracing::info!("ready");
        tokio::select! {
            () = http::serve(listener, gateway.router()) => {}
            () = stop => {}
        }
        tokio::time::timeout(Duration::from_millis(settings.drain_ms), gateway.drain()).await.ok();
        tracing::info!("stopped");
        Ok(())
    });
    runtime.shutdown_timeout(Duration::from_secs(1));
    outcome
}

fn config(settings: &Settings) -> anyhow::Result<gateway::Config> {
    ensure!(
        !settings.machines.is_empty(),
        "machines: no address is set. Give the machines' addresses with --machines or DESKHAND_MACHINES"
    );
    let (tokens, secrets) = settings.tokens.load(settings.tokens.admin.read()?)?;
    let watching = secrets.get("lease").or(secrets.get("admin"));
    let watching = watching.context("token: the gateway needs the machines' DESKHAND_TOKEN or DESKHAND_LEASE_TOKEN")?;
    Ok(gateway::Config {
        archive: settings.server.open_archive()?,
        sources: settings.machines.clone(),
        poll: Duration::from_millis(settings.poll_ms),
        lost_after: Duration::from_millis(settings.lost_after_ms),
        watching_token: watching.parse()?,
        admin_token: secrets.get("admin").map(|secret| secret.parse()).transpose()?,
        tokens,
        denylist: Arc::new(KeyDenylist::with(&settings.deny_keys)),
        max_body_bytes: settings.max_body_bytes,
        pages: configs::pages(&settings.pages),
    })
}

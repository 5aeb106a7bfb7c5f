//! `deskhand mcp`: the stdio bridge, to a service that runs already or to one of its own.

use std::net::SocketAddr;

use clap::Args;
use cli::{Bridge, Client};

use crate::settings::Settings;
use crate::values::Switch;
use crate::{process, serve};

#[derive(Args)]
pub(crate) struct Options {
    /// Film the session, and keep a picture of each act.
    #[arg(long, switch())]
    record: bool,
    #[command(flatten)]
    settings: Settings,
}

pub(crate) fn run(Options { record, settings }: Options, unknown_variables: &[String]) -> anyhow::Result<()> {
    let is_running =
        std::fs::File::open(settings.data.folder()?.join("lock")).is_ok_and(|lock| lock.try_lock_shared().is_err());
    if is_running || std::env::var_os("DESKHAND_URL").is_some_and(|url| !url.is_empty()) {
        let client = Client::from_environment(|| settings.local())?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outcome = runtime.block_on(async { bridge(Bridge::join(client, record), process::stop_signal()?).await });
        // A read of the input can't be cancelled.
        runtime.shutdown_background();
        return outcome;
    }
    let token = settings.tokens.admin.read_or_generate(&settings.data)?;
    serve::run(settings, unknown_variables, async |address: SocketAddr, stop| {
        let own = Bridge::new(Client::new(&crate::settings::url_of(address), &token)?, record);
        tracing::info!(url = own.viewer_link().await?, "watch the desktop here; the link can be opened for an hour");
        bridge(own, stop).await
    })
}

async fn bridge(bridge: std::sync::Arc<Bridge>, stop: impl Future) -> anyhow::Result<()> {
    let outcome = tokio::select! {
        outcome = bridge.run() => outcome,
        _ = stop => Ok(()),
    };
    bridge.finish().await;
    outcome
}

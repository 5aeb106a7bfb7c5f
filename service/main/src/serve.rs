//! `deskhand serve`: wires the parts together, runs until a signal, and shuts down in order.

use std::fs::DirBuilder;
use std::net::SocketAddr;
use std::os::unix::fs::DirBuilderExt;
use std::sync::Arc;

use anyhow::{Context, bail};
use chromium::Chromium;
use desktop::Desktop;
use engine::{Engine, Refs};
use host::Host;
use journal::Journal;
use model::KeyDenylist;
use tokio::net::TcpListener;
use tokio::time::Instant;

use crate::data::Claim;
use crate::process::{Stop, start_log, stop_signal};
use crate::settings::Settings;
use crate::{configs, firewall, tokens};

/// Pruning recurses once a level, and frames nest trees of 250 levels each. Untouched pages cost nothing.
const STACK_BYTES: usize = 64 << 20;

/// Serves for as long as `stay` takes, which is given the address.
pub(crate) fn run(
    settings: Settings,
    unknown_variables: &[String],
    stay: impl AsyncFnOnce(SocketAddr, Stop) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    start_log(settings.server.log, unknown_variables);
    refuse_wayland(&settings)?;
    let data = settings.data.folder()?;
    let claim =
        if settings.shared_data { Claim::part_of(&data, &settings.machine_name()) } else { Claim::whole(&data) };
    let claim = claim.with_context(|| format!("data: {}", data.display()))?;
    let (tokens, config) = (tokens::of_a_machine(&settings)?, configs::host(&settings, claim.folder.clone())?);
    let address = settings.server.listen;
    let listener = std::net::TcpListener::bind(address).with_context(|| format!("listen: {address}"))?;
    listener.set_nonblocking(true)?;
    if settings.firewall {
        firewall::install(listener.local_addr()?.port(), settings.desktop.user.as_deref()).context("firewall")?;
    }
    host::keep_only_needed_privileges(settings.desktop.user.is_some())?;

    let runtime = tokio::runtime::Builder::new_multi_thread().thread_stack_size(STACK_BYTES).enable_all().build()?;
    let outcome = runtime.block_on(async {
        let stay = stay(listener.local_addr()?, stop_signal()?);
        let host = Host::prepare(config).await?;
        let outcome = serve(&settings, &claim, host.clone(), tokens, TcpListener::from_std(listener)?, stay).await;
        host.shut_down().await;
        outcome
    });
    runtime.shutdown_background();
    outcome.inspect(|()| tracing::info!("stopped"))
}

async fn serve(
    settings: &Settings,
    claim: &Claim,
    host: Arc<Host>,
    (tokens, secrets): (http::tokens::Tokens, tokens::Secrets),
    listener: TcpListener,
    stay: impl Future<Output = anyhow::Result<()>>,
) -> anyhow::Result<()> {
    tokens::refuse_readable(settings, &host.user).await?;
    let denylist = Arc::new(KeyDenylist::with(&settings.desktop.deny_keys));
    let desktop = Desktop::new(host.clone(), denylist.clone());
    let chromium = Chromium::new(host.clone(), desktop.clone(), denylist.clone(), configs::chromium(settings));
    let (data, config) = (&claim.folder, configs::engine(settings, denylist, secrets.into_values().collect(), claim));
    std::fs::remove_dir_all(&config.scratch).ok();
    DirBuilder::new()
        .mode(0o700)
        .create(&config.scratch)
        .with_context(|| format!("data: {}", config.scratch.display()))?;
    let journal = Arc::new(Journal::open(data).await.with_context(|| format!("data: {}", data.display()))?);
    if claim.is_inherited && journal.tokens().await?.iter().any(|(_, token)| token.leased_by.is_some()) {
        // That lease's holder must not find what somebody else has left in this home.
        host.schedule_reset().with_context(|| format!("data: {}", data.display()))?;
    }
    let file = data.join("next-ref");
    let refs = Refs::open(file.clone(), settings.limits.max_refs as usize)
        .with_context(|| format!("could not read {}", file.display()))?;
    let engine = Engine::start(config, host.clone(), desktop, chromium, refs, journal).await?;
    let address_file = tempfile::TempPath::try_from_path(data.join(crate::settings::ADDRESS_FILE))?;
    // Without it, as on a full disk, clients go by the settings.
    std::fs::write(&address_file, listener.local_addr()?.to_string()).ok();
    tracing::info!(address = %listener.local_addr()?, version = env!("CARGO_PKG_VERSION"), "listening");
    tokio::spawn(http::serve(listener, api::router(engine.clone(), tokens, configs::pages(&settings.pages)).await?));

    let outcome = tokio::select! {
        Err(error) = start(&engine) => Err(error),
        outcome = stay => outcome,
    };
    engine.shut_down().await;
    outcome
}

async fn start(engine: &Arc<Engine>) -> anyhow::Result<()> {
    let started = Instant::now();
    engine.bring_up().await?;
    tracing::info!(ms = started.elapsed().as_millis() as u64, "ready");
    Ok(())
}

/// Under Wayland the X display is Xwayland, which shows neither the other windows nor their input.
fn refuse_wayland(settings: &Settings) -> anyhow::Result<()> {
    let Some(display) = &settings.desktop.display else { return Ok(()) };
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let is_wayland =
        variable("WAYLAND_DISPLAY").is_some() || variable("XDG_SESSION_TYPE").is_some_and(|kind| kind == "wayland");
    if display.starts_with("wayland") || (is_wayland && variable("DISPLAY").is_none_or(|own| own == *display)) {
        bail!(
            "display: this is a Wayland session, and attaching needs X11. Log in to an X11 session, or leave --display out for a desktop of deskhand's own"
        );
    }
    Ok(())
}

//! `deskhand serve`: wires the parts together, runs until a signal, and shuts down in order.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use host::Host;
use machine::{Machine, Storage};
use tokio::net::TcpListener;
use tokio::time::Instant;

use crate::data::Claim;
use crate::process::{Stop, start_log, stop_signal};
use crate::settings::{ADDRESS_FILE, Settings, url_of};
use crate::{configs, firewall, tokens};

/// Pruning recurses once a level, and frames nest trees of 250 levels each. Untouched pages cost nothing.
const STACK_BYTES: usize = 64 << 20;

/// How long the last uploads may take, unless more of `drain_ms` is left. Docker kills after 10 s.
const MIN_ARCHIVE_WAIT: Duration = Duration::from_secs(5);

/// Serves until `until` returns. That is given the address, and the signal to stop.
pub(crate) fn run(
    settings: Settings,
    unknown_variables: &[String],
    until: impl AsyncFnOnce(SocketAddr, Stop) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    start_log(settings.server.log, unknown_variables);
    refuse_wayland(&settings)?;
    let data = settings.data.folder()?;
    let claim =
        if settings.shared_data { Claim::part_of(&data, &settings.machine_name()) } else { Claim::whole(&data) };
    let claim = claim.with_context(|| format!("data: {}", data.display()))?;
    let (tokens, secrets) = tokens::of_a_machine(&settings)?;
    let machine_config = configs::machine(&settings, tokens, secrets, &claim)?;
    let mut host_config = configs::host(&settings, claim.folder.clone())?;
    let address = settings.server.listen;
    let listener = std::net::TcpListener::bind(address).with_context(|| format!("listen: {address}"))?;
    listener.set_nonblocking(true)?;
    host_config.service_url = Some(url_of(listener.local_addr()?));
    if settings.firewall {
        firewall::install(listener.local_addr()?.port(), settings.desktop.user.as_deref()).context("firewall")?;
    }
    if settings.enforce_hosts {
        let log = firewall::keep_to_loopback(settings.desktop.user.as_deref()).context("enforce_hosts")?;
        host_config.packet_log = Some(log);
    }
    host::keep_only_needed_privileges(settings.desktop.user.is_some())?;

    let runtime = tokio::runtime::Builder::new_multi_thread().thread_stack_size(STACK_BYTES).enable_all().build()?;
    let outcome = runtime.block_on(async {
        let until = until(listener.local_addr()?, stop_signal()?);
        let listener = TcpListener::from_std(listener)?;
        let host = Host::prepare(host_config).await?;
        let outcome = serve(&settings, &claim, host.clone(), machine_config, listener, until).await;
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
    config: machine::Config,
    listener: TcpListener,
    until: impl Future<Output = anyhow::Result<()>>,
) -> anyhow::Result<()> {
    tokens::refuse_readable(settings, &host.user).await?;
    refuse_readable_archive(settings, &host).await?;
    let storage = Storage::open(&claim.folder).await?;
    let machine = machine::native::start(config, storage, host.clone(), configs::chromium(settings)).await?;
    tokens::refuse_readable_files(machine.secrets.load_files()?, "a secret", &host.user).await?;
    let address_file = tempfile::TempPath::try_from_path(claim.folder.join(ADDRESS_FILE))?;
    // Without it, as on a full disk, clients go by the settings.
    std::fs::write(&address_file, listener.local_addr()?.to_string()).ok();
    tracing::info!(address = %listener.local_addr()?, version = env!("CARGO_PKG_VERSION"), "listening");
    tokio::spawn(http::serve(listener, api::router(machine.clone(), configs::pages(&settings.pages))));

    let outcome = tokio::select! {
        Err(error) = bring_up(&machine) => Err(error),
        outcome = until => outcome,
    };
    let drain_end = Instant::now() + Duration::from_millis(settings.drain_ms);
    if outcome.is_ok() {
        // A second signal ends the wait.
        tokio::select! {
            () = machine.leases.drain(Duration::from_millis(settings.drain_ms)) => {}
            () = stop_signal()? => {}
        }
    }
    machine.shut_down().await;
    tokio::select! {
        () = machine.archiver.finish(MIN_ARCHIVE_WAIT.max(drain_end - Instant::now())) => {}
        () = stop_signal()? => {}
    }
    outcome
}

/// An agent must not read other episodes, nor the logins in snapshots.
async fn refuse_readable_archive(settings: &Settings, host: &Host) -> anyhow::Result<()> {
    // One that can't be made is down, which only delays uploads.
    let folder = settings.server.archive.as_ref().and_then(|archive| archive.make_folder().ok()?.cloned());
    let Some(folder) = folder.filter(|_| host.user.separate) else { return Ok(()) };
    let inside = folder.join(".");
    if host.user.run(move || inside.metadata().is_ok()).await? {
        bail!("archive: the desktop's user can enter {}. Give it mode 0700 or 0770", folder.display());
    }
    Ok(())
}

async fn bring_up(machine: &Machine) -> anyhow::Result<()> {
    let started = Instant::now();
    machine.bring_up().await?;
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

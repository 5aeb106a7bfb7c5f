//! `deskhand serve`: wires the parts together, runs until a signal, and shuts down in order.

use std::fs::{DirBuilder, File, Permissions};
use std::net::SocketAddr;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;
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

use crate::process::{Stop, start_log, stop_signal};
use crate::settings::Settings;
use crate::{configs, tokens};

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
    let _lock = claim(&data).with_context(|| format!("data: {}", data.display()))?;
    let (tokens, config) = (tokens::of_a_machine(&settings)?, configs::host(&settings, data)?);
    let address = settings.server.listen;
    let listener = std::net::TcpListener::bind(address).with_context(|| format!("listen: {address}"))?;
    listener.set_nonblocking(true)?;
    host::keep_only_needed_privileges(settings.desktop.user.is_some())?;

    let runtime = tokio::runtime::Builder::new_multi_thread().thread_stack_size(STACK_BYTES).enable_all().build()?;
    let outcome = runtime.block_on(async {
        let stay = stay(listener.local_addr()?, stop_signal()?);
        let host = Host::prepare(config).await?;
        let outcome = serve(&settings, host.clone(), tokens, TcpListener::from_std(listener)?, stay).await;
        host.shut_down().await;
        outcome
    });
    runtime.shutdown_background();
    outcome.inspect(|()| tracing::info!("stopped"))
}

async fn serve(
    settings: &Settings,
    host: Arc<Host>,
    (tokens, secrets): (api::Tokens, tokens::Secrets),
    listener: TcpListener,
    stay: impl Future<Output = anyhow::Result<()>>,
) -> anyhow::Result<()> {
    tokens::refuse_readable(settings, &host.user).await?;
    let denylist = Arc::new(KeyDenylist::with(&settings.desktop.deny_keys));
    let desktop = Desktop::new(host.clone(), denylist.clone());
    let chromium = Chromium::new(host.clone(), desktop.clone(), denylist.clone(), configs::chromium(settings));
    let (data, scratch) = (settings.data.folder()?, settings.data.folder()?.join("scratch"));
    std::fs::remove_dir_all(&scratch).ok();
    DirBuilder::new().mode(0o700).create(&scratch).with_context(|| format!("data: {}", scratch.display()))?;
    let journal = Arc::new(Journal::open(&data).await.with_context(|| format!("data: {}", data.display()))?);
    let config = configs::engine(settings, denylist, secrets.into_values().collect(), scratch);
    let file = data.join("next-ref");
    let refs = Refs::open(file.clone(), settings.limits.max_refs as usize)
        .with_context(|| format!("could not read {}", file.display()))?;
    let engine = Engine::start(config, host.clone(), desktop, chromium, refs, journal).await?;
    let address_file = tempfile::TempPath::try_from_path(data.join(crate::settings::ADDRESS_FILE))?;
    // Without it, as on a full disk, clients go by the settings.
    std::fs::write(&address_file, listener.local_addr()?.to_string()).ok();
    tracing::info!(address = %listener.local_addr()?, version = env!("CARGO_PKG_VERSION"), "listening");
    tokio::spawn(api::serve(listener, api::router(engine.clone(), tokens, configs::api(&settings.pages)).await?));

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

/// Closes the data folder to other users, and to a second service.
fn claim(data: &Path) -> anyhow::Result<File> {
    DirBuilder::new().recursive(true).mode(0o700).create(data)?;
    // It fails on a folder that is someone else's; the files inside are private all the same.
    std::fs::set_permissions(data, Permissions::from_mode(0o700)).ok();
    let lock = File::create(data.join("lock"))?;
    lock.try_lock().context("another deskhand is using it")?;
    Ok(lock)
}

//! A machine on a real X11 desktop, with Chromium.

mod leftovers;
mod monitors;
mod platform;
mod system;
mod video;
mod watchdog;

use std::sync::Arc;

use anyhow::Context;
use chromium::Chromium;
use desktop::Desktop;
use engine::Drivers;
use host::Host;
use model::Target;

use self::platform::NativePlatform;
use self::system::HostSystem;
use self::watchdog::Watchdog;
use crate::machine::{Config, Machine};
use crate::storage::Storage;

/// Like [`Machine::start`], and also starts the tasks that look after the desktop.
pub async fn start(
    config: Config,
    storage: Storage,
    host: Arc<Host>,
    browser_config: chromium::Config,
) -> anyhow::Result<Arc<Machine>> {
    if config.replaces_a_machine && has_a_lease(&storage).await? {
        // That lease's holder must not find what somebody else has left in this home.
        host.schedule_reset().with_context(|| format!("data: {}", storage.folder().display()))?;
    }
    let denylist = config.engine.denylist.clone();
    let desktop = Desktop::new(host.clone(), denylist.clone());
    let chromium = Chromium::new(host.clone(), desktop.clone(), denylist, browser_config);
    let system = Arc::new(HostSystem::new(host.clone()));
    let drivers = Drivers { desktop: desktop.clone(), browser: chromium.clone(), system };
    let has_browser = config.engine.targets.contains(&Target::Chromium);
    let platform = NativePlatform::new(host.clone(), desktop.clone(), chromium.clone(), has_browser);
    let machine = Machine::start(config, storage, drivers, Arc::new(platform)).await?;

    let services = &machine.services;
    tokio::spawn(monitors::journal_restarts(services.clone(), host.display(), chromium.ends()));
    tokio::spawn(monitors::journal_blocked_requests(services.clone(), host.clone()));
    tokio::spawn(monitors::stay_on_the_accessibility_bus(desktop.clone(), host.is_attached()));
    if host.is_attached() {
        tokio::spawn(monitors::watch_the_desk(desktop.clone(), services.clone(), machine.takeover.clone()));
    }
    tokio::spawn(Watchdog::new(services.lifecycle.clone(), host, desktop, chromium).run());
    Ok(machine)
}

async fn has_a_lease(storage: &Storage) -> model::Result<bool> {
    Ok(storage.journal().tokens().await?.iter().any(|(_, token)| token.is_lease()))
}

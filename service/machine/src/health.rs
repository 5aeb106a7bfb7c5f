//! Whether the machine can be driven, and what it consists of.

use std::sync::Arc;
use std::time::Duration;

use engine::{Drivers, Services};
use model::{Call, Result, Size, Target};
use protocol::Caller;
use protocol::resources::{self, ArchiveState, Bearer, Component, ComponentState, Isolation};

use crate::platform::Platform;

const PROBE_LIMIT: Duration = Duration::from_secs(2);

pub struct Health {
    services: Arc<Services>,
    drivers: Drivers,
    platform: Arc<dyn Platform>,
}

impl Health {
    pub(crate) fn new(services: Arc<Services>, drivers: Drivers, platform: Arc<dyn Platform>) -> Arc<Self> {
        Arc::new(Self { services, drivers, platform })
    }

    /// Whether it is neither starting, being reset nor stopping, and has all its processes. This asks nobody.
    pub(crate) fn is_running(&self) -> bool {
        self.services.lifecycle.check_open().is_ok()
            && self.platform.components().iter().all(|component| component.pid.is_some())
    }

    pub async fn check_ready(&self) -> Result<()> {
        let lifecycle = &self.services.lifecycle;
        // A machine that is not ready may be sent no action, so nothing else would wake the watchdog.
        self.platform.check_desktop().await.inspect_err(|_| lifecycle.ask_for_a_check())?;
        lifecycle.check_open()
    }

    /// By the component's name.
    pub(crate) fn restarts(&self) -> Vec<(&'static str, u32)> {
        let supervised = self.platform.components().into_iter().map(|component| (component.name, component.starts));
        let all = supervised.chain([("chromium", self.platform.browser_starts())]);
        all.map(|(name, starts)| (name, starts.saturating_sub(1))).collect()
    }

    pub async fn report(&self, caller: &Caller, archive: Option<ArchiveState>) -> resources::Health {
        let config = &self.services.config;
        let components = self.components();
        let call = Call::detached(PROBE_LIMIT);
        let ok = self.check_ready().await.is_ok();
        let screen = self.screen_size(&call).await;
        let description = self.platform.describe();
        resources::Health {
            ok,
            version: env!("CARGO_PKG_VERSION"),
            name: config.name.clone(),
            components: components.into_iter().collect(),
            screen,
            display: description.display,
            attached: self.drivers.system.is_attached(),
            targets: config.targets.clone(),
            limits: config.limits.clone(),
            memory: description.memory,
            isolation: if self.platform.has_separate_user() { Isolation::SeparateUser } else { Isolation::SharedUser },
            network: resources::Network {
                allow_hosts: self.drivers.system.allowed_hosts().map(|hosts| hosts.names()),
                enforcement: description.enforcement,
            },
            browser_sandbox: description.browser_sandbox,
            access: self.services.access.level(),
            holder: self.services.control.holder(),
            token: Bearer { name: caller.name.clone(), features: caller.all_features() },
            archive,
            granted_folders: description.granted_folders,
        }
    }

    fn components(&self) -> Vec<(&'static str, Component)> {
        let mut components = Vec::new();
        for status in self.platform.components() {
            components.push((status.name, component(status.pid, status.starts, ComponentState::Starting)));
        }
        if self.services.config.targets.contains(&Target::Chromium) {
            let pid = self.drivers.browser.running().ok().map(|browser| browser.pid());
            components.push(("chromium", component(pid, self.platform.browser_starts(), ComponentState::Idle)));
        }
        components
    }

    async fn screen_size(&self, call: &Call) -> Option<Size> {
        self.drivers.desktop.current_screen()?.size(call).await.ok()
    }
}

fn component(pid: Option<u32>, starts: u32, state_without_process: ComponentState) -> Component {
    let state = if pid.is_some() { ComponentState::Running } else { state_without_process };
    Component { state, pid, restarts: starts.saturating_sub(1) }
}

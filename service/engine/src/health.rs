//! Whether the machine can be driven, and what it consists of.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use model::{Call, Error, Result, Target};
use protocol::Caller;
use protocol::resources::{Bearer, Component, ComponentState, Health, Isolation, Memory};

use crate::Engine;

const REJOIN: Duration = Duration::from_millis(200);
const PROBE_LIMIT: Duration = Duration::from_secs(2);

impl Engine {
    pub(crate) fn check_started(&self) -> Result<()> {
        if self.has_started.load(Relaxed) && !self.stopping.is_cancelled() {
            Ok(())
        } else {
            Err(Error::unavailable("desktop"))
        }
    }

    /// Whether it is neither starting, being reset nor stopping, and has all its processes. This asks nobody.
    pub fn is_running(&self) -> bool {
        self.check_started().is_ok() && self.host.components().iter().all(|component| component.pid.is_some())
    }

    /// Asks the X server, and doesn't take a running process for a working one.
    pub async fn check_desktop(&self) -> Result<()> {
        if let Some(down) = self.host.components().iter().find(|component| component.pid.is_none()) {
            return Err(Error::unavailable(down.name));
        }
        let call = Call::detached(PROBE_LIMIT);
        let stack = async { self.desktop.screen(&call).await?.stack(&call).await }.await;
        let stack = stack.map_err(|error| Error::unavailable("xServer").also(error))?;
        match self.host.is_attached() {
            false if !stack.has_manager => Err(Error::unavailable("windowManager")),
            false if !stack.shows_panel_and_backdrop() => Err(Error::unavailable("panel")),
            _ => Ok(()),
        }
    }

    /// Joins the bus when it starts or restarts, since the focus is known only from its announcements.
    pub(crate) async fn stay_on_the_accessibility_bus(self: Arc<Self>) {
        loop {
            match self.desktop.accessibles.connect(&Call::detached(PROBE_LIMIT)).await {
                Some(closed) => closed.await,
                None => tokio::time::sleep(if self.host.is_attached() { 10 * REJOIN } else { REJOIN }).await,
            }
        }
    }

    /// What a plain screenshot of the desktop shows.
    pub async fn primary_monitor(&self) -> Result<model::Rect> {
        self.check_started()?;
        let call = Call::detached(5 * PROBE_LIMIT);
        let (_, monitors) = self.desktop.screen(&call).await?.layout(&call).await?;
        Ok(monitors[0].bounds)
    }

    pub async fn viewport(&self, tab: Option<&str>) -> Result<model::Size> {
        model::Surface::size(&self.chromium.running()?.tab(tab)?, &Call::detached(5 * PROBE_LIMIT)).await
    }

    /// `None` while the browser is not running.
    pub fn browser_downloads(&self) -> Option<Vec<model::Download>> {
        self.chromium.running().ok().map(|browser| browser.downloads())
    }

    pub async fn check_ready(&self) -> Result<()> {
        // A machine that is not ready may be sent no action, which would rouse the watchdog.
        self.check_desktop().await.inspect_err(|_| self.watchdog.notify_one()).and(self.check_started())
    }

    pub async fn health(&self, caller: &Caller) -> Health {
        let component = |pid: Option<u32>, starts: u32, otherwise| Component {
            state: if pid.is_some() { ComponentState::Running } else { otherwise },
            pid,
            restarts: starts.saturating_sub(1),
        };
        let supervised = self
            .host
            .components()
            .into_iter()
            .map(|it| (it.name, component(it.pid, it.starts, ComponentState::Starting)));
        let browser = component(
            self.chromium.running().ok().map(|browser| browser.pid()),
            self.chromium.starts(),
            ComponentState::Idle,
        );
        let browser = self.config.targets.contains(&Target::Chromium).then_some(("chromium", browser));
        let (call, ok) = (Call::detached(PROBE_LIMIT), self.check_ready().await.is_ok());
        let screen = async { model::Surface::size(&self.desktop.current()?, &call).await.ok() }.await;
        Health {
            ok,
            version: env!("CARGO_PKG_VERSION"),
            name: self.config.name.clone(),
            components: supervised.chain(browser).collect(),
            screen,
            display: self.host.display().borrow().as_ref().map(|display| display.name.clone()),
            attached: self.host.is_attached(),
            targets: self.config.targets.clone(),
            limits: self.config.limits.clone(),
            memory: self
                .host
                .memory
                .usage()
                .map(|it| Memory { used_bytes: it.used_bytes, limit_bytes: it.limit_bytes }),
            isolation: if self.host.user.separate { Isolation::SeparateUser } else { Isolation::SharedUser },
            browser_sandbox: self.host.browser_is_sandboxed(),
            access: self.people.access(),
            holder: self.holder(),
            token: Bearer { name: caller.name.clone(), features: caller.all_features() },
            granted_folders: self.host.granted_folders().iter().map(|folder| folder.to_string_lossy().into()).collect(),
        }
    }
}

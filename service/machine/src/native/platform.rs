//! The real desktop's start, reset and end.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use chromium::Chromium;
use desktop::Desktop;
use host::{ComponentStatus, HomeFolder, Host, OpenSnapshot};
use model::driver::{Authorized, Screen, Surface};
use model::{AllowedHosts, Call, Error, Input, Result, Size};
use protocol::cluster::Cleaned;
use protocol::resources::{Enforcement, Memory};
use tokio::time::{Instant, sleep};

use super::leftovers::close_windows;
use super::video::ScreenVideo;
use crate::platform::{Description, Platform, Video, VideoOptions};

const START_LIMIT: Duration = Duration::from_secs(90);
const RECHECK: Duration = Duration::from_millis(10);
const LAYOUT_LIMIT: Duration = Duration::from_secs(2);
const PROBE_LIMIT: Duration = Duration::from_secs(2);

pub(super) struct NativePlatform {
    host: Arc<Host>,
    desktop: Arc<Desktop>,
    chromium: Arc<Chromium>,
    /// Whether the chromium target is on.
    has_browser: bool,
}

fn internal(error: anyhow::Error) -> Error {
    Error::internal(format!("{error:#}"))
}

impl NativePlatform {
    pub fn new(host: Arc<Host>, desktop: Arc<Desktop>, chromium: Arc<Chromium>, has_browser: bool) -> Self {
        Self { host, desktop, chromium, has_browser }
    }

    async fn finish_interrupted_reset(&self) -> Result<()> {
        let Some(name) = self.host.unfinished_reset() else { return Ok(()) };
        if self.host.check_resettable().is_err() {
            return Ok(());
        }
        let snapshot = match name {
            Some(name) => self.host.open_snapshot("snapshot", &name).await.ok(),
            None => None,
        };
        self.host.reset(snapshot).await
    }
}

#[async_trait]
impl Platform for NativePlatform {
    async fn start(&self) {
        if let Err(error) = self.finish_interrupted_reset().await {
            tracing::warn!(%error, "could not finish the last run's reset");
        }
        self.host.supervise(desktop::set_screen_size);
    }

    async fn await_desktop(&self) -> Result<()> {
        let started = Instant::now();
        if self.has_browser {
            self.chromium.take_requests(self.host.browser_requests().await.map_err(internal)?);
        }
        self.host.trust_authorities().await.map_err(internal)?;
        while let Err(error) = self.check_desktop().await {
            let awaits_the_proxy = self.host.components().iter().any(|component| component.pid.is_none());
            if self.host.is_attached() && !awaits_the_proxy {
                let message = format!("display: {error} deskhand needs an X11 display and its cookie (XAUTHORITY).");
                return Err(Error::internal(message));
            }
            if started.elapsed() > START_LIMIT {
                return Err(error.also("The desktop did not come up."));
            }
            // Reading the windows over and over would slow the programs that are starting.
            if let Some(screen) = self.desktop.current() {
                screen.next_change(4 * RECHECK).await;
            }
            sleep(RECHECK).await;
        }
        self.host.run_hooks().await.map_err(internal)
    }

    /// A running process need not be a working one, so this asks the X server.
    async fn check_desktop(&self) -> Result<()> {
        if let Some(down) = self.host.components().iter().find(|component| component.pid.is_none()) {
            return Err(Error::unavailable(down.name));
        }
        let call = Call::detached(PROBE_LIMIT);
        let no_server = |error| Error::unavailable("xServer").also(error);
        let screen = self.desktop.screen(&call).await.map_err(no_server)?;
        let stack = screen.stack(&call).await.map_err(no_server)?;
        if self.host.is_attached() {
            Ok(())
        } else if !stack.has_manager {
            Err(Error::unavailable("windowManager"))
        } else if !stack.shows_panel_and_backdrop() {
            Err(Error::unavailable("panel"))
        } else {
            Ok(())
        }
    }

    fn check_resettable(&self) -> Result<()> {
        self.host.check_resettable()
    }

    fn has_separate_user(&self) -> bool {
        self.host.user.separate
    }

    fn check_hosts_of_lease(&self, hosts: &[String]) -> Result<AllowedHosts> {
        let network = self.host.network();
        network.check_limitable()?;
        AllowedHosts::parse("allowHosts", hosts, network.setting())
    }

    fn set_hosts_of_lease(&self, hosts: Option<AllowedHosts>) {
        self.host.network().set_hosts_of_lease(hosts);
    }

    fn max_screen(&self) -> Size {
        self.host.max_screen()
    }

    fn set_screen_of_lease(&self, size: Option<Size>) {
        self.host.set_default_screen(size);
    }

    async fn restore_screen(&self) -> Result<()> {
        let call = Authorized::assume(Call::detached(START_LIMIT));
        let screen = self.desktop.screen(&call).await?;
        let before = screen.stack(&call).await?.size;
        if Screen::resize(&screen, &call, None).await? == before {
            return Ok(());
        }
        // A template's own panel may never have the screen's width.
        let deadline = Instant::now() + LAYOUT_LIMIT;
        while !screen.stack(&call).await?.is_laid_out() && Instant::now() < deadline {
            sleep(RECHECK).await;
        }
        Ok(())
    }

    fn schedule_reset(&self) -> Result<()> {
        self.host.schedule_reset().map_err(Error::internal)
    }

    async fn warm_up_browser(&self) -> Result<()> {
        if self.has_browser { self.chromium.warm_up().await } else { Ok(()) }
    }

    async fn reset(&self, snapshot: Option<OpenSnapshot>) -> Result<()> {
        let restored = self.host.reset(snapshot).await;
        self.chromium.forget();
        restored
    }

    async fn clean(&self, call: &Call, has_had_desktop_input: bool) -> Result<Cleaned> {
        let call = Authorized::assume(call.clone());
        let screen = self.desktop.screen(&call).await?;
        let browser = self.chromium.running().ok().map(|browser| browser.pid());
        let closed = close_windows(&call, &screen, browser).await?;
        self.host.forget_recovery(&Vec::from_iter(closed.iter().filter_map(|window| window.pid))).await?;
        let closed_windows = closed.into_iter().map(|window| window.title).collect();
        let mut cleaned = Cleaned { closed_windows, ..Cleaned::default() };
        Screen::resize(&screen, &call, None).await?;
        Screen::write_clipboard(&screen, &call, "").await?;
        if self.has_browser {
            self.chromium.clean(&call, !has_had_desktop_input).await?;
        }
        if !self.host.renew_folder(HomeFolder::Downloads).await? {
            cleaned.notes.push("The Downloads folder is a mount or a link, so its files were left.".into());
        }
        Ok(cleaned)
    }

    async fn shut_down(&self) {
        self.chromium.shut_down().await;
        self.desktop.shut_down().await;
    }

    fn components(&self) -> Vec<ComponentStatus> {
        self.host.components()
    }

    fn browser_starts(&self) -> u32 {
        self.chromium.starts()
    }

    fn describe(&self) -> Description {
        let host = &self.host;
        let usage = host.memory.usage();
        Description {
            display: host.display().borrow().as_ref().map(|display| display.name.clone()),
            memory: usage.map(|usage| Memory { used_bytes: usage.used_bytes, limit_bytes: usage.limit_bytes }),
            browser_sandbox: host.browser_is_sandboxed(),
            enforcement: if host.network().is_enforced() { Enforcement::Boundary } else { Enforcement::Guard },
            granted_folders: host.granted_folders().iter().map(|folder| folder.to_string_lossy().into()).collect(),
        }
    }

    async fn relay_input(&self, call: &Call, inputs: &[Input]) -> Result<()> {
        self.desktop.screen(call).await?.relay(call, inputs).await
    }

    async fn start_video(&self, options: VideoOptions) -> Result<Arc<dyn Video>> {
        Ok(Arc::new(ScreenVideo::start(self.desktop.clone(), options).await?))
    }

    fn host(&self) -> Result<&Host> {
        Ok(&self.host)
    }

    fn chromium(&self) -> Result<&Chromium> {
        Ok(&self.chromium)
    }
}

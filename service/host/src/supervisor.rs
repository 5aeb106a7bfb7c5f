//! Starts the desktop's processes in order, and again whenever one dies.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use model::Size;
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::environment::{Display, Environment};
use crate::network::proxy;
use crate::output::Collector;
use crate::process::{Process, pipe_from_child};

const START_TIMEOUT: Duration = Duration::from_secs(20);
/// A process that lasted this long is restarted at once.
const STABLE_AFTER: Duration = Duration::from_secs(5);
const MAX_BACKOFF: Duration = Duration::from_secs(2);
const MAX_STDERR_BYTES: usize = 2048;

/// Speaks to the X server, which this crate can't. It blocks.
pub type SetScreenSize = fn(&Display, Size) -> model::Result<()>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Proxy,
    XServer,
    SessionBus,
    AccessibilityBus,
    Client(&'static [&'static str]),
}

pub(crate) struct Component {
    name: &'static str,
    pub program: &'static str,
    pub package: &'static str,
    kind: Kind,
    /// It starts after this one, and restarts with it.
    needs: Option<&'static str>,
}

impl Component {
    pub fn is_of_the_desktop(&self) -> bool {
        self.kind != Kind::Proxy
    }

    fn is_wanted(&self, env: &Environment) -> bool {
        if self.is_of_the_desktop() { !env.is_attached() } else { env.network.has_proxy() }
    }
}

const fn client(
    name: &'static str,
    program: &'static str,
    package: &'static str,
    flags: &'static [&'static str],
) -> Component {
    Component { name, program, package, kind: Kind::Client(flags), needs: Some("accessibilityBus") }
}

/// XFCE's parts run without xfce4-session, which would add a logout, a locker and a second supervisor.
pub(crate) const COMPONENTS: [Component; 8] = [
    Component { name: "proxy", program: proxy::PROGRAM, package: "privoxy", kind: Kind::Proxy, needs: None },
    Component { name: "xServer", program: "Xvfb", package: "xvfb", kind: Kind::XServer, needs: None },
    Component {
        name: "sessionBus",
        program: "dbus-daemon",
        package: "dbus",
        kind: Kind::SessionBus,
        needs: Some("xServer"),
    },
    Component {
        name: "accessibilityBus",
        program: "/usr/libexec/at-spi-bus-launcher",
        package: "at-spi2-core",
        kind: Kind::AccessibilityBus,
        needs: Some("sessionBus"),
    },
    client("windowManager", "xfwm4", "xfwm4", &["--replace", "--sm-client-disable"]),
    client("settings", "xfsettingsd", "xfce4-settings", &["--replace", "--disable-wm-check", "--sm-client-disable"]),
    client("panel", "xfce4-panel", "xfce4-panel", &["--sm-client-disable"]),
    client("backdrop", "xfdesktop", "xfdesktop4", &["--sm-client-disable"]),
];

#[derive(Clone, Debug)]
pub struct ComponentStatus {
    pub name: &'static str,
    /// Present while it runs.
    pub pid: Option<u32>,
    pub starts: u32,
}

struct Statuses(Mutex<Vec<ComponentStatus>>);

impl Statuses {
    fn new() -> Self {
        Self(Mutex::new(
            COMPONENTS.iter().map(|each| ComponentStatus { name: each.name, pid: None, starts: 0 }).collect(),
        ))
    }

    fn set(&self, component: &Component, pid: Option<u32>) {
        for status in self.0.lock().iter_mut().filter(|status| status.name == component.name) {
            status.pid = pid;
            status.starts += u32::from(pid.is_some());
        }
    }
}

pub(crate) struct Paused<'a>(&'a Supervisor);

impl Drop for Paused<'_> {
    fn drop(&mut self) {
        self.0.is_paused.send_replace(false);
    }
}

/// Dropping it ends the process, which is how a component's death reaches those that need it.
struct Running<'a> {
    supervisor: &'a Supervisor,
    component: &'a Component,
    process: Process,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        match self.component.kind {
            _ if self.supervisor.stopping.is_cancelled() => {}
            // The bus is the launcher's child. Left running, it would keep its clients from finding the new one.
            Kind::AccessibilityBus => self.process.kill_group(),
            _ => self.process.kill(),
        }
        self.supervisor.components.set(self.component, None);
        if self.component.kind == Kind::XServer {
            self.supervisor.env.display.send_replace(None);
        }
    }
}

pub(crate) struct Supervisor {
    env: Arc<Environment>,
    components: Statuses,
    is_paused: watch::Sender<bool>,
    /// Held while the components run.
    supervising: tokio::sync::Mutex<()>,
    stopping: CancellationToken,
}

impl Supervisor {
    pub fn new(env: Arc<Environment>) -> Self {
        Self {
            components: Statuses::new(),
            env,
            is_paused: watch::Sender::new(false),
            supervising: Default::default(),
            stopping: CancellationToken::new(),
        }
    }

    /// True while a reset has the desktop down.
    pub fn is_paused(&self) -> watch::Receiver<bool> {
        self.is_paused.subscribe()
    }

    /// Makes `run` return, and leaves the processes running.
    pub fn stop(&self) {
        self.stopping.cancel();
    }

    pub fn components(&self) -> Vec<ComponentStatus> {
        let statuses = self.components.0.lock().clone();
        COMPONENTS.iter().zip(statuses).filter(|(it, _)| it.is_wanted(&self.env)).map(|(_, status)| status).collect()
    }

    /// Runs the desktop until `stop`.
    pub async fn run(&self, set_size: SetScreenSize) {
        let mut is_paused = self.is_paused.subscribe();
        while !self.stopping.is_cancelled() && is_paused.wait_for(|is_paused| !is_paused).await.is_ok() {
            let _running = self.supervising.lock().await;
            tokio::select! {
                biased;
                _ = is_paused.wait_for(|is_paused| *is_paused) => {}
                _ = self.stopping.run_until_cancelled(self.keep_dependents_running(None, set_size)) => {}
            }
        }
    }

    /// Ends the components, and starts them anew when the value is dropped.
    pub async fn pause(&self) -> Paused<'_> {
        self.is_paused.send_replace(true);
        let paused = Paused(self);
        drop(self.supervising.lock().await);
        self.components.0.lock().iter_mut().for_each(|status| status.starts = 0);
        paused
    }

    /// Keeps the components running that need the one named, or that need none. Never ends.
    fn keep_dependents_running(&self, needing: Option<&'static str>, set_size: SetScreenSize) -> BoxFuture<'_, ()> {
        let components =
            COMPONENTS.iter().filter(move |component| component.needs == needing && component.is_wanted(&self.env));
        join_all(components.map(|component| self.keep_running(component, set_size)))
            .then(|_| std::future::pending())
            .boxed()
    }

    async fn keep_running(&self, component: &'static Component, set_size: SetScreenSize) {
        let mut backoff = Duration::ZERO;
        loop {
            let started = Instant::now();
            let stderr = Collector::new(MAX_STDERR_BYTES);
            let cause = match self.start(component, &stderr, set_size).await {
                Ok(running) => tokio::select! {
                    code = running.process.wait() => format!("exit code {code}"),
                    () = self.keep_dependents_running(Some(component.name), set_size) => continue,
                },
                Err(error) => error.to_string(),
            };
            tracing::warn!(component = component.name, cause, stderr = stderr.text(), "restarting a component");
            backoff = if started.elapsed() > STABLE_AFTER {
                Duration::ZERO
            } else {
                (backoff * 2 + Duration::from_millis(50)).min(MAX_BACKOFF)
            };
            sleep(backoff).await;
        }
    }

    async fn start<'a>(
        &'a self,
        component: &'a Component,
        stderr: &Collector,
        set_size: SetScreenSize,
    ) -> io::Result<Running<'a>> {
        let config = &self.env.config;
        let mut command = match component.kind {
            Kind::Proxy => proxy::command(&self.env.network, &self.env.user)?,
            _ => self.env.command(component.program),
        };
        let accessibility_folder = self.env.runtime.join("run/at-spi");
        let (announcement, stdout) = pipe_from_child()?;
        match component.kind {
            Kind::Proxy => &mut command,
            // Xvfb's screen can never grow past the size that it starts with.
            Kind::XServer => command
                .args(["-displayfd", "1", "-screen", "0", &format!("{}x24", config.max_screen), "-dpi", "96"])
                .args(["-nolisten", "tcp", "-noreset", "-s", "0", "-auth"])
                .arg(self.env.runtime.join("Xauthority"))
                .stdout(stdout),
            Kind::SessionBus => command
                .args(["--session", "--nofork", "--nosyslog", "--print-address", "--address"])
                .args(self.env.session_bus())
                .stdout(stdout),
            Kind::AccessibilityBus => {
                let stale = accessibility_folder.clone();
                self.env.user.run(move || std::fs::remove_dir_all(stale)).await.ok();
                command.args(["--launch-immediately", "--a11y=1"])
            }
            Kind::Client(flags) => command.args(flags),
        };
        // The proxy's is its log of refusals.
        if component.kind != Kind::Proxy {
            command.stderr(stderr.attach()?);
        }
        let running = Running { supervisor: self, component, process: Process::spawn_dependent(command)? };

        let ready = async {
            match component.kind {
                Kind::XServer => {
                    let name = format!(":{}", first_line(announcement).await?);
                    let size = *self.env.screen_size.borrow();
                    let default_size = Some(self.env.screen_size.subscribe());
                    let display = Display { name, cookie: Some(self.env.cookie), default_size };
                    let sized = tokio::task::spawn_blocking(move || set_size(&display, size).map(|()| display));
                    self.env.display.send_replace(Some(sized.await?.map_err(io::Error::other)?));
                }
                Kind::Proxy => proxy::await_listening(&self.env.network).await,
                Kind::SessionBus => drop(first_line(announcement).await?),
                Kind::AccessibilityBus => self.wait_for_a_file_in(accessibility_folder).await,
                Kind::Client(_) => {}
            }
            io::Result::Ok(())
        };
        tokio::select! {
            ready = timeout(START_TIMEOUT, ready) => ready??,
            code = running.process.wait() => return Err(io::Error::other(format!("exit code {code} while starting"))),
        }
        self.components.set(component, Some(running.process.pid()));
        tracing::info!(component = component.name, pid = running.process.pid(), "started a component");
        Ok(running)
    }

    /// The accessibility bus announces itself only by its socket.
    async fn wait_for_a_file_in(&self, folder: std::path::PathBuf) {
        loop {
            let folder = folder.clone();
            let has_file = move || std::fs::read_dir(folder).is_ok_and(|mut files| files.next().is_some());
            if self.env.user.run(has_file).await.unwrap_or(false) {
                return;
            }
            sleep(Duration::from_millis(5)).await;
        }
    }
}

/// Reads on afterwards, so that what the process starts can write there too.
async fn first_line(pipe: tokio::net::unix::pipe::Receiver) -> io::Result<String> {
    let mut reader = BufReader::new(pipe);
    let mut line = String::new();
    if (&mut reader).take(1024).read_line(&mut line).await? == 0 {
        return Err(io::Error::other("it ended while starting"));
    }
    tokio::spawn(async move { tokio::io::copy(&mut reader, &mut tokio::io::sink()).await });
    Ok(line.trim().into())
}

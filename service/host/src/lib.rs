//! The machine under the desktop: its user, processes, shell and files.

mod apps;
mod archive;
mod browser;
pub mod command_guard;
mod environment;
mod files;
mod grants;
mod home;
mod memory;
mod output;
mod process;
mod programs;
mod reset;
mod runtime;
mod shell;
mod snapshots;
mod supervisor;
mod user;
mod vitals;
mod vnc;
mod wipe;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use model::Size;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub use apps::DesktopEntry;
pub use browser::{BrowserConfig, BrowserProcess};
pub use files::{Entry, Opened, Upload};
pub use memory::{Memory, MemoryUse};
pub use process::{Process, ancestors, started_before};
pub use shell::{Ending, Job, JobReport, ShellCommand};
pub use snapshots::{OpenSnapshot, StoredSnapshot};
pub use supervisor::{ComponentStatus, Display};
pub use user::{User, keep_only_needed_privileges};
pub use vitals::{Diagnosis, Suspect, continue_stopped_group};
pub use vnc::VncServer;

const GRACE: Duration = Duration::from_secs(3);

pub struct Config {
    pub data: PathBuf,
    /// A running display to attach to, in place of starting a desktop.
    pub display: Option<String>,
    pub screen: Size,
    pub user: Option<String>,
    /// Whether the desktop's user, its home and its temporary files are for nothing else.
    pub dedicated: bool,
    pub home: Option<PathBuf>,
    pub temp: Option<PathBuf>,
    pub template: Option<PathBuf>,
    pub hooks: Option<PathBuf>,
    pub hook_timeout: Duration,
    pub grants: Vec<PathBuf>,
    pub timezone: Option<String>,
    pub proxy: Option<String>,
    pub proxy_bypass: Vec<String>,
    /// Absent when the chromium target is left out.
    pub browser: Option<BrowserConfig>,
}

pub struct Host {
    pub user: User,
    pub memory: Memory,
    config: Config,
    home: PathBuf,
    /// Whether it was empty when deskhand first used it.
    owns_home: bool,
    temp: PathBuf,
    /// Sockets, the X cookie and the browser's stand-in; removed at shutdown.
    runtime: PathBuf,
    grants: grants::Grants,
    real_browser: Option<PathBuf>,
    browser: Option<browser::Installed>,
    display: watch::Sender<Option<Display>>,
    components: supervisor::Statuses,
    cookie: [u8; 16],
    is_paused: watch::Sender<bool>,
    /// Held while the components run.
    supervising: tokio::sync::Mutex<()>,
    stopping: CancellationToken,
}

impl Host {
    /// Checks that the programs are there, and lays out the home and the runtime folder.
    pub async fn prepare(config: Config) -> anyhow::Result<Arc<Self>> {
        let real_browser = programs::check(&config)?;
        process::start_reaper().context("could not start watching child processes")?;
        let (user, own_home) = User::choose(config.user.as_deref())?;
        let home = config.home.clone().or(own_home).unwrap_or_else(|| config.data.join("home"));
        let owns_home = home::is_own(&user, &home, &config.data).await?;
        let home = home::prepare(&user, home, config.template.clone()).await?;
        let cookie = random();
        let runtime = runtime::prepare(&user, &config, cookie, real_browser.clone()).await?;
        let temp = config.temp.clone().unwrap_or_else(|| runtime.join("tmp"));
        let folders = [home.clone(), temp.clone()].into_iter().chain(config.grants.iter().cloned()).collect();
        let grants = user.run(move || grants::Grants::new(folders)).await??;
        let components = supervisor::Statuses::new(&config);
        let display = watch::Sender::new(config.display.clone().map(Display::attached));
        let mut host = Self {
            user,
            memory: Memory::under("/".as_ref()),
            config,
            home,
            temp,
            runtime,
            grants,
            owns_home,
            real_browser: real_browser.clone(),
            is_paused: watch::Sender::new(false),
            supervising: Default::default(),
            browser: None,
            display,
            components,
            cookie,
            stopping: CancellationToken::new(),
        };
        if let Some(program) = real_browser {
            host.browser = Some(browser::Installed::probe(&host, program).await);
        }
        Ok(Arc::new(host))
    }

    pub fn is_attached(&self) -> bool {
        self.config.display.is_some()
    }

    /// The X server while it runs. A restarted one is a new value.
    pub fn display(&self) -> watch::Receiver<Option<Display>> {
        self.display.subscribe()
    }

    pub fn granted_folders(&self) -> &[PathBuf] {
        self.grants.folders()
    }

    /// A command that runs as the desktop's user, at its home, with the filtered environment and no open streams.
    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.environment()).current_dir(&self.home);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        self.user.apply(&mut command);
        command
    }

    /// Ends what the service started. On an attached desktop, applications stay for their person.
    pub async fn shut_down(&self) {
        self.stopping.cancel();
        if !self.is_attached() {
            process::end_all(None, GRACE).await;
        }
        let runtime = self.runtime.clone();
        if let Ok(Err(error)) = self.user.run(move || std::fs::remove_dir_all(runtime)).await {
            tracing::warn!(%error, "could not remove the runtime folder");
        }
    }
}

pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the kernel gives random bytes");
    bytes
}

/// An id that can't be guessed, such as `s_3fa9…`.
pub fn random_id(prefix: &str) -> String {
    format!("{prefix}{}", hex::encode(random::<10>()))
}

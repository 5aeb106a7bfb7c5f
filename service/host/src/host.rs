//! The crate's front. It joins the parts, and each method is documented where its part does the work.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use futures::Stream;
use model::{ActivityLog, Result, Size};
use tempfile::NamedTempFile;
use tokio::sync::watch;

use crate::apps::{self, DesktopEntry};
use crate::browser::{self, BrowserProcess};
use crate::config::Config;
use crate::environment::{Display, Environment};
use crate::files::{Files, Opened, Upload};
use crate::memory::Memory;
use crate::network::Network;
use crate::process::{self, Process};
use crate::reset::HomeFolder;
use crate::shell::{self, Job, ShellCommand};
use crate::snapshots::{OpenSnapshot, Snapshots};
use crate::supervisor::{ComponentStatus, SetScreenSize, Supervisor};
use crate::user::User;
use crate::vnc::{self, VncServer};
use crate::{hooks, profile, programs, reset, vitals};

/// How long processes have to end by themselves at shutdown.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);

pub struct Host {
    pub user: User,
    pub memory: Memory,
    pub activity: Arc<ActivityLog>,
    env: Arc<Environment>,
    supervisor: Supervisor,
    files: Files,
    snapshots: Snapshots,
    browser_is_sandboxed: bool,
}

impl Host {
    /// Checks that the programs are there, and lays out the home and the runtime folder.
    pub async fn prepare(config: Config) -> anyhow::Result<Arc<Self>> {
        let browser = programs::check(&config)?;
        process::start_reaper().context("could not start watching child processes")?;
        let env = Arc::new(Environment::prepare(config, browser).await?);
        let supervisor = Supervisor::new(env.clone());
        let granted = [&env.home, &env.temp].into_iter().chain(&env.config.grants).cloned().collect();
        let files = Files::new(env.user.clone(), granted, supervisor.is_paused()).await?;
        Ok(Arc::new(Self {
            user: env.user.clone(),
            memory: Memory::under("/".as_ref()),
            activity: Arc::default(),
            snapshots: Snapshots::new(&env.config.data),
            browser_is_sandboxed: env.browser.is_some() && browser::can_sandbox(&env).await,
            env,
            supervisor,
            files,
        }))
    }

    /// Runs the desktop until `shut_down`.
    pub fn supervise(self: &Arc<Self>, set_screen_size: SetScreenSize) {
        self.env.network.start_afresh();
        let host = self.clone();
        tokio::spawn(async move { host.supervisor.run(set_screen_size).await });
    }

    pub fn max_screen(&self) -> Size {
        self.env.config.max_screen
    }

    /// The size that the screen starts with and goes back to, in place of that of the settings.
    pub fn set_default_screen(&self, size: Option<Size>) {
        self.env.screen_size.send_replace(size.unwrap_or(self.env.config.screen));
    }

    pub fn network(&self) -> &Network {
        &self.env.network
    }

    /// Ends what the service started. On an attached desktop, applications stay for their person.
    pub async fn shut_down(&self) {
        self.supervisor.stop();
        if !self.is_attached() {
            process::end_all(None, SHUTDOWN_GRACE).await;
        }
        let runtime = self.env.runtime.clone();
        if let Ok(Err(error)) = self.user.run(move || std::fs::remove_dir_all(runtime)).await {
            tracing::warn!(%error, "could not remove the runtime folder");
        }
    }

    pub fn is_attached(&self) -> bool {
        self.env.is_attached()
    }

    /// The X server while it runs. A restarted one is a new value.
    pub fn display(&self) -> watch::Receiver<Option<Display>> {
        self.env.display.subscribe()
    }

    /// The session bus's address, if there is one.
    pub fn session_bus(&self) -> Option<String> {
        self.env.session_bus()
    }

    pub fn components(&self) -> Vec<ComponentStatus> {
        self.supervisor.components()
    }

    /// Returns the names of the components that a signal had stopped.
    pub fn continue_stopped_components(&self) -> Vec<&'static str> {
        let continued = self.components().into_iter().filter(|it| it.pid.is_some_and(vitals::continue_if_stopped));
        continued.map(|component| component.name).collect()
    }

    pub async fn run_hooks(&self) -> anyhow::Result<()> {
        hooks::run_hooks(&self.env, &self.files).await
    }

    /// With a form feed after each page.
    pub async fn pdf_text(&self, call: &model::Call, path: &str) -> Result<String> {
        crate::pdf::text(&self.env, &self.files, call, path).await
    }

    pub async fn start_command(&self, request: ShellCommand) -> Result<Job> {
        shell::start_command(&self.env, &self.files, request).await
    }

    pub async fn installed_apps(&self) -> Result<Vec<DesktopEntry>> {
        apps::installed_apps(&self.env).await
    }

    /// `open` holds URLs and absolute paths, so none can pass for an option.
    pub fn launch(&self, app: &DesktopEntry, open: &[String]) -> Result<Process> {
        apps::launch(&self.env, self.activity.clone(), app, open)
    }

    pub fn start_vnc(&self) -> Result<VncServer> {
        vnc::start_vnc(&self.env)
    }

    pub fn granted_folders(&self) -> &[PathBuf] {
        self.files.granted_folders()
    }

    pub async fn granted_file(&self, field: &'static str, path: &str) -> Result<PathBuf> {
        self.files.granted_file(field, path).await
    }

    pub async fn check_granted(&self, field: &'static str, path: &str) -> Result<PathBuf> {
        self.files.check_granted(field, path).await
    }

    pub async fn open(&self, path: &str, offset: usize, limit: usize) -> Result<Opened> {
        self.files.open(path, offset, limit).await
    }

    pub async fn create(&self, path: &str) -> Result<Upload> {
        self.files.create(path).await
    }

    pub async fn delete(&self, path: &str, recursive: bool) -> Result<PathBuf> {
        self.files.delete(path, recursive).await
    }

    pub fn browser_is_sandboxed(&self) -> bool {
        self.browser_is_sandboxed
    }

    pub async fn trust_authorities(&self) -> anyhow::Result<()> {
        browser::trust_authorities(&self.env, &self.files).await
    }

    /// The caller has made sure that no earlier browser still runs.
    pub async fn start_browser(&self, has_window: bool) -> Result<BrowserProcess> {
        browser::start_browser(&self.env, self.browser_is_sandboxed, has_window).await
    }

    pub async fn browser_requests(&self) -> anyhow::Result<impl Stream<Item = String> + use<>> {
        browser::browser_requests(&self.env).await
    }

    pub fn downloads_folder(&self) -> PathBuf {
        profile::downloads_folder(&self.env)
    }

    pub async fn name_download(&self, id: &str, name: &str) -> Result<PathBuf> {
        profile::name_download(&self.env, id, name).await
    }

    pub async fn note_origin(&self, origin: String) -> Result<()> {
        profile::note_origin(&self.env, origin).await
    }

    pub async fn noted_origins(&self) -> Result<Vec<String>> {
        profile::noted_origins(&self.env).await
    }

    pub fn snapshot_path(&self, field: &str, name: &str) -> Result<PathBuf> {
        self.snapshots.path(field, name)
    }

    pub async fn open_snapshot(&self, field: &str, name: &str) -> Result<OpenSnapshot> {
        self.snapshots.open(field, name).await
    }

    pub fn snapshot_names(&self) -> Vec<String> {
        self.snapshots.names()
    }

    pub fn delete_snapshot(&self, name: &str) -> Result<()> {
        self.snapshots.delete(name)
    }

    pub async fn save_snapshot(&self, name: &str, draft: NamedTempFile, max_bytes: u64) -> Result<()> {
        self.snapshots.save(&self.env, name, draft, max_bytes).await
    }

    pub async fn adopt_snapshot(
        &self,
        name: &str,
        draft: NamedTempFile,
        max_bytes: u64,
        saved: Option<SystemTime>,
    ) -> Result<()> {
        self.snapshots.adopt(name, draft, max_bytes, saved).await
    }

    pub fn check_resettable(&self) -> Result<()> {
        reset::check_resettable(&self.env)
    }

    pub fn unfinished_reset(&self) -> Option<Option<String>> {
        reset::unfinished_reset(&self.env)
    }

    pub fn schedule_reset(&self) -> std::io::Result<()> {
        reset::schedule_reset(&self.env)
    }

    pub async fn renew_folder(&self, folder: HomeFolder) -> Result<bool> {
        reset::renew_folder(&self.env, folder).await
    }

    pub async fn forget_recovery(&self, closed: &[u32]) -> Result<()> {
        crate::office::forget_recovery(&self.env, closed).await
    }

    /// Whether the user's template brings a profile for the browser.
    pub fn has_profile_template(&self) -> bool {
        self.env.config.template.as_ref().is_some_and(|template| template.join(profile::PROFILE).exists())
    }

    pub async fn reset(&self, snapshot: Option<OpenSnapshot>) -> Result<()> {
        reset::reset(&self.env, &self.supervisor, snapshot).await
    }
}

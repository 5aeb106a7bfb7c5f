//! The host, as the engine sees it.

use std::sync::Arc;

use async_trait::async_trait;
use host::{DesktopEntry, Host, Process};
use model::driver::{Authorized, InstalledApp, LaunchedApp, System};
use model::{ActivityLog, AllowedHosts, Blocked, Call, Result};

pub(super) struct HostSystem {
    host: Arc<Host>,
}

struct HostApp {
    host: Arc<Host>,
    entry: DesktopEntry,
}

struct AppProcess(Process);

impl HostSystem {
    pub fn new(host: Arc<Host>) -> Self {
        Self { host }
    }
}

#[async_trait]
impl System for HostSystem {
    fn is_attached(&self) -> bool {
        self.host.is_attached()
    }

    fn ancestors(&self) -> Vec<u32> {
        host::ancestors()
    }

    fn x_server_pid(&self) -> Option<u32> {
        self.host.components().into_iter().find(|component| component.name == "xServer")?.pid
    }

    fn memory_shortage(&self) -> Option<String> {
        let usage = self.host.memory.usage()?;
        let used = usage.used_bytes >> 20;
        let limit = usage.limit_bytes >> 20;
        if self.host.memory.has_just_killed() {
            Some(format!("The machine ran out of memory, of which it has {limit} MiB, and a process was killed."))
        } else if usage.is_short() {
            Some(format!("The machine is short of memory, which slows it: {used} of {limit} MiB are in use."))
        } else {
            None
        }
    }

    fn allowed_hosts(&self) -> Option<Arc<AllowedHosts>> {
        self.host.network().allowed_hosts()
    }

    fn blocked_since(&self, moment: tokio::time::Instant) -> Vec<Blocked> {
        self.host.network().blocked_since(moment)
    }

    fn activity(&self) -> Arc<ActivityLog> {
        self.host.activity.clone()
    }

    async fn installed_apps(&self) -> Result<Vec<Arc<dyn InstalledApp>>> {
        let entries = self.host.installed_apps().await?;
        Ok(entries.into_iter().map(|entry| Arc::new(HostApp { host: self.host.clone(), entry }) as _).collect())
    }

    async fn granted_path(&self, field: &'static str, path: &str) -> Result<String> {
        Ok(self.host.check_granted(field, path).await?.to_string_lossy().into())
    }

    async fn granted_file(&self, field: &'static str, path: &str) -> Result<String> {
        Ok(self.host.granted_file(field, path).await?.to_string_lossy().into())
    }

    async fn pdf_text(&self, call: &Call, path: &str) -> Result<String> {
        self.host.pdf_text(call, path).await
    }
}

impl InstalledApp for HostApp {
    fn id(&self) -> &str {
        &self.entry.id
    }

    fn name(&self) -> &str {
        &self.entry.name
    }

    fn generic_name(&self) -> Option<&str> {
        self.entry.generic_name.as_deref()
    }

    fn is_listed(&self) -> bool {
        self.entry.listed
    }

    fn classes(&self) -> Vec<&str> {
        self.entry.classes().collect()
    }

    fn launch(&self, _: &Authorized, open: &[String]) -> Result<Box<dyn LaunchedApp>> {
        Ok(Box::new(AppProcess(self.host.launch(&self.entry, open)?)))
    }
}

impl LaunchedApp for AppProcess {
    fn is_ancestor_of(&self, pid: Option<u32>) -> bool {
        self.0.is_ancestor_of(pid)
    }

    fn exit_code(&self) -> Option<i32> {
        self.0.exit_code()
    }
}

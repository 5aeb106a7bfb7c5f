//! The operating system under the desktop: applications, files, processes and memory.

use std::sync::Arc;

use async_trait::async_trait;
use tokio::time::Instant;

use super::Authorized;
use crate::{ActivityLog, AllowedHosts, Blocked, Call, Result};

#[async_trait]
pub trait System: Send + Sync {
    /// Whether the desktop is somebody's own, which the service has only attached to.
    fn is_attached(&self) -> bool;

    /// The processes that the service descends from, nearest first.
    fn ancestors(&self) -> Vec<u32>;

    /// It changes when the desktop restarts.
    fn x_server_pid(&self) -> Option<u32>;

    /// A sentence that says so, if the machine is short of memory.
    fn memory_shortage(&self) -> Option<String>;

    /// `None` if the desktop may reach any host.
    fn allowed_hosts(&self) -> Option<Arc<AllowedHosts>>;

    /// Each that was last tried after `moment`, once.
    fn blocked_since(&self, moment: Instant) -> Vec<Blocked>;

    /// What pages and launched applications report.
    fn activity(&self) -> Arc<ActivityLog>;

    async fn installed_apps(&self) -> Result<Vec<Arc<dyn InstalledApp>>>;

    /// The real path of a file or folder inside the granted folders. Errors name `field`.
    async fn granted_path(&self, field: &'static str, path: &str) -> Result<String>;

    /// The same, for a file that has to exist.
    async fn granted_file(&self, field: &'static str, path: &str) -> Result<String>;

    /// The text of a PDF inside the granted folders, with a form feed after each page.
    async fn pdf_text(&self, call: &Call, path: &str) -> Result<String>;
}

pub trait InstalledApp: Send + Sync {
    /// Its desktop entry's id.
    fn id(&self) -> &str;

    fn name(&self) -> &str;

    fn generic_name(&self) -> Option<&str>;

    /// Whether menus show it.
    fn is_listed(&self) -> bool;

    /// The window classes that its windows may have, most certain first.
    fn classes(&self) -> Vec<&str>;

    /// Starts it, with files or addresses to open.
    fn launch(&self, call: &Authorized, open: &[String]) -> Result<Box<dyn LaunchedApp>>;
}

pub trait LaunchedApp: Send + Sync {
    /// Whether `pid` is its process, or descends from that.
    fn is_ancestor_of(&self, pid: Option<u32>) -> bool;

    fn exit_code(&self) -> Option<i32>;
}

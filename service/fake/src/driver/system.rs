//! Installed applications, files and processes.

use std::sync::Arc;

use async_trait::async_trait;
use model::driver::{Authorized, InstalledApp, LaunchedApp, System};
use model::text::quote;
use model::{ActivityLog, AllowedHosts, Blocked, Call, Code, Result, Target};

use crate::events::EventKind;
use crate::state::Template;
use crate::world::World;

const GRANTED_FOLDER: &str = "/home/";

#[async_trait]
impl System for World {
    fn is_attached(&self) -> bool {
        self.read(|state| state.attached.is_some())
    }

    fn ancestors(&self) -> Vec<u32> {
        self.read(|state| state.attached.clone()).unwrap_or_default()
    }

    fn x_server_pid(&self) -> Option<u32> {
        Some(self.read(|state| state.x_server_pid))
    }

    fn memory_shortage(&self) -> Option<String> {
        self.read(|state| state.memory_shortage.clone())
    }

    fn allowed_hosts(&self) -> Option<Arc<AllowedHosts>> {
        self.read(|state| state.allowed_hosts.clone())
    }

    fn blocked_since(&self, moment: tokio::time::Instant) -> Vec<Blocked> {
        self.read(|state| state.blocked.iter().filter(|(time, _)| *time > moment).map(|(_, it)| it.clone()).collect())
    }

    fn activity(&self) -> Arc<ActivityLog> {
        self.activity.clone()
    }

    async fn installed_apps(&self) -> Result<Vec<Arc<dyn InstalledApp>>> {
        let installed = self.read(|state| state.installed.clone()).into_iter();
        Ok(installed.map(|(id, window)| Arc::new(FakeApp { world: self.clone(), id, window }) as _).collect())
    }

    async fn granted_path(&self, field: &'static str, path: &str) -> Result<String> {
        if path.starts_with(GRANTED_FOLDER) && !path.contains("..") {
            return Ok(path.into());
        }
        Err(Code::PathDenied
            .error(format!("{field}: {} is outside the granted folders.", quote(path)))
            .detail("field", field))
    }

    async fn granted_file(&self, field: &'static str, path: &str) -> Result<String> {
        let path = self.granted_path(field, path).await?;
        if self.read(|state| state.files.contains(&path)) {
            return Ok(path);
        }
        Err(Code::NotFound.error(format!("{field}: there is no file {}.", quote(&path))).detail("field", field))
    }

    async fn pdf_text(&self, _call: &Call, path: &str) -> Result<String> {
        self.granted_file("path", path).await.map(|path| format!("The text of {path}."))
    }
}

struct FakeApp {
    world: World,
    id: String,
    window: Template,
}

impl InstalledApp for FakeApp {
    fn id(&self) -> &str {
        &self.id
    }

    fn name(&self) -> &str {
        &self.window.title
    }

    fn generic_name(&self) -> Option<&str> {
        None
    }

    fn is_listed(&self) -> bool {
        true
    }

    fn classes(&self) -> Vec<&str> {
        vec![self.name()]
    }

    fn launch(&self, call: &Authorized, open: &[String]) -> Result<Box<dyn LaunchedApp>> {
        call.note_sent();
        let window = self.world.open_window(self.name(), self.window.widgets.clone());
        let launched = EventKind::Launched(self.id.clone(), open.into());
        self.world.change(|state| state.log(launched, Target::Desktop, None, None));
        Ok(Box::new(FakeProcess(window.pid())))
    }
}

/// It never exits.
struct FakeProcess(u32);

impl LaunchedApp for FakeProcess {
    fn is_ancestor_of(&self, pid: Option<u32>) -> bool {
        pid == Some(self.0)
    }

    fn exit_code(&self) -> Option<i32> {
        None
    }
}

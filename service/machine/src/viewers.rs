//! Those who watch the live desktop.

use std::sync::Arc;

use engine::{Context, Permit, Quota, Services};
use host::VncServer;
use model::Result;
use model::driver::Desktop;
use protocol::Caller;
use protocol::live::Note;
use tokio::sync::broadcast;

use crate::human_input::HumanInput;
use crate::platform::Platform;
use crate::takeover::Takeover;

pub struct Viewers {
    quota: Quota,
    services: Arc<Services>,
    desktop: Arc<dyn Desktop>,
    platform: Arc<dyn Platform>,
    takeover: Arc<Takeover>,
}

/// Counts against its token's cap until it is dropped.
pub struct Viewer {
    pub server: VncServer,
    /// What the agent does from now on.
    pub notes: broadcast::Receiver<Note>,
    _permit: Permit,
}

impl Viewers {
    pub(crate) fn new(
        services: Arc<Services>,
        desktop: Arc<dyn Desktop>,
        platform: Arc<dyn Platform>,
        takeover: Arc<Takeover>,
    ) -> Self {
        let quota = Quota::new("live views open", services.config.limits.max_viewers);
        Self { quota, services, desktop, platform, takeover }
    }

    pub fn open(&self, caller: &Caller) -> Result<Viewer> {
        let permit = self.quota.take(&caller.id)?;
        let server = self.platform.host()?.start_vnc()?;
        Ok(Viewer { server, notes: self.services.notes.subscribe(), _permit: permit })
    }

    /// For a viewer who may control the desktop.
    pub fn input_of(&self, person: Context) -> HumanInput {
        HumanInput::new(
            person,
            self.services.clone(),
            self.desktop.clone(),
            self.platform.clone(),
            self.takeover.clone(),
        )
    }
}

//! The routes that reach past actions into the browser: its logins, and CDP itself. Each starts it if need be.

use std::sync::Arc;
use std::time::Duration;

use chromium::{Browser, Relay};
use engine::{Context, Services};
use model::{Call, Code, Result, StorageState, Target};

use crate::platform::Platform;

const LIMIT: Duration = Duration::from_secs(60);

pub struct Logins {
    relays_cdp: bool,
    services: Arc<Services>,
    platform: Arc<dyn Platform>,
}

impl Logins {
    pub(crate) fn new(relays_cdp: bool, services: Arc<Services>, platform: Arc<dyn Platform>) -> Self {
        Self { relays_cdp, services, platform }
    }

    pub async fn export(&self, context: &Context) -> Result<StorageState> {
        let (browser, call) = self.start_browser(context, "get_storage_state").await?;
        chromium::export_storage(&browser, &call).await.map_err(|error| self.services.with_cause(error))
    }

    pub async fn import(&self, context: &Context, state: &StorageState) -> Result<()> {
        let (browser, call) = self.start_browser(context, "put_storage_state").await?;
        chromium::import_storage(&browser, &call, state).await.map_err(|error| self.services.with_cause(error))
    }

    pub fn check_relay(&self) -> Result<()> {
        if self.relays_cdp {
            return Ok(());
        }
        Err(Code::Disabled.error("The CDP relay is off. The setting cdp (DESKHAND_CDP=true) turns it on."))
    }

    pub async fn relay_cdp(&self, context: &Context) -> Result<Relay> {
        self.check_relay()?;
        let (browser, call) = self.start_browser(context, "connect_cdp").await?;
        chromium::relay(&browser, &call).await
    }

    async fn start_browser(&self, context: &Context, action: &str) -> Result<(Browser, Call)> {
        let services = &self.services;
        services.config.check_enabled(Target::Chromium)?;
        services.lifecycle.check_open()?;
        services.permit_browser(context, action).await?;
        // Only the watchdog ends a browser that has frozen.
        let _tracked = services.lifecycle.track_call();
        services.lifecycle.ask_for_a_check();
        let call = Call::new(LIMIT, services.lifecycle.cancellation());
        let (browser, _) = self.platform.chromium()?.start(&call).await.map_err(|error| services.with_cause(error))?;
        Ok((browser, call))
    }
}

//! The routes that reach past actions into the browser: its logins, and CDP itself. Each starts it if need be.

use std::time::Duration;

use chromium::{Browser, Relay};
use model::{Call, Code, Result, StorageState, Target};

use crate::{Context, Engine};

const LIMIT: Duration = Duration::from_secs(60);

impl Engine {
    async fn browser(&self, context: &Context, action: &str) -> Result<(Browser, Call)> {
        self.check_enabled(Target::Chromium)?;
        self.check_started()?;
        self.permit_browser(context, action).await?;
        // Only the watchdog ends a browser that has frozen.
        let _running = self.calls.token();
        self.watchdog.notify_one();
        let call = Call::new(LIMIT, self.stopping.child_token());
        Ok((self.chromium.start(&call).await.map_err(|error| self.with_cause(error))?.0, call))
    }

    pub async fn export_storage(&self, context: &Context) -> Result<StorageState> {
        let (browser, call) = self.browser(context, "get_storage_state").await?;
        browser.export_storage(&call).await.map_err(|error| self.with_cause(error))
    }

    pub async fn import_storage(&self, context: &Context, state: &StorageState) -> Result<()> {
        let (browser, call) = self.browser(context, "put_storage_state").await?;
        browser.import_storage(&call, state).await.map_err(|error| self.with_cause(error))
    }

    pub fn check_relay(&self) -> Result<()> {
        match self.config.relay_cdp {
            true => Ok(()),
            false => {
                Err(Code::Disabled.error("The CDP relay is off. The setting cdp (DESKHAND_CDP=true) turns it on."))
            }
        }
    }

    pub async fn relay_cdp(&self, context: &Context) -> Result<Relay> {
        self.check_relay()?;
        let (browser, call) = self.browser(context, "connect_cdp").await?;
        browser.relay(&call).await
    }
}

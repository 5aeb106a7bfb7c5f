//! What a model vendor's turn has to know of the desktop and the browser, besides the replies to its actions.

use std::sync::Arc;
use std::time::Duration;

use engine::{Drivers, Lifecycle};
use model::{Call, Download, Rect, Result, Size};

const LIMIT: Duration = Duration::from_secs(10);

pub struct Inspector {
    lifecycle: Arc<Lifecycle>,
    drivers: Drivers,
}

impl Inspector {
    pub(crate) fn new(lifecycle: Arc<Lifecycle>, drivers: Drivers) -> Self {
        Self { lifecycle, drivers }
    }

    /// What a plain screenshot of the desktop shows.
    pub async fn primary_monitor(&self) -> Result<Rect> {
        self.lifecycle.check_open()?;
        let call = Call::detached(LIMIT);
        let screen = self.drivers.desktop.clone().screen(&call).await?;
        let (_, monitors) = screen.layout(&call).await?;
        Ok(monitors[0].bounds)
    }

    pub async fn viewport(&self, tab: Option<&str>) -> Result<Size> {
        self.drivers.browser.running()?.tab(tab)?.size(&Call::detached(LIMIT)).await
    }

    /// `None` while the browser is not running.
    pub fn downloads(&self) -> Option<Vec<Download>> {
        self.drivers.browser.running().ok().map(|browser| browser.downloads())
    }
}

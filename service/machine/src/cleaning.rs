//! Removing what one test leaves on the desktop, in a fraction of the time that a reset takes.

use std::sync::Arc;
use std::time::Duration;

use engine::{Context, Engine, Services};
use model::{Call, Code, Error, Result};
use protocol::cluster::Cleaned;
use tokio::time::Instant;

use crate::platform::Platform;
use crate::resets::Resets;

const LIMIT: Duration = Duration::from_secs(30);

pub struct Cleaning {
    services: Arc<Services>,
    engine: Arc<Engine>,
    platform: Arc<dyn Platform>,
    resets: Arc<Resets>,
}

impl Cleaning {
    pub(crate) fn new(
        services: Arc<Services>,
        engine: Arc<Engine>,
        platform: Arc<dyn Platform>,
        resets: Arc<Resets>,
    ) -> Arc<Self> {
        Arc::new(Self { services, engine, platform, resets })
    }

    /// A client that leaves doesn't cut it short.
    pub async fn clean(self: &Arc<Self>, context: &Context) -> Result<Cleaned> {
        self.platform.check_resettable()?;
        self.services.lifecycle.check_open()?;
        self.services.permit_cleaning(context).await?;
        tokio::spawn(self.clone().clean_in_turn()).await.map_err(Error::internal)?
    }

    async fn clean_in_turn(self: Arc<Self>) -> Result<Cleaned> {
        let started = Instant::now();
        let services = &self.services;
        let queue = Call::detached(Duration::from_millis(services.config.limits.max_queue_wait_ms));
        let busy = |_| Code::Busy.error("Acts or a reset kept the machine.");
        let _reset_turn = queue.bound("its turn", self.resets.take_turn()).await.map_err(busy)?;
        let _input_lock = queue.bound("its turn", self.engine.lock_input()).await.map_err(busy)?;
        services.control.check_holder()?;

        // Only the watchdog ends a browser that has frozen.
        let _tracked = services.lifecycle.track_call();
        let _pause = services.expect_closing().await;
        services.held.release_all().await;
        let call = Call::new(LIMIT, services.lifecycle.cancellation());
        let cleaned = self.platform.clean(&call, services.control.take_desktop_input()).await;
        let cleaned = cleaned.map_err(|error| services.with_cause(error).detail("sent", true))?;
        Ok(Cleaned { duration_ms: started.elapsed().as_millis() as u64, ..cleaned })
    }
}

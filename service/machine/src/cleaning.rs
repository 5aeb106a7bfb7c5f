//! Removing what one test leaves on the desktop, in a fraction of the time that a reset takes.

use std::sync::Arc;
use std::time::Duration;

use engine::{Context, Engine, Services};
use model::{Call, Error, Result};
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
        let (_reset_turn, _input_lock) = self.resets.take_machine(&self.engine).await?;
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

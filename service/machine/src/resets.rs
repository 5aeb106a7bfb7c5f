//! Bringing the desktop up: at the start, and anew for a reset.

use std::sync::Arc;
use std::time::Duration;

use engine::{Context, Engine, Services, StopReason};
use host::OpenSnapshot;
use model::{Call, Code, Error, Result};
use parking_lot::Mutex;
use protocol::{Caller, Route};
use serde_json::json;
use tokio::sync::{MutexGuard, Semaphore, SemaphorePermit};
use tokio::time::timeout;

use crate::jobs::Jobs;
use crate::platform::Platform;
use crate::sessions::Sessions;
use crate::takeover::Takeover;

/// How long a reset waits for the start, or for the resets before it.
const MAX_WAIT: Duration = Duration::from_secs(180);

pub struct Resets {
    /// The one turn to reset or save the home. It exists only once the desktop has come up.
    turn: Semaphore,
    home: Mutex<Home>,
    services: Arc<Services>,
    platform: Arc<dyn Platform>,
    sessions: Arc<Sessions>,
    jobs: Arc<Jobs>,
    takeover: Arc<Takeover>,
}

#[derive(PartialEq)]
enum Home {
    MaybeChanged,
    /// Nothing can have touched the desktop since its reset. Without a digest, that was to the template.
    Fresh {
        snapshot_digest: Option<String>,
    },
}

impl Home {
    fn fresh_from(snapshot: Option<&OpenSnapshot>) -> Self {
        Self::Fresh { snapshot_digest: snapshot.map(|snapshot| snapshot.info.digest.clone()) }
    }
}

impl Resets {
    pub(crate) fn new(
        services: Arc<Services>,
        platform: Arc<dyn Platform>,
        sessions: Arc<Sessions>,
        jobs: Arc<Jobs>,
        takeover: Arc<Takeover>,
    ) -> Arc<Self> {
        let home = Mutex::new(Home::MaybeChanged);
        Arc::new(Self { turn: Semaphore::new(0), home, services, platform, sessions, jobs, takeover })
    }

    /// Starts the desktop, and lets calls in once its hooks have run.
    pub(crate) async fn bring_up(&self) -> Result<()> {
        self.platform.start().await;
        self.platform.await_desktop().await?;
        self.sessions.resume_recording().await;
        self.services.lifecycle.set_open(true);
        self.turn.add_permits(1);
        Ok(())
    }

    /// To the snapshot with this name, or else to the template.
    pub async fn reset(self: &Arc<Self>, caller: &Caller, snapshot: Option<&str>) -> Result<()> {
        self.platform.check_resettable()?;
        let snapshot = self.open_snapshot(snapshot).await?;
        self.reset_to(caller, snapshot).await
    }

    /// For a reset that is not a call of its own.
    pub(crate) async fn reset_as_step(
        self: &Arc<Self>,
        context: &Context,
        snapshot: Option<OpenSnapshot>,
    ) -> Result<()> {
        let (kind, action) = Route::ResetMachine.step().expect("a reset is a step");
        let request = json!({"snapshot": snapshot.as_ref().map(|snapshot| &snapshot.info.name)});
        let entry = self.services.journal.open(context, kind, action, request).await;
        let outcome = self.reset_to(&context.caller, snapshot).await;
        entry.close_with(outcome.clone().map(|()| json!({}))).await;
        outcome
    }

    /// The one that a request's field `snapshot` names, if any.
    pub(crate) async fn open_snapshot(&self, name: Option<&str>) -> Result<Option<OpenSnapshot>> {
        let Some(name) = name else { return Ok(None) };
        self.platform.host()?.open_snapshot("snapshot", name).await.map(Some)
    }

    /// Whether the desktop is still as a reset to `snapshot` would leave it.
    pub(crate) fn is_fresh(&self, snapshot: Option<&OpenSnapshot>) -> bool {
        *self.home.lock() == Home::fresh_from(snapshot)
    }

    pub(crate) fn note_possible_change(&self) {
        *self.home.lock() = Home::MaybeChanged;
    }

    /// No reset begins while it is held.
    pub(crate) async fn take_turn(&self) -> SemaphorePermit<'_> {
        self.turn.acquire().await.expect("the semaphore is never closed")
    }

    /// Neither a reset nor an act begins while both are held.
    pub(crate) async fn take_machine<'a>(
        &'a self,
        engine: &'a Engine,
    ) -> Result<(SemaphorePermit<'a>, MutexGuard<'a, ()>)> {
        let call = Call::detached(Duration::from_millis(self.services.config.limits.max_queue_wait_ms));
        let busy = |_| Code::Busy.error("Running actions or a reset kept the machine busy.");
        let reset_turn = call.bound("its turn", self.take_turn()).await.map_err(busy)?;
        let input_lock = call.bound("its turn", engine.lock_input()).await.map_err(busy)?;
        Ok((reset_turn, input_lock))
    }

    /// A client that leaves doesn't cut it short.
    async fn reset_to(self: &Arc<Self>, caller: &Caller, snapshot: Option<OpenSnapshot>) -> Result<()> {
        self.platform.check_resettable()?;
        // This is noted first, so that a call that comes during the reset undoes it.
        *self.home.lock() = Home::fresh_from(snapshot.as_ref());
        let resets = self.clone();
        let caller = caller.clone();
        let reset = tokio::spawn(async move {
            resets.replace_desktop(&caller, snapshot).await.inspect_err(|_| resets.note_possible_change())
        });
        reset.await.map_err(Error::internal)?
    }

    async fn replace_desktop(&self, caller: &Caller, snapshot: Option<OpenSnapshot>) -> Result<()> {
        let busy = |_| Code::Busy.error("The desktop is still starting, or being reset.");
        let _turn = timeout(MAX_WAIT, self.take_turn()).await.map_err(busy)?;
        self.services.lifecycle.set_open(false);
        self.sessions.note_infrastructure_failure("The machine was reset during the lease.").await;
        self.services.stop(caller, StopReason::Takeover).await;
        let _pause = self.services.expect_closing().await;
        let restored = self.platform.reset(snapshot).await;

        self.jobs.forget();
        self.sessions.forget_the_desktop();
        self.services.forget_the_desktop().await;
        self.takeover.reset().await;

        let came_up = self.platform.await_desktop().await;
        // Calls are let in even after a failure, which shows in health and in this answer.
        self.services.lifecycle.set_open(true);
        restored.and(came_up).map_err(|error| error.detail("sent", true))
    }
}

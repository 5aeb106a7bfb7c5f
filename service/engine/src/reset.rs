//! Bringing the desktop up, at the start and after a reset, and saving its home.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use host::OpenSnapshot;
use model::{Call, Code, Error, Result, Target};
use tempfile::NamedTempFile;
use tokio::time::{Instant, sleep};

use crate::people::Reason;
use crate::{Context, Engine};

const START_LIMIT: Duration = Duration::from_secs(90);
const RECHECK: Duration = Duration::from_millis(10);
const BROWSER_LIMIT: Duration = Duration::from_secs(30);

impl Engine {
    /// Starts the desktop, and lets calls in once its hooks have run.
    pub async fn bring_up(self: &Arc<Self>) -> Result<()> {
        let _turn = self.resetting.lock().await;
        if let Some(name) = self.host.unfinished_reset().filter(|_| self.host.check_resettable().is_ok()) {
            let snapshot = self.open_snapshot(name.as_deref()).await.ok().flatten();
            if let Err(error) = self.host.reset(snapshot).await {
                tracing::warn!(%error, "could not finish the last run's reset");
            }
        }
        tokio::spawn(self.host.clone().supervise());
        self.await_desktop().await?;
        self.go_on_filming().await;
        self.has_started.store(true, Relaxed);
        Ok(())
    }

    async fn await_desktop(&self) -> Result<()> {
        let (started, failed) = (Instant::now(), |error| Error::internal(format!("{error:#}")));
        if self.config.targets.contains(&Target::Chromium) {
            self.chromium.take_requests(self.host.browser_requests().await.map_err(failed)?);
        }
        self.host.trust_authorities().await.map_err(failed)?;
        while let Err(error) = self.check_desktop().await {
            if self.host.is_attached() {
                return Err(Error::internal(format!(
                    "display: {error} deskhand needs an X11 display and its cookie (XAUTHORITY)."
                )));
            } else if started.elapsed() > START_LIMIT {
                return Err(error.also("The desktop did not come up."));
            }
            // Reading the windows over and over would slow the programs that are starting.
            if let Some(screen) = self.desktop.current() {
                screen.next_change(4 * RECHECK).await;
            }
            sleep(RECHECK).await;
        }
        self.host.run_hooks().await.map_err(failed)
    }

    /// The one that a request's field `snapshot` names, if any.
    pub async fn open_snapshot(&self, name: Option<&str>) -> Result<Option<OpenSnapshot>> {
        match name {
            Some(name) => self.host.open_snapshot("snapshot", name).await.map(Some),
            None => Ok(None),
        }
    }

    /// A client that leaves doesn't cut it short.
    pub async fn reset(self: &Arc<Self>, context: &Context, snapshot: Option<OpenSnapshot>) -> Result<()> {
        self.host.check_resettable()?;
        let (engine, context) = (self.clone(), context.clone());
        let reset = tokio::spawn(async move {
            let busy = |_| Code::Busy.error("The desktop is still starting, or being reset.");
            let _turn = tokio::time::timeout(2 * START_LIMIT, engine.resetting.lock()).await.map_err(busy)?;
            engine.has_started.store(false, Relaxed);
            engine.stop(&context, Reason::Takeover).await;
            let restored = engine.host.reset(snapshot).await;
            engine.forget_the_episode().await;
            let came_up = engine.await_desktop().await;
            // What is wrong then shows in health, and in this answer.
            engine.has_started.store(true, Relaxed);
            restored.and(came_up).map_err(|error| error.detail("sent", true))
        });
        reset.await.map_err(Error::internal)?
    }

    async fn forget_the_episode(&self) {
        self.chromium.forget();
        self.jobs.forget();
        self.ledger.forget_secrets(None);
        self.refs.lock().forget();
        for session in self.sessions.open() {
            session.forget_the_desktop().await;
        }
        self.reset_people().await;
    }

    /// An empty file for the snapshot `name`, if there is room for one more.
    pub fn draft_snapshot(&self, name: &str) -> Result<NamedTempFile> {
        let (exists, limit) = (self.host.snapshot_path("name", name)?.exists(), self.config.limits.max_snapshots);
        if !exists && self.host.snapshot_names().len() as u64 >= limit {
            return Err(Code::Busy
                .error(format!("There are {limit} snapshots, which is the cap."))
                .remedy("Delete one."));
        }
        NamedTempFile::new_in(&self.config.scratch)
            .map_err(|error| Code::TooLarge.error(format!("The snapshot can't be stored: {error}.")))
    }

    /// Closes the browser first, since only then is its profile whole on the disk.
    pub async fn save_snapshot(&self, context: &Context, name: &str) -> Result<()> {
        self.check_started().and(self.check_holder())?;
        let (draft, call) =
            (self.draft_snapshot(name)?, Call::detached(Duration::from_millis(self.config.limits.max_queue_wait_ms)));
        let busy = |_| Code::Busy.error("Acts or a reset kept the machine.");
        let _turns = call
            .bound("its turn", async { (self.resetting.lock().await, self.input.lock().await) })
            .await
            .map_err(busy)?;
        if let Ok(browser) = self.chromium.running() {
            browser.keep_session_cookies(&Call::detached(BROWSER_LIMIT)).await?;
            context.session.restarts.lock().await.forget_browser();
            self.chromium.shut_down().await;
        }
        self.host.save_snapshot(name, draft, self.config.limits.max_snapshot_bytes).await
    }
}

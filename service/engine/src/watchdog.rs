//! Getting frozen components going again. It looks only while actions run, or after a failed check for readiness.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use host::{Diagnosis, Suspect};
use model::Call;
use tokio::time::{sleep, timeout};

use crate::Engine;

/// Between rounds, and for each answer.
const BEAT: Duration = Duration::from_secs(1);

impl Engine {
    pub(crate) async fn watch_for_freezes(self: Arc<Self>) {
        loop {
            self.watchdog.notified().await;
            loop {
                sleep(BEAT).await;
                // So that an old kill is not taken for the cause of a later failure.
                self.host.memory.has_just_killed();
                self.see_that_all_answer().await;
                if self.calls.is_empty() {
                    break;
                }
            }
        }
    }

    async fn see_that_all_answer(&self) {
        let mut last: Option<Suspect> = None;
        while self.check_started().is_ok() {
            // The browser answers even if a page's process is stopped, or the spare one that the next tab would get.
            let browser = self.chromium.running().ok().filter(|browser| host::continue_stopped_group(browser.pid()));
            for component in self.host.continue_stopped_components().into_iter().chain(browser.map(|_| "chromium")) {
                tracing::warn!(component, diagnosis = ?Diagnosis::Stopped, "found a frozen component");
            }
            let Some((component, pid)) = self.first_silent_component().await else { return };
            last = last.filter(|suspect| suspect.pid() == pid).or_else(|| Suspect::new(pid));
            if let Some(diagnosis) = last.as_mut().map(Suspect::treat).filter(|found| *found != Diagnosis::Slow) {
                tracing::warn!(component, ?diagnosis, "found a frozen component");
            }
        }
    }

    /// Each may be waiting for one before it, so only the first is to blame. A refusal is an answer too.
    async fn first_silent_component(&self) -> Option<(&'static str, u32)> {
        let (components, call) = (self.host.components(), Call::detached(10 * BEAT));
        let questions = [
            ("xServer", self.desktop.ask_the_server(&call).map(drop).boxed()),
            ("accessibilityBus", self.desktop.accessibles.connect(&call).map(drop).boxed()),
            ("windowManager", self.desktop.ask_the_manager(&call).map(drop).boxed()),
        ];
        // Of an attached desktop only the browser is ours to treat, and that may be waiting for the X server.
        for (name, question) in questions.into_iter().take(if self.host.is_attached() { 1 } else { usize::MAX }) {
            let component = components.iter().find(|component| component.name == name);
            if component.is_some_and(|component| component.pid.is_none()) {
                return None;
            }
            if timeout(BEAT, question).await.is_err() {
                return Some((name, component?.pid?));
            }
        }
        let browser = self.chromium.running().ok()?;
        timeout(BEAT, browser.answers(&call)).await.is_err().then(|| ("chromium", browser.pid()))
    }
}

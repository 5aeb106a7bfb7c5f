//! Getting frozen components going again. It looks only while actions run, or after a failed check for readiness.

use std::sync::Arc;
use std::time::Duration;

use chromium::Chromium;
use desktop::Desktop;
use engine::Lifecycle;
use futures::FutureExt;
use host::{Diagnosis, Host, Suspect};
use model::Call;
use tokio::time::{sleep, timeout};

const INTERVAL: Duration = Duration::from_secs(1);
const ANSWER_LIMIT: Duration = Duration::from_secs(1);

pub(super) struct Watchdog {
    lifecycle: Arc<Lifecycle>,
    host: Arc<Host>,
    desktop: Arc<Desktop>,
    chromium: Arc<Chromium>,
}

impl Watchdog {
    pub fn new(lifecycle: Arc<Lifecycle>, host: Arc<Host>, desktop: Arc<Desktop>, chromium: Arc<Chromium>) -> Self {
        Self { lifecycle, host, desktop, chromium }
    }

    /// Never returns.
    pub async fn run(self) {
        loop {
            self.lifecycle.check_asked_for().await;
            loop {
                sleep(INTERVAL).await;
                // So that an old kill is not taken for the cause of a later failure.
                self.host.memory.has_just_killed();
                self.check_until_all_answer().await;
                if !self.lifecycle.has_calls() {
                    break;
                }
            }
        }
    }

    async fn check_until_all_answer(&self) {
        let mut suspect: Option<Suspect> = None;
        while self.lifecycle.check_open().is_ok() {
            self.continue_stopped_processes();
            let Some((component, pid)) = self.first_silent_component().await else { return };
            suspect = suspect.filter(|suspect| suspect.pid() == pid).or_else(|| Suspect::new(pid));
            if let Some(diagnosis) = suspect.as_mut().map(Suspect::check).filter(|found| *found != Diagnosis::Slow) {
                tracing::warn!(component, ?diagnosis, "found a frozen component");
            }
        }
    }

    fn continue_stopped_processes(&self) {
        // The browser answers even if a page's process is stopped, or the spare one that the next tab would get.
        let was_browser_stopped =
            self.chromium.running().is_ok_and(|browser| host::continue_stopped_group(browser.pid()));
        let mut stopped = self.host.continue_stopped_components();
        stopped.extend(was_browser_stopped.then_some("chromium"));
        for component in stopped {
            tracing::warn!(component, diagnosis = ?Diagnosis::Stopped, "found a frozen component");
        }
    }

    /// Each may be waiting for one before it, so only the first is to blame. A refusal is an answer too.
    async fn first_silent_component(&self) -> Option<(&'static str, u32)> {
        let components = self.host.components();
        let call = Call::detached(10 * ANSWER_LIMIT);
        let mut questions = vec![("xServer", self.desktop.ask_the_server(&call).map(drop).boxed())];
        // Of an attached desktop only the browser is ours to restart, and that may be waiting for the X server.
        if !self.host.is_attached() {
            questions.push(("accessibilityBus", self.desktop.accessibles.connect(&call).map(drop).boxed()));
            questions.push(("windowManager", self.desktop.ask_the_manager(&call).map(drop).boxed()));
        }
        for (name, question) in questions {
            let component = components.iter().find(|component| component.name == name);
            if component.is_some_and(|component| component.pid.is_none()) {
                return None;
            }
            if timeout(ANSWER_LIMIT, question).await.is_err() {
                return Some((name, component?.pid?));
            }
        }
        let browser = self.chromium.running().ok()?;
        timeout(ANSWER_LIMIT, browser.answers(&call)).await.is_err().then(|| ("chromium", browser.pid()))
    }
}

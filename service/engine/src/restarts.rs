//! Telling a session that the service, the desktop or the browser has restarted under it.

use std::sync::Arc;
use std::time::Duration;

use chromium::{Browser, Ending};
use journal::SessionInUse;
use model::{Code, Error, Result, Target};
use protocol::history::{Door, StepKind};
use protocol::{Access, Action, Caller};
use serde_json::json;

use crate::step::Step;
use crate::{Context, Engine, Reply, Session};

/// The action of the step that says what was lost.
const STEP_NAME: &str = "restarted";
const LOOK_LIMIT: Duration = Duration::from_millis(100);

/// What a session has worked with, and what it has yet to be told.
#[derive(Default)]
pub(crate) struct Restarts {
    /// Its process id.
    x_server: Option<u32>,
    browser: Option<Browser>,
    /// Whether its last act on the desktop left the browser in front, so that its next keys are meant for that.
    is_in_browser_window: bool,
    used: Vec<Target>,
    untold: Vec<Loss>,
}

struct Loss {
    error: Error,
    /// Where the session's next input is refused.
    targets: Vec<Target>,
    is_of_browser_alone: bool,
}

impl Loss {
    fn new(component: &str, what: &str, targets: Vec<Target>) -> Self {
        let error = Code::Restarted.error(what).detail("component", component);
        Self { error, is_of_browser_alone: !targets.contains(&Target::Desktop), targets }
    }

    fn of_everything(component: &str) -> Self {
        let what =
            format!("The {component} has restarted. Its windows and tabs are gone, with whatever was not saved.");
        Self::new(component, &what, vec![Target::Desktop, Target::Chromium])
    }

    fn of_browser(how: &str) -> Self {
        let what = format!("Chromium {how}. Its tabs are gone, with whatever was entered in them.");
        Self::new("chromium", &what, vec![Target::Chromium])
    }
}

impl Restarts {
    /// For a session that closes the browser itself.
    pub fn forget_browser(&mut self) {
        self.browser = None;
    }
}

impl Engine {
    /// Call it at the start, for the sessions that the last run left open.
    pub(crate) async fn tell_of_service_restart(&self) -> Result<()> {
        for SessionInUse { id, last_action, targets } in
            self.journal.sessions_in_use(self.config.limits.max_idle_ms).await?
        {
            let Some(session) = self.sessions.find(&id) else { continue };
            // An attached desktop's applications outlast the service.
            let mut loss = if self.host.is_attached() {
                Loss::of_browser("was closed when the service restarted")
            } else {
                Loss::of_everything("service")
            };
            if self.config.replaces_a_machine {
                loss.error = loss.error.also("The machine was made anew, so the files in its home are gone too.");
            }
            // A session that has done nothing since the restart before has lost nothing more.
            if last_action != STEP_NAME {
                self.journal_loss(&session, &loss).await;
            }
            *session.restarts.lock().await = Restarts { used: targets, untold: vec![loss], ..Restarts::default() };
        }
        Ok(())
    }

    /// So that a session's journal has the loss even if the session never calls again.
    pub(crate) async fn watch_for_restarts(self: Arc<Self>) {
        let (mut display, mut browser_ends) = (self.host.display(), self.chromium.ends());
        loop {
            tokio::select! {
                _ = display.changed() => {}
                _ = browser_ends.changed() => {}
            }
            for session in self.sessions.open() {
                self.find_losses(&session, &mut *session.restarts.lock().await).await;
            }
        }
    }

    fn x_server(&self) -> Option<u32> {
        self.host.components().into_iter().find(|component| component.name == "xServer")?.pid
    }

    async fn find_losses(&self, session: &Arc<Session>, restarts: &mut Restarts) {
        let ending = match restarts.browser.take_if(|browser| !browser.is_alive()) {
            Some(browser) => Some(browser.ending().await),
            None => None,
        };
        // A reset was asked for, and a shutdown is told at the next start.
        if self.check_started().is_err() {
            return;
        }
        let mut loss = if restarts.x_server.take_if(|pid| Some(*pid) != self.x_server()).is_some() {
            (restarts.browser, restarts.untold) = (None, Vec::new());
            Loss::of_everything("desktop")
        } else {
            match ending {
                None => return,
                // It has closed the window itself.
                Some(Ending::Closed) if *session.target_of_last_act.lock() == Some(Target::Desktop) => return,
                Some(Ending::Closed) => Loss::of_browser("was closed"),
                Some(Ending::Crashed) => Loss::of_browser("has crashed, or froze and was ended"),
                Some(Ending::OutOfMemory) => Loss::of_browser("was killed, because the machine ran out of memory"),
            }
        };
        if loss.is_of_browser_alone && restarts.is_in_browser_window {
            loss.targets.push(Target::Desktop);
        }
        self.journal_loss(session, &loss).await;
        restarts.untold.retain(|earlier| !earlier.is_of_browser_alone);
        restarts.untold.push(loss);
    }

    async fn journal_loss(&self, session: &Arc<Session>, loss: &Loss) {
        let caller = Caller { id: session.owner.clone(), name: session.token_name().into(), features: Vec::new() };
        let context = self.context_in(session.clone(), caller, Door::Rest);
        let entry = self.ledger.open(&context, StepKind::Machine, STEP_NAME, json!(loss.error.details)).await;
        entry.close(&mut Reply::saying(loss.error.message.clone())).await;
    }

    /// For a command, which goes ahead. It may look for what an earlier one left running.
    pub(crate) async fn note_restarts_for_command(&self, context: &Context, reply: &mut Reply) {
        let mut restarts = context.session.restarts.lock().await;
        self.find_losses(&context.session, &mut restarts).await;
        for loss in restarts.untold.iter().filter(|loss| !loss.is_of_browser_alone) {
            reply.note(&loss.error.message);
        }
        restarts.x_server = self.x_server().filter(|_| self.check_started().is_ok());
    }
}

impl Step<'_> {
    /// These bring up what the session will work in, so it doesn't go on blindly.
    fn opens_anew(&self) -> bool {
        matches!(self.request.action, Action::Navigate(_) | Action::NewTab(_) | Action::LaunchApp(_))
    }

    fn is_hit_by(&self, loss: &Loss) -> bool {
        let names_a_window = self.request.window.is_some() && self.target == Target::Desktop;
        loss.targets.contains(&self.target) && !(loss.is_of_browser_alone && names_a_window)
    }

    /// Refuses the first input after a loss.
    pub(crate) async fn gate_restarts(&self) -> Result<()> {
        let sends_input = self.request.spec.access != Access::Read
            && !self.opens_anew()
            && !matches!(self.request.action, Action::ReadClipboard(_) | Action::ReleaseAll(_));
        let mut restarts = self.context.session.restarts.lock().await;
        self.engine.find_losses(&self.context.session, &mut restarts).await;
        restarts.x_server = self.engine.x_server().filter(|_| self.engine.check_started().is_ok());
        let told: Vec<_> = restarts.untold.extract_if(.., |loss| sends_input && self.is_hit_by(loss)).collect();
        told.into_iter().next().map_or(Ok(()), |loss| Err(loss.error))
    }

    /// Call it when the step is over. It notes a loss in the reply, and what the session now works with.
    pub(crate) async fn note_restarts(&mut self) {
        let (session, browser) = (&self.context.session, self.engine.chromium.running().ok());
        let is_in_browser_window = self.leaves_browser_in_front(browser.as_ref()).await;
        let mut restarts = session.restarts.lock().await;
        self.engine.find_losses(session, &mut restarts).await;
        let Restarts { used, untold, .. } = &mut *restarts;
        for loss in untold {
            if self.is_hit_by(loss) {
                self.reply.note(&loss.error.message);
                // The other target is still refused if the session had something there.
                if self.opens_anew() && self.call.has_sent() {
                    loss.targets.retain(|target| *target != self.target && used.contains(target));
                }
            }
        }
        if !used.contains(&self.target) {
            used.push(self.target);
        }
        restarts.untold.retain(|loss| !loss.targets.is_empty());
        restarts.is_in_browser_window = is_in_browser_window.unwrap_or(restarts.is_in_browser_window);
        if self.target == Target::Chromium || is_in_browser_window == Some(true) {
            restarts.browser = browser.or(restarts.browser.take());
        }
    }

    /// `None` if it was no act on the desktop, or nobody can tell.
    async fn leaves_browser_in_front(&self, browser: Option<&Browser>) -> Option<bool> {
        let browser =
            browser.filter(|_| self.target == Target::Desktop && self.request.spec.access == Access::Drive)?;
        let stack = self.engine.desktop.current()?.stack(&self.call.within(LOOK_LIMIT)).await.ok()?;
        Some(stack.front().is_some_and(|front| front.pid == Some(browser.pid())))
    }
}

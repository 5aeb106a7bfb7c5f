//! Telling a session that the service, the desktop or the browser has restarted under it.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use model::driver::Browser;
use model::{BrowserEnding, Call, Code, Error, Result, Target};
use parking_lot::Mutex;
use protocol::history::{Door, StepKind};
use protocol::{Access, Action, Request};
use serde_json::json;

use crate::config::Drivers;
use crate::context::Context;
use crate::journal::JournalWriter;
use crate::lifecycle::Lifecycle;
use crate::pictures::PictureMemory;
use crate::reply::Reply;
use crate::session::Session;

/// The action of the step that says what was lost.
pub const RESTART_STEP: &str = "restarted";
const LOOK_LIMIT: Duration = Duration::from_millis(100);

type SharedState = Arc<tokio::sync::Mutex<State>>;

pub struct Restarts {
    /// By the session's id.
    sessions: Mutex<HashMap<String, (Weak<Session>, SharedState)>>,
    drivers: Drivers,
    lifecycle: Arc<Lifecycle>,
    journal: Arc<JournalWriter>,
    pictures: Arc<PictureMemory>,
}

/// What a session has worked with, and what it has yet to be told.
#[derive(Default)]
struct State {
    x_server_pid: Option<u32>,
    browser: Option<Arc<dyn Browser>>,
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

    fn affects(&self, request: &Request, target: Target) -> bool {
        let names_a_window = request.window.is_some() && target == Target::Desktop;
        self.targets.contains(&target) && !(self.is_of_browser_alone && names_a_window)
    }
}

/// These bring up what the session will work in, so it doesn't go on blindly.
fn opens_anew(request: &Request) -> bool {
    matches!(request.action, Action::Navigate(_) | Action::NewTab(_) | Action::LaunchApp(_))
}

impl Restarts {
    pub(crate) fn new(
        drivers: Drivers,
        lifecycle: Arc<Lifecycle>,
        journal: Arc<JournalWriter>,
        pictures: Arc<PictureMemory>,
    ) -> Self {
        Self { sessions: Mutex::default(), drivers, lifecycle, journal, pictures }
    }

    fn state_of(&self, session: &Arc<Session>) -> SharedState {
        let mut sessions = self.sessions.lock();
        if !sessions.contains_key(session.id()) {
            // A step that outlasts its session leaves an entry behind.
            sessions.retain(|_, (session, _)| session.strong_count() > 0);
        }
        sessions.entry(session.id().into()).or_insert_with(|| (Arc::downgrade(session), Arc::default())).1.clone()
    }

    /// For a session that the service's last run left open, and that had `used` these targets.
    ///
    /// `has_lost_more` is false if it has done nothing since the restart before. `is_new_machine` says that the journal
    /// was another machine's, whose home this one doesn't have.
    pub async fn note_service_restart(
        &self,
        session: &Arc<Session>,
        used: Vec<Target>,
        has_lost_more: bool,
        is_new_machine: bool,
    ) {
        // An attached desktop's applications outlast the service.
        let mut loss = if self.drivers.system.is_attached() {
            Loss::of_browser("was closed when the service restarted")
        } else {
            Loss::of_everything("service")
        };
        if is_new_machine {
            loss.error = loss.error.also("The machine was made anew, so the files in its home are gone too.");
        }
        if has_lost_more {
            self.journal_loss(session, &loss).await;
        }
        *self.state_of(session).lock().await = State { used, untold: vec![loss], ..State::default() };
    }

    /// Journals what each session has lost, even if it never calls again.
    pub async fn check_all_sessions(&self) {
        let sessions: Vec<_> = self.sessions.lock().values().cloned().collect();
        for (session, state) in sessions {
            if let Some(session) = session.upgrade() {
                self.find_losses(&session, &mut *state.lock().await).await;
            }
        }
    }

    /// For a session that closes the browser itself.
    pub async fn forget_browser(&self, session: &Arc<Session>) {
        self.state_of(session).lock().await.browser = None;
    }

    pub(crate) fn forget_session(&self, id: &str) {
        self.sessions.lock().remove(id);
    }

    pub(crate) fn reset(&self) {
        self.sessions.lock().clear();
    }

    async fn find_losses(&self, session: &Arc<Session>, state: &mut State) {
        let ending = match state.browser.take_if(|browser| !browser.is_alive()) {
            Some(browser) => Some(browser.ending().await),
            None => None,
        };
        // A reset was asked for, and a shutdown is told at the next start.
        if self.lifecycle.check_open().is_err() {
            return;
        }
        let x_server_pid = self.drivers.system.x_server_pid();
        let mut loss = if state.x_server_pid.take_if(|pid| Some(*pid) != x_server_pid).is_some() {
            state.browser = None;
            state.untold.clear();
            Loss::of_everything("desktop")
        } else {
            match ending {
                None => return,
                // It has closed the window itself.
                Some(BrowserEnding::Closed) if session.target_of_last_act() == Some(Target::Desktop) => return,
                Some(BrowserEnding::Closed) => Loss::of_browser("was closed"),
                Some(BrowserEnding::Crashed) => Loss::of_browser("has crashed, or froze and was ended"),
                Some(BrowserEnding::OutOfMemory) => {
                    Loss::of_browser("was killed, because the machine ran out of memory")
                }
            }
        };
        if loss.is_of_browser_alone && state.is_in_browser_window {
            loss.targets.push(Target::Desktop);
        }
        self.journal_loss(session, &loss).await;
        state.untold.retain(|earlier| !earlier.is_of_browser_alone);
        state.untold.push(loss);
    }

    /// The same, for a session that goes on to work with the desktop as it now is.
    async fn catch_up(&self, session: &Arc<Session>, state: &mut State) {
        self.find_losses(session, state).await;
        state.x_server_pid = self.drivers.system.x_server_pid().filter(|_| self.lifecycle.check_open().is_ok());
    }

    async fn journal_loss(&self, session: &Arc<Session>, loss: &Loss) {
        let caller = session.as_caller();
        let context = Context { caller, session: session.clone(), door: Door::Rest, pictures: self.pictures.budget() };
        let entry = self.journal.open(&context, StepKind::Machine, RESTART_STEP, json!(loss.error.details)).await;
        entry.close(&mut Reply::saying(loss.error.message.clone())).await;
    }

    /// For a command, which goes ahead. It may look for what an earlier one left running.
    pub async fn note_for_command(&self, session: &Arc<Session>, reply: &mut Reply) {
        let mut state = self.state_of(session).lock_owned().await;
        self.catch_up(session, &mut state).await;
        for loss in state.untold.iter().filter(|loss| !loss.is_of_browser_alone) {
            reply.note(&loss.error.message);
        }
    }

    /// Refuses the first input after a loss.
    pub(crate) async fn check(&self, session: &Arc<Session>, request: &Request, target: Target) -> Result<()> {
        let sends_input = request.spec.access != Access::Read
            && !opens_anew(request)
            && !matches!(request.action, Action::ReadClipboard(_) | Action::ReleaseAll(_));
        let mut state = self.state_of(session).lock_owned().await;
        self.catch_up(session, &mut state).await;
        let told: Vec<_> = state.untold.extract_if(.., |loss| sends_input && loss.affects(request, target)).collect();
        told.into_iter().next().map_or(Ok(()), |loss| Err(loss.error))
    }

    /// Remembers what a finished step has worked with. Returns the losses that its reply should mention.
    pub(crate) async fn note_step(
        &self,
        session: &Arc<Session>,
        request: &Request,
        target: Target,
        call: &Call,
    ) -> Vec<String> {
        let browser = self.drivers.browser.running().ok();
        let is_desktop_act = target == Target::Desktop && request.spec.access == Access::Drive;
        let is_in_browser_window = match browser.as_deref().filter(|_| is_desktop_act) {
            Some(browser) => self.is_in_front(browser, call).await,
            None => None,
        };
        let mut state = self.state_of(session).lock_owned().await;
        self.find_losses(session, &mut state).await;
        let State { used, untold, .. } = &mut *state;
        let mut notes = Vec::new();
        for loss in untold.iter_mut().filter(|loss| loss.affects(request, target)) {
            notes.push(loss.error.message.clone());
            // The other target is still refused if the session had something there.
            if opens_anew(request) && call.has_sent() {
                loss.targets.retain(|lost| *lost != target && used.contains(lost));
            }
        }
        if !used.contains(&target) {
            used.push(target);
        }
        untold.retain(|loss| !loss.targets.is_empty());
        state.is_in_browser_window = is_in_browser_window.unwrap_or(state.is_in_browser_window);
        if target == Target::Chromium || is_in_browser_window == Some(true) {
            state.browser = browser.or(state.browser.take());
        }
        notes
    }

    /// `None` if nobody can tell.
    async fn is_in_front(&self, browser: &dyn Browser, call: &Call) -> Option<bool> {
        let stack = self.drivers.desktop.current_screen()?.stack(&call.within(LOOK_LIMIT)).await.ok()?;
        Some(stack.front().is_some_and(|front| front.pid == Some(browser.pid())))
    }
}

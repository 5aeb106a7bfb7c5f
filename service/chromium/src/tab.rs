//! One tab. Every wait on it also ends when a dialog opens, or the tab crashes or closes.

use std::sync::Arc;
use std::time::Duration;

use model::driver::Authorized;
use model::{Call, Code, ConsoleEntry, Dialog, Error, Held, LACK_OF_MEMORY, NetworkEntry, Result, TabInfo};
use serde_json::Value;
use tokio::time::Instant;

use crate::command::Command;
use crate::connection::Failure;
use crate::state::{State, TabState};
use crate::{Browser, prompts};

const SHOW_LIMIT: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Tab {
    pub(crate) id: String,
    pub(crate) browser: Browser,
    pub(crate) target: String,
    pub(crate) session: String,
    pub(crate) held: Arc<Held>,
}

impl Tab {
    pub(crate) fn new(browser: Browser, state: &TabState) -> Self {
        let TabState { id, target, session, held, .. } = state;
        Self { id: id.clone(), browser, target: target.clone(), session: session.clone(), held: held.clone() }
    }

    pub(crate) fn read<T>(&self, read: impl FnOnce(&TabState) -> T) -> Option<T> {
        self.browser.0.state.borrow().tab(&self.id).map(read)
    }

    pub(crate) fn update(&self, change: impl FnOnce(&mut TabState)) {
        self.browser
            .0
            .state
            .send_modify(|state| state.tabs.iter_mut().find(|tab| tab.id == self.id).map_or((), change));
    }

    pub(crate) fn is_open(&self) -> bool {
        self.read(|_| ()).is_some()
    }

    pub(crate) fn dialog(&self) -> Option<Dialog> {
        self.read(|tab| tab.dialog.clone()).flatten()
    }

    fn obstacle(&self, state: &State) -> Option<Error> {
        match state.tab(&self.id) {
            None if state.has_exited => Some(crate::browser::exited()),
            None => Some(
                Code::NoPage
                    .error(format!("The tab {} was closed.", self.id))
                    .remedy("List the open tabs with the tabs action."),
            ),
            Some(TabState { has_crashed: true, lack_of_memory: Some(cause), .. }) => Some(
                Code::NoPage
                    .error(format!("The tab {} has crashed, because {cause}.", self.id))
                    .remedy(format!("Use navigate to load a page in it again. {LACK_OF_MEMORY}"))
                    .detail("cause", "memory"),
            ),
            Some(tab) if tab.has_crashed => Some(
                Code::NoPage
                    .error(format!("The tab {} has crashed.", self.id))
                    .remedy("Use navigate to load a page in it again."),
            ),
            Some(tab) => tab.dialog.as_ref().map(|dialog| {
                Code::DialogOpen.error(format!("The page is blocked by its {dialog}.")).detail("dialog", dialog)
            }),
        }
    }

    /// Fails if the page can't take a call now.
    pub(crate) fn check(&self) -> Result<()> {
        self.obstacle(&self.browser.0.state.borrow()).map_or(Ok(()), Err)
    }

    /// Awaits `work`, which needs the page to be alive and unblocked.
    pub(crate) async fn guard<T>(&self, call: &Call, work: impl Future<Output = T>) -> Result<T> {
        let blocked = self.browser.wait_for(call, "the page to answer", |state| self.obstacle(state));
        let error = tokio::select! {
            biased;
            value = work => return Ok(value),
            obstacle = blocked => obstacle.unwrap_or_else(|error| error),
        };
        Err(match (error.code, self.read(|tab| tab.loading.pending.is_some())) {
            (Code::Timeout, Some(true)) => error.also("It is waiting for a server to send the next page."),
            (Code::Timeout, _) => error
                .also("It is busy or hung, perhaps in an endless script or behind its print dialog.")
                .remedy("Wait and try again. navigate or close_tab ends a hung page."),
            _ => error,
        })
    }

    /// Waits until `found` gives something. `awaited` completes "waiting for …".
    pub(crate) async fn wait_for<T>(
        &self,
        call: &Call,
        awaited: &str,
        mut found: impl FnMut(&TabState) -> Option<T>,
    ) -> Result<T> {
        let found_or_blocked =
            |state: &State| state.tab(&self.id).and_then(&mut found).map(Ok).or_else(|| self.obstacle(state).map(Err));
        self.browser.wait_for(call, awaited, found_or_blocked).await?
    }

    /// The inner result is Chromium's own refusal, which for most commands means that the document has gone.
    pub(crate) async fn try_in(&self, call: &Call, session: &str, command: Command) -> Result<Result<Value, Failure>> {
        self.check()?;
        let reply = self.guard(call, self.browser.0.connection.ask(Some(session), command)).await?;
        reply.as_ref().map_or_else(|_| self.check(), |_| Ok(()))?;
        Ok(reply)
    }

    pub(crate) async fn ask(&self, call: &Call, command: Command) -> Result<Value> {
        Ok(self.try_in(call, &self.session, command).await??)
    }

    pub(crate) fn tell(&self, command: Command) {
        self.browser.0.connection.tell(Some(&self.session), command);
    }

    /// Notes that the screen may be behind what a client knows of the page.
    pub(crate) fn touch(&self) {
        self.update(|tab| tab.unpainted_since = Some(Instant::now()));
    }

    pub(crate) async fn info(&self, call: &Call) -> Result<TabInfo> {
        let listed = self.browser.tabs(call).await?.into_iter().find(|tab| tab.id == self.id);
        listed.ok_or_else(|| Code::NoPage.error(format!("The tab {} was closed.", self.id)))
    }

    pub(crate) fn is_in_front(&self) -> bool {
        self.browser.0.state.borrow().front().is_some_and(|front| front.id == self.id && front.is_visible)
    }

    /// An empty tab leaves the keyboard's focus in the address bar, also once it has a page.
    pub(crate) fn take_focus(&self) {
        self.tell(Command::new("Page.bringToFront"));
    }

    /// Also raises its window.
    pub(crate) async fn bring_to_front(&self, call: &Call) -> Result<()> {
        self.browser.ask(call, Command::new("Target.activateTarget").with("targetId", &self.target)).await?;
        self.take_focus();
        // A hung or crashed page never says that it is shown.
        self.wait_for(&call.within(SHOW_LIMIT), "the tab to show", |tab| tab.is_visible.then_some(())).await.ok();
        self.update(|tab| {
            tab.is_visible = true;
            tab.came_to_front = Some(Instant::now());
        });
        self.touch();
        Ok(())
    }

    pub(crate) async fn close(&self, call: &Call) -> Result<()> {
        let was_in_front = self.is_in_front();
        call.note_sent();
        self.browser.ask(call, Command::new("Target.closeTarget").with("targetId", &self.target)).await?;
        self.browser.wait_for(call, "the tab to close", |state| state.tab(&self.id).is_none().then_some(())).await?;
        let another_shows =
            |state: &State| (!was_in_front || state.tabs.iter().any(|tab| tab.is_visible)).then_some(());
        self.browser.wait_for(&call.within(SHOW_LIMIT), "another tab to show", another_shows).await.ok();
        Ok(())
    }

    pub(crate) async fn answer_dialog(&self, call: &Authorized, accept: bool, text: Option<String>) -> Result<Dialog> {
        let open = self.read(|tab| Some((tab.dialog.clone()?, tab.prompt_default.clone()))).flatten();
        let Some((dialog, offered)) = open else { return prompts::answer(self, call, accept, text).await };
        let answer = Command::new("Page.handleJavaScriptDialog")
            .with("accept", accept)
            .with("promptText", text.unwrap_or(offered));
        call.note_sent();
        call.bound("Chromium to answer", self.browser.0.connection.ask::<Value>(Some(&self.session), answer)).await??;
        Ok(dialog)
    }

    /// The newest `limit` messages, oldest first, and whether there were more.
    pub(crate) fn console(&self, limit: usize) -> (Vec<ConsoleEntry>, bool) {
        self.read(|tab| newest(tab.logs.console.iter(), limit, tab.logs.dropped_console)).unwrap_or_default()
    }

    pub(crate) fn requests(&self, limit: usize) -> (Vec<NetworkEntry>, bool) {
        let entries =
            |tab: &TabState| newest(tab.logs.requests.iter().map(|it| &it.entry), limit, tab.logs.dropped_requests);
        self.read(entries).unwrap_or_default()
    }
}

fn newest<'a, T: Clone + 'a>(
    entries: impl ExactSizeIterator<Item = &'a T>,
    limit: usize,
    dropped: bool,
) -> (Vec<T>, bool) {
    let skipped = entries.len().saturating_sub(limit);
    (entries.skip(skipped).cloned().collect(), dropped || skipped > 0)
}

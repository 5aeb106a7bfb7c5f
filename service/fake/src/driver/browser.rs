//! The browser, and the log of where its keystrokes go.

use std::sync::Arc;

use async_trait::async_trait;
use model::driver::{Authorized, Browser, BrowserLauncher, KeystrokeLog, Tab};
use model::{BrowserEnding, Call, Code, DeviceMetrics, Download, Error, Receiver, Result, SiteLogin, TabInfo, Target};

use super::answers::browser_exited;
use super::inject::take_time;
use super::tab::{FakeTab, info_of};
use crate::browser::BrowserState;
use crate::events::EventKind;
use crate::state::State;
use crate::world::World;

#[async_trait]
impl BrowserLauncher for World {
    fn running(&self) -> Result<Arc<dyn Browser>> {
        self.read(|state| match &state.browser {
            Some(browser) => Ok(Arc::new(FakeBrowser { world: self.clone(), pid: browser.pid }) as Arc<dyn Browser>),
            None if state.browser_endings.is_empty() => Err(Code::NoPage.error("Chromium has no page yet.")),
            None => Err(browser_exited()),
        })
    }

    async fn start(&self, call: &Authorized) -> Result<(Arc<dyn Browser>, bool)> {
        call.check("Chromium to start")?;
        let is_fresh = self.read(|state| state.browser.is_none());
        if is_fresh {
            self.change(State::open_tab);
            take_time(1).await;
        }
        Ok((self.running()?, is_fresh))
    }

    /// No site here asks for one.
    fn set_logins(&self, _: Vec<SiteLogin>) {}
}

struct FakeBrowser {
    world: World,
    pid: u32,
}

impl FakeBrowser {
    /// Fails if this run has ended.
    fn read<T>(&self, read: impl FnOnce(&BrowserState) -> T) -> Result<T> {
        let own = |state: &State| state.browser.as_ref().filter(|browser| browser.pid == self.pid).map(read);
        self.world.read(own).ok_or_else(browser_exited)
    }
}

#[async_trait]
impl Browser for FakeBrowser {
    fn pid(&self) -> u32 {
        self.pid
    }

    fn is_alive(&self) -> bool {
        self.read(|_| ()).is_ok()
    }

    async fn await_paint(&self, _call: &Call) {}

    async fn ending(&self) -> BrowserEnding {
        self.world.read(|state| state.browser_endings.get(&self.pid).copied()).unwrap_or(BrowserEnding::Crashed)
    }

    fn tab(&self, id: Option<&str>) -> Result<Arc<dyn Tab>> {
        let form = self.read(|browser| {
            let Some(id) = id else { return Ok(browser.front) };
            browser.tabs.iter().find(|tab| tab.id == id).map(|tab| tab.form).ok_or_else(|| {
                let open: Vec<_> = browser.tabs.iter().map(|tab| tab.id.as_str()).collect();
                Error::no_such_tab(id, &open)
            })
        });
        FakeTab::with_form(&self.world, form??)
    }

    fn open_tabs(&self) -> Vec<Arc<dyn Tab>> {
        let tabs = self.read(|browser| browser.tabs.iter().map(|tab| FakeTab::of(&self.world, tab)).collect());
        tabs.unwrap_or_default()
    }

    fn tab_with_dialog(&self) -> Option<Arc<dyn Tab>> {
        self.tab(None).into_iter().chain(self.open_tabs()).find(|tab| tab.dialog().is_some())
    }

    async fn tabs(&self, _call: &Call) -> Result<Vec<TabInfo>> {
        self.read(|_| ())?;
        Ok(self.world.read(|state| state.tabs().iter().map(|tab| info_of(state, tab)).collect()))
    }

    /// No page offers any.
    fn unanswered_requests(&self) -> Vec<model::LogEntry> {
        Vec::new()
    }

    fn downloads(&self) -> Vec<Download> {
        Vec::new()
    }

    fn log_keystrokes(&self, expected: usize) -> Box<dyn KeystrokeLog> {
        let log = FakeKeystrokeLog(self.world.clone());
        // One more than expected, so that a surplus shows.
        log.set(Some((Vec::new(), expected + 1)));
        Box::new(log)
    }

    async fn emulate(&self, _: &Authorized, _: Option<DeviceMetrics>) -> Result<()> {
        Err(Code::Unsupported.error("The fake browser has one size."))
    }

    async fn new_tab(&self, call: &Authorized) -> Result<Arc<dyn Tab>> {
        self.read(|_| ())?;
        call.note_sent();
        let form = self.world.change(|state| {
            let form = state.open_tab();
            state.log(EventKind::TabOpened, Target::Chromium, Some(form), None);
            form
        });
        take_time(1).await;
        FakeTab::with_form(&self.world, form)
    }
}

struct FakeKeystrokeLog(World);

impl FakeKeystrokeLog {
    fn set(&self, keystrokes: Option<(Vec<Receiver>, usize)>) {
        self.0.change_quietly(|state| state.browser.as_mut().map(|browser| browser.keystrokes = keystrokes));
    }
}

#[async_trait]
impl KeystrokeLog for FakeKeystrokeLog {
    fn receivers(&self) -> Vec<Receiver> {
        self.0.read(|state| Some(state.browser.as_ref()?.keystrokes.as_ref()?.0.clone())).unwrap_or_default()
    }

    /// Each key is reported as it arrives.
    async fn catch_up(&self, _call: &Call, _tab: &str, _expected: usize, _acknowledged: bool) {}
}

impl Drop for FakeKeystrokeLog {
    fn drop(&mut self) {
        self.set(None);
    }
}

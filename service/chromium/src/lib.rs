//! Chromium, headful on the desktop, through the DevTools protocol.

mod activity;
mod arrival;
mod browser;
mod captcha;
mod capture;
mod clean;
mod command;
mod connection;
mod console;
mod downloads;
mod driver;
mod drop_files;
mod effects;
mod element;
mod emulation;
mod evaluate;
mod events;
mod input;
mod intercept;
mod keys;
mod keystrokes;
mod listeners;
mod lists;
mod logs;
mod navigate;
mod paint;
mod prompts;
mod query;
mod read;
mod relay;
mod script;
mod scrollers;
mod selection;
mod settle;
mod state;
mod storage;
mod tab;
mod traffic;
mod tree;
mod upload;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use desktop::Desktop;
use futures::{Stream, StreamExt};
use host::{HomeFolder, Host};
use model::{Call, Code, Destination, DeviceMetrics, KeyDenylist, Result, SiteLogin};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

pub use browser::Browser;
use element::Element;
pub use relay::{Relay, relay};
pub use storage::{export_storage, import_storage, keep_session_cookies};
pub use tab::Tab;

const OPEN_LIMIT: Duration = Duration::from_secs(30);
const WARM_ANSWER_LIMIT: Duration = Duration::from_secs(5);
const EMPTYING_LIMIT: Duration = Duration::from_secs(2);

pub struct Config {
    pub language: Option<String>,
    /// The proxy's user and password.
    pub proxy_login: Option<(String, String)>,
    /// Most entries in a tab's logs, and in the list of downloads.
    pub max_entries: usize,
}

/// What outlasts one run of the browser.
struct Shared {
    host: Arc<Host>,
    desktop: Arc<Desktop>,
    denylist: Arc<KeyDenylist>,
    config: Config,
    /// Tab ids are never given out twice.
    tabs_opened: AtomicU64,
    /// Where pages have lately been, since DevTools can't list the origins that have storage.
    origins: Mutex<BTreeSet<String>>,
    ends: watch::Sender<()>,
    /// What `resize` has asked for.
    metrics: Mutex<Option<DeviceMetrics>>,
    logins: Mutex<Vec<SiteLogin>>,
}

/// The one browser, started on demand.
pub struct Chromium {
    shared: Arc<Shared>,
    latest: Mutex<Option<Browser>>,
    /// One that has no window yet, and so doesn't count as running.
    warm: Mutex<Option<Browser>>,
    starting: tokio::sync::Mutex<()>,
    starts: AtomicU32,
    /// Whether no browser has run on the profile since `clean` made it from the built-in template.
    has_new_profile: AtomicBool,
    request_taker: Mutex<Option<AbortOnDropHandle<()>>>,
}

impl Chromium {
    pub fn new(host: Arc<Host>, desktop: Arc<Desktop>, denylist: Arc<KeyDenylist>, config: Config) -> Arc<Self> {
        let shared = Shared {
            host,
            desktop,
            denylist,
            config,
            tabs_opened: AtomicU64::new(0),
            origins: Mutex::default(),
            ends: watch::Sender::default(),
            metrics: Mutex::default(),
            logins: Mutex::default(),
        };
        Arc::new(Self {
            shared: Arc::new(shared),
            latest: Mutex::default(),
            warm: Mutex::default(),
            starting: tokio::sync::Mutex::default(),
            starts: 0.into(),
            has_new_profile: false.into(),
            request_taker: Mutex::default(),
        })
    }

    pub fn starts(&self) -> u32 {
        self.starts.load(Relaxed)
    }

    /// Changes each time that a run of the browser has ended.
    pub fn ends(&self) -> watch::Receiver<()> {
        self.shared.ends.subscribe()
    }

    pub fn running(&self) -> Result<Browser> {
        match self.latest.lock().clone() {
            Some(browser) if browser.is_alive() => Ok(browser),
            Some(_) => Err(browser::exited()),
            None => Err(Code::NoPage.error("Chromium has no page yet.")),
        }
    }

    /// A browser that answers and has a tab, and whether it was started for this call.
    pub async fn start(&self, call: &Call) -> Result<(Browser, bool)> {
        let _turn = call.bound("Chromium to start", self.starting.lock()).await?;
        let latest = self.latest.lock().clone();
        if let Some(browser) = latest {
            if browser.is_usable(call).await? {
                return Ok((browser, false));
            }
            browser.end(call).await?;
        }
        // Chromium needs the X server, and its refusal says more than Chromium's exit would.
        self.shared.desktop.screen(call).await?;
        let browser = match self.wake(call).await? {
            Some(browser) => browser,
            None => Browser::start(self.shared.clone(), true).await?,
        };
        if !self.has_new_profile.swap(false, Relaxed) {
            clean::note_lasting_change(&browser);
        }
        *self.latest.lock() = Some(browser.clone());
        self.starts.fetch_add(1, Relaxed);
        browser.wait_for_first_tab(call).await?;
        browser.tab(None)?.take_focus();
        Ok((browser, true))
    }

    /// Starts the browser without a window, so that `start` only has to open one. It is for a desktop that was just reset.
    pub async fn warm_up(&self) -> Result<()> {
        let call = Call::detached(OPEN_LIMIT);
        let _turn = call.bound("Chromium to start", self.starting.lock()).await?;
        if self.running().is_ok() {
            return Ok(());
        }
        let browser = Browser::start(self.shared.clone(), false).await?;
        *self.warm.lock() = Some(browser.clone());
        if browser.answers(&call).await { Ok(()) } else { Err(browser::exited()) }
    }

    /// Gives the warm browser its window, if there is one that still answers.
    async fn wake(&self, call: &Call) -> Result<Option<Browser>> {
        let Some(browser) = self.warm.lock().clone() else { return Ok(None) };
        let answers = browser.answers(&call.within(WARM_ANSWER_LIMIT)).await;
        call.check("Chromium to answer")?;
        if answers {
            browser.open_first_window();
        } else {
            browser.kill(call).await?;
        }
        Ok(self.warm.lock().take().filter(|_| answers))
    }

    /// Chromium takes commands in order, so they hold for any later navigation.
    fn set_logins(&self, logins: Vec<SiteLogin>) {
        *self.shared.logins.lock() = logins;
        if let Ok(browser) = self.running() {
            browser.0.connection.tell(None, intercept::held_requests(&self.shared));
        }
    }

    /// Forgets a browser that was killed, and its profile.
    pub fn forget(&self) {
        self.shared.origins.lock().clear();
        self.shared.metrics.lock().take();
        self.latest.lock().take();
        self.warm.lock().take();
        self.starts.store(0, Relaxed);
        self.has_new_profile.store(false, Relaxed);
    }

    /// Leaves the browser as on a new profile, running or not. `may_keep_running` is false if input to its window may
    /// have changed its settings.
    pub async fn clean(&self, call: &Call, may_keep_running: bool) -> Result<()> {
        let _turn = call.bound("Chromium to start", self.starting.lock()).await?;
        let host = &self.shared.host;
        self.shared.metrics.lock().take();
        // It has shown no page since the reset.
        if self.warm.lock().as_ref().is_some_and(Browser::is_alive) {
            return Ok(());
        }
        if let Ok(browser) = self.running() {
            if may_keep_running && matches!(clean::empty(&browser, &call.within(EMPTYING_LIMIT)).await, Ok(true)) {
                return Ok(());
            }
            browser.kill(call).await?;
        }
        self.forget();
        if !host.renew_folder(HomeFolder::BrowserProfile).await? {
            return Err(Code::Disabled
                .error("The browser's profile is a mount or a link, so it can't be emptied.")
                .remedy("Tell the user. Cleaning needs the profile to be an ordinary folder."));
        }
        // The user's template may bring logins, which emptying would remove.
        self.has_new_profile.store(!host.has_profile_template(), Relaxed);
        Ok(())
    }

    /// Opens what the desktop's launchers ask for, in place of any earlier `requests`.
    pub fn take_requests(self: &Arc<Self>, requests: impl Stream<Item = String> + Send + 'static) {
        *self.request_taker.lock() = Some(AbortOnDropHandle::new(tokio::spawn(self.clone().serve_requests(requests))));
    }

    async fn serve_requests(self: Arc<Self>, requests: impl Stream<Item = String>) {
        let mut requests = std::pin::pin!(requests);
        while let Some(request) = requests.next().await {
            if let Err(error) = self.open(&Call::detached(OPEN_LIMIT), &request).await {
                tracing::warn!(code = ?error.code, "could not open the browser for the desktop");
            }
        }
    }

    async fn open(&self, call: &Call, address: &str) -> Result<()> {
        let destination = (!address.is_empty()).then(|| Destination::parse(address)).transpose()?;
        let (browser, is_fresh) = self.start(call).await?;
        let tab = if is_fresh || destination.is_none() { browser.tab(None)? } else { browser.new_tab(call).await? };
        tab.bring_to_front(call).await?;
        if let Some(Destination::Url(url)) = destination {
            navigate::start_loading(&tab, &url);
        }
        Ok(())
    }

    /// Closes the browser in order, so that it saves its cookies.
    pub async fn shut_down(&self) {
        let warm = self.warm.lock().take();
        if let Some(browser) = self.running().ok().or(warm) {
            browser.end(&Call::detached(OPEN_LIMIT)).await.ok();
        }
    }
}

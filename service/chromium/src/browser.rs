//! One run of the browser, and its tabs.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use host::Process;
use model::text::shorten;
use model::{BrowserEnding, Call, Code, Error, MASK, Result, TabInfo, address};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::net::unix::pipe;
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};

use crate::command::Command;
use crate::connection::{Connection, Incoming};
use crate::events::{auto_attach, text};
use crate::relay::Relays;
use crate::state::State;
use crate::{Shared, Tab, downloads, events, intercept};

const MAX_MESSAGE_BYTES: usize = 512 << 20;
const CLOSE_LIMIT: Duration = Duration::from_secs(2);
const MAX_ADDRESS_CHARS: usize = 8000;

#[derive(Clone)]
pub struct Browser(pub(crate) Arc<Running>);

pub(crate) struct Running {
    pub shared: Arc<Shared>,
    pub connection: Arc<Connection>,
    pub state: watch::Sender<State>,
    pub relays: Relays,
    /// The latest requests that were asked for a login, each with who asked.
    pub answered_challenges: Mutex<VecDeque<String>>,
    process: Process,
    stderr: Box<dyn Fn() -> String + Send + Sync>,
    /// The line of `stderr` that last told of a page's full heap. Each has its time.
    last_full_heap: Mutex<Option<String>>,
}

pub(crate) fn exited() -> Error {
    Code::NoPage.error("Chromium was closed or has crashed.").remedy("Use navigate to start it again.")
}

impl Browser {
    pub(crate) async fn start(shared: Arc<Shared>, has_window: bool) -> Result<Self> {
        let started = shared.host.start_browser(has_window).await?;
        let browser = Self(Arc::new(Running {
            shared,
            connection: Connection::open(started.commands),
            state: watch::Sender::default(),
            relays: Relays::default(),
            answered_challenges: Mutex::default(),
            process: started.process,
            stderr: started.stderr,
            last_full_heap: Mutex::default(),
        }));
        downloads::accept_downloads(&browser);
        browser.0.connection.tell(None, intercept::held_requests(&browser.0.shared));
        browser.0.connection.tell(None, auto_attach("page"));
        let own = browser.clone();
        tokio::spawn(async move {
            tokio::select! {
                () = own.read(started.messages) => {}
                _ = own.0.process.wait() => {}
            }
            own.0.state.send_modify(|state| {
                state.has_exited = true;
                state.tabs.clear();
            });
            own.0.connection.close();
            own.0.relays.close();
            let exit_code = timeout(CLOSE_LIMIT, own.0.process.wait()).await.ok();
            own.0.process.kill_group();
            let ending = match exit_code {
                Some(0) => BrowserEnding::Closed,
                _ if own.0.shared.host.memory.has_just_killed() => BrowserEnding::OutOfMemory,
                _ => BrowserEnding::Crashed,
            };
            own.0.state.send_modify(|state| state.ending = Some(ending));
            own.0.shared.ends.send_replace(());
            let stderr = (exit_code != Some(0)).then(|| address::masked(&(own.0.stderr)()));
            tracing::info!(component = "chromium", exit_code, stderr, "a component ended");
        });
        Ok(browser)
    }

    async fn read(&self, pipe: pipe::Receiver) {
        let codec = AnyDelimiterCodec::new_with_max_length(vec![0], Vec::new(), MAX_MESSAGE_BYTES);
        let mut messages = FramedRead::with_capacity(pipe, codec, 64 * 1024);
        while let Some(Ok(bytes)) = messages.next().await {
            match serde_json::from_slice::<Incoming>(&bytes) {
                Ok(message) if self.0.relays.forward(&message, &bytes) => {}
                Ok(message @ Incoming { id: Some(id), .. }) => self.0.connection.deliver(id, message),
                Ok(Incoming { method: Some(method), session_id, params, .. }) => {
                    let event =
                        params.map_or(Value::Null, |params| crate::connection::parse(params).unwrap_or_default());
                    self.0.state.send_modify(|state| events::apply(self, state, session_id, method, &event));
                }
                _ => tracing::debug!("skipped a DevTools message that can't be read"),
            }
        }
    }

    pub fn pid(&self) -> u32 {
        self.0.process.pid()
    }

    pub fn is_alive(&self) -> bool {
        !self.0.state.borrow().has_exited
    }

    /// If the latest crash of a tab was for lack of memory, what completes "The tab has crashed, because …".
    pub(crate) fn lack_of_memory(&self) -> Option<&'static str> {
        // DevTools reports a full JavaScript heap as any other crash.
        let complaint = (self.0.stderr)().lines().rfind(|line| line.contains(" OOM")).map(String::from);
        if complaint.is_some() && std::mem::replace(&mut *self.0.last_full_heap.lock(), complaint.clone()) != complaint
        {
            return Some("its scripts ran out of memory");
        }
        self.0.shared.host.memory.has_just_killed().then_some("the machine ran out of memory and it was killed")
    }

    /// For one that is no longer alive. Its exit code may take a moment.
    pub async fn ending(&self) -> BrowserEnding {
        let mut state = self.0.state.subscribe();
        let ended = timeout(2 * CLOSE_LIMIT, state.wait_for(|state| state.ending.is_some())).await;
        ended.ok().and_then(|state| state.ok()?.ending).unwrap_or(BrowserEnding::Crashed)
    }

    pub(crate) async fn ask(&self, call: &Call, command: Command) -> Result<Value> {
        Ok(call.bound("Chromium to answer", self.0.connection.ask(None, command)).await??)
    }

    /// Waits until `found` gives something. `awaited` completes "waiting for …".
    pub(crate) async fn wait_for<T>(
        &self,
        call: &Call,
        awaited: &str,
        mut found: impl FnMut(&State) -> Option<T>,
    ) -> Result<T> {
        let mut state = self.0.state.subscribe();
        let mut value = None;
        let has_come = state.wait_for(|state| {
            value = found(state);
            value.is_some() || state.has_exited
        });
        call.bound(awaited, async { drop(has_come.await) }).await?;
        value.ok_or_else(exited)
    }

    pub(crate) async fn wait_for_first_tab(&self, call: &Call) -> Result<()> {
        let has_page = |state: &State| state.tabs.iter().any(|tab| !tab.worlds.is_empty()).then_some(());
        self.wait_for(call, "Chromium to start", has_page).await.map_err(|error| match error.code {
            Code::NoPage => {
                Error::unavailable("chromium").also("It ended while starting; the service's log has its output.")
            }
            _ => error,
        })
    }

    /// For one that was started without a window.
    pub(crate) fn open_first_window(&self) {
        // Logins may have been set since it started.
        self.0.connection.tell(None, intercept::held_requests(&self.0.shared));
        self.0.connection.tell(None, Command::new("Target.createTarget").with("url", "about:blank"));
        // Such a browser would outlive its last window, which no other does.
        let browser = self.clone();
        tokio::spawn(async move {
            let mut state = browser.0.state.subscribe();
            state.wait_for(|state| !state.tabs.is_empty() || state.has_exited).await.map(drop).ok();
            state.wait_for(|state| state.tabs.is_empty()).await.map(drop).ok();
            browser.0.connection.tell(None, Command::new("Browser.close"));
        });
    }

    /// Asks its main thread, and no page.
    pub async fn answers(&self, call: &Call) -> bool {
        self.ask(call, Command::new("Browser.getVersion")).await.is_ok()
    }

    /// Whether it answers and has a tab. One without tabs is on its way out.
    ///
    /// A silent one is awaited, since it may only be slow. If it is frozen, the watchdog ends it.
    pub(crate) async fn is_usable(&self, call: &Call) -> Result<bool> {
        let answers = self.answers(call).await;
        call.check("Chromium to answer")?;
        Ok(answers && !self.0.state.borrow().tabs.is_empty())
    }

    pub(crate) async fn end(&self, call: &Call) -> Result<()> {
        self.0.connection.tell(None, Command::new("Browser.close"));
        timeout(CLOSE_LIMIT, self.0.process.wait()).await.ok();
        self.kill(call).await
    }

    pub(crate) async fn kill(&self, call: &Call) -> Result<()> {
        self.0.process.kill_group();
        call.bound("Chromium to end", self.ending()).await.map(drop)
    }

    /// The tab `id`, or the one in front.
    pub fn tab(&self, id: Option<&str>) -> Result<Tab> {
        let state = self.0.state.borrow();
        let tab = match id {
            None => state.front().ok_or_else(|| Code::NoPage.error("Chromium has no open tab."))?,
            Some(id) => state.tab(id).ok_or_else(|| {
                let open: Vec<_> = state.tabs.iter().map(|tab| tab.id.as_str()).collect();
                Error::no_such_tab(id, &open)
            })?,
        };
        Ok(Tab::new(self.clone(), tab))
    }

    pub(crate) fn open_tabs(&self) -> Vec<Tab> {
        self.0.state.borrow().tabs.iter().map(|tab| Tab::new(self.clone(), tab)).collect()
    }

    /// The tab with an open dialog, the front one first.
    pub(crate) fn tab_with_dialog(&self) -> Option<Tab> {
        let state = self.0.state.borrow();
        state
            .front()
            .into_iter()
            .chain(&state.tabs)
            .find(|tab| tab.dialog.is_some())
            .map(|tab| Tab::new(self.clone(), tab))
    }

    /// Asks the browser, never a page, so a hung tab is listed too.
    pub(crate) async fn tabs(&self, call: &Call) -> Result<Vec<TabInfo>> {
        let targets = self.ask(call, Command::new("Target.getTargets")).await?;
        let targets = targets["targetInfos"].as_array().map_or(&[][..], Vec::as_slice);
        let state = self.0.state.borrow();
        let front = state.front().map(|tab| &tab.id);
        let described = state.tabs.iter().filter_map(|tab| {
            let target = targets.iter().find(|target| tab.target == target["targetId"])?;
            let url = if tab.loading.documents == 0 { text(&target["url"]) } else { &tab.url };
            let mut title = text(&target["title"]).to_owned();
            // A page without a title has its address for one.
            if let Some(password) = address::password_in(url) {
                title = title.replace(&format!(":{password}@"), &format!(":{MASK}@"));
            }
            let url = shorten(&address::without_password(url), MAX_ADDRESS_CHARS);
            Some(TabInfo { id: tab.id.clone(), title, url, active: front == Some(&tab.id) })
        });
        Ok(described.collect())
    }

    /// An empty tab, in front.
    pub(crate) async fn new_tab(&self, call: &Call) -> Result<Tab> {
        call.note_sent();
        let created = self.ask(call, Command::new("Target.createTarget").with("url", "about:blank")).await?;
        let ready = |state: &State| {
            let tab = state.tabs.iter().find(|tab| tab.target == created["targetId"] && !tab.worlds.is_empty())?;
            tab.loading.reached.map(|_| Tab::new(self.clone(), tab))
        };
        let tab = self.wait_for(call, "the new tab", ready).await?;
        tab.bring_to_front(call).await?;
        Ok(tab)
    }
}

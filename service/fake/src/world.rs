//! The world that a test sets up, and that the drivers share.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use model::{ActivityLog, AllowedHosts, Blocked, BrowserEnding, Control, KeyDenylist};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::cues::{Cue, Cues};
use crate::events::Event;
use crate::handles::{AppWindow, Page};
use crate::state::{State, Template};
use crate::widget::Widget;

/// A clone is the same world. It is itself the `Desktop`, the `BrowserLauncher` and the `System` of an engine.
#[derive(Clone)]
pub struct World {
    state: Arc<Mutex<State>>,
    /// How many changes there have been.
    changes: watch::Sender<u64>,
    /// A test adds what pages and applications would report.
    pub activity: Arc<ActivityLog>,
}

impl Default for World {
    /// With the built-in denylist.
    fn default() -> Self {
        Self::new(Arc::new(KeyDenylist::with(&[])))
    }
}

impl World {
    /// An empty desktop, on which the browser has not started.
    pub fn new(denylist: Arc<KeyDenylist>) -> Self {
        Self {
            state: Arc::new(Mutex::new(State::new(denylist))),
            changes: watch::Sender::new(0),
            activity: Arc::default(),
        }
    }

    /// Starts an application, whose window comes to the front. `name` is both its class and its window's title.
    pub fn open_window(&self, name: &str, widgets: impl IntoIterator<Item = Widget>) -> AppWindow {
        let template = Template { title: name.into(), widgets: Vec::from_iter(widgets) };
        let pid = self.change(State::next_id);
        let xid = self.change(|state| state.open_window(name, pid, None, template));
        AppWindow::new(self, xid, pid, name)
    }

    /// Serves a page, and opens it in a tab in front. The address of "Sign in" is `http://sign-in.test/`.
    pub fn open_tab(&self, title: &str, widgets: impl IntoIterator<Item = Widget>) -> Page {
        let url = format!("http://{}.test/", title.to_lowercase().replace(' ', "-"));
        self.serve(&url, title, widgets);
        let form = self.change(|state| {
            let form = state.open_tab();
            state.tab_mut(form).expect("the new tab").history = vec![url];
            state.load(form);
            form
        });
        Page::new(self, form)
    }

    /// Lets tabs navigate to `url`. Any other address fails to resolve.
    pub fn serve(&self, url: &str, title: &str, widgets: impl IntoIterator<Item = Widget>) {
        let template = Template { title: title.into(), widgets: Vec::from_iter(widgets) };
        self.change(|state| state.sites.insert(url.into(), template));
    }

    /// An application that opens a window as `open_window` does. Its id is its name in lower case.
    pub fn install(&self, name: &str, widgets: impl IntoIterator<Item = Widget>) {
        let template = Template { title: name.into(), widgets: Vec::from_iter(widgets) };
        self.change(|state| state.installed.insert(name.to_lowercase(), template));
    }

    /// The foremost window with this title, such as one that an action has opened.
    pub fn window(&self, title: &str) -> Option<AppWindow> {
        let window = self.read(State::stack).windows().find(|window| window.title == title)?.clone();
        Some(AppWindow::new(self, window.xid, window.pid?, &window.app))
    }

    pub fn front_tab(&self) -> Option<Page> {
        self.read(|state| Some(state.browser.as_ref()?.front)).map(|form| Page::new(self, form))
    }

    /// A file that may be opened and uploaded. Only paths in `/home` are granted.
    pub fn add_file(&self, path: &str) {
        self.change(|state| state.files.push(path.into()));
    }

    pub fn clipboard(&self) -> String {
        self.read(|state| state.clipboard.clone())
    }

    pub fn set_clipboard(&self, text: &str) {
        self.change(|state| state.clipboard = text.into());
    }

    /// Makes the desktop somebody's own, on which the service was started from `terminal`.
    pub fn attach(&self, terminal: Option<&AppWindow>) {
        self.change(|state| state.attached = Some(terminal.map(AppWindow::pid).into_iter().collect()));
    }

    pub fn set_memory_shortage(&self, sentence: Option<&str>) {
        self.change(|state| state.memory_shortage = sentence.map(Into::into));
    }

    pub fn end_browser(&self, ending: BrowserEnding) {
        self.change(|state| state.end_browser(ending));
    }

    /// A new X server, without the old one's windows, browser and clipboard.
    pub fn restart_desktop(&self) {
        self.change(State::restart_desktop);
    }

    pub fn allow_hosts(&self, hosts: Option<AllowedHosts>) {
        self.change(|state| state.allowed_hosts = hosts.map(Arc::new));
    }

    /// As if the proxy had refused a request to `host`.
    pub fn block_request(&self, host: &str) {
        self.change(|state| {
            state.blocked.push((tokio::time::Instant::now(), Blocked { host: host.into(), direct: false }))
        });
    }

    /// A restart that also forgets files and cues. Sites, installed applications and the log stay.
    pub fn reset(&self) {
        self.change(|state| {
            state.restart_desktop();
            state.browser_endings.clear();
            state.files.clear();
            state.cues = Cues::default();
        });
    }

    /// Runs `effect` on a cue from anywhere, before the next input arrives.
    pub fn on(&self, cue: Cue, effect: impl FnOnce() + Send + 'static) {
        self.change(|state| state.cues.add(cue, None, Box::new(effect)));
    }

    /// Drops the cues that have not fired.
    pub fn clear_cues(&self) {
        self.change(|state| state.cues = Cues::default());
    }

    /// Runs `effect` after `delay` on tokio's clock.
    pub fn after(&self, delay: Duration, effect: impl FnOnce() + Send + 'static) {
        let due = sleep(delay);
        tokio::spawn(async move {
            due.await;
            effect();
        });
    }

    /// All that has arrived, oldest first.
    pub fn events(&self) -> Vec<Event> {
        self.read(|state| state.events.clone())
    }

    pub fn event_count(&self) -> usize {
        self.read(|state| state.events.len())
    }

    /// Returns the events, and the log starts afresh.
    pub fn take_events(&self) -> Vec<Event> {
        std::mem::take(&mut self.state.lock().events)
    }

    /// The keys and buttons that are down, on the screen and in all tabs.
    pub fn held(&self) -> Vec<Control> {
        self.read(|state| state.seats.values().flat_map(|seat| seat.down.iter().copied()).collect())
    }

    pub(crate) fn read<T>(&self, read: impl FnOnce(&State) -> T) -> T {
        read(&self.state.lock())
    }

    /// Also runs the effects whose cues the change gave, and wakes those who wait.
    pub(crate) fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let result = change(&mut state);
        state.redraw();
        let effects = state.cues.take_due();
        drop(state);
        self.changes.send_modify(|count| *count += 1);
        effects.into_iter().for_each(|effect| effect());
        result
    }

    /// For what no application could notice, so that it wakes nobody.
    pub(crate) fn change_quietly<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        change(&mut self.state.lock())
    }

    pub(crate) fn change_count(&self) -> u64 {
        *self.changes.borrow()
    }

    /// Has no deadline of its own: callers bound it by their call.
    pub(crate) async fn wait_until(&self, holds: impl Fn(&State) -> bool) {
        let mut changes = self.changes.subscribe();
        while !self.read(&holds) {
            changes.changed().await.expect("this world has the sender");
        }
    }

    pub(crate) fn next_change(&self, limit: Duration) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        let mut changes = self.changes.subscribe();
        Box::pin(async move { drop(timeout(limit, changes.changed()).await) })
    }
}

//! Which control has the focus. Applications announce it, so no tree has to be searched after each act.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use atspi::{Role, State};
use futures::StreamExt;
use model::driver::FocusMark;
use model::{Call, Result, Tree, Window};
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use zbus::Connection;

use super::bus::{Peer, Reference, is_gained, object_events, subscribe};
use super::native::Native;
use super::object::{App, GECKO, GTK3, JAVA, Object, States};
use crate::Accessibles;

const MAX_RECENT_EVENTS: usize = 1024;
/// No ping proves that these have read the keys. A browser's page is in another process, and Java takes no pings.
const TOOLKITS_WITHOUT_PROOF: [&str; 3] = [GECKO, "Chromium", JAVA];

pub(crate) type Announced = Arc<Mutex<Announcements>>;

#[derive(Default)]
pub(crate) struct Announcements {
    /// The object that last took the focus, by its application's bus name.
    latest: HashMap<String, Holder>,
    /// The bus name and the path of each that took it, oldest first.
    recent: VecDeque<(String, Arc<str>)>,
    count: u64,
    /// The listener answers each of these once it has no event left to read.
    flushes: Option<mpsc::Sender<oneshot::Sender<()>>>,
}

struct Holder {
    path: Arc<str>,
    /// Whether its application has announced a loss of the focus since.
    may_have_lost_it: bool,
}

pub(crate) struct Focus {
    pub role: &'static str,
    pub name: String,
    pub is_password: bool,
    /// Whether a Tab stays inside it.
    pub keeps_tabs: bool,
    object: Object,
}

impl Announcements {
    fn add(&mut self, sender: String, path: Arc<str>) {
        self.latest.insert(sender.clone(), Holder { path: path.clone(), may_have_lost_it: false });
        if self.recent.len() == MAX_RECENT_EVENTS {
            self.recent.pop_front();
        }
        self.recent.push_back((sender, path));
        self.count += 1;
    }

    fn note_loss(&mut self, sender: &str) {
        if let Some(holder) = self.latest.get_mut(sender) {
            holder.may_have_lost_it = true;
        }
    }

    fn is_holder(&self, sender: &str, path: &str) -> bool {
        self.latest.get(sender).is_some_and(|holder| *holder.path == *path && !holder.may_have_lost_it)
    }

    /// An application may announce its first focus before the registry lists it, so recent senders are kept too.
    pub fn forget_departed(&mut self, listed: &[Reference]) {
        let is_known = |name: &String| {
            listed.iter().any(|(other, _)| other == name) || self.recent.iter().any(|(sender, _)| sender == name)
        };
        self.latest.retain(|name, _| is_known(name));
    }

    /// `None` if some are forgotten.
    fn since(&self, mark: FocusMark) -> Option<Vec<(String, Arc<str>)>> {
        let older = self.recent.len().checked_sub((self.count - mark.0) as usize)?;
        Some(self.recent.iter().skip(older).cloned().collect())
    }
}

impl Focus {
    /// One that has gone has no role.
    async fn of(call: &Call, object: Object, states: States) -> Result<Self> {
        let (kind, name) = futures::try_join!(object.role(call), object.name(call))?;
        let role = kind.aria(states, "window");
        // Asking for the labels of Writer's paragraph would spoil its neighbours: see `writer.rs`.
        let may_have_a_label = name.is_empty() && !kind.is(&[Role::Paragraph]);
        let name = if may_have_a_label { object.name_from_elsewhere(call, role).await?.0 } else { name };
        let keeps_tabs = states.has(State::MultiLine) || kind.is(&[Role::Table, Role::TableCell]);
        Ok(Self { role, name, is_password: kind.is(&[Role::PasswordText]), keeps_tabs, object })
    }

    pub(super) fn is(&self, object: &Object) -> bool {
        self.key() == object.key()
    }

    pub fn key(&self) -> String {
        self.object.key()
    }

    pub async fn text(&self, call: &Call) -> Option<String> {
        self.object.text(call, usize::MAX, false).await.ok()?
    }

    /// Whether an application that has been pinged has also handled the keys up to the text `typed`.
    pub async fn has_read(&self, call: &Call, typed: &str) -> bool {
        let Ok(toolkit) = self.object.toolkit(call).await else { return false };
        !TOOLKITS_WITHOUT_PROOF.contains(&toolkit.as_str())
            || self.text(call).await.is_some_and(|text| text.contains(typed.trim()))
    }
}

pub(crate) async fn listen(bus: &Connection, announced: Announced) -> zbus::Result<()> {
    let mut events = object_events(bus, "StateChanged", "focused").await?;
    let (flush, mut flushes) = mpsc::channel(1);
    announced.lock().flushes = Some(flush);
    tokio::spawn(async move {
        loop {
            let event = tokio::select! {
                biased;
                event = events.next() => event,
                Some(done) = flushes.recv() => {
                    done.send(()).ok();
                    continue;
                }
            };
            let Some(Ok(event)) = event else { break };
            let header = event.header();
            let (Some(sender), Some(path)) = (header.sender(), header.path()) else { continue };
            if is_gained(&event) {
                announced.lock().add(sender.to_string(), path.as_str().into());
            } else {
                announced.lock().note_loss(sender);
            }
        }
    });
    subscribe(bus, "object:state-changed:focused").await
}

impl Accessibles {
    pub(crate) fn focus_mark(&self) -> FocusMark {
        FocusMark(self.announced.lock().count)
    }

    /// Whether its application has announced no other focus since.
    pub(crate) fn is_last_announced(&self, Focus { object, .. }: &Focus) -> bool {
        self.announced.lock().latest.get(&object.app.peer.name).is_some_and(|holder| holder.path == object.path)
    }

    /// GTK 3 announces a new focus at once, but adds it to the control's `states` only when it is next idle.
    pub(super) async fn has_focus(&self, call: &Call, object: &Object, states: States) -> Result<bool> {
        if states.has(State::Focused) {
            return Ok(true);
        }
        // Others don't always announce a loss, so their last announcement proves nothing.
        if !states.has(State::Focusable) || object.app.is_libreoffice() || object.toolkit(call).await? != GTK3 {
            return Ok(false);
        }
        let Some(on_bus) = self.through_the_bus(&object.app.peer) else { return Ok(false) };
        self.await_announcements(call, &[on_bus]).await?;
        Ok(self.announced.lock().is_holder(&object.app.peer.name, &object.path))
    }

    /// Marks the control that has the focus, if no states said so while the tree was read.
    pub(super) async fn mark_focus(&self, call: &Call, tree: &mut Tree<Native>) -> Result<()> {
        if tree.nodes.iter().any(|(node, _)| node.states.contains(&model::State::Focused)) {
            return Ok(());
        }
        let is_holder = |object: &Object| self.announced.lock().is_holder(&object.app.peer.name, &object.path);
        if let Some((node, Native { object, .. })) = tree.nodes.iter_mut().find(|(_, native)| is_holder(&native.object))
            && self.has_focus(call, object, object.states(call).await?.unwrap_or_default()).await?
        {
            node.states.insert(0, model::State::Focused);
        }
        Ok(())
    }

    /// The control that has the focus in `window`.
    pub(crate) async fn focused(&self, call: &Call, window: &Window) -> Result<Option<Focus>> {
        self.focused_in(call, window, &self.peers_of(call, window).await?).await
    }

    /// The same, once all that its application has announced so far has arrived.
    pub(crate) async fn focused_by_now(&self, call: &Call, window: &Window) -> Result<Option<Focus>> {
        let peers = self.peers_of(call, window).await?;
        self.await_announcements(call, &peers).await?;
        self.focused_in(call, window, &peers).await
    }

    /// Each control that has taken the focus since `mark`, and last the one that has it. `None` if any is unknown.
    pub(crate) async fn focused_since(
        &self,
        call: &Call,
        window: &Window,
        mark: FocusMark,
    ) -> Result<Option<Vec<Focus>>> {
        let peers = self.peers_of(call, window).await?;
        self.await_announcements(call, &peers).await?;
        let Some(mut announced) = self.announced.lock().since(mark) else { return Ok(None) };
        announced.sort_unstable();
        announced.dedup();
        let mut holders = Vec::new();
        for (sender, path) in announced {
            let Some(on_bus) = peers.iter().find(|peer| peer.name == sender) else { return Ok(None) };
            let Some(object) = self.object_at(call, window, on_bus, path).await? else { return Ok(None) };
            let states = object.states(call).await?.unwrap_or_default();
            holders.push(Focus::of(call, object, states).await?);
        }
        let now = self.focused_in(call, window, &peers).await?;
        Ok(now.map(|now| holders.into_iter().chain([now]).collect()))
    }

    pub(super) async fn peers_of(&self, call: &Call, window: &Window) -> Result<Vec<Peer>> {
        let all = self.applications(call).await?.into_iter();
        Ok(all.filter(|(pid, _)| Some(*pid) == window.pid).map(|(_, on_bus)| on_bus).collect())
    }

    /// An answer through the bus can't overtake the announcements that were made before it.
    async fn await_announcements(&self, call: &Call, peers: &[Peer]) -> Result<()> {
        let flush = async {
            for on_bus in peers {
                on_bus.round_trip().await;
            }
            let flushes = self.announced.lock().flushes.clone();
            let (done, flushed) = oneshot::channel();
            flushes?.send(done).await.ok()?;
            flushed.await.ok()
        };
        call.bound("the application", flush).await.map(drop)
    }

    pub(super) async fn object_at(
        &self,
        call: &Call,
        window: &Window,
        on_bus: &Peer,
        path: Arc<str>,
    ) -> Result<Option<Object>> {
        let peer = call.bound("the application", self.closest(on_bus.clone())).await?;
        Ok(peer.map(|peer| Object::new(App::new(peer, window.app.clone(), ""), path)))
    }

    async fn focused_in(&self, call: &Call, window: &Window, peers: &[Peer]) -> Result<Option<Focus>> {
        for on_bus in peers {
            let latest = self.announced.lock().latest.get(&on_bus.name).map(|holder| holder.path.clone());
            let Some(path) = latest else { continue };
            let Some(object) = self.object_at(call, window, on_bus, path).await? else { continue };
            if let Some(states) = object.states(call).await?
                && self.has_focus(call, &object, states).await?
            {
                return Ok(Some(Focus::of(call, object, states).await?).filter(|focus| !focus.role.is_empty()));
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::a11y::bus::ROOT;

    #[test]
    fn a_control_holds_the_focus_until_its_application_announces_a_loss_or_another() {
        let mut announced = Announcements::default();
        announced.add(":1.1".into(), "/field".into());
        announced.note_loss(":1.2");
        assert!(announced.is_holder(":1.1", "/field") && !announced.is_holder(":1.2", "/field"));

        announced.note_loss(":1.1");
        assert!(!announced.is_holder(":1.1", "/field"));
        announced.add(":1.1".into(), "/other".into());
        assert!(announced.is_holder(":1.1", "/other") && !announced.is_holder(":1.1", "/field"));
    }

    #[test]
    fn an_unlisted_application_is_remembered_only_while_its_announcement_is_recent() {
        let mut announced = Announcements::default();
        announced.add(":1.1".into(), "/field".into());
        announced.forget_departed(&[]);
        assert!(announced.latest.contains_key(":1.1"));

        (0..MAX_RECENT_EVENTS).for_each(|_| announced.add(":1.2".into(), "/other".into()));
        announced.forget_departed(&[(":1.1".into(), ROOT.try_into().unwrap())]);
        assert!(announced.latest.contains_key(":1.1"));
        announced.forget_departed(&[]);
        assert!(!announced.latest.contains_key(":1.1"));
    }
}

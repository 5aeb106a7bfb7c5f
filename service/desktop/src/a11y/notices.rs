//! Messages that appear inside a window. Applications announce what shows or is renamed, so no tree has to be compared.

use std::collections::VecDeque;
use std::sync::Arc;

use atspi::{Role, State};
use futures::StreamExt;
use futures::future::try_join_all;
use model::{Call, Notice, Result, Window};
use parking_lot::Mutex;
use tokio::time::Instant;
use zbus::Connection;

use super::bus::{object_events, subscribe};
use super::object::Object;
use crate::Accessibles;

const MAX_RECENT_EVENTS: usize = 256;
/// More changed objects, or more new text, than this are a new view, which is for a read.
const MAX_OBJECTS: usize = 24;
const MAX_TEXT_CHARS: usize = 160;
const MAX_ANCESTORS: usize = 6;

/// When, by which application, and about which of its objects.
pub(crate) type Changed = Arc<Mutex<VecDeque<(Instant, String, Arc<str>)>>>;

pub(crate) async fn listen(bus: &Connection, changed: Changed) -> zbus::Result<()> {
    let showing = object_events(bus, "StateChanged", "showing").await?;
    let renamed = object_events(bus, "PropertyChange", "accessible-name").await?;
    tokio::spawn(async move {
        let mut events = futures::stream::select(showing, renamed);
        while let Some(Ok(event)) = events.next().await {
            let header = event.header();
            let (Some(sender), Some(path)) = (header.sender(), header.path()) else { continue };
            let mut changed = changed.lock();
            if changed.len() == MAX_RECENT_EVENTS {
                changed.pop_front();
            }
            changed.push_back((Instant::now(), sender.to_string(), path.as_str().into()));
        }
    });
    subscribe(bus, "object:state-changed:showing").await?;
    subscribe(bus, "object:property-change:accessible-name").await
}

/// `None` unless it is a label that shows, and that is no part of a control or of a status bar's counters.
async fn notice_of(call: &Call, label: Object) -> Result<Option<Notice>> {
    let is_label = label.role(call).await?.is(&[Role::Label, Role::Static]);
    if !is_label || !label.states(call).await?.is_some_and(|states| states.has(State::Showing)) {
        return Ok(None);
    }
    let text = label.name(call).await?;
    let mut above = label;
    for _ in 0..MAX_ANCESTORS {
        let Some(parent) = above.parent(call).await? else { break };
        let kind = parent.role(call).await?;
        if kind.is(&[Role::Alert, Role::InfoBar, Role::Notification]) {
            return Ok(Some(Notice::Alert(text)));
        }
        let role = kind.aria(Default::default(), "window");
        if role == "status" || role == "tooltip" || (model::role::is_control(role) && role != "tab") {
            return Ok(None);
        }
        above = parent;
    }
    Ok((!text.trim().is_empty()).then_some(Notice::Text(text)))
}

impl Accessibles {
    pub(crate) async fn notices_since(&self, call: &Call, window: &Window, moment: Instant) -> Result<Vec<Notice>> {
        let mut changed: Vec<(String, Arc<str>)> = Vec::new();
        for (_, sender, path) in self.changed.lock().iter().filter(|(time, ..)| *time > moment) {
            if !changed.iter().any(|(other, its_path)| (other, its_path) == (sender, path)) {
                changed.push((sender.clone(), path.clone()));
            }
        }
        if changed.is_empty() || changed.len() > MAX_OBJECTS {
            return Ok(Vec::new());
        }
        let peers = self.peers_of(call, window).await?;
        let each = changed.into_iter().map(async |(sender, path)| {
            let Some(on_bus) = peers.iter().find(|peer| peer.name == sender) else { return Ok(None) };
            let Some(object) = self.object_at(call, window, on_bus, path).await? else { return Ok(None) };
            notice_of(call, object).await
        });
        let mut notices: Vec<_> = try_join_all(each).await?.into_iter().flatten().collect();
        let length = |notice: &Notice| if let Notice::Text(text) = notice { text.chars().count() } else { 0 };
        if notices.iter().map(length).sum::<usize>() > MAX_TEXT_CHARS {
            notices.retain(|notice| matches!(notice, Notice::Alert(_)));
        }
        Ok(notices)
    }
}

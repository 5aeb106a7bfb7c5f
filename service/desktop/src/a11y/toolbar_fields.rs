//! The fields in LibreOffice's toolbars, such as the Name Box. In version 25.2 each is an empty panel in the tree, and no
//! link leads down to the GTK widgets that lie on it. Those do announce that they show, so they are found by their place.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use atspi::Role;
use futures::StreamExt;
use futures::future::try_join_all;
use model::{Call, Error, Result};
use parking_lot::Mutex;
use zbus::Connection;

use super::bus::{Reference, is_gained, object_events};
use super::object::Object;

/// For each application. Later ones are dropped, since toolbars are among the first things to show.
const MAX_SHOWN: usize = 4096;
/// Up to here none is forgotten, since an application may announce its window before the registry lists it.
const MAX_APPLICATIONS: usize = 32;
/// From an item of a toolbar up to the root pane.
const MAX_ANCESTORS: usize = 16;

#[derive(Default)]
pub(crate) struct ToolbarFields {
    /// By the bus's id and the application's name on it.
    applications: Mutex<HashMap<(String, String), Widgets>>,
    /// A read asks for all its fields at once, and only one of them has to sort.
    sorting: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Widgets {
    /// What has announced that it shows, and has not been looked at.
    shown: HashSet<Arc<str>>,
    /// The path of each box of GTK widgets, with that of the root pane that it lies on.
    boxes: HashMap<Arc<str>, Arc<str>>,
}

impl ToolbarFields {
    /// `notices::listen` asks applications for these events.
    pub async fn listen(self: Arc<Self>, bus: &Connection) -> zbus::Result<()> {
        let mut events = object_events(bus, "StateChanged", "showing").await?;
        let bus_id = bus.server_guid().to_string();
        tokio::spawn(async move {
            while let Some(Ok(event)) = events.next().await {
                let header = event.header();
                let (Some(sender), Some(path)) = (header.sender(), header.path()) else { continue };
                let mut applications = self.applications.lock();
                let shown = &mut applications.entry((bus_id.clone(), sender.to_string())).or_default().shown;
                if is_gained(&event) && shown.len() < MAX_SHOWN {
                    shown.insert(path.as_str().into());
                }
            }
        });
        Ok(())
    }

    pub fn forget_departed(&self, bus_id: &str, listed: &[Reference]) {
        let mut applications = self.applications.lock();
        if applications.len() > MAX_APPLICATIONS {
            applications.retain(|(bus, name), _| bus == bus_id && listed.iter().any(|(other, _)| other == name));
        }
    }

    /// The box of GTK widgets that covers `panel`, which is in a toolbar.
    pub async fn on(&self, call: &Call, panel: &Object) -> Result<Option<Object>> {
        let Some(root) = root_pane_above(call, panel).await? else { return Ok(None) };
        let Some(around) = root.parent(call).await? else { return Ok(None) };
        // The root pane's contents may be misplaced as it is, and GTK's widgets are not: see `aligned_with`.
        let (Some(place), Some(said), Some(real)) =
            futures::try_join!(panel.bounds(call), root.bounds(call), around.bounds(call))?
        else {
            return Ok(None);
        };
        let place = place.moved(real.x - said.x, real.y - said.y);

        self.sort_shown(call, panel).await?;
        let mut boxes = self.with_widgets_of(panel, |widgets| widgets.boxes.clone());
        boxes.retain(|_, its_root| *its_root == root.path);
        let each = boxes.into_keys().map(async |path| {
            let candidate = Object::new(panel.app.clone(), path);
            if candidate.states(call).await?.is_none() {
                self.with_widgets_of(panel, |widgets| widgets.boxes.remove(&candidate.path));
            }
            Ok::<_, Error>((candidate.bounds(call).await? == Some(place)).then_some(candidate))
        });
        Ok(try_join_all(each).await?.into_iter().flatten().next())
    }

    /// Keeps the boxes, of all that the application of `object` has shown since the last time.
    async fn sort_shown(&self, call: &Call, object: &Object) -> Result<()> {
        let _turn = call.bound("the application's tree", self.sorting.lock()).await?;
        let shown = self.with_widgets_of(object, |widgets| widgets.shown.clone());
        let each = shown.iter().map(|path| box_and_root_pane(call, Object::new(object.app.clone(), path.clone())));
        let found = try_join_all(each).await?;
        self.with_widgets_of(object, |widgets| {
            widgets.shown.retain(|path| !shown.contains(path));
            widgets.boxes.extend(found.into_iter().flatten());
        });
        Ok(())
    }

    fn with_widgets_of<T>(&self, object: &Object, work: impl FnOnce(&mut Widgets) -> T) -> T {
        let peer = &object.app.peer;
        work(self.applications.lock().entry((peer.bus_id.clone(), peer.name.clone())).or_default())
    }
}

async fn root_pane_above(call: &Call, object: &Object) -> Result<Option<Object>> {
    let mut above = object.clone();
    for _ in 0..MAX_ANCESTORS {
        let Some(parent) = above.parent(call).await? else { break };
        if parent.role(call).await?.is(&[Role::RootPane]) {
            return Ok(Some(parent));
        }
        above = parent;
    }
    Ok(None)
}

/// Their paths, if `widget` is the outermost one in a box.
async fn box_and_root_pane(call: &Call, widget: Object) -> Result<Option<(Arc<str>, Arc<str>)>> {
    if !widget.role(call).await?.is(&[Role::Filler, Role::Panel]) {
        return Ok(None);
    }
    let mut above = widget;
    let mut paths = Vec::new();
    for role in [Role::Panel, Role::Viewport, Role::ScrollPane, Role::RootPane] {
        match above.parent(call).await? {
            Some(parent) if parent.role(call).await?.is(&[role]) => above = parent,
            _ => return Ok(None),
        }
        paths.push(above.path.clone());
    }
    Ok(Some((paths.swap_remove(0), above.path)))
}

//! What happens on the screen, as a thread reads it from X events.

use std::collections::VecDeque;

use model::{Error, Rect};
use tokio::sync::watch;
use tokio::time::Instant;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::damage::{ConnectionExt as _, ReportLevel};
use x11rb::protocol::xproto::{
    self, ChangeWindowAttributesAux, ConnectionExt as _, CreateWindowAux, EventMask, WindowClass,
};

use crate::connection::{X, XResult};

const MAX_DAMAGE_AREAS: usize = 512;
const MAX_PONGS: usize = 32;

pub(crate) struct Activity {
    damage: VecDeque<(Instant, Rect)>,
    /// When a window last appeared, went, moved or took the focus.
    pub windows_changed: Instant,
    /// How often a window has been made the active one.
    pub activations: u64,
    /// The marks of the latest pings that applications answered, the window manager's among them.
    pub pongs: VecDeque<u32>,
    /// How many requests the window manager has answered.
    pub manager_replies: u64,
}

impl Activity {
    /// When anything was last drawn or rearranged.
    pub fn last_change(&self) -> Instant {
        self.damage.back().map_or(self.windows_changed, |(when, _)| self.windows_changed.max(*when))
    }

    /// When something was last drawn in one of `areas`.
    pub fn last_drawn_in(&self, areas: &[Rect]) -> Option<Instant> {
        let drawn = self.damage.iter().rev().find(|(_, drawn)| areas.iter().any(|area| area.overlaps(*drawn)));
        // What a full list has dropped might have been there.
        drawn.or(self.damage.front().filter(|_| self.damage.len() == MAX_DAMAGE_AREAS)).map(|(when, _)| *when)
    }
}

/// Starts the thread, which ends with the connection. Also returns an unmapped window to ask the window manager about.
pub(crate) fn observe(x: X) -> XResult<(watch::Receiver<Activity>, xproto::Window)> {
    let conn = &x.conn;
    conn.damage_query_version(1, 1)?.reply()?;
    conn.damage_create(conn.generate_id()?, x.root, ReportLevel::RAW_RECTANGLES)?;
    // GTK answers a ping to those who listen to the root's children, and Qt to those who listen to the root.
    let events = EventMask::STRUCTURE_NOTIFY | EventMask::SUBSTRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE;
    conn.change_window_attributes(x.root, &ChangeWindowAttributesAux::new().event_mask(events))?;
    let probe = conn.generate_id()?;
    let watched = CreateWindowAux::new().event_mask(EventMask::PROPERTY_CHANGE);
    x.confirm(conn.create_window(0, probe, x.root, 0, 0, 1, 1, 0, WindowClass::INPUT_OUTPUT, 0, &watched)?)?;

    let fresh = Activity {
        damage: VecDeque::new(),
        windows_changed: Instant::now(),
        activations: 0,
        pongs: VecDeque::new(),
        manager_replies: 0,
    };
    let (sender, activity) = watch::channel(fresh);
    let read_events = move || {
        while let (Ok(event), false) = (x.conn.wait_for_event(), sender.is_closed()) {
            sender.send_modify(|activity| {
                let queued = std::iter::from_fn(|| x.conn.poll_for_event().ok().flatten()).take(MAX_DAMAGE_AREAS);
                [event].into_iter().chain(queued).for_each(|event| record(activity, &x, probe, event));
            });
        }
    };
    std::thread::Builder::new().name("x-events".into()).spawn(read_events).map_err(Error::internal)?;
    Ok((activity, probe))
}

fn record(activity: &mut Activity, x: &X, probe: xproto::Window, event: Event) {
    match event {
        Event::DamageNotify(damage) => {
            if activity.damage.len() == MAX_DAMAGE_AREAS {
                activity.damage.pop_front();
            }
            activity.damage.push_back((Instant::now(), rect(damage.area)));
        }
        Event::ClientMessage(message) if message.type_ == x.atoms.WM_PROTOCOLS => {
            let [protocol, mark, ..] = message.data.as_data32();
            if protocol == x.atoms._NET_WM_PING {
                activity.pongs.truncate(MAX_PONGS);
                activity.pongs.push_front(mark);
            }
        }
        Event::PropertyNotify(change) if change.window == probe => activity.manager_replies += 1,
        Event::PropertyNotify(change) if change.atom == x.atoms._NET_ACTIVE_WINDOW => {
            activity.activations += 1;
            activity.windows_changed = Instant::now();
        }
        Event::PropertyNotify(change) if change.atom != x.atoms._NET_CLIENT_LIST_STACKING => {}
        Event::PropertyNotify(_) | Event::MapNotify(_) | Event::UnmapNotify(_) | Event::ConfigureNotify(_) => {
            activity.windows_changed = Instant::now();
        }
        _ => {}
    }
}

pub(crate) fn rect(area: xproto::Rectangle) -> Rect {
    Rect::new(area.x.into(), area.y.into(), area.width.into(), area.height.into())
}

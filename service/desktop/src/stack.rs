//! Reading the stack from the server, and from the window manager's EWMH properties.

use model::text::shorten;
use model::{ManagedWindow, Monitor, Point, Rect, Size, Stack, Window, WindowKind};
use x11rb::connection::Connection;
use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xproto::{self, AtomEnum, ConnectionExt as _, GrabMode, GrabStatus, MapState, WindowClass};

use crate::connection::{Property, X, XResult};
use crate::monitors;

const MAX_TITLE_CHARS: usize = 1000;
/// A flag of WM_HINTS.
const HAS_A_GROUP: u32 = 1 << 6;
/// Two flags of WM_NORMAL_HINTS.
const HAS_SIZE_LIMITS: u32 = 0b11 << 4;

pub(crate) fn read(x: &X) -> XResult<Stack> {
    let stacked = x.property(x.root, x.atoms._NET_CLIENT_LIST_STACKING)?;
    let listed = x.property(x.root, x.atoms._NET_CLIENT_LIST)?;
    let active = x.property(x.root, x.atoms._NET_ACTIVE_WINDOW)?;
    let manager = x.property(x.root, x.atoms._NET_SUPPORTING_WM_CHECK)?;
    let size = x.size()?;
    let monitors = monitors::read(x, size)?;
    let active = active.word();
    // A dead manager's properties stay on the root, but its own window is gone.
    let manager = manager.word().map(|window| x.property(window, x.atoms._NET_SUPPORTING_WM_CHECK)).transpose()?;
    // xfwm4 writes the stacking list only once it has had to restack.
    let mut clients = stacked.words();
    let mut listed = listed.words();
    listed.retain(|xid| !clients.contains(xid));
    clients.append(&mut listed);
    let asked: Vec<_> = clients.into_iter().rev().map(|xid| ask(x, xid, active, &monitors)).collect::<XResult<_>>()?;
    let managed = asked.into_iter().filter_map(|answer| answer()).collect();
    let has_manager = manager.and_then(|check| check.word()).is_some();

    let popups = popups(x, size)?;
    let id_mask = x.conn.setup().resource_id_mask;
    let menus = popups.iter().filter(|(.., is_passive)| !is_passive);
    let menu_makers: Vec<_> = menus.map(|(area, xid, _)| (*area, xid & !id_mask)).collect();
    let grabs = if menu_makers.is_empty() { Grabs::default() } else { grabs(x)? };
    let (has_grabbing_popup, has_popup_with_pointer) = (grabs.keyboard, grabs.keyboard || grabs.pointer);
    let popups = popups.into_iter().map(|(area, ..)| area).collect();
    Ok(Stack {
        size,
        popups,
        menu_makers,
        has_grabbing_popup,
        has_popup_with_pointer,
        id_mask,
        monitors,
        has_manager,
        managed,
    })
}

#[derive(Default)]
struct Grabs {
    keyboard: bool,
    pointer: bool,
}

/// The server checks for another client's grab before it refuses a window that is not mapped, so this takes nothing.
fn grabs(x: &X) -> XResult<Grabs> {
    let window = x.conn.generate_id()?;
    x.conn.create_window(0, window, x.root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default())?;
    let (mode, now, none) = (GrabMode::ASYNC, x11rb::CURRENT_TIME, x11rb::NONE);
    let keyboard = x.conn.grab_keyboard(false, window, now, mode, mode)?;
    let pointer = x.conn.grab_pointer(false, window, xproto::EventMask::NO_EVENT, mode, mode, none, none, now)?;
    let state = x.conn.query_pointer(x.root)?;
    x.conn.destroy_window(window)?;
    // A button that is down grabs the pointer too.
    let buttons = xproto::KeyButMask::BUTTON1 | xproto::KeyButMask::BUTTON2 | xproto::KeyButMask::BUTTON3;
    Ok(Grabs {
        keyboard: keyboard.reply()?.status == GrabStatus::ALREADY_GRABBED,
        pointer: pointer.reply()?.status == GrabStatus::ALREADY_GRABBED && !state.reply()?.mask.intersects(buttons),
    })
}

/// Whether the process `pid` made a window that is under `point`. Far cheaper than reading the stack.
pub(crate) fn has_process_at(x: &X, point: Point, pid: u32) -> XResult<bool> {
    let child_of = |parent| x.conn.translate_coordinates(x.root, parent, point.x as i16, point.y as i16);
    let mut below = child_of(x.root)?;
    while let Some(window) = below.reply().ok().map(|found| found.child).filter(|child| *child != x11rb::NONE) {
        let maker = ask_for_maker(x, window)?;
        below = child_of(window)?;
        if maker() == Some(pid) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The process that is connected to the server as the window's client.
fn ask_for_maker(x: &X, window: xproto::Window) -> XResult<impl FnOnce() -> Option<u32>> {
    let ids = x.conn.res_query_client_ids(&[ClientIdSpec { client: window, mask: ClientIdMask::LOCAL_CLIENT_PID }])?;
    Ok(move || ids.reply().ok()?.ids.first()?.value.first().copied())
}

/// Sends every question about a window, so that all windows together cost one round trip.
fn ask<'a>(
    x: &'a X,
    xid: xproto::Window,
    active: Option<u32>,
    monitors: &'a [Monitor],
) -> XResult<impl FnOnce() -> Option<ManagedWindow> + 'a> {
    let atoms = &x.atoms;
    let geometry = x.conn.get_geometry(xid)?;
    let attributes = x.conn.get_window_attributes(xid)?;
    let origin = x.conn.translate_coordinates(xid, x.root, 0, 0)?;
    let maker = ask_for_maker(x, xid)?;
    let name = x.property(xid, atoms._NET_WM_NAME)?;
    let old_name = x.property(xid, AtomEnum::WM_NAME)?;
    let class = x.property(xid, AtomEnum::WM_CLASS)?;
    let owner = x.property(xid, AtomEnum::WM_TRANSIENT_FOR)?;
    let frame = x.property(xid, atoms._NET_FRAME_EXTENTS)?;
    let shadow = x.property(xid, atoms._GTK_FRAME_EXTENTS)?;
    let states = x.property(xid, atoms._NET_WM_STATE)?;
    let types = x.property(xid, atoms._NET_WM_WINDOW_TYPE)?;
    let pid = x.property(xid, atoms._NET_WM_PID)?;
    let hints = x.property(xid, AtomEnum::WM_HINTS)?;
    let size_hints = x.property(xid, AtomEnum::WM_NORMAL_HINTS)?;
    Ok(move || {
        let geometry = geometry.reply().ok()?;
        let origin = origin.reply().ok()?;
        let client = Rect::new(origin.dst_x.into(), origin.dst_y.into(), geometry.width.into(), geometry.height.into());
        let bounds = grown(grown(client, &frame.words(), 1), &shadow.words(), -1);
        let share = |monitor: &&Monitor| monitor.bounds.intersection(bounds).map_or(0, |part| part.size().area());
        let states = states.words();
        let types = types.words();
        let class = class.text().unwrap_or_default();
        let mut class = class.split('\0').map(|name| shorten(name, MAX_TITLE_CHARS));
        let owner = owner.word().filter(|owner| ![x.root, xid].contains(owner));
        let pid = pid.word();
        // The toolkits that follow EWMH all name their process.
        let may_be_modal = pid.is_none() && (types.is_empty() || types.contains(&atoms._NET_WM_WINDOW_TYPE_DIALOG));
        let group = match hints.words()[..] {
            [flags, _, _, _, _, _, _, _, leader] if flags & HAS_A_GROUP != 0 => Some(leader),
            _ => None,
        };
        let has_fixed_size = match size_hints.words()[..] {
            [flags, _, _, _, _, min_width, min_height, max_width, max_height, ..] => {
                flags & HAS_SIZE_LIMITS == HAS_SIZE_LIMITS && (min_width, min_height) == (max_width, max_height)
            }
            _ => false,
        };
        let is_minor = has_fixed_size || states.contains(&atoms._NET_WM_STATE_SKIP_TASKBAR);
        let window = Window {
            id: xid.to_string(),
            title: shorten(&name.text().or_else(|| old_name.text()).unwrap_or_default(), MAX_TITLE_CHARS),
            instance: class.next().unwrap_or_default(),
            app: class.next().unwrap_or_default(),
            pid: pid.or_else(maker),
            bounds,
            screen: monitors.iter().rev().max_by_key(share)?.id.clone(),
            focused: active == Some(xid),
            minimized: states.contains(&atoms._NET_WM_STATE_HIDDEN),
            maximized: [atoms._NET_WM_STATE_MAXIMIZED_HORZ, atoms._NET_WM_STATE_MAXIMIZED_VERT]
                .iter()
                .all(|it| states.contains(it)),
            xid,
            client,
            is_dialog: types.contains(&atoms._NET_WM_WINDOW_TYPE_DIALOG) || owner.is_some(),
            is_modal: states.contains(&atoms._NET_WM_STATE_MODAL),
            is_splash: types.contains(&atoms._NET_WM_WINDOW_TYPE_SPLASH),
            looks_like_splash: bounds == client && is_minor,
            owner,
        };
        let kinds = [
            (atoms._NET_WM_WINDOW_TYPE_DOCK, WindowKind::Panel),
            (atoms._NET_WM_WINDOW_TYPE_DESKTOP, WindowKind::Backdrop),
        ];
        let kind =
            kinds.into_iter().find(|(atom, _)| types.contains(atom)).map_or(WindowKind::Application, |(_, kind)| kind);
        Some(ManagedWindow {
            window,
            kind,
            group,
            may_be_modal,
            viewable: attributes.reply().ok()?.map_state == MapState::VIEWABLE,
        })
    })
}

fn grown(area: Rect, extents: &[u32], sign: i32) -> Rect {
    let Ok(extents) = <[u32; 4]>::try_from(extents) else { return area };
    let [left, right, top, bottom] = extents.map(|extent| sign * i32::from(extent as u16));
    Rect::new(area.x - left, area.y - top, area.width + left + right, area.height + top + bottom)
}

/// Each with its id, and whether it lets input pass, as a tooltip and what is being dragged do.
fn popups(x: &X, screen: Size) -> XResult<Vec<(Rect, u32, bool)>> {
    let mut asked = Vec::new();
    for child in x.conn.query_tree(x.root)?.reply()?.children {
        asked.push((child, x.conn.get_window_attributes(child)?, x.conn.get_geometry(child)?));
    }
    let popups = asked.into_iter().rev().filter_map(|(child, attributes, geometry)| {
        let window = attributes.reply().ok()?;
        let at = geometry.reply().ok()?;
        let is_popup = window.override_redirect
            && window.map_state == MapState::VIEWABLE
            && window.class == WindowClass::INPUT_OUTPUT;
        let bordered = |length: u16| i32::from(length) + 2 * i32::from(at.border_width);
        let area = Rect::new(at.x.into(), at.y.into(), bordered(at.width), bordered(at.height));
        let types = || x.property(child, x.atoms._NET_WM_WINDOW_TYPE).map(Property::words).unwrap_or_default();
        let is_shown = is_popup && (at.width, at.height) != (1, 1) && area.overlaps(screen.into());
        let passive = [x.atoms._NET_WM_WINDOW_TYPE_TOOLTIP, x.atoms._NET_WM_WINDOW_TYPE_DND];
        is_shown.then(|| (area, child, types().iter().any(|kind| passive.contains(kind))))
    });
    Ok(popups.collect())
}

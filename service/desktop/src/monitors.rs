//! The monitors, from RandR.

use model::{Monitor, Rect, Size};
use x11rb::protocol::randr::ConnectionExt as _;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _};

use crate::connection::{X, XResult};

const DEFAULT_DPI: f64 = 96.0;

/// Never empty: the primary first, then left to right.
pub(crate) fn read(x: &X, screen: Size) -> XResult<Vec<Monitor>> {
    let listed = x.conn.randr_get_monitors(x.root, true)?;
    let resources = x.property(x.root, AtomEnum::RESOURCE_MANAGER)?;
    let whole = Rect::from(screen);
    let dpi = resources
        .text()
        .and_then(|text| text.lines().find_map(|line| line.strip_prefix("Xft.dpi:")?.trim().parse().ok()));
    let mut found = Vec::new();
    for monitor in listed.reply()?.monitors {
        let name = String::from_utf8_lossy(&x.conn.get_atom_name(monitor.name)?.reply()?.name).into_owned();
        let bounds = Rect::new(monitor.x.into(), monitor.y.into(), monitor.width.into(), monitor.height.into());
        found.extend(bounds.intersection(whole).map(|bounds| (monitor.primary, name, bounds)));
    }
    if found.is_empty() {
        found.push((true, "screen".into(), whole));
    }
    found.sort_by_key(|(primary, _, bounds)| (!primary, bounds.x, bounds.y));
    let scale = dpi.unwrap_or(DEFAULT_DPI) / DEFAULT_DPI;
    let describe = |(rank, (_, name, bounds)): (u32, (bool, String, Rect))| Monitor {
        id: name.clone(),
        rank,
        name,
        bounds,
        scale,
        primary: rank == 1,
        captured: false,
    };
    Ok((1..).zip(found).map(describe).collect())
}

//! Taking the pixels of a window or a page, for OCR and for checking refs.

use std::sync::Arc;

use model::{Code, Rect, Result, Stack, Window};
use scene::Sight;
use tree::refs::Source;

use super::context::ReadContext;
use super::windows::window_to_read;
use crate::pixels::{Layer, Layers};
use crate::surface::AnySurface;

/// Where a layer is, before its pixels are taken.
struct Place {
    window: Option<Window>,
    area: Rect,
    /// What lies above it.
    covers: Vec<Rect>,
    is_blocked: bool,
}

/// The menus, then the windows of `family`, as far as they are inside `shown`.
fn places(stack: &Stack, family: &[Window], shown: Rect) -> Vec<Place> {
    // X doesn't say whose a menu is, but only the application in front has one open.
    let menus = if family.iter().any(|window| window.focused) { &stack.popups[..] } else { &[] };
    let menus = menus.iter().enumerate().filter_map(|(at, area)| {
        Some(Place { window: None, area: area.intersection(shown)?, covers: menus[..at].to_vec(), is_blocked: false })
    });
    let windows = family.iter().filter_map(|window| {
        Some(Place {
            window: Some(window.clone()),
            area: window.client.intersection(window.bounds)?.intersection(shown)?,
            covers: above(stack, window).map(|other| other.bounds).chain(stack.popups.iter().copied()).collect(),
            is_blocked: stack.dialog_in_the_way(window.xid).is_some(),
        })
    });
    menus.chain(windows).collect()
}

fn above<'a>(stack: &'a Stack, window: &'a Window) -> impl Iterator<Item = &'a Window> {
    stack.all().take_while(|other| other.xid != window.xid).filter(|other| stack.is_showing(other.xid))
}

/// The request's window with its dialogs and menus, or its tab. `pinned` is as `ViewOptions::window`.
pub(super) async fn layers(read: &mut ReadContext<'_>, pinned: Option<u32>, region: Option<Rect>) -> Result<Layers> {
    let surface = read.surface().await?;
    let (mut layers, places) = match &surface {
        AnySurface::Page(tab) => {
            read.gate().check_browser().await?;
            let area = region.unwrap_or(tab.size(&read.call).await?.into());
            let layers = Layers { each: Vec::new(), source: Source::Tab(tab.id().into()), window: None, cover: None };
            (layers, vec![Place { window: None, area, covers: Vec::new(), is_blocked: false }])
        }
        AnySurface::Desktop(_) => {
            let stack = read.stack().await?;
            let window = window_to_read(read.request, &stack, pinned)?;
            let family = stack.family(&window, false);
            for member in &family {
                read.gate().check_window(&stack, member).await?;
            }
            let shown = region.unwrap_or(stack.size.into());
            if !stack.is_showing(window.xid) || !family.iter().any(|member| member.bounds.overlaps(shown)) {
                let cause = if window.minimized { "minimized" } else { "outside the screen or the region" };
                return Err(Code::NotActionable
                    .error(format!("The {window} is {cause}, so it has no pixels to read."))
                    .remedy("Bring it into view with focus_window."));
            }
            let is_cover = |other: &&Window| !family.contains(other) && other.bounds.overlaps(window.client);
            let cover = above(&stack, &window).find(is_cover).cloned();
            let layers = Layers { each: Vec::new(), source: Source::Window(window.xid), window: Some(window), cover };
            (layers, places(&stack, &family, shown))
        }
    };
    let pointer = surface.pointer(&read.call).await?;
    for Place { window, area, covers, is_blocked } in places {
        let covered: Vec<_> = covers.into_iter().filter(|cover| cover.overlaps(area)).collect();
        let blanks: Vec<_> = covered.iter().map(|cover| cover.moved(-area.x, -area.y)).collect();
        let pixels = scene::blanked(surface.pixels(&read.call, area).await?, &blanks);
        layers.each.push(Arc::new(Layer { window, area, pixels, covered, is_blocked, pointer }));
    }
    Ok(layers)
}

/// Takes the layers, and starts to read them.
pub(crate) async fn start_ocr(
    read: &mut ReadContext<'_>,
    pinned: Option<u32>,
    region: Option<Rect>,
) -> Result<(Layers, impl Future<Output = Result<Vec<Sight>>> + use<>)> {
    // An act doesn't queue behind reads, since all other acts would wait with it.
    let ocr = &read.services.ocr;
    let turn = if read.is_acting() { ocr.out_of_turn() } else { ocr.turn(&read.call).await? };
    let layers = layers(read, pinned, region).await?;
    let reading = turn.read(&read.call, layers.each.iter().map(|layer| layer.pixels.clone()).collect());
    Ok((layers, reading))
}

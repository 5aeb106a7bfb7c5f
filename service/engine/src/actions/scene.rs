//! Describing a window or a page from its pixels, with its tree laid over them.

use std::sync::Arc;
use std::time::Duration;

use model::text::{counted, quote};
use model::{Code, Error, Point, Reach, Rect, Result, Window, role};
use protocol::args::ReadScene;
use protocol::report::{NodeInfo, SceneInfo, Shape};
use tree::{Row, outline};

use super::outline::Outline;
use super::paging::{excerpt, row_limit};
use crate::pixels::merge::{Entry, merge, misplaced};
use crate::pixels::{Layer, Layers, Seen, rows_of};
use crate::read::layers::start_ocr;
use crate::read::view::{OUTLINE_VALUE_CHARS, View, ViewOptions, view};
use crate::read::{ReadContext, frames};

/// A tree that takes longer is left out.
const TREE_LIMIT: Duration = Duration::from_millis(1500);

#[derive(Clone)]
struct Listed<'a> {
    row: Row,
    /// Only if it comes from pixels.
    seen: Option<&'a Seen>,
    info: SceneInfo,
    depth: usize,
}

impl<'a> Listed<'a> {
    fn of(seen: &'a Seen, depth: usize) -> Self {
        Self { row: seen.row(), seen: Some(seen), info: seen.appearance.info(), depth }
    }

    fn bounds(&self) -> Rect {
        self.row.node.bounds
    }
}

/// The rows of the tree that are things to see in `layer`, and not what holds them.
fn tree_rows_in<'a>(view: &'a View, layer: &Layer) -> Vec<&'a Row> {
    let is_here = |(index, row): &(usize, &Row)| {
        let node = &row.node;
        let centre = node.bounds.centre();
        let is_leaf = view.rows.get(index + 1).is_none_or(|next| next.node.depth <= node.depth);
        let is_thing = role::is_control(&node.role) || (is_leaf && (!node.name.is_empty() || node.value.is_some()));
        let is_own = || match (view.element(*index).as_native(), &layer.window) {
            (Some(native), Some(window)) => native.window() == window.xid,
            (Some(_), None) => node.role.starts_with("menuitem") || node.role == "option",
            (None, _) => true,
        };
        let is_shown = layer.area.contains(centre) && !layer.covered.iter().any(|cover| cover.contains(centre));
        is_thing && node.depth > 0 && row.is_noticed() && node.bounds.size().area() > 0 && is_shown && is_own()
    };
    view.rows.iter().enumerate().filter(is_here).map(|(_, row)| row).collect()
}

/// Left to right in each row, and the rows from the top.
fn sort_for_reading(things: &mut [Listed]) {
    let middle = |thing: &Listed| thing.bounds().y + thing.bounds().height.min(40) / 2;
    things.sort_by_key(middle);
    let mut rest = things;
    while let Some(first) = rest.first().map(middle) {
        let count = rest.iter().take_while(|thing| middle(thing) <= first + 6).count();
        let (row, below) = rest.split_at_mut(count);
        row.sort_by_key(|thing| thing.bounds().x);
        rest = below;
    }
}

/// A layer's panels, each followed by what is in it, and how many rows of the tree were in the wrong place.
fn list<'a>(layer: &Arc<Layer>, seen: &'a [Seen], view: Option<&View>) -> (Vec<Listed<'a>>, usize) {
    let own = seen.iter().filter(|seen| Arc::ptr_eq(&seen.layer, layer));
    let (panels, seen): (Vec<_>, Vec<_>) = own.partition(|seen| seen.appearance.is_panel());
    let entries: Vec<Entry> = seen.iter().map(|seen| (&seen.node, seen.appearance.info())).collect();

    let all = view.map(|view| tree_rows_in(view, layer)).unwrap_or_default();
    let wrong = misplaced(&all.iter().map(|row| &row.node).collect::<Vec<_>>(), &entries);
    let tree: Vec<&Row> = all.iter().zip(wrong).filter(|(_, is_wrong)| !is_wrong).map(|(row, _)| *row).collect();
    let (infos, kept) = merge(&tree.iter().map(|row| &row.node).collect::<Vec<_>>(), &entries);
    let of_tree = tree.iter().zip(infos).map(|(row, info)| Listed { row: (*row).clone(), seen: None, info, depth: 1 });
    let of_pixels = seen.iter().zip(kept).filter(|(_, is_kept)| *is_kept).map(|(seen, _)| Listed::of(seen, 1));
    let things: Vec<Listed> = of_tree.chain(of_pixels).collect();

    let mut listed = Vec::new();
    for panel in panels {
        let is_inside = |thing: &&Listed| panel.node.bounds.contains(thing.bounds().centre());
        let mut inside: Vec<Listed> = things.iter().filter(is_inside).cloned().collect();
        sort_for_reading(&mut inside);
        if !inside.is_empty() || panel.appearance.shape == Some(Shape::Body) {
            listed.push(Listed::of(panel, 0));
            listed.append(&mut inside);
        }
    }
    (listed, all.len() - tree.len())
}

pub(super) async fn read_scene(read: &mut ReadContext<'_>, wanted: &ReadScene) -> Result<(Outline, Option<Window>)> {
    let limit = row_limit(read, wanted.limit);
    let region = match &wanted.region {
        Some(region) => Some(frames::area(read, region, wanted.frame.as_deref(), "region").await?),
        None => None,
    };
    if region.is_some_and(|region| region.is_of_page) {
        return Err(Error::invalid("region", "must be in a picture of the viewport"));
    }
    let (layers, reading) = start_ocr(read, None, region.map(|region| region.bounds)).await?;
    let view = if wanted.tree == Some(false) { None } else { tree_in_time(read, &layers).await? };
    let sights = reading.await?;
    let seen = rows_of(&layers, &sights, &[]);

    let (header, origin) = header(read, &layers).await?;
    let mut lines = vec![header];
    let mut nodes = Vec::new();
    let mut left_out = 0;
    let mut cut = 0;
    for layer in &layers.each {
        let (mut listed, wrong) = list(layer, &seen, view.as_ref());
        let room = limit - nodes.len();
        left_out += wrong;
        cut += listed.len().saturating_sub(room);
        listed.truncate(room);
        if layers.each.len() > 1 && !listed.is_empty() {
            let name = layer.window.as_ref().map_or("a menu or tip".into(), |window| format!("the {window}"));
            lines.push(format!("In {name}{}:", if layer.is_blocked { ", which a dialog blocks" } else { "" }));
        }
        for Listed { row, seen, info, depth } in listed {
            let reference = read.services.refs.number(&row, &layers.source, seen)?;
            let node = NodeInfo { scene: info, ..outline::info(&row, reference, depth) };
            let place = node.bounds.moved(-origin.x, -origin.y);
            let indent = "  ".repeat(depth);
            lines.push(format!("{indent}{} {} at {},{}", outline::line(&node), place.size(), place.x, place.y));
            nodes.push(node);
        }
    }
    let mut lines = vec![excerpt(read, &lines.join("\n"))];
    if cut > 0 {
        lines.push(format!("{} past the limit. Narrow the read with region.", counted(cut, "more row")));
    }
    let has_more_detail = sights.iter().any(|sight| sight.is_cut);
    if has_more_detail {
        read.note("There is more detail than one read takes on. Read the rest with region.");
    }
    if left_out > 0 {
        let rows = counted(left_out, "row");
        read.note(format!("The tree's places disagree with the pixels, so {rows} of it got left out."));
    }
    if let Some(cover) = &layers.cover {
        read.note(format!("The {cover} covers part of it, which is left out. focus_window uncovers it."));
    }
    Ok((Outline { lines, nodes, changes: None, is_cut: cut > 0 || has_more_detail }, layers.window.clone()))
}

/// With the corner that positions count from.
async fn header(read: &mut ReadContext<'_>, layers: &Layers) -> Result<(String, Point)> {
    if let Some(window) = &layers.window {
        let Rect { x, y, .. } = window.bounds;
        let app = quote(window.program());
        return Ok((format!("Application {app}, {window}, {}", window.bounds.size()), Point::new(x, y)));
    }
    let tab = read.tab()?;
    let title = quote(&tab.info(&read.call).await?.title);
    Ok((format!("Application \"Chromium\", page {title}, {}", tab.size(&read.call).await?), Point::default()))
}

async fn tree_in_time(read: &mut ReadContext<'_>, layers: &Layers) -> Result<Option<View>> {
    let options = ViewOptions {
        window: layers.window.as_ref().map(|window| window.xid),
        thorough: true,
        max_value_chars: OUTLINE_VALUE_CHARS,
        ..ViewOptions::reaching(Reach::InView)
    };
    // The gates of these windows were passed when their pixels were taken.
    let mut hurried = read.aside();
    hurried.call = read.call.within(TREE_LIMIT.min(read.call.remaining() / 2));
    match view(&mut hurried, &options).await {
        Ok(view) => Ok(Some(view)),
        Err(error) if error.code == Code::Aborted => Err(error),
        Err(error) => {
            read.note(format!("This is from pixels alone, since the tree did not come. {}", error.message));
            Ok(None)
        }
    }
}

//! Describing a window or a page from its pixels, with its tree laid over them.

use std::sync::Arc;
use std::time::Duration;

use model::text::{counted, quote};
use model::{Code, Error, Point, Reach, Rect, Result, role};
use protocol::args::ReadScene;
use protocol::report::{NodeInfo, SceneInfo};

use crate::handle::Handle;
use crate::sight::merge::{Entry, merge, misplaced};
use crate::sight::{Layer, Layers, rows_of};
use crate::step::{Stage, Step};
use crate::tree::{Row, outline};
use crate::view::{Look, View, is_noticed};

/// A tree that takes longer is left out.
const TREE_LIMIT: Duration = Duration::from_millis(1500);

/// A row, what the scene says about it, and its depth.
type Listed<'a> = (&'a Row, SceneInfo, usize);

/// The rows of the tree that are things to see in `layer`, and not what holds them.
fn tree_rows_in<'a>(view: &'a View, layer: &Layer) -> Vec<&'a Row> {
    let is_here = |(index, row): &(usize, &Row)| {
        let (node, centre) = (&row.node, row.node.bounds.centre());
        let is_leaf = view.rows.get(index + 1).is_none_or(|next| next.node.depth <= node.depth);
        let is_thing = role::is_control(&node.role) || (is_leaf && (!node.name.is_empty() || node.value.is_some()));
        let is_own = || match (view.handle(*index), &layer.window) {
            (Handle::Native(native), Some(window)) => native.window() == window.xid,
            (Handle::Native(_), None) => node.role.starts_with("menuitem") || node.role == "option",
            _ => true,
        };
        let is_shown = layer.area.contains(centre) && !layer.covered.iter().any(|cover| cover.contains(centre));
        is_thing && node.depth > 0 && is_noticed(row) && node.bounds.size().area() > 0 && is_shown && is_own()
    };
    view.rows.iter().enumerate().filter(is_here).map(|(_, row)| row).collect()
}

/// Left to right in each row, and the rows from the top.
fn sort_for_reading(things: &mut [Listed]) {
    things.sort_by_key(|(row, ..)| row.node.bounds.y + row.node.bounds.height.min(40) / 2);
    let mut rest = things;
    while let Some(first) = rest.first().map(|(row, ..)| row.node.bounds) {
        let middle = |area: Rect| area.y + area.height.min(40) / 2;
        let count = rest.iter().take_while(|(row, ..)| middle(row.node.bounds) <= middle(first) + 6).count();
        let (row, below) = rest.split_at_mut(count);
        row.sort_by_key(|(row, ..)| row.node.bounds.x);
        rest = below;
    }
}

/// A layer's panels, each followed by what is in it, and how many rows of the tree were in the wrong place.
fn list<'a>(layer: &Arc<Layer>, seen: &'a [Row], view: Option<&'a View>) -> (Vec<Listed<'a>>, usize) {
    let own = seen.iter().filter_map(|row| Some((row, row.seen.as_ref().filter(|it| Arc::ptr_eq(&it.layer, layer))?)));
    let (panels, seen): (Vec<_>, Vec<_>) = own.partition(|(_, seen)| seen.traits.is_panel());
    let entries: Vec<Entry> = seen.iter().map(|(row, seen)| (&row.node, seen.traits.info())).collect();
    let nodes = |rows: &[&'a Row]| rows.iter().map(|row| &row.node).collect::<Vec<_>>();

    let all = view.map(|view| tree_rows_in(view, layer)).unwrap_or_default();
    let wrong = misplaced(&nodes(&all), &entries);
    let tree: Vec<&Row> = all.iter().zip(wrong).filter(|(_, is_wrong)| !is_wrong).map(|(row, _)| *row).collect();
    let (infos, kept) = merge(&nodes(&tree), &entries);
    let new =
        seen.iter().zip(kept).filter(|(_, is_kept)| *is_kept).map(|((row, seen), _)| (*row, seen.traits.info(), 1));
    let things: Vec<Listed> = tree.iter().zip(infos).map(|(row, info)| (*row, info, 1)).chain(new).collect();

    let mut listed = Vec::new();
    for (panel, seen) in &panels {
        let is_inside = |(row, ..): &&Listed| panel.node.bounds.contains(row.node.bounds.centre());
        let mut inside: Vec<Listed> = things.iter().filter(is_inside).cloned().collect();
        sort_for_reading(&mut inside);
        if !inside.is_empty() || seen.traits.shape == Some(protocol::report::Shape::Body) {
            listed.push((*panel, seen.traits.info(), 0));
            listed.append(&mut inside);
        }
    }
    (listed, all.len() - tree.len())
}

impl Step<'_> {
    pub(crate) async fn read_scene(&mut self, read: &ReadScene) -> Result<()> {
        let limit = self.row_limit(read.limit);
        let region = match &read.region {
            Some(region) => match self.region(region, read.frame.as_deref(), "region").await? {
                (_, true) => return Err(Error::invalid("region", "must be in a picture of the viewport")),
                (area, false) => Some(area),
            },
            None => None,
        };
        let (layers, reading) = self.start_reading(None, region).await?;
        let view = if read.tree == Some(false) { None } else { self.tree_in_time(&layers).await? };
        let sights = reading.await?;
        let seen = rows_of(&layers, &sights, &[]);

        let (header, origin) = self.header(&layers).await?;
        let (mut lines, mut nodes, mut left_out, mut cut) = (vec![header], Vec::new(), 0, 0);
        for layer in &layers.each {
            let (mut listed, wrong) = list(layer, &seen, view.as_ref());
            let room = limit - nodes.len();
            (left_out, cut) = (left_out + wrong, cut + listed.len().saturating_sub(room));
            listed.truncate(room);
            if layers.each.len() > 1 && !listed.is_empty() {
                let name = layer.window.as_ref().map_or("a menu or tip".into(), |window| format!("the {window}"));
                lines.push(format!("In {name}{}:", if layer.is_blocked { ", which a dialog blocks" } else { "" }));
            }
            for (row, scene, depth) in listed {
                let reference = self.engine.refs.lock().number(row, &layers.source)?;
                let node = NodeInfo { scene, ..outline::info(row, reference, depth) };
                let place = node.bounds.moved(-origin.x, -origin.y);
                let indent = "  ".repeat(depth);
                lines.push(format!("{indent}{} {} at {},{}", outline::line(&node), place.size(), place.x, place.y));
                nodes.push(node);
            }
        }
        let text = self.page_of(&lines.join("\n"));
        self.reply.say(text);
        if cut > 0 {
            self.reply.say(format!("{} past the limit. Narrow the read with region.", counted(cut, "more row")));
        }
        let is_cut = sights.iter().any(|sight| sight.is_cut);
        if is_cut {
            self.reply.note("There is more detail than one read takes on. Read the rest with region.");
        }
        if left_out > 0 {
            let rows = counted(left_out, "row");
            self.reply.note(format!("The tree's places disagree with the pixels, so {rows} of it got left out."));
        }
        if let Some(cover) = &layers.cover {
            self.reply.note(format!("The {cover} covers part of it, which is left out. focus_window uncovers it."));
        }
        let report = &mut self.reply.report;
        *report.truncated.get_or_insert(false) |= cut > 0 || is_cut;
        (report.nodes, report.window) = (Some(nodes), layers.window.clone());
        Ok(())
    }

    /// With the corner that positions count from.
    async fn header(&mut self, layers: &Layers) -> Result<(String, Point)> {
        match (self.stage().await?, &layers.window) {
            (Stage::Desktop(_), Some(window)) => {
                let (app, bounds) = (quote(window.program()), window.bounds);
                Ok((format!("Application {app}, {window}, {}", bounds.size()), Point::new(bounds.x, bounds.y)))
            }
            (stage, _) => {
                let (title, size) =
                    (self.tab()?.info(&self.call).await?.title, stage.surface().size(&self.call).await?);
                Ok((format!("Application \"Chromium\", page {}, {size}", quote(&title)), Point::default()))
            }
        }
    }

    async fn tree_in_time(&mut self, layers: &Layers) -> Result<Option<View>> {
        let window = layers.window.as_ref().map(|window| window.xid);
        let look = Look { window, thorough: true, longest_value: 4000, ..Look::reaching(Reach::InView) };
        let hurried = self.call.within(TREE_LIMIT.min(self.call.remaining() / 2));
        let whole = std::mem::replace(&mut self.call, hurried);
        let view = self.tree_view(&look).await;
        self.call = whole;
        match view {
            Err(error) if error.code == Code::Aborted => Err(error),
            Err(error) => {
                self.reply.note(format!("This is from pixels alone, since the tree did not come. {}", error.message));
                Ok(None)
            }
            Ok(view) => Ok(Some(view)),
        }
    }
}

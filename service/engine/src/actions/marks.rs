//! The refs that are drawn on a picture.

use std::sync::Arc;

use futures::future::join_all;
use model::driver::Element;
use model::text::counted;
use model::{Call, Code, Need, Obstacle, Presence, Reach, Rect, Result, Target, role};
use picture::Label;
use protocol::report::NodeInfo;

use crate::read::view::{OUTLINE_VALUE_CHARS, View, ViewOptions, view};
use crate::read::{Output, ReadContext};
use crate::reply::Reply;

struct Marked(Vec<NodeInfo>);

impl Output for Marked {
    fn write(self, reply: &mut Reply) {
        reply.note(format!("The numbers are the refs of {}.", counted(self.0.len(), "control")));
        reply.report.nodes = Some(self.0);
    }
}

/// A label for each control in `area` of the screen or viewport, placed in its picture. The reply gets their rows.
pub(super) async fn marks(read: &mut ReadContext<'_>, area: Rect, scale: f64, reach: Reach) -> Result<Vec<Label>> {
    if read.target() == Target::Chromium {
        read.gate().check_browser().await?;
    }
    let options = ViewOptions { thorough: true, max_value_chars: OUTLINE_VALUE_CHARS, ..ViewOptions::reaching(reach) };
    let view = match view(read, &options).await {
        Err(error) if error.code == Code::NoMatch => {
            read.note(format!("Nothing is marked. {error}"));
            return Ok(Vec::new());
        }
        view => view?,
    };
    let shown = controls_in(read, &view, area, reach).await?;
    let nodes = view.numbered(read, shown, usize::MAX)?;
    let scaled = |length: i32| (f64::from(length) * scale).round() as i32;
    let label = |node: &NodeInfo| {
        let Rect { x, y, width, height } = node.bounds.intersection(area)?.moved(-area.x, -area.y);
        Some(Label { number: node.reference, around: Rect::new(scaled(x), scaled(y), scaled(width), scaled(height)) })
    };
    let labels = nodes.iter().filter_map(label).collect();
    read.attach(Marked(nodes));
    Ok(labels)
}

async fn controls_in(read: &ReadContext<'_>, view: &View, area: Rect, reach: Reach) -> Result<Vec<usize>> {
    let stack = if read.target() == Target::Desktop { Some(read.stack().await?) } else { None };
    let is_covered = |index: usize| {
        let centre = view.rows[index].node.bounds.centre();
        let window =
            view.element(index).as_native().filter(|native| !native.is_in_popup()).map(|native| native.window());
        stack.as_ref().zip(window).is_some_and(|(stack, window)| {
            stack.covering(window, Rect::new(centre.x, centre.y, 1, 1)).is_some()
                || stack.popups.iter().any(|popup| popup.contains(centre))
        })
    };
    let least = if reach == Reach::InView { Presence::InView } else { Presence::OutOfView };
    let shows = |index: &usize| {
        let node = &view.rows[*index].node;
        role::is_control(&node.role) && node.presence >= least && !node.is_behind_modal && node.bounds.overlaps(area)
    };
    let all = (0..view.rows.len()).filter(shows).filter(|index| !is_covered(*index));
    let all: Vec<_> = all.take(read.limits().max_tree_rows as usize).collect();
    let are_covered = join_all(all.iter().map(|index| is_covered_in_page(&read.call, view.element(*index)))).await;
    Ok(all.into_iter().zip(are_covered).filter(|(_, is_covered)| !is_covered).map(|(index, _)| index).collect())
}

async fn is_covered_in_page(call: &Call, element: Arc<dyn Element>) -> bool {
    let need = Need { pointer: true, enabled: false };
    element.as_page().is_some() && matches!(element.inspect(call, need).await, Ok(Err(Obstacle::Covered(_))))
}

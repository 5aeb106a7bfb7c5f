//! The controls that could take a click that is meant for another: those inside it, and those drawn over it.

use std::ops::Range;
use std::sync::Arc;

use model::text::quote;
use model::{Call, Obstacle, Point, Presence, Rect, Result, Tree};

use super::native::Native;
use super::object::Object;

const PRESSABLE: [&str; 6] = ["button", "checkbox", "radio", "switch", "link", "combobox"];
/// What is inside any other role is a part of it, such as a combo box's arrow.
const CONTAINERS: [&str; 5] = ["listitem", "option", "row", "treeitem", "group"];
const MAX_RIVALS: usize = 16;
/// Across the control, its middle first.
const FRACTIONS: [f64; 5] = [0.5, 0.15, 0.85, 0.33, 0.67];

struct Pressable {
    /// Its place in the tree. Toolkits draw later children over earlier ones.
    index: usize,
    object: Object,
    bounds: Rect,
    /// Its window, and whether it is in a pop-up of that.
    layer: (u32, bool),
    label: String,
}

/// A control's place among the others, as of the read that found it.
#[derive(Clone)]
pub(crate) struct Neighbours {
    all: Arc<[Pressable]>,
    /// The indexes of itself and what is inside it.
    span: Range<usize>,
    bounds: Rect,
}

pub(super) fn introduce(tree: &mut Tree<Native>) {
    let pressable = tree
        .nodes
        .iter()
        .enumerate()
        .filter(|(_, (node, _))| PRESSABLE.contains(&node.role.as_str()) && node.presence != Presence::Hidden);
    let all: Arc<[Pressable]> = pressable
        .map(|(index, (node, native))| Pressable {
            index,
            object: native.object.clone(),
            bounds: if node.presence == Presence::InView { node.bounds } else { Rect::default() },
            layer: native.layer(),
            label: format!("{} {}", node.role, quote(&node.name)),
        })
        .collect();
    for index in 0..tree.nodes.len() {
        let depth = tree.nodes[index].0.depth;
        let inside = tree.nodes[index + 1..].iter().take_while(|(node, _)| node.depth > depth).count();
        let (node, native) = &mut tree.nodes[index];
        let bounds = if node.presence == Presence::InView { node.bounds } else { Rect::default() };
        native.neighbours = Some(Neighbours { all: all.clone(), span: index..index + 1 + inside, bounds });
    }
}

impl Native {
    fn layer(&self) -> (u32, bool) {
        (self.around.window, self.around.floats)
    }

    /// `usual`, or another point of `shown` if some other control lies there.
    pub(super) async fn own_point(&self, call: &Call, shown: Rect, usual: Point) -> Result<Result<Point, Obstacle>> {
        let Some(Neighbours { all, span, bounds }) = &self.neighbours else { return Ok(Ok(usual)) };
        let is_rival = |other: &&Pressable| {
            if span.contains(&other.index) {
                other.index != span.start && CONTAINERS.contains(&self.role)
            } else {
                other.index > span.start && other.layer == self.layer() && other.bounds.overlaps(*bounds)
            }
        };
        let mut rivals = Vec::new();
        for other in all.iter().filter(is_rival).take(MAX_RIVALS) {
            rivals.extend(other.object.bounds(call).await?.map(|now| (now, other)));
        }
        let rival_at = |point: Point| rivals.iter().find(|(area, _)| area.contains(point)).map(|(_, other)| other);
        let along = |start: i32, length: i32, fraction: f64| start + (f64::from(length) * fraction) as i32;
        let grid = FRACTIONS.iter().flat_map(|down| {
            FRACTIONS.map(|across| Point::new(along(shown.x, shown.width, across), along(shown.y, shown.height, *down)))
        });
        if let Some(point) = [usual].into_iter().chain(grid).find(|point| rival_at(*point).is_none()) {
            return Ok(Ok(point));
        }
        // A control that fills its row stands for the row, and in a page the later one need not be on top.
        let cover = rival_at(usual).filter(|other| !span.contains(&other.index) && !self.around.is_web_page);
        Ok(cover.map_or(Ok(usual), |other| Err(Obstacle::Covered(Some(other.label.clone())))))
    }
}

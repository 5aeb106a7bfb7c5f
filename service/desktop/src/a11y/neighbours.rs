//! The controls that could take a click that is meant for another: those inside it, and those drawn over it.

use std::ops::Range;
use std::sync::Arc;

use atspi::State;
use model::text::quote;
use model::{Call, Obstacle, Point, Presence, Rect, Result, Tree};

use super::native::Native;
use super::object::Object;

const PRESSABLE: [&str; 6] = ["button", "checkbox", "radio", "switch", "link", "combobox"];
/// What is inside any other role is a part of it, such as a combo box's arrow.
const CONTAINERS: [&str; 5] = ["listitem", "option", "row", "treeitem", "group"];
const MAX_RIVALS: usize = 16;
const NEXT_DOOR: usize = 2;
/// Across the control, its middle first.
const FRACTIONS: [f64; 7] = [0.5, 0.15, 0.85, 0.33, 0.67, 0.04, 0.96];
/// GTK 4 leaves a control's padding out of its bounds. This is a button's in the default theme.
const GTK4_PADDING: (i32, i32) = (18, 5);

struct Pressable {
    /// Its place in the tree. Toolkits draw later children over earlier ones.
    index: usize,
    /// Just past what is inside it.
    end: usize,
    object: Object,
    bounds: Rect,
    /// Its window, and whether it is in a pop-up of that.
    layer: (u32, bool),
    label: String,
}

/// A control that lies over another, at an unknown place.
struct Overlay {
    label: String,
    covers_the_middle: bool,
    has_focus: bool,
}

/// A control's place among the others, as of the read that found it.
#[derive(Clone)]
pub(crate) struct Neighbours {
    all: Arc<[Pressable]>,
    /// The indexes of itself and what is inside it.
    span: Range<usize>,
    bounds: Rect,
}

fn end_of(tree: &Tree<Native>, index: usize) -> usize {
    index + 1 + tree.nodes[index + 1..].iter().take_while(|(node, _)| node.depth > tree.nodes[index].0.depth).count()
}

fn padded(area: Rect) -> Rect {
    let (across, down) = GTK4_PADDING;
    Rect::new(area.x - across, area.y - down, area.width + 2 * across, area.height + 2 * down)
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
            end: end_of(tree, index),
            object: native.object.clone(),
            bounds: node.bounds,
            layer: native.layer(),
            label: format!("{} {}", node.role, quote(&node.name)),
        })
        .collect();
    for index in 0..tree.nodes.len() {
        let span = index..end_of(tree, index);
        let (node, native) = &mut tree.nodes[index];
        native.neighbours = Some(Neighbours { all: all.clone(), span, bounds: node.bounds });
    }
}

impl Native {
    fn layer(&self) -> (u32, bool) {
        (self.around.window, self.around.floats)
    }

    /// Those that may overlap it, each with where it is now.
    async fn rivals(&self, call: &Call) -> Result<Vec<(Rect, &Pressable)>> {
        let Some(Neighbours { all, span, bounds }) = &self.neighbours else { return Ok(Vec::new()) };
        let is_rival = |other: &&Pressable| {
            if span.contains(&other.index) {
                return other.index != span.start && CONTAINERS.contains(&self.role);
            }
            // In GTK 3, what was scrolled away had no place. What overlaps it is then next to it in the tree.
            let may_overlap = if bounds.width > 0 && other.bounds.width > 0 {
                other.bounds.overlaps(*bounds)
            } else {
                other.index.abs_diff(span.start) <= NEXT_DOOR
            };
            may_overlap && other.layer == self.layer() && !(other.index..other.end).contains(&span.start)
        };
        let mut rivals = Vec::new();
        for other in all.iter().filter(is_rival).take(MAX_RIVALS) {
            let now = match other.object.bounds(call).await? {
                Some(now) if self.object.app.is_gtk4 => Some(padded(now)),
                now => now,
            };
            rivals.extend(now.map(|now| (now, other)));
        }
        Ok(rivals)
    }

    /// Once scrolled, GTK 3 takes an overlay's child to be out of view, and gives only its size. But where their parent
    /// is no larger than this control, they have to overlap.
    async fn unplaced_overlays(&self, call: &Call) -> Result<Vec<Overlay>> {
        if self.around.scroller.is_none() || self.around.is_web_page || !PRESSABLE.contains(&self.role) {
            return Ok(Vec::new());
        }
        let (Some(parent), Some(own)) = futures::try_join!(self.object.parent(call), self.object.bounds(call))? else {
            return Ok(Vec::new());
        };
        if parent.bounds(call).await? != Some(own) {
            return Ok(Vec::new());
        }
        let later = parent.children(call).await?.into_iter().skip_while(|child| child.path != self.object.path).skip(1);
        let mut overlays = Vec::new();
        for other in later.take(MAX_RIVALS) {
            let (states, size, kind, name) =
                futures::try_join!(other.states(call), other.size(call), other.role(call), other.name(call))?;
            let (Some(states), Some(size)) = (states, size) else { continue };
            let role = kind.aria(states, "");
            if states.has(State::Visible) && !states.has(State::Showing) && PRESSABLE.contains(&role) {
                overlays.push(Overlay {
                    label: format!("{role} {}", quote(&name)),
                    covers_the_middle: 2 * size.width > own.width && 2 * size.height > own.height,
                    has_focus: self.accessibles.has_focus(call, &other, states).await?,
                });
            }
        }
        Ok(overlays)
    }

    /// The control that overlaps it and has the focus.
    pub(super) async fn focused_rival(&self, call: &Call) -> Result<Option<String>> {
        let Some(own) = self.object.bounds(call).await? else { return Ok(None) };
        for (_, rival) in self.rivals(call).await?.into_iter().filter(|(area, _)| area.contains(own.centre())) {
            let is_inside = self.neighbours.as_ref().is_some_and(|own| own.span.contains(&rival.index));
            if !is_inside
                && let Some(states) = rival.object.states(call).await?
                && self.accessibles.has_focus(call, &rival.object, states).await?
            {
                return Ok(Some(rival.label.clone()));
            }
        }
        Ok(self.unplaced_overlays(call).await?.into_iter().find(|other| other.has_focus).map(|other| other.label))
    }

    /// `usual`, or another point of `shown` if some other control lies there.
    pub(super) async fn own_point(&self, call: &Call, shown: Rect, usual: Point) -> Result<Result<Point, Obstacle>> {
        let (rivals, overlays) = futures::try_join!(self.rivals(call), self.unplaced_overlays(call))?;
        if let Some(cover) = overlays.into_iter().find(|other| other.covers_the_middle) {
            return Ok(Err(Obstacle::Covered(Some(cover.label))));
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
        let is_above = |other: &&&Pressable| self.neighbours.as_ref().is_some_and(|own| other.index >= own.span.end);
        let cover = rival_at(usual).filter(is_above).filter(|_| !self.around.is_web_page);
        Ok(cover.map_or(Ok(usual), |other| Err(Obstacle::Covered(Some(other.label.clone())))))
    }
}

//! What a ref from pixels stands for: how its place looked when it was read.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use model::{Code, Node, Point, Rect, Result};
use scene::{Imprint, Likeness};
use tree::Appearance;

use super::{Layer, Layers, Seen, grown};

/// Enough for about 8,000 labels. The oldest go first.
const MAX_BYTES: usize = 16 << 20;
const BYTES_BESIDES_INK: usize = 400;
/// The pointer lights up a control from this far outside its label, and a list's row from end to end.
const HOVER_REACH: (i32, i32) = (400, 16);

pub(crate) struct Mark {
    node: Node,
    appearance: Appearance,
    patches: Vec<(Rect, Imprint)>,
    window: Option<u32>,
    /// Of the layer, as it was.
    origin: Point,
    area: Rect,
    had_focus: bool,
    was_pointed_at: bool,
}

#[derive(Default)]
pub(crate) struct Marks {
    by_ref: HashMap<u64, Arc<Mark>>,
    oldest_first: VecDeque<u64>,
    bytes: usize,
}

impl Marks {
    pub fn get(&self, reference: u64) -> Option<Arc<Mark>> {
        self.by_ref.get(&reference).cloned()
    }

    pub fn keep(&mut self, reference: u64, seen: &Seen) {
        if self.by_ref.contains_key(&reference) {
            return;
        }
        let mark = Mark::of(seen);
        self.bytes += mark.bytes();
        self.by_ref.insert(reference, mark.into());
        self.oldest_first.push_back(reference);
        while self.bytes > MAX_BYTES
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.bytes -= self.by_ref.remove(&oldest).map_or(0, |mark| mark.bytes());
        }
    }
}

fn has_focus(layer: &Layer) -> bool {
    layer.window.as_ref().is_some_and(|window| window.focused)
}

fn is_pointed_at(layer: &Layer, bounds: Rect) -> bool {
    grown(bounds, HOVER_REACH.0, HOVER_REACH.1).contains(layer.pointer)
}

impl Mark {
    fn of(Seen { node, appearance, patches, layer }: &Seen) -> Self {
        Self {
            node: node.clone(),
            appearance: appearance.clone(),
            patches: patches.iter().map(|patch| (*patch, Imprint::of(&layer.cut(*patch)))).collect(),
            window: layer.window.as_ref().map(|window| window.xid),
            origin: layer.origin(),
            area: layer.area,
            had_focus: has_focus(layer),
            was_pointed_at: is_pointed_at(layer, node.bounds),
        }
    }

    fn bytes(&self) -> usize {
        BYTES_BESIDES_INK + self.node.name.len() + self.patches.iter().map(|(_, it)| it.bytes()).sum::<usize>()
    }

    /// Its row, if its pixels are still there.
    pub fn find_in(&self, layers: &Layers) -> Result<Option<Seen>> {
        let own = layers.each.iter().filter(|layer| layer.window.as_ref().map(|window| window.xid) == self.window);
        for layer in own {
            let moved = |area: Rect| area.moved(layer.origin().x - self.origin.x, layer.origin().y - self.origin.y);
            let patches: Vec<Rect> = self.patches.iter().map(|(patch, _)| moved(*patch)).collect();
            let bounds = moved(self.node.bounds);
            if patches.first().is_some_and(|patch| layer.is_covered(*patch)) {
                let cover = layers.cover.as_ref().map_or("a menu or dialog".into(), |window| format!("the {window}"));
                return Err(Code::NotActionable
                    .error(format!("The ref's place is covered by {cover}, so its pixels can't be checked."))
                    .remedy("Close or move what covers it, then try again.")
                    .detail("waitingFor", "covered"));
            }
            let bounds = match self.appearance.colour {
                Some(colour) => {
                    moved(self.area).intersection(layer.area).and_then(|it| panel(layer, it, bounds, colour))
                }
                None => self.is_unchanged(layer, bounds, &patches).then_some(bounds),
            };
            if let Some(bounds) = bounds {
                let node = Node { bounds, ..self.node.clone() };
                return Ok(Some(Seen { node, appearance: self.appearance.clone(), patches, layer: layer.clone() }));
            }
        }
        Ok(None)
    }

    fn is_unchanged(&self, layer: &Layer, bounds: Rect, patches: &[Rect]) -> bool {
        // Getting to a control changes its colours.
        let is_excused = self.was_pointed_at || is_pointed_at(layer, bounds) || self.had_focus != has_focus(layer);
        let least = if is_excused { Likeness::Recoloured } else { Likeness::Same };
        self.patches.iter().zip(patches).all(|((_, then), patch)| {
            layer.area.encloses(*patch) && then.compare(&Imprint::of(&layer.cut(*patch))) >= least
        })
    }
}

/// A panel's contents may change. It is the same one while `area` splits into much the same place and colour.
fn panel(layer: &Layer, area: Rect, then: Rect, colour: [u8; 3]) -> Option<Rect> {
    let alike = scene::panels(&layer.cut(area)).into_iter().filter(|panel| panel.colour == colour);
    alike.map(|panel| panel.bounds.moved(area.x, area.y)).find(|now| {
        let shared = now.intersection(then).map_or(0, |both| both.size().area());
        shared * 10 >= now.size().area().max(then.size().area()) * 7
    })
}

//! What was seen in a layer, as rows.

use std::collections::HashMap;
use std::sync::Arc;

use model::{Node, Presence, Rect};
use protocol::report::Shape;
use scene::{Form, Place, Sight, Text, reads_as, spelling};
use tree::Appearance;

use super::{Layer, Layers, Seen, grown};

/// A text's patch reaches this far to either side, so that a word or digit added to it is a change.
const TEXT_MARGIN: i32 = 7;

/// `bounds` are in the layer's own pixels.
fn row(layer: &Arc<Layer>, bounds: Rect, name: String, mut appearance: Appearance) -> Seen {
    let bounds = bounds.moved(layer.area.x, layer.area.y);
    let is_text = appearance.is_text();
    let patch = if is_text { grown(bounds, TEXT_MARGIN, 1) } else { grown(bounds, 1, 1) };
    // The rest of it may be hidden.
    appearance.is_doubtful |= is_text && layer.is_covered(patch);
    let patches = patch.intersection(layer.area).filter(|_| !appearance.is_panel()).into_iter().collect();
    let node = Node {
        key: String::new(),
        depth: 0,
        role: if is_text { "text" } else { "" }.into(),
        name,
        value: None,
        states: Vec::new(),
        bounds,
        presence: Presence::InView,
        is_behind_modal: false,
        details: Default::default(),
    };
    Seen { node, appearance, patches, layer: layer.clone() }
}

fn text_row(layer: &Arc<Layer>, text: &Text, part: Option<&str>) -> Seen {
    let part = part.map(spelling);
    row(
        layer,
        text.bounds(),
        text.string(),
        Appearance { is_doubtful: text.is_doubtful(), part, ..Appearance::default() },
    )
}

/// A layer's panels, texts and candidates. Where a text has one of `parts` in it, that gets a row too.
fn layer_rows(layer: &Arc<Layer>, sight: &Sight, parts: &[&str]) -> Vec<Seen> {
    let shaped =
        |bounds, shape, appearance| row(layer, bounds, String::new(), Appearance { shape: Some(shape), ..appearance });
    let mut rows = Vec::new();
    for panel in &sight.panels {
        let shape = match panel.place {
            Place::Toolbar => Shape::Toolbar,
            Place::Sidebar => Shape::Sidebar,
            Place::Body => Shape::Body,
            Place::Footer => Shape::Footer,
            Place::Other => Shape::Panel,
        };
        rows.push(shaped(panel.bounds, shape, Appearance { colour: Some(panel.colour), ..Appearance::default() }));
    }
    for text in &sight.texts {
        rows.push(text_row(layer, text, None));
        for part in parts.iter().filter(|part| !reads_as(&text.string(), part)) {
            rows.extend(text.occurrences(part).iter().map(|words| text_row(layer, words, Some(part))));
        }
    }
    for candidate in &sight.candidates {
        let (shape, checked) = match candidate.form {
            Form::Icon => (Shape::Icon, None),
            Form::Box => (Shape::Box, None),
            Form::Check(is_on) => (Shape::Check, Some(is_on)),
            Form::Switch(is_on) => (Shape::Switch, Some(is_on)),
        };
        if !layer
            .covered
            .iter()
            .any(|cover| cover.contains(candidate.bounds.moved(layer.area.x, layer.area.y).centre()))
        {
            rows.push(shaped(candidate.bounds, shape, Appearance { checked, ..Appearance::default() }));
        }
    }
    rows
}

/// The rows of each layer in turn.
pub(crate) fn rows_of(Layers { each: layers, source, .. }: &Layers, sights: &[Sight], parts: &[&str]) -> Vec<Seen> {
    let mut rows: Vec<Seen> = layers.iter().zip(sights).flat_map(|(it, sight)| layer_rows(it, sight, parts)).collect();
    let looks: Vec<_> = rows.iter().map(look_of).collect();
    let mut counts = HashMap::new();
    looks.iter().for_each(|look| *counts.entry(look).or_insert(0) += 1);
    let is_unique = |index: usize| counts[&looks[index]] == 1;
    let unique = (0..rows.len()).filter(|index| is_unique(*index)).map(|index| &rows[index]);
    let landmarks: Vec<Seen> =
        unique.filter(|seen| seen.appearance.is_text() && seen.appearance.part.is_none()).cloned().collect();
    for (index, seen) in rows.iter_mut().enumerate() {
        let bounds = seen.node.bounds;
        seen.appearance.is_unique = is_unique(index);
        // In a list that has scrolled, the same Delete is in the same place, for another item.
        if !seen.appearance.is_panel() && !seen.appearance.is_unique {
            let beside =
                landmarks.iter().filter(|it| Arc::ptr_eq(&it.layer, &seen.layer)).flat_map(|it| it.patches.first());
            let beside = beside.filter(|it| (bounds.y..bounds.bottom()).contains(&it.centre().y));
            let nearest = beside.min_by_key(|it| (it.x - bounds.right()).max(bounds.x - it.right()));
            seen.patches.extend(nearest);
        }
        let origin = seen.layer.origin();
        let window = seen.layer.window.as_ref().map(|window| window.xid);
        let prints: Vec<_> = seen.patches.iter().map(|patch| picture::fingerprint(&seen.layer.cut(*patch))).collect();
        seen.node.key = format!(
            "{source:?} {window:?} {} {prints:?} {:?}",
            bounds.moved(-origin.x, -origin.y),
            seen.appearance.colour
        );
    }
    rows
}

/// Equal for rows that could be taken for each other.
fn look_of(row: &Seen) -> String {
    match row.appearance.shape {
        Some(shape) => format!("{shape} {}", row.node.bounds.size()),
        None => spelling(&row.node.name),
    }
}

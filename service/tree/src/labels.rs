//! Which text is a field's label, going by its words or its place.

use std::ops::Range;

use model::text::{comparable, squeeze};
use model::{Node, Presence, Rect, State, role};

use crate::prune::Kept;
use crate::{Row, descendants};

/// How far apart, in rows, a label and its field may be. Toolkits list a grid's children in any order.
const LABEL_REACH: usize = 40;
const MAX_LABEL_BYTES: usize = 80;
const MAX_GAP_BESIDE: i32 = 320;
const MAX_GAP_ABOVE: i32 = 16;
const MAX_GAP_AFTER: i32 = 32;

/// GTK 3 gives no place for what is scrolled away.
pub(super) fn has_place(area: Rect) -> bool {
    area != Rect::default()
}

/// How far `label` is from `field`, if it is where a label would be.
fn label_distance(label: Rect, field: &Node) -> Option<i32> {
    let at = Some(field.bounds).filter(|at| has_place(*at) && has_place(label))?;
    let is_level = (at.y..at.bottom().min(at.y.saturating_add(48))).contains(&label.centre().y);
    // A label that is stretched to a tall field's height has its words at the top.
    let is_level = is_level || (label.y.abs_diff(at.y) <= 2 && label.bottom().abs_diff(at.bottom()) <= 2);
    let before = at.x - label.right();
    let after = label.x - at.right();
    let above = at.y - label.bottom();
    match () {
        () if is_level && role::is_toggle(&field.role) && (0..=MAX_GAP_ABOVE).contains(&after) => Some(0),
        () if is_level && (-2..=MAX_GAP_BESIDE).contains(&before) => Some(before.max(1)),
        () if (-2..=MAX_GAP_ABOVE).contains(&above) && (label.x - at.x).abs() <= 24 => Some(MAX_GAP_BESIDE + above),
        () => None,
    }
}

/// The gap between `field` and a text that is right under it, or right after it on its line.
fn caption_distance(text: Rect, field: &Node, is_under: bool) -> Option<i32> {
    let at = Some(field.bounds).filter(|at| has_place(*at) && has_place(text))?;
    let (gap, is_aligned) = if is_under {
        (text.y - at.bottom(), (text.x - at.x).abs() <= 24)
    } else {
        (text.x - at.right(), (at.y..at.bottom()).contains(&text.centre().y))
    };
    let widest = if is_under { MAX_GAP_ABOVE } else { MAX_GAP_AFTER };
    Some(gap).filter(|gap| is_aligned && (-2..=widest).contains(gap))
}

pub(super) fn is_unnamed_field(node: &Node) -> bool {
    role::is_field(&node.role)
        && (node.name.is_empty() || goes_by_its_tooltip(node))
        && node.presence != Presence::Hidden
}

/// A driver gives a field's tooltip as both its name and its hint. It stays the name only if there is no label.
fn goes_by_its_tooltip(field: &Node) -> bool {
    field.details.hint.as_deref().is_some_and(|hint| squeeze(hint) == field.name)
}

/// A short text that is no sentence.
fn is_like_a_label(text: &Node) -> bool {
    let is_sentence = text.name.ends_with('.') && text.name.split(' ').count() > 3;
    text.role == "text" && text.name.len() <= MAX_LABEL_BYTES && !is_sentence
}

fn guess_name(field: &mut Node, name: &str) {
    field.name = name.into();
    field.details.hint = None;
    field.states.push(State::Guessed);
}

/// For a box that has only a field and then a text. Without the box, the text would seem to be the next field's.
pub(super) fn name_by_caption(field: &mut Node, text: &Node) {
    let is_caption = !has_place(field.bounds)
        || [true, false].iter().any(|is_under| caption_distance(text.bounds, field, *is_under).is_some());
    // One that is shorter is a unit or a mark.
    if is_unnamed_field(field) && is_like_a_label(text) && is_caption && text.name.chars().count() > 3 {
        guess_name(field, &text.name);
    }
}

/// Where places are missing, a box's only field goes by the text that opens the box. Unlike a grid, a box lists its
/// own children in the order in which it shows them.
pub(super) fn name_by_order(container: &Node, children: &mut [Kept]) {
    let [Kept { row: Row { node: text, .. }, .. }, Kept { row: Row { node: field, .. }, .. }, rest @ ..] = children
    else {
        return;
    };
    let are_its_own = [text.depth, field.depth] == [container.depth + 1; 2];
    let is_unplaced = !has_place(text.bounds) || !has_place(field.bounds);
    let is_only_field = !rest.iter().any(|other| role::is_field(&other.row.node.role));
    let is_label = is_like_a_label(text) && text.presence != Presence::Hidden;
    if are_its_own && is_unplaced && is_only_field && is_label && is_unnamed_field(field) {
        guess_name(field, &text.name);
    }
}

/// Whether the text at `label`, which comes before the field at `index`, may as well be the caption of the field before.
fn may_be_a_caption(rows: &[Row], near: Range<usize>, label: usize, index: usize) -> bool {
    let text = rows[label].node.bounds;
    let field = &rows[index].node;
    let is_under = text.bottom() <= field.bounds.y + 2;
    if !is_under && rows[label].node.name.ends_with(':') {
        return false;
    }
    let own_gap = if is_under { field.bounds.y - text.bottom() } else { field.bounds.x - text.right() };
    let nodes = || near.clone().map(|at| &rows[at].node);
    let is_caption_of =
        |text: Rect, field: &Node| caption_distance(text, field, is_under).is_some_and(|gap| gap <= own_gap + 2);
    if nodes().any(|other| is_unnamed_field(other) && other.key != field.key && is_caption_of(text, other)) {
        return true;
    }
    if !is_under && may_be_a_unit(nodes(), text, field) {
        return true;
    }
    // A title over a run of fields with captions looks like a label, but that run ends in a text that has no field.
    let caption = |field: &Node| nodes().find(|text| is_like_a_label(text) && is_caption_of(text.bounds, field));
    let labelled =
        |text: &Node| nodes().find(|other| is_unnamed_field(other) && label_distance(text.bounds, other).is_some());
    let run: Vec<_> = std::iter::successors(Some(field), |field| labelled(caption(field)?)).take(LABEL_REACH).collect();
    run.len() > 1 && run.last().is_some_and(|last| caption(last).is_some())
}

/// Whether `text` follows the field before it just as the line's last text follows `field`, like a unit.
fn may_be_a_unit<'a>(nodes: impl Iterator<Item = &'a Node> + Clone, text: Rect, field: &Node) -> bool {
    let fields = nodes.clone().filter(|other| role::is_field(&other.role));
    let Some(gap) = fields.clone().find_map(|other| caption_distance(text, other, false)) else { return false };
    let follows_alike =
        |last: &Node| caption_distance(last.bounds, field, false).is_some_and(|own| own.abs_diff(gap) <= 2);
    let has_a_field = |last: &Node| fields.clone().any(|other| label_distance(last.bounds, other).is_some());
    nodes.filter(|last| is_like_a_label(last)).any(|last| follows_alike(last) && !has_a_field(last))
}

/// Names each unnamed field by its label, and drops the texts that only repeat a field's or a group's name.
pub(super) fn merge_labels(mut rows: Vec<Row>) -> Vec<Row> {
    let mut is_merged = vec![false; rows.len()];
    // From the top, so that a field's own label is settled before it could claim the next one's as a caption.
    let mut indexes: Vec<usize> = (0..rows.len()).collect();
    indexes.sort_by_key(|index| (rows[*index].node.bounds.y, rows[*index].node.bounds.x));
    for index in indexes {
        let node = &rows[index].node;
        let is_titled = ["group", "region", "tabpanel", "table", "list"].contains(&node.role.as_str());
        // A file input is a button with a label.
        let is_titled = is_titled || (node.role == "button" && index > 0 && rows[index - 1].node.name == node.name);
        if !(role::is_field(&node.role) || (is_titled && !node.name.is_empty())) {
            continue;
        }
        let near = index.saturating_sub(LABEL_REACH)..rows.len().min(index + LABEL_REACH);
        let name = if goes_by_its_tooltip(node) { String::new() } else { comparable(&node.name) };
        let is_label = |at: &usize| {
            let text = &rows[*at].node;
            let repeats_a_name = !name.is_empty() && text.role == "text" && text.name.len() <= MAX_LABEL_BYTES;
            (repeats_a_name || is_like_a_label(text))
                && !is_merged[*at]
                && descendants(&rows, *at).is_empty()
                && (text.presence == Presence::Hidden) == (node.presence == Presence::Hidden)
        };
        let labels = near.clone().filter(is_label);
        let label = match node.presence {
            _ if !name.is_empty() => {
                labels.filter(|at| comparable(&rows[*at].node.name) == name).min_by_key(|at| at.abs_diff(index))
            }
            Presence::Hidden => None,
            _ => {
                // A text with another control between it and the field is that control's.
                let is_nearest = |at: usize, distance: i32| {
                    let mut rivals =
                        near.clone().filter(|rival| *rival != index && role::is_control(&rows[*rival].node.role));
                    rivals.all(|rival| {
                        label_distance(rows[at].node.bounds, &rows[rival].node).is_none_or(|theirs| theirs >= distance)
                    })
                };
                let placed = labels.filter_map(|at| Some((label_distance(rows[at].node.bounds, node)?, at)));
                let is_its_own = |(distance, at): &(i32, usize)| {
                    is_nearest(*at, *distance) && (*distance == 0 || !may_be_a_caption(&rows, near.clone(), *at, index))
                };
                placed.min().filter(is_its_own).map(|(_, at)| at)
            }
        };
        if let Some(at) = label {
            is_merged[at] = true;
            let text = rows[at].node.name.clone();
            if comparable(&text) != comparable(&rows[index].node.name) {
                guess_name(&mut rows[index].node, &text);
            }
        }
        if goes_by_its_tooltip(&rows[index].node) {
            rows[index].node.details.hint = None;
        }
    }
    rows.into_iter().zip(is_merged).filter(|(_, is_merged)| !is_merged).map(|(row, _)| row).collect()
}

//! Which text is a field's label, going by its words or its place.

use model::text::comparable;
use model::{Node, Presence, Rect, role};

use crate::{Row, descendants};

/// How far apart, in rows, a label and its field may be. Toolkits list a grid's children in any order.
const LABEL_REACH: usize = 40;
const MAX_LABEL_BYTES: usize = 80;
const MAX_GAP_BESIDE: i32 = 320;
const MAX_GAP_ABOVE: i32 = 16;

/// How far `label` is from `field`, if it is where a label would be.
fn label_distance(label: Rect, field: &Node) -> Option<i32> {
    let at = field.bounds;
    let is_level = (at.y..at.bottom().min(at.y.saturating_add(48))).contains(&label.centre().y);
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

/// Names each unnamed field by its label, and drops the texts that only repeat a field's or a group's name.
pub(super) fn merge_labels(mut rows: Vec<Row>) -> Vec<Row> {
    let mut is_merged = vec![false; rows.len()];
    for index in 0..rows.len() {
        let node = &rows[index].node;
        let is_titled = ["group", "region", "tabpanel", "table", "list"].contains(&node.role.as_str());
        // A file input is a button with a label.
        let is_titled = is_titled || (node.role == "button" && index > 0 && rows[index - 1].node.name == node.name);
        if !(role::is_field(&node.role) || (is_titled && !node.name.is_empty())) {
            continue;
        }
        let near = index.saturating_sub(LABEL_REACH)..rows.len().min(index + LABEL_REACH);
        let is_label = |at: &usize| {
            let text = &rows[*at].node;
            let is_sentence = node.name.is_empty() && text.name.ends_with('.') && text.name.split(' ').count() > 3;
            let is_short = text.name.len() <= MAX_LABEL_BYTES && !is_sentence && descendants(&rows, *at).is_empty();
            text.role == "text"
                && !is_merged[*at]
                && is_short
                && (text.presence == Presence::Hidden) == (node.presence == Presence::Hidden)
        };
        let labels = near.clone().filter(is_label);
        let label = match comparable(&node.name) {
            name if !name.is_empty() => {
                labels.filter(|at| comparable(&rows[*at].node.name) == name).min_by_key(|at| at.abs_diff(index))
            }
            _ if node.presence == Presence::Hidden => None,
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
                placed.min().filter(|(distance, at)| is_nearest(*at, *distance)).map(|(_, at)| at)
            }
        };
        if let Some(at) = label {
            is_merged[at] = true;
            if rows[index].node.name.is_empty() {
                rows[index].node.name = rows[at].node.name.clone();
            }
        }
    }
    rows.into_iter().zip(is_merged).filter(|(_, is_merged)| !is_merged).map(|(row, _)| row).collect()
}

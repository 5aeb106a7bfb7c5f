//! Telling equal rows apart, as a person would.

use model::{Presence, role};

use crate::labels::{has_place, is_unnamed_field};
use crate::{Row, ancestors, descendants, list_row_around};

/// How many rows before one a text may be, and still be its caption.
const CAPTION_REACH: usize = 4;

fn tells(row: &Row, of: &Row) -> bool {
    let is_as_visible = row.node.presence != Presence::Hidden || of.node.presence == Presence::Hidden;
    is_as_visible && !row.node.name.is_empty() && row.node.name != of.node.name
}

/// Such as `beside text "Bob"`: the first text of its list row, else what it is in, else the text before it.
pub fn whereabouts(rows: &[Row], index: usize) -> Option<String> {
    let own = &rows[index];
    if own.appearance.is_some() {
        return Some(format!("at {}", own.node.bounds.centre()));
    }
    // A grid lists its children in any order, so without places a text near such a field may be another field's label.
    let is_unplaced = is_unnamed_field(&own.node) && !has_place(own.node.bounds);
    let list_row = &rows[list_row_around(rows, index).unwrap_or_default()];
    let may_be_a_grid = is_unplaced && list_row.iter().filter(|row| role::is_field(&row.node.role)).count() > 1;
    let mates = list_row.iter().filter(|row| tells(row, own) && !may_be_a_grid);
    if let Some(mate) = mates.min_by_key(|row| row.node.role == "button" || role::is_field(&row.node.role)) {
        return Some(format!("beside {}", mate.label()));
    }
    let holder = ancestors(rows, index).find(|at| !rows[*at].node.name.is_empty());
    let before = &rows[index.saturating_sub(CAPTION_REACH).max(holder.map_or(0, |at| at + 1))..index];
    let caption = before.iter().rfind(|row| tells(row, own) && !role::is_control(&row.node.role) && !is_unplaced);
    match (holder.map(|at| &rows[at]), caption) {
        (Some(holder), _) if holder.node.depth > 0 => Some(format!("in {}", holder.label())),
        (_, Some(caption)) => Some(format!("after {}", caption.label())),
        (holder, None) => holder.map(|holder| format!("in {}", holder.label())),
    }
}

/// Such as `with cell "Bob"`, for a row that has no name of its own.
pub fn contents(rows: &[Row], index: usize) -> Option<String> {
    let own = &rows[index];
    let first = rows[descendants(rows, index)].iter().find(|row| own.node.name.is_empty() && tells(row, own))?;
    Some(format!("with {}", first.label()))
}

/// A text by which `within` finds the row around the one at `index`, if that has no equal there and no other row has it.
pub fn text_of_own_row(rows: &[Row], index: usize) -> Option<&str> {
    let own = &rows[index];
    let mates = &rows[list_row_around(rows, index)?];
    let is_equal = |row: &&Row| (&row.node.role, &row.node.name) == (&own.node.role, &own.node.name);
    let text = &mates.iter().find(|row| tells(row, own) && !role::is_control(&row.node.role))?.node.name;
    let is_in_a_row = ancestors(rows, index).any(|at| rows[at].node.role == "row");
    let is_unique = rows.iter().filter(|row| row.node.name == *text).count() == 1;
    (is_in_a_row && is_unique && mates.iter().filter(is_equal).count() == 1).then_some(text)
}

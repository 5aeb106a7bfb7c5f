//! Everything about trees that needs no application: pruning, matching, refs, diffs and printing.

mod appearance;
pub mod clues;
pub mod diff;
pub mod gaps;
mod labels;
pub mod matching;
mod order;
pub mod outline;
mod prune;
pub mod refs;
#[cfg(test)]
mod samples;
mod table;
mod whereabouts;
mod wording;

use std::ops::Range;

use model::text::quote;
use model::{Node, Presence, State};

pub use appearance::Appearance;
pub use order::reading_order;
pub use prune::{prune, prune_keeping};
pub use whereabouts::{contents, text_of_own_row, whereabouts};

/// A node that a person would notice. Its `depth` counts kept levels.
#[derive(Clone, Debug)]
pub struct Row {
    pub node: Node,
    /// Its place in the application's own tree.
    pub source: usize,
    /// Its place in reading order.
    pub order: usize,
    /// Whether a modal dialog keeps input from it.
    pub is_blocked: bool,
    /// A hash of the text of the list row around it, or 0.
    pub list_row: u64,
    /// Only if it comes from pixels.
    pub appearance: Option<Appearance>,
}

impl Row {
    /// Such as `button "Save"`.
    pub fn label(&self) -> String {
        match self.appearance.as_ref().and_then(|appearance| appearance.shape) {
            Some(shape) => format!("the {shape} at {}", self.node.bounds.centre()),
            None => match &self.node.details.hint {
                Some(hint) => format!("{} hint {}", self.node.role, quote(hint)),
                None => label(&self.node.role, &self.node.name),
            },
        }
    }

    /// The same for an act's reply, which says if the name may be a neighbour's.
    pub fn description(&self) -> String {
        self.label() + if self.node.states.contains(&State::Guessed) { " (name guessed)" } else { "" }
    }

    /// Whether a default read lists it.
    pub fn is_noticed(&self) -> bool {
        self.node.presence == Presence::InView && !outline::is_blank(self)
    }

    /// Better matches have higher ones.
    pub fn standing(&self) -> (bool, bool, Presence) {
        (self.node.presence != Presence::Hidden, !self.is_blocked, self.node.presence)
    }
}

pub fn label(role: &str, name: &str) -> String {
    if name.is_empty() { role.into() } else { format!("{role} {}", quote(name)) }
}

/// The rows below the one at `index`.
pub fn descendants(rows: &[Row], index: usize) -> Range<usize> {
    let count = rows[index + 1..].iter().take_while(|row| row.node.depth > rows[index].node.depth).count();
    index + 1..index + 1 + count
}

/// The rows that the one at `index` is in, from the inside out.
pub fn ancestors(rows: &[Row], index: usize) -> impl Iterator<Item = usize> {
    let parent = |child: &usize| rows[..*child].iter().rposition(|row| row.node.depth < rows[*child].node.depth);
    std::iter::successors(parent(&index), parent)
}

/// The rows that share a list row with the one at `index`, itself too. `None` if it is in no list.
pub fn list_row_around(rows: &[Row], index: usize) -> Option<Range<usize>> {
    let own = rows[index].list_row;
    let is_other = |row: &Row| row.list_row != own;
    let start = rows[..index].iter().rposition(is_other).map_or(0, |other| other + 1);
    let end = rows[index..].iter().position(is_other).map_or(rows.len(), |other| index + other);
    (own != 0).then_some(start..end)
}

/// What a person would call the row around the text at `index`, in a list of plain boxes: the box, if the list's boxes
/// are alike, and else what follows the text on its line.
pub fn plain_row_around(rows: &[Row], index: usize) -> Option<Range<usize>> {
    let text = &rows[index].node;
    let is_on_its_line = |row: &&Row| {
        let (own, other) = (text.bounds, row.node.bounds);
        let is_level = (other.y..other.bottom()).contains(&own.centre().y) && other.x >= own.x;
        row.node.depth > text.depth || (row.node.depth == text.depth && is_level && row.list_row == 0)
    };
    let line = || index..index + 1 + rows[index + 1..].iter().take_while(is_on_its_line).count();
    list_row_around(rows, index).or_else(|| (text.role == "text").then(line))
}

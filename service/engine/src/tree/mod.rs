//! Everything about trees that needs no application: pruning, matching, refs, diffs and printing.

pub(crate) mod diff;
mod labels;
pub(crate) mod matching;
pub(crate) mod outline;
mod prune;
pub(crate) mod refs;
#[cfg(test)]
mod samples;

use std::ops::Range;

use model::text::quote;
use model::{Node, Presence};

pub(crate) use prune::prune;

/// A node that a person would notice. Its `depth` counts kept levels.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub node: Node,
    /// Its place in the application's own tree.
    pub source: usize,
    /// Whether a modal dialog keeps input from it.
    pub is_blocked: bool,
    /// A hash of the text of the list row around it, or 0.
    pub list_row: u64,
    /// Only if it comes from pixels.
    pub seen: Option<crate::sight::Seen>,
}

impl Row {
    /// Such as `button "Save"`.
    pub fn label(&self) -> String {
        match self.seen.as_ref().and_then(|seen| seen.traits.shape) {
            Some(shape) => format!("the {shape} at {}", self.node.bounds.centre()),
            None => label(&self.node.role, &self.node.name),
        }
    }

    /// Better matches have higher ones.
    pub fn standing(&self) -> (bool, bool, Presence) {
        (self.node.presence != Presence::Hidden, !self.is_blocked, self.node.presence)
    }
}

pub(crate) fn label(role: &str, name: &str) -> String {
    if name.is_empty() { role.into() } else { format!("{role} {}", quote(name)) }
}

/// The rows below the one at `index`.
pub(crate) fn descendants(rows: &[Row], index: usize) -> Range<usize> {
    let count = rows[index + 1..].iter().take_while(|row| row.node.depth > rows[index].node.depth).count();
    index + 1..index + 1 + count
}

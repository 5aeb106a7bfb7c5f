//! Keeping a table's columns.

use std::collections::HashSet;

use model::role;

use crate::prune::Kept;

fn is_cell(kept: &Kept) -> bool {
    role::is_cell(&kept.row.node.role)
}

fn is_bare_cell(kept: &Kept) -> bool {
    let node = &kept.row.node;
    is_cell(kept) && node.name.is_empty() && node.value.is_none() && node.details.hint.is_none()
}

fn holds_rows(kept: &Kept) -> bool {
    kept.children.iter().any(|child| child.row.node.role == "row" || holds_rows(child))
}

/// The children of a node with the role `parent`, without the cells that tell nothing.
///
/// In a row of data each column stays one child: an empty cell, a cell around several things, or the one thing in it.
/// Elsewhere, as in a table that lays a page out, a cell without a text of its own gives way to what it holds.
pub(crate) fn settle_cells(parent: Option<&str>, children: Vec<Kept>, keys: &HashSet<&String>) -> Vec<Kept> {
    // A box between a row and its cells leaves them to the row.
    if parent == Some("") {
        return children;
    }
    let is_data = parent == Some("row")
        && children.iter().filter(|child| is_cell(child)).count() > 1
        && children.iter().any(|child| !is_bare_cell(child) || !child.children.is_empty())
        && !children.iter().any(holds_rows);
    let stays = |child: &Kept| {
        let spans = child.row.node.details.kind.is_some();
        !is_bare_cell(child) || keys.contains(&child.row.node.key) || (is_data && (spans || child.children.len() != 1))
    };
    children.into_iter().flat_map(|child| if stays(&child) { vec![child] } else { child.children }).collect()
}

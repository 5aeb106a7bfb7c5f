//! Toolkits list a table's cells flat. This puts each row's under a `row`, which stands for its widest cell.

use model::{Node, Presence, Rect, State, Tree};

use super::native::Native;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    ColumnHeader,
    RowHeader,
    Cell,
}

fn part_of(node: &Node) -> Option<Part> {
    match node.role.as_str() {
        _ if node.depth > 0 => None,
        "columnheader" => Some(Part::ColumnHeader),
        "rowheader" => Some(Part::RowHeader),
        "cell" | "checkbox" | "treeitem" => Some(Part::Cell),
        _ => None,
    }
}

/// The row that is being filled.
struct OpenRow {
    index: usize,
    is_of_headers: bool,
    cells: usize,
}

impl OpenRow {
    fn takes(&self, row: Rect, part: Part, bounds: Rect, columns: usize) -> bool {
        let is_below = row != Rect::default() && bounds != Rect::default() && bounds.centre().y >= row.bottom();
        match part {
            Part::ColumnHeader => self.is_of_headers,
            Part::RowHeader => false,
            Part::Cell => !self.is_of_headers && !is_below && self.cells < columns,
        }
    }
}

/// A node without a name or a state, which stands for `node` under a key of its own.
fn stand_in(node: &Node, role: &str) -> Node {
    Node {
        key: format!("{}/{role}", node.key),
        role: role.into(),
        name: String::new(),
        states: Vec::new(),
        ..node.clone()
    }
}

pub(super) fn in_rows(flat: Tree<Native>, columns: usize) -> Tree<Native> {
    if columns < 2 || !flat.nodes.iter().any(|(node, _)| part_of(node) == Some(Part::Cell)) {
        return flat;
    }
    let is_row_header = |node: &Node| part_of(node) == Some(Part::RowHeader) && node.presence != Presence::Hidden;
    let has_row_headers = flat.nodes.iter().any(|(node, _)| is_row_header(node));
    let mut tree = Tree { nodes: Vec::with_capacity(flat.nodes.len()), ..flat };
    let mut open: Option<OpenRow> = None;
    for (mut node, native) in flat.nodes {
        if let Some(part) = part_of(&node) {
            let current =
                open.take().filter(|row| row.takes(tree.nodes[row.index].0.bounds, part, node.bounds, columns));
            let row = open.insert(current.unwrap_or_else(|| {
                let row = OpenRow { index: tree.nodes.len(), is_of_headers: part == Part::ColumnHeader, cells: 0 };
                tree.nodes.push((stand_in(&node, "row"), native.clone()));
                // The corner, so that each header stays over its column.
                if row.is_of_headers && has_row_headers {
                    let corner = Node { depth: 1, presence: Presence::InView, ..stand_in(&node, "cell") };
                    tree.nodes.push((corner, native.clone()));
                }
                row
            }));
            let (whole, handle) = &mut tree.nodes[row.index];
            if (node.presence, node.bounds.width) > (whole.presence, whole.bounds.width) {
                (whole.bounds, whole.presence) = (node.bounds, node.presence);
                *handle = native.clone();
            }
            if node.states.contains(&State::Selected) {
                whole.states = vec![State::Selected];
            }
            row.cells += usize::from(part == Part::Cell);
        } else if node.depth == 0 {
            open = None;
        }
        if open.is_some() {
            node.depth += 1;
            node.states.retain(|state| *state != State::Selected);
        }
        tree.nodes.push((node, native));
    }
    tree
}

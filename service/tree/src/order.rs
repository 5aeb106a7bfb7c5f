//! The order in which a person reads a window. Toolkits list a grid's children as they were added, or the reverse.

use model::{Node, Rect};

/// Their children are laid out freely. Lists, tables and documents are in order already.
const LAYOUTS: [&str; 5] = ["", "group", "window", "dialog", "toolbar"];

/// A node with all that is inside it.
struct Branch {
    /// Indexes, in reading order.
    nodes: Vec<usize>,
    /// `None` if it has no place, as in GTK 3 what is scrolled away.
    area: Option<Rect>,
}

/// For each node, its place in reading order. Scrolling does not change it.
pub fn reading_order(nodes: &[&Node]) -> Vec<usize> {
    let mut places = vec![0; nodes.len()];
    let ordered = branches(nodes, &mut 0, 0, false).into_iter().flat_map(|branch| branch.nodes);
    ordered.enumerate().for_each(|(place, index)| places[index] = place);
    places
}

/// Those that start at `next` and are at least `depth` deep.
fn branches(nodes: &[&Node], next: &mut usize, depth: usize, is_in_document: bool) -> Vec<Branch> {
    let mut level = Vec::new();
    while let Some(node) = nodes.get(*next).filter(|node| node.depth >= depth) {
        let index = *next;
        *next += 1;
        let is_in_document = is_in_document || node.role == "document";
        let mut children = branches(nodes, next, node.depth + 1, is_in_document);
        if LAYOUTS.contains(&node.role.as_str()) && !is_in_document {
            children = sorted(children);
        }
        let own = Some(node.bounds).filter(|bounds| bounds.width > 0);
        let area = own.or_else(|| children.iter().filter_map(|child| child.area).reduce(Rect::union));
        level.push(Branch {
            nodes: [index].into_iter().chain(children.into_iter().flat_map(|child| child.nodes)).collect(),
            area,
        });
    }
    level
}

fn sorted(mut siblings: Vec<Branch>) -> Vec<Branch> {
    let mut placed: Vec<(usize, Rect)> =
        (0..).zip(&siblings).filter_map(|(at, branch)| Some((at, branch.area?))).collect();
    placed.sort_by_key(|(_, area)| area.y);
    // A line goes on while the next one starts above the middle of the line's first.
    let mut line_middle = i32::MIN;
    let mut line = 0;
    let mut ranked = Vec::new();
    for (at, area) in placed {
        if area.y >= line_middle {
            line += 1;
            line_middle = area.centre().y;
        }
        ranked.push((line, area.x, at));
    }
    ranked.sort_unstable();
    let mut order: Vec<usize> = ranked.into_iter().map(|(.., at)| at).collect();
    // Those without a place keep their slots, after the whole is turned round if the placed ones run backwards.
    if order.first() > order.last() {
        siblings.reverse();
        order.iter_mut().for_each(|at| *at = siblings.len() - 1 - *at);
    }
    let mut order = order.into_iter();
    let slots: Vec<usize> =
        (0..).zip(&siblings).map(|(at, branch)| branch.area.and_then(|_| order.next()).unwrap_or(at)).collect();
    let mut siblings: Vec<_> = siblings.into_iter().map(Some).collect();
    slots.into_iter().filter_map(|at| siblings[at].take()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::node;

    #[test]
    fn a_grid_is_read_by_lines_however_it_is_listed_and_scrolled() {
        let mut rng = fastrand::Rng::with_seed(16);
        for _ in 0..500 {
            let mut cells: Vec<i32> = (0..24).collect();
            let mut in_view = 0..8;
            match rng.usize(..3) {
                0 => rng.shuffle(&mut cells),
                way => {
                    let first = rng.i32(0..6);
                    in_view = first..first + 2;
                    if way == 1 {
                        cells.reverse();
                    }
                }
            }
            let mut nodes = vec![node(0, "group", "")];
            nodes.extend(cells.iter().map(|cell| {
                let area = Rect::new(cell % 3 * 100, (cell / 3 - in_view.start) * 30 + rng.i32(0..5), 90, 24);
                Node {
                    bounds: if in_view.contains(&(cell / 3)) { area } else { Rect::default() },
                    ..node(1, "button", "Edit")
                }
            }));
            let places = reading_order(&nodes.iter().collect::<Vec<_>>());
            assert_eq!(places[1..].iter().map(|place| *place as i32 - 1).collect::<Vec<_>>(), cells);
        }
    }
}

//! What changed between two outlines. Moving on the screen is no change; moving in the outline is.

use std::collections::{HashMap, HashSet};

use protocol::report::{Change, ChangeKind, NodeInfo};

use crate::outline::line;

fn reads_the_same(one: &NodeInfo, other: &NodeInfo) -> bool {
    (&one.name, &one.value, &one.states, one.depth) == (&other.name, &other.value, &other.states, other.depth)
        && one.details == other.details
}

/// Removals, then the rest in the new order.
pub fn diff(old: &[NodeInfo], new: &[NodeInfo]) -> Vec<Change> {
    let place: HashMap<u64, usize> = (0..).zip(old).map(|(at, node)| (node.reference, at)).collect();
    let staying = longest_rising(new.iter().filter_map(|node| place.get(&node.reference).copied()));
    let removed = (0..).zip(old).filter(|(at, _)| !staying.contains(at));
    let removed = removed.map(|(_, node)| Change { change: ChangeKind::Removed, node: node.clone(), after: None });
    let others = (0usize..).zip(new).filter_map(|(at, node)| {
        match place.get(&node.reference).filter(|at| staying.contains(at)) {
            Some(then) if reads_the_same(&old[*then], node) => None,
            Some(_) => Some(Change { change: ChangeKind::Changed, node: node.clone(), after: None }),
            None => Some(Change {
                change: ChangeKind::Added,
                node: node.clone(),
                after: at.checked_sub(1).map(|above| new[above].reference),
            }),
        }
    });
    removed.chain(others).collect()
}

/// The most rows that can keep their order.
fn longest_rising(places: impl Iterator<Item = usize>) -> HashSet<usize> {
    let mut tails = Vec::new();
    let mut previous = HashMap::new();
    for place in places {
        let length = tails.partition_point(|tail| *tail < place);
        previous.insert(place, length.checked_sub(1).map(|shorter| tails[shorter]));
        match tails.get_mut(length) {
            Some(tail) => *tail = place,
            None => tails.push(place),
        }
    }
    std::iter::successors(tails.last().copied(), |place| previous[place]).collect()
}

/// One line a change. A run of additions names the row that it follows once.
pub fn print(changes: &[Change]) -> Vec<String> {
    let each = (0usize..).zip(changes).map(|(at, Change { change, node, after })| {
        let sign = match change {
            ChangeKind::Added => '+',
            ChangeKind::Removed => '-',
            ChangeKind::Changed => '~',
        };
        let above = at.checked_sub(1).map(|above| changes[above].node.reference);
        let place =
            after.filter(|after| Some(*after) != above).map(|after| format!(" after [{after}]")).unwrap_or_default();
        format!("{sign} {}{}{place}", "  ".repeat(node.depth), line(node))
    });
    each.collect()
}

#[cfg(test)]
mod tests {
    use model::Rect;

    use super::*;

    fn random_outline(rng: &mut fastrand::Rng) -> Vec<NodeInfo> {
        let mut references: Vec<u64> = (1..20).filter(|_| rng.usize(..5) > 0).collect();
        for _ in 0..rng.usize(..3) {
            let moved = references.remove(rng.usize(..references.len()));
            references.insert(rng.usize(..=references.len()), moved);
        }
        let node = |reference| {
            let value = (rng.usize(..8) == 0).then(|| "v".into());
            let depth = usize::from(rng.usize(..8) == 0);
            NodeInfo {
                reference,
                role: "button".into(),
                name: String::new(),
                value,
                states: vec![],
                bounds: Rect::default(),
                depth,
                scene: Default::default(),
                details: Default::default(),
            }
        };
        references.into_iter().map(node).collect()
    }

    #[test]
    fn a_diff_applied_to_the_old_outline_gives_the_new_one() {
        let mut rng = fastrand::Rng::with_seed(12);
        for _ in 0..2000 {
            let mut outline = random_outline(&mut rng);
            let new = random_outline(&mut rng);
            for Change { change, node, after } in diff(&outline, &new) {
                let place = |reference| outline.iter().position(|row| row.reference == reference).unwrap();
                match (change, after.map(place)) {
                    (ChangeKind::Added, above) => outline.insert(above.map_or(0, |above| above + 1), node),
                    (ChangeKind::Removed, _) => drop(outline.remove(place(node.reference))),
                    (ChangeKind::Changed, _) => {
                        let at = place(node.reference);
                        outline[at] = node;
                    }
                }
            }
            assert_eq!(outline, new);
            assert!(diff(&new, &new).is_empty());
        }
    }
}

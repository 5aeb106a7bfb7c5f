//! Trees for tests.

use model::{Node, Presence, Rect, State};

use crate::Row;

pub fn node(depth: usize, role: &str, name: &str) -> Node {
    let role = role.into();
    let name = name.into();
    let bounds = Rect::default();
    Node {
        key: String::new(),
        depth,
        role,
        name,
        value: None,
        states: Vec::new(),
        bounds,
        presence: Presence::InView,
        is_behind_modal: false,
        details: Default::default(),
    }
}

pub fn labels(rows: &[Row]) -> Vec<String> {
    rows.iter().map(|row| "  ".repeat(row.node.depth) + &row.label()).collect()
}

pub fn random_nodes(rng: &mut fastrand::Rng) -> Vec<Node> {
    let roles = ["", "", "group", "list", "listitem", "button", "text", "text", "textbox", "checkbox", "row", "cell"];
    let mut deepest = 0;
    let random_node = |key: usize| {
        let mut node =
            node(rng.usize(..=deepest), roles[rng.usize(..roles.len())], ["", "a", "b", "Delete"][rng.usize(..4)]);
        node.key = key.to_string();
        node.bounds = Rect::new(rng.i32(..0).rem_euclid(300), rng.i32(0..100), 40, 20);
        if node.role == "textbox" && rng.bool() {
            (node.value, node.states) = (Some("hunter2".into()), vec![State::Password]);
        }
        deepest = node.depth + usize::from(node.role != "textbox");
        node
    };
    (0..40).map(random_node).collect()
}

//! From an application's tree to what a person would notice: no layout, and no text twice.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::iter::Peekable;

use model::text::comparable;
use model::{MASK, Node, Presence, State, role};

use crate::labels::{merge_labels, name_by_caption, name_by_order};
use crate::table::settle_cells;
use crate::wording::without_required_mark;
use crate::{Row, descendants};

/// A list row is known by its first texts; later ones tend to be clocks and counters.
const TEXTS_OF_A_ROW: usize = 4;

pub(crate) struct Kept {
    pub row: Row,
    pub children: Vec<Kept>,
}

pub fn prune<'a>(nodes: impl Iterator<Item = &'a Node>) -> Vec<Row> {
    prune_keeping(nodes, &HashSet::new())
}

/// The nodes with these `keys` stay even if they are mere layout.
pub fn prune_keeping<'a>(nodes: impl Iterator<Item = &'a Node>, keys: &HashSet<&String>) -> Vec<Row> {
    let mut rows = Vec::new();
    flatten(settle_cells(None, keep_level(&mut nodes.enumerate().peekable(), 0, keys), keys), 0, &mut rows);
    let mut rows = merge_labels(rows);
    rows.iter_mut().for_each(|row| tidy_name(&mut row.node));
    mark_blocked(&mut rows);
    rows
}

/// The kept nodes among those that come next and are at least `depth` deep.
fn keep_level<'a>(
    nodes: &mut Peekable<impl Iterator<Item = (usize, &'a Node)>>,
    depth: usize,
    keys: &HashSet<&String>,
) -> Vec<Kept> {
    let mut groups = Vec::new();
    while let Some((source, node)) = nodes.next_if(|(_, node)| node.depth >= depth) {
        let children = settle_cells(Some(&node.role), keep_level(nodes, node.depth + 1, keys), keys);
        groups.push(keep(source, node, children, keys));
    }
    mark_plain_rows(&mut groups);
    groups.into_iter().flatten().collect()
}

/// For when the labels have been merged.
fn tidy_name(node: &mut Node) {
    let bare = without_required_mark(&node.name);
    if node.states.contains(&State::Required) && bare.len() < node.name.len() {
        (node.name, node.details.marked) = (bare.into(), None);
    }
    if !node.name.is_empty() {
        node.details.hint = None;
    }
}

/// What stands for `node`: itself, or its children in its place.
fn keep(source: usize, node: &Node, mut children: Vec<Kept>, keys: &HashSet<&String>) -> Vec<Kept> {
    let mut node = node.clone();
    node.name = node.name.split_whitespace().collect::<Vec<_>>().join(" ");
    node.value = node.value.filter(|value| !value.is_empty());
    if node.states.contains(&State::Password) {
        (node.value, children) = (node.value.map(|_| MASK.into()), Vec::new());
    }
    let is_plain = |child: &Kept| {
        let own = &child.row.node;
        child.children.is_empty() && ["text", "img"].contains(&own.role.as_str()) && !keys.contains(&own.key)
    };
    children.dedup_by(|next, one| {
        is_plain(one) && is_plain(next) && node.role == "cell" && one.row.node.name == next.row.node.name
    });
    let shown = |child: &&Kept| child.row.node.presence != Presence::Hidden || node.presence == Presence::Hidden;
    if node.name.is_empty() && role::is_named_by_text(&node.role) && children.iter().filter(shown).all(is_plain) {
        let texts = || children.iter().filter(shown).map(|child| &child.row.node);
        node.name = texts().map(|text| text.name.as_str()).collect::<Vec<_>>().join(" ");
        let marked: Vec<_> = texts().map(|text| text.details.marked.as_deref().unwrap_or(&text.name)).collect();
        node.details.marked = Some(marked.join(" ")).filter(|marked| *marked != node.name);
    }
    let name = comparable(&node.name);
    let value = comparable(node.value.as_deref().unwrap_or_default());
    let is_all_text = node.role == "text" && children.iter().all(is_plain);
    let has_its_text = role::is_named_by_text(&node.role) || role::is_field(&node.role) || is_all_text;
    children.retain(|child| {
        let text = comparable(&child.row.node.name);
        !(is_plain(child) && has_its_text && (name.contains(&text) || value.contains(&text)))
    });

    match &mut children[..] {
        // GTK 4's drop-down shows its choice on a button.
        [only] if node.role == "combobox" && node.value.is_none() && only.row.node.role == "button" => {
            node.value = children.pop().map(|button| button.row.node.name).filter(|name| !name.is_empty());
        }
        // A name is often given to the box around a control. The box keeps it too, for `within`.
        [first] | [first, _]
            if ["group", "toolbar"].contains(&node.role.as_str())
                && role::is_control(&first.row.node.role)
                && first.row.node.name.is_empty() =>
        {
            first.row.node.name = node.name.clone();
        }
        _ => {}
    }

    if let [one, other] = &mut children[..]
        && node.role.is_empty()
        && one.children.is_empty()
        && other.children.is_empty()
    {
        name_by_caption(&mut one.row.node, &other.row.node);
    }
    if node.role.is_empty() {
        name_by_order(&node, &mut children);
    }

    let is_bare = node.name.is_empty() && node.value.is_none() && node.details.hint.is_none();
    let is_layout = match node.role.as_str() {
        "" => true,
        "window" | "dialog" | "alertdialog" | "document" | "progressbar" | "canvas" | "video" | "audio" => false,
        // Its row decides.
        role if role::is_cell(role) => false,
        _ if keys.contains(&node.key) => false,
        role if role::is_control(role) => false,
        // A page's label holds its field, and its text once more.
        "text" if children.iter().any(|child| role::is_control(&child.row.node.role)) => true,
        "text" | "img" | "iframe" | "heading" => is_bare,
        "group" | "region" | "form" | "tabpanel" | "figure" => is_bare || children.is_empty(),
        "row" | "listitem" => is_bare && children.len() <= 1 && !node.states.contains(&State::Selected),
        _ => is_bare && children.is_empty(),
    };
    let is_list_row = role::is_list_row(&node.role);
    let mut kept = if is_layout {
        children
    } else {
        vec![Kept {
            row: Row { node, source, order: source, is_blocked: false, list_row: 0, appearance: None },
            children,
        }]
    };
    if is_list_row {
        mark_as_list_row(&mut kept);
    }
    kept
}

fn visit(group: &mut [Kept], each: &mut impl FnMut(&mut Row)) {
    for kept in group {
        each(&mut kept.row);
        visit(&mut kept.children, each);
    }
}

/// Buttons don't count toward a row's text, since many show only under the pointer.
fn mark_as_list_row(group: &mut [Kept]) {
    let mut hasher = DefaultHasher::new();
    let mut texts = 0;
    visit(group, &mut |row| {
        let is_text = row.node.role != "button" && row.node.presence != Presence::Hidden && !row.node.name.is_empty();
        if is_text && texts < TEXTS_OF_A_ROW {
            row.node.name.hash(&mut hasher);
            texts += 1;
        }
    });
    visit(group, &mut |row| row.list_row = if row.list_row == 0 { hasher.finish() } else { row.list_row });
}

/// Many lists are plain boxes. They give themselves away by each having a control of the same name.
fn mark_plain_rows(groups: &mut [Vec<Kept>]) {
    let controls = |group: &[Kept]| -> Vec<(String, String)> {
        let nodes = group.iter().filter(|_| group.len() > 1).map(|kept| &kept.row.node);
        nodes.filter(|node| role::is_control(&node.role)).map(|node| (node.role.clone(), node.name.clone())).collect()
    };
    if groups.len() < 2 {
        return;
    }
    let mut seen_in: HashMap<(String, String), Vec<usize>> = HashMap::new();
    for (index, group) in groups.iter().enumerate() {
        controls(group).into_iter().for_each(|control| seen_in.entry(control).or_default().push(index));
    }
    let mut rows: Vec<usize> =
        seen_in.into_values().filter(|places| places.first() != places.last()).flatten().collect();
    rows.sort_unstable();
    rows.dedup();
    rows.into_iter().for_each(|index| mark_as_list_row(&mut groups[index]));
}

fn flatten(level: Vec<Kept>, depth: usize, rows: &mut Vec<Row>) {
    for Kept { mut row, children } in level {
        row.node.depth = depth;
        rows.push(row);
        flatten(children, depth + 1, rows);
    }
}

fn mark_blocked(rows: &mut [Row]) {
    let is_modal = |row: &Row| row.node.states.contains(&State::Modal) && row.node.presence == Presence::InView;
    if let Some(modal) = rows.iter().rposition(is_modal) {
        let inside = modal..descendants(rows, modal).end;
        // A page says itself what its dialog lies over. Windows come front first.
        let is_window = rows[modal].node.depth == 0;
        let is_titled_window = |row: &Row| row.node.depth == 0 && !row.node.name.is_empty() && row.node.role != "menu";
        let mut is_behind = false;
        for (index, row) in rows.iter_mut().enumerate() {
            row.is_blocked = !inside.contains(&index);
            if is_window && row.node.depth == 0 {
                is_behind = index > modal && is_titled_window(row);
            }
            row.node.is_behind_modal |= is_behind;
        }
    }
}

#[cfg(test)]
mod tests {
    use model::Rect;

    use super::*;
    use crate::samples::{labels, node, random_nodes};

    #[test]
    fn layout_and_repeated_text_go() {
        let mut nodes = [
            node(0, "window", "W"),
            node(1, "", ""),
            node(2, "", ""),
            node(3, "button", ""),
            node(4, "text", " Save \n as "),
            node(2, "text", "Name:"),
            node(2, "textbox", ""),
            node(2, "text", "Size"),
            node(2, "slider", "Size"),
            node(1, "toolbar", ""),
            node(2, "img", ""),
        ];
        (nodes[5].bounds, nodes[6].bounds) = (Rect::new(0, 104, 50, 16), Rect::new(60, 100, 200, 24));
        let expected = [r#"window "W""#, r#"  button "Save as""#, r#"  textbox "Name:""#, r#"  slider "Size""#];
        assert_eq!(labels(&prune(nodes.iter())), expected);
    }

    #[test]
    fn a_field_without_a_place_takes_only_the_text_of_its_own_box() {
        let names = |holder: &str, parts: &str| {
            let parts = parts.split(' ').map(|part| match part {
                "switch" | "textbox" | "button" => node(2, part, ""),
                text => node(2, "text", text),
            });
            let nodes: Vec<_> = [node(0, "", ""), node(1, holder, "")].into_iter().chain(parts).collect();
            let fields = prune(nodes.iter()).into_iter().filter(|row| role::is_field(&row.node.role));
            fields.map(|row| row.node.name).collect::<Vec<_>>()
        };
        assert_eq!(names("", "Age textbox years button"), ["Age"]);
        assert_eq!(names("", "switch Autosave"), ["Autosave"]);
        assert_eq!(names("", "Title Autosave switch"), [""]);
        assert_eq!(names("", "Name textbox Autosave switch"), ["", ""]);
        // A grid may list its children backwards.
        assert_eq!(names("group", "years textbox Age"), [""]);
        assert_eq!(names("group", "textbox Name switch Autosave"), ["", ""]);
    }

    #[test]
    fn every_control_is_kept_in_order_and_no_password_shows() {
        let mut rng = fastrand::Rng::with_seed(10);
        for _ in 0..300 {
            let nodes = random_nodes(&mut rng);
            let rows = prune(nodes.iter());
            let controls: Vec<_> =
                rows.iter().filter(|row| role::is_control(&row.node.role)).map(|row| row.source).collect();
            assert_eq!(controls, (0..nodes.len()).filter(|at| role::is_control(&nodes[*at].role)).collect::<Vec<_>>());
            assert!(rows.windows(2).all(|pair| pair[1].node.depth <= pair[0].node.depth + 1));
            assert!(rows.iter().all(|row| !row.node.role.is_empty() && row.node.value.as_deref() != Some("hunter2")));
        }
    }
}

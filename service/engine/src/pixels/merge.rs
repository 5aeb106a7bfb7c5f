//! Laying a tree over what pixels show, so that each thing is listed once.

use model::text::similarity;
use model::{Node, Rect, State, role};
use protocol::report::{NodeSource, SceneInfo, Shape};
use scene::spelling;

use super::grown;

/// Less alike than this, a text is not a misreading of a name.
const SAME_WORDS: f64 = 0.85;
/// Toolkits' boxes are a little off.
const SLACK: i32 = 3;
/// A taller control is a picture or a canvas, and what is drawn in it has its own rows.
const MAX_LABELLED_HEIGHT: i32 = 64;

/// A node, and what a scene says about it.
pub(crate) type Entry<'a> = (&'a Node, SceneInfo);

fn is_in(inner: Rect, outer: Rect) -> bool {
    grown(outer, SLACK, SLACK).contains(inner.centre())
}

fn hides_its_choice(node: &Node) -> bool {
    node.role == "combobox" && node.value.is_none()
}

/// Which of `tree` have their names drawn somewhere else and nothing in their own place. If most do, all are wrong.
pub(crate) fn misplaced(tree: &[&Node], seen: &[Entry]) -> Vec<bool> {
    let texts: Vec<_> = seen.iter().map(|(node, _)| (spelling(&node.name), node.bounds)).collect();
    let mut confirmed = 0;
    let mut contradicted = 0;
    let mut is_misplaced = |node: &&Node| {
        let name = spelling(&node.name);
        let mut drawn = texts.iter().filter(|(text, _)| text.len() > 2 && *text == name).map(|(_, place)| *place);
        let is_claimed =
            |place: Rect| tree.iter().any(|other| is_in(place, other.bounds) && spelling(&other.name) == name);
        let is_here = drawn.clone().any(|place| is_in(place, node.bounds));
        // A field goes by a label that is beside it.
        let is_labelled = role::is_field(&node.role) && !role::is_toggle(&node.role);
        let is_elsewhere = !is_here && !is_labelled && drawn.any(|place| !is_claimed(place));
        (confirmed, contradicted) = (confirmed + usize::from(is_here), contradicted + usize::from(is_elsewhere));
        is_elsewhere && !texts.iter().any(|(_, place)| place.overlaps(node.bounds))
    };
    let each: Vec<bool> = tree.iter().map(&mut is_misplaced).collect();
    if contradicted >= 3 && contradicted > 2 * confirmed { vec![true; tree.len()] } else { each }
}

/// What pixels add to each node of the tree, and which of `seen` are something else.
pub(crate) fn merge(tree: &[&Node], seen: &[Entry]) -> (Vec<SceneInfo>, Vec<bool>) {
    let mut infos = vec![SceneInfo { source: Some(NodeSource::A11y), ..SceneInfo::default() }; tree.len()];
    let words: Vec<_> =
        tree.iter().map(|node| [spelling(&node.name), spelling(node.value.as_deref().unwrap_or_default())]).collect();
    let mut is_confirmed = vec![false; tree.len()];
    let mut is_new = |(thing, info): &Entry| {
        let mut around: Vec<usize> = (0..tree.len()).filter(|at| is_in(thing.bounds, tree[*at].bounds)).collect();
        around.sort_by_key(|at| tree[*at].bounds.size().area());
        let is_one_thing = |at: &usize| {
            let node = tree[*at];
            node.bounds.height <= MAX_LABELLED_HEIGHT
                && (role::is_control(&node.role) || ["text", "img"].contains(&node.role.as_str()))
        };
        let control = around.iter().copied().find(is_one_thing);
        if info.shape.is_some() {
            let is_it = |at: &usize| tree[*at].bounds.size().area() <= 4 * thing.bounds.size().area();
            let Some(at) = control.or(around.first().copied().filter(is_it)) else { return true };
            add_state(tree[at], info, &mut infos[at]);
            return false;
        }
        let text = spelling(&thing.name);
        // One text on the screen may be several nodes, as in a sentence with a link.
        let touched = (0..tree.len()).filter(|at| tree[*at].bounds.overlaps(thing.bounds));
        let says_it = |at: &usize| {
            let is_inside = around.contains(at);
            // Its choice may be like its name, as "Column A" is like "Column".
            if is_inside && hides_its_choice(tree[*at]) {
                return false;
            }
            words[*at].iter().filter(|own| !own.is_empty()).any(|own| {
                (is_inside && (own.contains(&text) || similarity(own, &text) >= SAME_WORDS))
                    || (text.contains(own) && (own.len() > 2 || is_inside))
            })
        };
        let saying: Vec<usize> = touched.filter(says_it).collect();
        saying.iter().for_each(|at| is_confirmed[*at] = true);
        let is_hidden = around.iter().any(|at| tree[*at].states.contains(&State::Password));
        let is_in_a_value =
            around.iter().any(|at| tree[*at].value.is_some() && tree[*at].bounds.height > MAX_LABELLED_HEIGHT);
        // A field's label is in the tree only as the field's name.
        let is_label = (0..tree.len()).any(|at| {
            role::is_field(&tree[at].role)
                && words[at][0] == text
                && grown(tree[at].bounds, 300, 40).overlaps(thing.bounds)
        });
        if !saying.is_empty() || is_label || is_hidden || is_in_a_value {
            return false;
        }
        let Some(at) = control else { return true };
        let is_a_chosen_number = hides_its_choice(tree[at]) && text.parse::<u8>().is_ok();
        // An icon can read as a letter or two.
        if info.uncertain.is_none() && (text.len() > 2 || tree[at].name.is_empty() || is_a_chosen_number) {
            let shown = infos[at].shown.take().map_or(thing.name.clone(), |before| format!("{before} {}", thing.name));
            infos[at].shown = Some(shown);
        }
        false
    };
    let kept = seen.iter().map(&mut is_new).collect();
    for ((node, info), is_confirmed) in tree.iter().zip(&mut infos).zip(is_confirmed) {
        // What an empty field shows is a hint.
        let is_hint = role::is_field(&node.role)
            && !role::is_toggle(&node.role)
            && node.value.as_deref().is_none_or(str::is_empty);
        let has_words = !node.name.is_empty() || node.value.is_some();
        if info.shown.is_some() && has_words && !is_confirmed && !is_hint {
            info.uncertain = Some(true);
        }
    }
    (infos, kept)
}

/// The tree's word counts if it has one. Pixels then only agree or disagree.
fn add_state(node: &Node, seen: &SceneInfo, info: &mut SceneInfo) {
    let Some(is_on) = seen.checked.filter(|_| !node.states.contains(&State::Mixed)) else { return };
    let is_said_on = node.states.iter().any(|state| matches!(state, State::Checked | State::Pressed));
    let is_named_icon = !node.name.is_empty() && node.bounds.width <= 2 * node.bounds.height;
    if role::is_toggle(&node.role) || is_said_on {
        if is_on != is_said_on {
            (info.checked, info.uncertain) = (Some(is_on), Some(true));
        }
    } else if seen.shape == Some(Shape::Switch)
        || !(is_named_icon || ["link", "text", "img"].contains(&node.role.as_str()))
    {
        (info.shape, info.checked) = (seen.shape, Some(is_on));
    }
}

#[cfg(test)]
mod tests {
    use model::Presence;

    use super::*;

    fn node(role: &str, name: &str, row: i32) -> Node {
        let (key, value, states) = Default::default();
        let bounds = Rect::new(10, 40 * row, 80, 20);
        let presence = Presence::InView;
        Node {
            key,
            depth: 1,
            role: role.into(),
            name: name.into(),
            value,
            states,
            bounds,
            presence,
            is_behind_modal: false,
            details: Default::default(),
        }
    }

    #[test]
    fn a_tree_counts_unless_its_places_are_plainly_wrong() {
        let names = ["Open", "Save", "Close", "Print"];
        let texts: Vec<_> = (0..).zip(names).map(|(row, name)| node("text", name, row)).collect();
        let seen: Vec<Entry> = texts.iter().map(|text| (text, SceneInfo::default())).collect();
        for (rows, expected) in
            [([0, 1, 2, 3], [false; 4]), ([0, 1, 2, 9], [false, false, false, true]), ([1, 2, 3, 4], [true; 4])]
        {
            let tree: Vec<_> = names.iter().zip(rows).map(|(name, row)| node("button", name, row)).collect();
            assert_eq!(misplaced(&tree.iter().collect::<Vec<_>>(), &seen), expected, "{rows:?}");
        }
    }

    #[test]
    fn a_choice_that_the_tree_lacks_is_shown_though_it_is_like_the_name() {
        for choice in ["Column A", "5"] {
            let (infos, _) =
                merge(&[&node("combobox", "Column", 0)], &[(&node("text", choice, 0), SceneInfo::default())]);
            assert_eq!(infos[0].shown.as_deref(), Some(choice));
        }
    }

    #[test]
    fn a_state_that_the_tree_contradicts_is_uncertain() {
        let checkbox = node("checkbox", "Wrap", 0);
        let square = node("", "", 0);
        for is_on in [false, true] {
            let look = SceneInfo { shape: Some(Shape::Check), checked: Some(is_on), ..SceneInfo::default() };
            let (infos, kept) = merge(&[&checkbox], &[(&square, look)]);
            assert_eq!((infos[0].uncertain.is_some(), kept[0]), (is_on, false));
        }
    }
}

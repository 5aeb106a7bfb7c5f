//! A page's rows as the browser toolset shows them, and their ranking for a free-text `find`.

use std::collections::HashSet;

use model::text::{quote, shorten, similarity};
use model::{State, role};
use protocol::Report;
use protocol::report::NodeInfo;
use serde_json::json;

pub(super) const MAX_READ_CHARS: usize = 50_000;
const MAX_MATCHES: usize = 20;
const MAX_WORDS: usize = 40;
const FILLERS: &str = "a an the of to for in on at with and or that this is which all element";
/// Everyday words for a kind of element, beyond those that `role::canonical` knows.
const KINDS: &[(&str, &str)] = &[
    ("bar box field", "textbox"),
    ("box field input menu selector picker", "combobox"),
    ("box toggle", "checkbox"),
    ("toggle", "switch"),
    ("search", "searchbox"),
    ("field input", "spinbutton"),
    ("title header", "heading"),
    ("picture photo logo", "img"),
];

fn line(node: &NodeInfo) -> String {
    let name = match &node.details.hint {
        Some(hint) => format!(" hint {}", quote(hint)),
        None if node.name.is_empty() => String::new(),
        None => format!(" {}", json!(node.details.marked.as_ref().unwrap_or(&node.name))),
    };
    let value = node.value.as_ref().map(|value| format!(" = {}", quote(value))).unwrap_or_default();
    let states: Vec<_> = node.states.iter().map(|state| state.name()).collect();
    let states = if states.is_empty() { String::new() } else { format!(" ({})", states.join(", ")) };
    format!("[ref_{}] {}{name}{value}{states}", node.reference, node.role)
}

pub(super) fn page(read: &Report, only_controls: bool) -> String {
    const CUT: &str = "(There is more. Narrow the read with ref, or use find.)";
    let mut outline = String::new();
    let mut room = MAX_READ_CHARS - CUT.len();
    let mut is_cut = read.truncated == Some(true);
    for node in read.nodes.iter().flatten().filter(|node| !only_controls || is_interactive(node)) {
        let row = format!("{}{}\n", "  ".repeat(if only_controls { 0 } else { node.depth }), line(node));
        let Some(left) = room.checked_sub(row.chars().count()) else {
            is_cut = true;
            break;
        };
        room = left;
        outline += &row;
    }
    if is_cut {
        outline + CUT
    } else if outline.is_empty() {
        "(empty)".into()
    } else {
        outline.trim_end().into()
    }
}

fn is_interactive(node: &NodeInfo) -> bool {
    role::is_control(&node.role)
}

pub(super) fn words(text: &str) -> Vec<String> {
    let words = text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    let words: Vec<_> = words.take(MAX_WORDS).map(|word| shorten(word, 80).to_lowercase()).collect();
    // A button may be called just "+".
    if words.is_empty() { text.split_whitespace().take(MAX_WORDS).map(|it| shorten(it, 80)).collect() } else { words }
}

/// The query's words without fillers, longest first.
pub(super) fn telling_words(query: &str) -> Vec<String> {
    let (fillers, mut telling): (Vec<_>, Vec<_>) = words(query).into_iter().partition(|word| is_among(word, FILLERS));
    telling.sort_by_key(|word| std::cmp::Reverse(word.len()));
    if telling.is_empty() { fillers } else { telling }
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|each| each == word)
}

/// How well a word of the query fits a word of a name, from 0 to 1.
fn likeness(wanted: &str, word: &str) -> f64 {
    let (shorter, longer) = if wanted.len() < word.len() { (wanted, word) } else { (word, wanted) };
    let is_near = || longer.len() - shorter.len() <= 1 && wanted.chars().next() == word.chars().next();
    match shorter.len() {
        _ if wanted == word => 1.0,
        // Scripts without spaces make one word of a whole name.
        3.. if longer.starts_with(shorter) || (!shorter.is_ascii() && longer.contains(shorter)) => 0.7,
        4.. if longer.contains(shorter) || (is_near() && similarity(wanted, word) >= 0.92) => 0.6,
        _ => 0.0,
    }
}

/// The roles that a word may mean.
fn kinds(word: &str) -> Vec<String> {
    let everyday = KINDS.iter().filter(|(names, _)| is_among(word, names)).map(|(_, role)| (*role).into());
    everyday.chain([word, word.trim_end_matches('s'), word.trim_end_matches("es")].map(role::canonical)).collect()
}

/// 0 if nothing in the query speaks of the node.
fn score(query: &[(String, Vec<String>)], node: &NodeInfo) -> f64 {
    let name = words(node.details.hint.as_ref().unwrap_or(&node.name));
    let value = words(node.value.as_deref().unwrap_or_default());
    let best = |wanted: &str, words: &[String]| words.iter().map(|word| likeness(wanted, word)).fold(0.0, f64::max);
    let mut total = 0.0;
    let mut named = 0.0;
    for (word, kinds) in query {
        let by_kind = if kinds.iter().any(|kind| role::fits(kind, &node.role)) { 0.8 } else { 0.0 };
        let by_name = best(word, &name);
        total += by_name.max(by_kind).max(0.5 * best(word, &value));
        named += by_name;
    }
    if total == 0.0 {
        return 0.0;
    }
    // A name that says little else beats a paragraph that has the same words.
    let focus = (named / name.len().max(1) as f64).min(1.0);
    let presence = match &node.states {
        states if states.contains(&State::Hidden) => 0.5,
        states if states.contains(&State::Offscreen) => 0.98,
        _ => 1.0,
    };
    (total + 0.6 * focus + if is_interactive(node) { 0.25 } else { 0.0 }) * presence
}

pub(super) fn best_matches(query: &str, nodes: &[NodeInfo]) -> String {
    let wanted: Vec<_> = telling_words(query).into_iter().map(|word| (word.clone(), kinds(&word))).collect();
    let mut seen = HashSet::new();
    let scored = nodes.iter().filter(|node| seen.insert(node.reference)).map(|node| (score(&wanted, node), node));
    let mut scored: Vec<_> = scored.filter(|(score, _)| *score > 0.0).collect();
    scored.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    let lines: Vec<_> = scored.iter().take(MAX_MATCHES).map(|(_, node)| line(node)).collect();
    if lines.is_empty() {
        format!("No element's name or role fits {}. Try other words, or read_page.", quote(query))
    } else {
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn node(reference: u64, role: &str, name: &str) -> NodeInfo {
        let role = role.into();
        let name = name.into();
        NodeInfo {
            reference,
            role,
            name,
            value: None,
            states: Vec::new(),
            bounds: Default::default(),
            depth: 1,
            scene: Default::default(),
            details: Default::default(),
        }
    }

    #[test]
    fn the_element_that_is_meant_comes_first() {
        let rows = [
            ("text", "Press the button to add this to your cart, or search for more."),
            ("link", "Cart"),
            ("button", "Add to cart"),
            ("button", "Search"),
            ("searchbox", "Search products"),
            ("textbox", "Email address"),
            ("combobox", "Country"),
            ("checkbox", "Subscribe to the newsletter"),
            ("button", "+"),
            ("button", "今すぐ購入する"),
        ];
        let nodes: Vec<_> = (0..).zip(rows).map(|(reference, (role, name))| node(reference, role, name)).collect();
        for (query, meant) in [
            ("cart link", 1),
            ("the add to cart button", 2),
            ("search button", 3),
            ("search bar", 4),
            ("email field", 5),
            ("adress", 5),
            ("dropdown", 6),
            ("checkboxes", 7),
            ("+", 8),
            ("購入", 9),
        ] {
            let found = best_matches(query, &nodes);
            assert!(found.starts_with(&format!("[ref_{meant}] ")), "{query}: {found}");
        }
        assert!(best_matches("zebra", &nodes).starts_with("No element"));
    }

    #[test]
    fn long_pages_are_cut() {
        let nodes: Vec<_> = (0..2000).map(|reference| node(reference, "link", &"é".repeat(60))).collect();
        assert_eq!(best_matches("links", &nodes).lines().count(), MAX_MATCHES);
        let outline = page(&Report { nodes: Some(nodes), ..Report::default() }, false);
        assert!(outline.chars().count() <= MAX_READ_CHARS && outline.ends_with("use find.)"));
    }
}

//! Which rows an `element` means.

use std::cmp::Reverse;
use std::ops::Range;

use model::text::{comparable, fold, quote, similarity};
use model::{Presence, State, role};
use protocol::args::{Locator, WantedState};

use crate::wording::{Fit, Wording};
use crate::{Row, descendants, plain_row_around};

fn has_state(row: &Row, wanted: &WantedState) -> bool {
    let (state, is_wanted) = wanted.meaning();
    crate::outline::states(row).contains(&state) == is_wanted
        && (state != State::Offscreen || row.node.presence != Presence::Hidden)
}

/// Whether the wanted words are all of a name or value of the row at `index`, so that no other can match better.
pub fn is_whole_text(rows: &[Row], index: usize, wanted: &Locator) -> bool {
    Wording::of(wanted).fit(rows, index) == Some(Fit::Whole)
}

/// Better matches have higher ones. Being in view only breaks a tie, so that scrolling changes no count.
fn rank(rows: &[Row], index: usize, wording: &Wording) -> (bool, bool, Option<Fit>) {
    let (is_shown, is_free, _) = rows[index].standing();
    (is_shown, is_free, wording.fit(rows, index))
}

/// The rows of `scope` that fit, in the order that `nth` counts. `nth` and `within` are the caller's.
pub fn matches(rows: &[Row], scope: Range<usize>, wanted: &Locator) -> Vec<usize> {
    let role = wanted.role.as_deref().map(role::canonical);
    let wording = Wording::of(wanted);
    let fits = |index: &usize| {
        let row = &rows[*index];
        let node = &row.node;
        // AT-SPI calls an item that opens a submenu a menu.
        let is_submenu = node.role == "menuitem"
            && node.states.iter().any(|state| matches!(state, State::Collapsed | State::Expanded));
        role.as_ref().is_none_or(|role| role::fits(role, &node.role) || (role == "menu" && is_submenu))
            && wording.fit(rows, *index).is_some()
            && wanted.states.iter().flatten().all(|state| has_state(row, state))
    };
    let fitting: Vec<usize> = scope.filter(fits).collect();
    let prefers_innermost = wanted.text.is_some() || (role.is_none() && wanted.name.is_some());
    let holds_another = |at: usize| {
        let inside = descendants(rows, fitting[at]);
        let mut others = fitting[at + 1..].iter().take_while(|other| inside.contains(other));
        others.any(|other| rows[*other].standing() >= rows[fitting[at]].standing())
    };
    let mut found: Vec<usize> =
        (0..fitting.len()).filter(|at| !(prefers_innermost && holds_another(*at))).map(|at| fitting[at]).collect();
    if wanted.as_recorded == Some(true) {
        found.sort_by_key(|index| Reverse(rows[*index].standing()));
    } else {
        found.sort_by_cached_key(|index| (Reverse(rank(rows, *index, &wording)), rows[*index].order));
    }
    found
}

/// Just the `nth` of `found`, or else the first and those that are as good. Of those, the ones in view are better,
/// and then the ones that have the words in the same case.
pub fn best(rows: &[Row], found: &[usize], wanted: &Locator) -> Vec<usize> {
    if let Some(nth) = wanted.nth {
        return found.get(nth as usize - 1).copied().into_iter().collect();
    }
    let wording = Wording::of(wanted);
    let merit =
        |index: &usize| (rank(rows, *index, &wording), rows[*index].node.presence, wording.has_its_case(rows, *index));
    let highest = found.iter().map(merit).max();
    found.iter().copied().filter(|index| Some(merit(index)) == highest).collect()
}

/// Many lists are plain boxes, and have no rows. If `wanted` asks for such a box, this finds its text.
pub fn text_of_plain_row(rows: &[Row], scope: Range<usize>, wanted: &Locator) -> Option<Locator> {
    let is_for_a_row = wanted.role.as_deref().is_some_and(|role| role::is_list_row(&role::canonical(role)));
    let text = Locator { role: None, ..wanted.clone() };
    let found = if is_for_a_row && wanted.text.is_some() { matches(rows, scope, &text) } else { Vec::new() };
    let best = best(rows, &found, &text);
    (!best.is_empty() && best.iter().all(|index| plain_row_around(rows, *index).is_some())).then_some(text)
}

/// The rows of `scope` that are most like what was wanted.
pub fn nearest(rows: &[Row], scope: Range<usize>, wanted: &Locator, count: usize) -> Vec<usize> {
    let role = wanted.role.as_deref().map(role::canonical);
    let words = wanted.name.as_deref().or(wanted.text.as_deref());
    let words = words.map(|words| (fold(words), comparable(words)));
    let score = |row: &Row| {
        let has_role = role.as_ref().map_or(role::is_control(&row.node.role), |role| role::fits(role, &row.node.role));
        let likeness = words.as_ref().map_or(0.0, |(folded, name)| {
            let own = row.node.details.hint.as_ref().unwrap_or(&row.node.name);
            let holds_them = fold(own).contains(folded);
            similarity(name, &comparable(own)).max(if holds_them { 0.9 } else { 0.0 })
        });
        likeness + if has_role { 0.15 } else { 0.0 } + if row.node.presence == Presence::InView { 0.05 } else { 0.0 }
    };
    let mut scored: Vec<_> = scope.map(|index| (score(&rows[index]), index)).collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    scored.into_iter().take(count).map(|(_, index)| index).collect()
}

/// Such as `button "Save" within dialog`.
pub fn describe(wanted: &Locator) -> String {
    let mut words = vec![
        wanted
            .reference
            .map_or(wanted.role.as_deref().map_or("an element".into(), role::canonical), |it| format!("[{it}]")),
    ];
    words.extend(wanted.name.as_deref().map(quote));
    words.extend(wanted.text.as_deref().map(|text| format!("with the text {}", quote(text))));
    words.extend(wanted.ocr_words().map(|_| "by OCR".into()));
    words.extend(wanted.states.iter().flatten().map(|state| format!("({state})")));
    words.extend(wanted.nth.map(|nth| format!("number {nth}")));
    words.extend(wanted.within.as_deref().map(|within| format!("within {}", describe(within))));
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::prune;
    use crate::samples::node;

    #[test]
    fn locators_pick_the_right_rows() {
        let mut nodes = [
            node(0, "dialog", "Save As"),
            node(1, "button", "Save…"),
            node(1, "button", "Save all"),
            node(1, "button", "save"),
            node(1, "searchbox", "Find:"),
            node(1, "checkbox", "Wrap"),
        ];
        nodes[3].presence = Presence::OutOfView;
        let rows = prune(nodes.iter());
        for (locator, expected) in [
            (json!({"role": "push button", "name": " SAVE..."}), &[1][..]),
            (json!({"role": "button", "name": "Save", "nth": 2}), &[3]),
            (json!({"text": "save a"}), &[2]),
            (json!({"role": "button"}), &[1, 2]),
            (json!({"role": "entry", "name": "find"}), &[4]),
            (json!({"states": ["unchecked"], "role": "check box"}), &[5]),
            (json!({"states": ["checked"]}), &[]),
            (json!({"name": "Sav"}), &[]),
            (json!({"role": "button", "text": "save"}), &[1]),
            (json!({"role": "button", "text": "save", "nth": 2}), &[3]),
            (json!({"role": "button", "text": "save", "nth": 2, "asRecorded": true}), &[2]),
            (json!({"role": "button", "name": "save", "nth": 2, "states": ["onscreen"]}), &[]),
        ] {
            let wanted: Locator = serde_json::from_value(locator.clone()).unwrap();
            assert_eq!(best(&rows, &matches(&rows, 0..rows.len(), &wanted), &wanted), expected, "{locator}");
        }
    }

    #[test]
    fn words_count_inside_rows_and_in_hints_and_without_marks() {
        let mut nodes = [
            node(0, "row", ""),
            node(1, "cell", "Bobby"),
            node(1, "button", ""),
            node(0, "row", ""),
            node(1, "cell", "Bob"),
            node(1, "cell", "42"),
            node(0, "textbox", "Title *"),
            node(0, "button", "ok"),
            node(0, "button", "Ok"),
            node(0, "link", "Next →"),
            node(0, "link", "Next ←"),
            node(0, "button", "C++"),
            node(0, "link", "Empty the trash"),
        ];
        nodes[2].details.hint = Some("trash".into());
        let rows = prune(nodes.iter());
        for (locator, expected) in [
            (json!({"role": "row", "text": "Bob"}), &[3][..]),
            (json!({"role": "row", "text": "bob 42"}), &[3]),
            (json!({"role": "row", "text": "Bo"}), &[0, 3]),
            (json!({"role": "button", "text": "trash"}), &[2]),
            (json!({"text": "trash"}), &[12]),
            (json!({"name": "trash"}), &[]),
            (json!({"name": "Title"}), &[6]),
            (json!({"name": "Title*"}), &[6]),
            (json!({"name": "Ok"}), &[8]),
            (json!({"name": "OK"}), &[7, 8]),
            (json!({"name": "Next"}), &[9, 10]),
            (json!({"name": "Next →"}), &[9]),
            (json!({"name": "C"}), &[]),
        ] {
            let wanted: Locator = serde_json::from_value(locator.clone()).unwrap();
            assert_eq!(best(&rows, &matches(&rows, 0..rows.len(), &wanted), &wanted), expected, "{locator}");
        }
    }
}

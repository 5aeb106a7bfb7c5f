//! Whether the part of a tree that was not read can change a search's answer.

use model::{Gap, GapKind, role};
use protocol::args::Locator;

use crate::outline::is_cell_address;

/// What a long list's rows consist of.
const ROLES_IN_LISTS: [&str; 8] = ["row", "cell", "listitem", "option", "treeitem", "text", "img", "checkbox"];
const ROLES_IN_DOCUMENTS: [&str; 5] = ["heading", "table", "row", "cell", "img"];

fn may_hide(gap: &Gap, wanted: &Locator) -> bool {
    let role = wanted.role.as_deref().map(role::canonical);
    match gap.kind {
        GapKind::Nodes | GapKind::Window => true,
        GapKind::Pixels => wanted.ocr == Some(true),
        GapKind::ListRows => role.is_none_or(|role| ROLES_IN_LISTS.contains(&role.as_str())),
        // Every sheet has cells out of view, so only a search for a cell is in doubt. A driver adds one that is named.
        GapKind::SheetCells => {
            role.is_some_and(|role| role == "cell")
                && !wanted.name.as_deref().is_some_and(|name| is_cell_address(&name.to_uppercase()))
        }
        GapKind::Pages | GapKind::Slides => false,
    }
}

/// A gap in which `wanted` may be, though it was not found.
pub fn hiding_a_match<'a>(gaps: &'a [Gap], wanted: &Locator) -> Option<&'a Gap> {
    let role = wanted.role.as_deref().map(role::canonical);
    // Any text may be a cell's or a page's. That is no rival, or nothing in such a window could be found by its text.
    let may_be_its_text = |gap: &Gap| match (gap.kind, role.as_deref()) {
        (GapKind::SheetCells | GapKind::Pages, None) | (GapKind::Pages, Some("textbox")) => wanted.text.is_some(),
        (GapKind::Pages, Some(role)) => ROLES_IN_DOCUMENTS.contains(&role),
        (GapKind::Slides, Some(role)) => role == "option",
        // Unless it is renamed, a slide goes by its number.
        (GapKind::Slides, None) => wanted.name.iter().chain(&wanted.text).any(|it| it.ends_with(char::is_numeric)),
        _ => false,
    };
    gaps.iter().find(|gap| may_hide(gap, wanted) || may_be_its_text(gap))
}

/// A gap in which a second match may be. Nothing in a window without a tree, or in unread pixels, can be acted on.
pub fn hiding_a_rival<'a>(gaps: &'a [Gap], wanted: &Locator) -> Option<&'a Gap> {
    gaps.iter().find(|gap| !matches!(gap.kind, GapKind::Window | GapKind::Pixels) && may_hide(gap, wanted))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_gap_counts_only_for_what_it_can_hold() {
        for (kind, wanted, counts) in [
            (GapKind::Nodes, json!({"role": "button"}), true),
            (GapKind::Pixels, json!({"text": "Total", "ocr": true}), true),
            (GapKind::Pixels, json!({"text": "Total"}), false),
            (GapKind::ListRows, json!({"name": "file-19999"}), true),
            (GapKind::ListRows, json!({"role": "table cell"}), true),
            (GapKind::ListRows, json!({"role": "dialog"}), false),
            (GapKind::SheetCells, json!({"role": "cell", "name": "z999"}), false),
            (GapKind::SheetCells, json!({"role": "gridcell", "text": "Total"}), true),
            (GapKind::SheetCells, json!({"text": "Total"}), true),
            (GapKind::Pages, json!({"role": "heading", "name": "Chapter 11"}), true),
            (GapKind::Slides, json!({"name": "Slide 14"}), true),
            (GapKind::Slides, json!({"name": "Save"}), false),
            (GapKind::Pages, json!({"role": "textbox", "name": "Find"}), false),
            (GapKind::SheetCells, json!({"role": "dialog", "text": "Saving"}), false),
            (GapKind::SheetCells, json!({"name": "Save"}), false),
        ] {
            let locator = serde_json::from_value(wanted.clone()).unwrap();
            assert_eq!(hiding_a_match(&[kind.because("")], &locator).is_some(), counts, "{kind:?} {wanted}");
        }
    }

    #[test]
    fn a_text_that_is_found_beside_a_sheet_has_no_rival_in_it() {
        let locator = serde_json::from_value(json!({"text": "Use Text CSV"})).unwrap();
        assert!(hiding_a_rival(&[GapKind::SheetCells.because("")], &locator).is_none());
    }
}

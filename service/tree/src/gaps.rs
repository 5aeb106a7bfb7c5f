//! Whether the part of a tree that was not read can change a search's answer.

use model::{Gap, GapKind, role};
use protocol::args::Locator;

use crate::outline::is_cell_address;

/// What a long list's rows consist of.
const ROLES_IN_LISTS: [&str; 8] = ["row", "cell", "listitem", "option", "treeitem", "text", "img", "checkbox"];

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
        GapKind::Pages => false,
    }
}

/// A gap in which `wanted` may be, though it was not found.
pub fn hiding_a_match<'a>(gaps: &'a [Gap], wanted: &Locator) -> Option<&'a Gap> {
    // Any text may be a cell's or a page's. That is no rival, or nothing in a spreadsheet's window could be found by its text.
    let is_any_text = wanted.role.is_none() && wanted.text.is_some();
    gaps.iter()
        .find(|gap| may_hide(gap, wanted) || (matches!(gap.kind, GapKind::SheetCells | GapKind::Pages) && is_any_text))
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

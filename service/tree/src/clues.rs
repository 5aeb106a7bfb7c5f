//! What a search tells a driver of its aim, so that the driver can pass over most of a long list.

use model::{Clue, RowFilter, role};
use protocol::args::Locator;

use crate::refs::Anchor;

fn clue_of(wanted: &Locator) -> Clue {
    let text = wanted.name.as_deref().or(wanted.text.as_deref()).unwrap_or_default().to_lowercase();
    let words = Clue::words_in(&text).into_iter();
    let roles = wanted.role.as_deref().map(|role| role::fitting(&role::canonical(role)));
    Clue {
        roles: roles.unwrap_or_default(),
        words: words.map(String::from).collect(),
        is_text: wanted.name.is_none() && wanted.text.is_some(),
    }
}

/// `anchor` is what the ref in `wanted` stands for, if it has one.
///
/// A list row comes whole, so what is sought within one is no clue: every row may have an `Edit` button.
pub fn filter_for(wanted: &Locator, anchor: Option<Anchor>) -> RowFilter {
    let chain: Vec<_> = std::iter::successors(Some(wanted), |inner| inner.within.as_deref()).collect();
    let mut filter = RowFilter::default();
    for link in chain.into_iter().rev() {
        let is_list_row = match anchor.as_ref().filter(|_| link.reference.is_some()) {
            Some(anchor) => {
                filter.keys.push(anchor.key.clone());
                anchor.is_list_row
            }
            None => {
                filter.clues.push(clue_of(link));
                link.role.as_deref().is_some_and(|role| role::is_list_row(&role::canonical(role)))
            }
        };
        if is_list_row {
            break;
        }
    }
    filter
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_clues_end_at_the_first_list_row() {
        let row = json!({"role": "table row", "text": "O'Neil, 42", "within": {"name": "Orders"}});
        let wanted = serde_json::from_value(json!({"role": "button", "name": "Edit", "within": row})).unwrap();
        let clues = json!([{"roles": [], "words": ["orders"]}, {"roles": ["row"], "words": ["o", "neil", "42"]}]);
        assert_eq!(json!(filter_for(&wanted, None).clues), clues);
    }
}

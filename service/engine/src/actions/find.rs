//! Listing the rows that match.

use std::collections::{HashMap, HashSet};

use model::text::counted;
use model::{MAX_SELECTOR_MATCHES, Reach, Result, RowFilter};
use protocol::args::Find;
use protocol::report::NodeInfo;
use tree::gaps::hiding_a_match;
use tree::{contents, whereabouts};

use super::outline::{Outline, explain_gaps, outline_of};
use super::paging::row_limit;
use crate::read::ReadContext;
use crate::read::search::{all_matches, options_for};
use crate::read::view::{View, ViewOptions, patient_view};

pub(super) async fn find(read: &mut ReadContext<'_>, find: &Find) -> Result<Outline> {
    let at = &read.request.aim.element;
    let limit = row_limit(read, find.limit);
    let locator = at.locator();
    let mut options = ViewOptions { thorough: true, ..ViewOptions::reaching(Reach::Everything) };
    let mut may_be_more = false;
    if let Some(selector) = &at.selector {
        let matches = read.tab()?.query(&read.call, selector, true).await?.value;
        may_be_more = matches.chunk_by(|one, next| one.1 == next.1).any(|alike| alike.len() >= MAX_SELECTOR_MATCHES);
        options.wanted = matches.iter().map(|(element, _)| element.key()).collect();
        options.filter = Some(RowFilter { keys: options.wanted.clone(), clues: Vec::new() });
    } else if let Some(locator) = &locator {
        options = options.seeking(read, locator);
    }
    let options = options_for(read, locator.as_ref(), options)?;
    let view = patient_view(read, &options).await?;
    let found: Vec<usize> = match &locator {
        Some(locator) => {
            let found = all_matches(read, &view, locator)?.unwrap_or_default();
            locator.nth.map_or(found.clone(), |nth| found.into_iter().skip(nth as usize - 1).take(1).collect())
        }
        None => {
            let keys: HashSet<_> = options.wanted.iter().collect();
            (0..view.rows.len()).filter(|index| keys.contains(&view.rows[*index].node.key)).collect()
        }
    };
    let nodes = told_apart(read, &view, &found, limit)?;
    let mut outline = outline_of(read, nodes, false);
    let is_partial = may_be_more || locator.as_ref().is_some_and(|wanted| hiding_a_match(&view.gaps, wanted).is_some());
    let scope = if is_partial { " in the part that was read" } else { "" };
    outline.lines.insert(0, format!("{} found{scope}.", counted(found.len(), "row")));
    outline.is_cut = found.len() > limit || may_be_more;
    if may_be_more {
        read.note(format!("A selector's matches are listed up to {MAX_SELECTOR_MATCHES}, so there may be more."));
    }
    explain_gaps(read, &view, locator.as_ref());
    Ok(outline)
}

/// The first `limit` of `found`, with links' addresses and with what tells equal ones apart.
fn told_apart(read: &ReadContext, view: &View, found: &[usize], limit: usize) -> Result<Vec<NodeInfo>> {
    let looks = |index: usize| {
        let node = &view.rows[index].node;
        (&node.role, &node.name, &node.details.hint)
    };
    let mut counts = HashMap::new();
    found.iter().for_each(|index| *counts.entry(looks(*index)).or_insert(0) += 1);
    let mut nodes = view.numbered(read, found.iter().copied().take(limit), usize::MAX)?;
    for (node, &index) in nodes.iter_mut().zip(found) {
        let has_a_twin = counts[&looks(index)] > 1;
        node.details.href = view.rows[index].node.details.href.clone();
        node.details.context =
            contents(&view.rows, index).or_else(|| has_a_twin.then(|| whereabouts(&view.rows, index)).flatten());
    }
    Ok(nodes)
}

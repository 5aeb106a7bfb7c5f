//! Elements that are equal to the one that an act chose for being in view.

use std::time::Duration;

use model::text::counted;
use model::{Presence, Reach};
use protocol::args::Locator;
use tree::matching::{is_whole_text, matches};

use super::context::ReadContext;
use super::view::{View, ViewOptions, view};

/// A note is not worth reading all of a long list.
const MAX_NODES: usize = 600;
const LOOK_LIMIT: Duration = Duration::from_millis(500);

fn count_in(view: &View, wanted: &Locator) -> usize {
    let is_twin = |index: &usize| {
        let row = &view.rows[*index];
        row.node.presence == Presence::OutOfView && !row.is_blocked && is_whole_text(&view.rows, *index, wanted)
    };
    matches(&view.rows, 0..view.rows.len(), wanted).into_iter().filter(is_twin).count()
}

/// Notes how many there are. `shown` is the view in which the row at `index` was chosen.
pub(super) async fn mention_twins(
    read: &mut ReadContext<'_>,
    wanted: &Locator,
    shown: &View,
    index: usize,
    window: Option<u32>,
) {
    let is_pinned_down = wanted.nth.is_some() || wanted.within.is_some() || wanted.states.is_some();
    let is_by_words = (wanted.name.is_some() || wanted.text.is_some()) && !shown.has_pixels;
    if is_pinned_down || !is_by_words || shown.rows[index].node.presence != Presence::InView {
        return;
    }
    let element = shown.element(index);
    let mut aside = read.aside();
    aside.call = aside.call.within(LOOK_LIMIT);
    let unread = match (element.as_page(), element.as_native()) {
        _ if shown.unread == 0 => None,
        (Some(element), _) => element.twins_out_of_view(&aside.call).await.ok(),
        (_, Some(native)) if native.is_in_scroller() && !native.is_grid_cell() => {
            let options = ViewOptions { window, max_nodes: MAX_NODES, ..ViewOptions::reaching(Reach::Rendered) };
            view(&mut aside, &options).await.ok().map(|all| count_in(&all, wanted))
        }
        _ => None,
    };
    let count = count_in(shown, wanted).max(unread.unwrap_or_default());
    if count > 0 {
        let all = count + 1;
        read.note(format!(
            "Of {all} such elements, this is the one in view, with {} out of view. Use nth or within to choose.",
            counted(count, "other")
        ));
    }
}

//! Finding the rows that a ref or an `element` means in a view.

use std::ops::Range;

use model::text::{counted, quote, ranked};
use model::{Code, Error, Gap, GapKind, Presence, Reach, Result, Target};
use protocol::args::Locator;
use scene::reads_as;
use serde_json::{Value, json};
use tree::gaps::{hiding_a_match, hiding_a_rival};
use tree::matching::{best, describe, is_whole_text, matches, nearest, text_of_plain_row};
use tree::refs::{Identity, Source};
use tree::{contents, descendants, list_row_around, outline, plain_row_around, whereabouts};

use super::context::ReadContext;
use super::ocr_search::{is_doubtful, is_pixels, is_text, misreading, needs_pixels, text_matches};
use super::view::{View, ViewOptions, view};

pub(crate) const MAX_CANDIDATES: usize = 8;
pub(super) const MAX_NEAREST: usize = 3;

/// Either what was looked for, or the error to give if it never comes.
pub(crate) type Sought<T> = Result<T, Error>;

/// Each candidate has its `nth`, its line and its fields.
pub(crate) fn ambiguous(wanted: &str, count: usize, candidates: Vec<(usize, String, Value)>) -> Error {
    let list: Vec<_> = candidates.iter().map(|(nth, line, _)| format!("{nth}. {line}")).collect();
    let numbered = candidates.into_iter().map(|(nth, line, mut fields)| {
        fields["nth"] = nth.into();
        fields["description"] = line.into();
        fields
    });
    let message = format!("{wanted} matches {}:\n{}\n", counted(count, "element"), list.join("\n"));
    Code::Ambiguous.error(message).detail("candidates", numbered.collect::<Vec<_>>())
}

pub(crate) fn incomplete(wanted: &str, reason: &str) -> Error {
    Code::TreeIncomplete.error(format!("The search for {wanted} was incomplete. {reason}"))
}

pub(super) fn no_match(wanted: &str, nearest: &[String]) -> Error {
    let error = Code::NoMatch.error(format!("Nothing matches {wanted}."));
    if nearest.is_empty() { error } else { error.also(format!("The nearest are: {}.", nearest.join(", "))) }
}

/// `options`, for the window that `locator`'s ref is in, and with pixels if it needs them.
pub(crate) fn options_for(read: &ReadContext, locator: Option<&Locator>, options: ViewOptions) -> Result<ViewOptions> {
    let options = ViewOptions { in_pixels: locator.filter(|wanted| needs_pixels(read, wanted)).cloned(), ..options };
    let Some(reference) = locator.and_then(Locator::anchor) else { return Ok(options) };
    match (read.services.refs.meaning(reference)?.1, read.target()) {
        (Source::Window(xid), Target::Desktop) => Ok(ViewOptions { window: Some(xid), whole_app: true, ..options }),
        (Source::Tab(_), Target::Chromium) => Ok(options),
        _ => Err(Code::Unsupported
            .error(format!("ref: [{reference}] is from the other target."))
            .remedy("Send the target that the ref was read on, or read this target for a new ref.")
            .detail("field", "ref")),
    }
}

/// Reads no more of the tree than it takes to find `wanted`, up to `options.reach`.
pub(crate) async fn search(
    read: &mut ReadContext<'_>,
    wanted: &Locator,
    options: &ViewOptions,
) -> Result<Sought<(View, usize)>> {
    let options = options_for(read, Some(wanted), options.clone())?;
    let mut reach = if wanted.counts_all() { Reach::Rendered.min(options.reach) } else { Reach::InView };
    loop {
        let view = match view(read, &ViewOptions { reach, ..options.clone() }).await {
            Err(error) if error.code == Code::NoMatch => return Ok(Err(error)),
            view => view?,
        };
        let can_read_on = reach == Reach::InView && options.reach > reach && view.unread > 0;
        let found = match pick(read, &view, wanted) {
            // The candidates' numbers depend on those out of view, and one of those may be a better match.
            Err(error) if error.code == Code::Ambiguous && can_read_on && !view.has_pixels => Err(error),
            found => found?,
        };
        let is_sure = |index: &usize| {
            // A row that came along with one in view may have rivals that were not read.
            let is_in_view = view.rows[*index].node.presence == Presence::InView;
            reach > Reach::InView || (is_in_view && (view.has_pixels || has_no_better(read, &view, *index, wanted)))
        };
        if reach == options.reach || view.unread == 0 || found.as_ref().is_ok_and(is_sure) {
            return Ok(found.map(|index| (view, index)));
        }
        reach = if reach == Reach::InView { Reach::Rendered } else { Reach::Everything };
    }
}

/// Whether the row at `index`, and each that it is to be within, has its whole text, which beats a part.
fn has_no_better(read: &ReadContext, view: &View, index: usize, wanted: &Locator) -> bool {
    // A plain box is no such container, since a real row may be out of view.
    let is_in_the_right_one = |within: &Locator| matches!(pick(read, view, within), Ok(Ok(outer)) if has_no_better(read, view, outer, within));
    is_whole_text(&view.rows, index, wanted) && wanted.within.as_deref().is_none_or(is_in_the_right_one)
}

/// Every match, best first.
pub(crate) fn all_matches(read: &ReadContext, view: &View, wanted: &Locator) -> Result<Sought<Vec<usize>>> {
    if let Some(reference) = wanted.reference {
        let identity = read.services.refs.meaning(reference)?.0;
        return Ok(Ok(view.rows.iter().position(|row| Identity::of(row) == identity).into_iter().collect()));
    }
    if !view.has_pixels {
        return Ok(rows_below(read, view, wanted)?.map(|scope| matches(&view.rows, scope, wanted)));
    }
    Ok(rows_lying_within(read, view, wanted)?.map(|scope| {
        if wanted.ocr == Some(true) {
            return text_matches(&view.rows, &scope, wanted);
        }
        let mut found = matches(&view.rows, 0..view.rows.partition_point(|row| row.appearance.is_none()), wanted);
        found.retain(|index| scope.contains(index));
        found
    }))
}

/// Why there may be more matches than were `found`. `None` if the view can show that there are no others.
pub(crate) fn doubt_about(
    read: &ReadContext,
    view: &View,
    wanted: &Locator,
    found: &[usize],
) -> Result<Option<String>> {
    if wanted.ocr == Some(true)
        && let Ok(scope) = rows_lying_within(read, view, wanted)?
        && let Some(doubt) = misreading(&view.rows, &scope, found, wanted)
    {
        return Ok(Some(doubt));
    }
    Ok(view.gap_for(wanted))
}

/// The rows that `wanted.within` leaves to search.
fn rows_below(read: &ReadContext, view: &View, wanted: &Locator) -> Result<Sought<Range<usize>>> {
    let Some(within) = &wanted.within else { return Ok(Ok(0..view.rows.len())) };
    if within.reference.is_some() || view.has_pixels {
        return Ok(pick(read, view, within)?.map(|index| descendants(&view.rows, index)));
    }
    // Once for each link of the chain, or a long one would take exponential time.
    let scope = match rows_below(read, view, within)? {
        Ok(scope) => scope,
        missing => return Ok(missing),
    };
    let found = matches(&view.rows, scope.clone(), within);
    Ok(match text_of_plain_row(&view.rows, scope.clone(), within).filter(|_| found.is_empty()) {
        Some(text) => pick_among(read, view, &text, &matches(&view.rows, scope, &text))?
            .map(|index| plain_row_around(&view.rows, index).unwrap_or_default()),
        None => pick_among(read, view, within, &found)?.map(|index| descendants(&view.rows, index)),
    })
}

/// The same for a view with pixels, which have no children, so that `within` goes by place.
fn rows_lying_within(read: &ReadContext, view: &View, wanted: &Locator) -> Result<Sought<Vec<usize>>> {
    let Some(within) = &wanted.within else { return Ok(Ok((0..view.rows.len()).collect())) };
    let layer = |index: usize| view.seen(index).map(|seen| seen.layer.area);
    Ok(pick(read, view, within)?.map(|outer| {
        let is_inside = |index: &usize| {
            view.rows[outer].node.bounds.contains(view.rows[*index].node.bounds.centre())
                && layer(outer).zip(layer(*index)).is_none_or(|(outer, own)| outer == own)
        };
        (0..view.rows.len()).filter(is_inside).collect()
    }))
}

/// The one row that `wanted` means. That it is the only one, or that there is none, takes a tree without gaps.
pub(crate) fn pick(read: &ReadContext, view: &View, wanted: &Locator) -> Result<Sought<usize>> {
    match all_matches(read, view, wanted)? {
        Ok(found) => pick_among(read, view, wanted, &found),
        Err(missing) => Ok(Err(missing)),
    }
}

fn pick_among(read: &ReadContext, view: &View, wanted: &Locator, found: &[usize]) -> Result<Sought<usize>> {
    let is_pinned_down = wanted.reference.is_some() || wanted.nth.is_some() || wanted.within.is_some();
    Ok(match &best(&view.rows, found, wanted)[..] {
        [] => match hiding_a_match(&view.gaps, wanted) {
            Some(gap) => Err(in_doubt(wanted, gap)),
            None => Err(missing(read, view, wanted)?),
        },
        [only] if wanted.ocr == Some(true) && is_doubtful(&view.rows[*only]) => Err(missing(read, view, wanted)?),
        [only] => match hiding_a_rival(&view.gaps, wanted).filter(|_| !is_pinned_down) {
            Some(gap) => Err(incomplete(&describe(wanted), &gap.reason)
                .remedy("One match was found, but there may be more. Add nth, or use a ref from find.")),
            None => Ok(*only),
        },
        several => {
            let shown = view.numbered(read, several.iter().copied().take(MAX_CANDIDATES), 0)?;
            let nth = |index: &usize| found.iter().take_while(|other| *other != index).count() + 1;
            let each = shown.into_iter().zip(several).map(|(mut node, index)| {
                node.details.context = contents(&view.rows, *index).or_else(|| whereabouts(&view.rows, *index));
                (nth(index), outline::line(&node), json!(node))
            });
            let error = ambiguous(&describe(wanted), several.len(), each.collect());
            return Err(error.remedy("Use the ref of the one that you mean, or add nth or within."));
        }
    })
}

fn in_doubt(wanted: &Locator, gap: &Gap) -> Error {
    let error = incomplete(&describe(wanted), &gap.reason);
    match gap.kind {
        GapKind::ListRows => error.remedy("Scroll the item into view, or use the application's own search."),
        GapKind::SheetCells => {
            error.remedy("Bring the cell into view with select_cells, or use the application's own search.")
        }
        GapKind::Pages => error.remedy("Bring it into view with select_text or scroll, then try again."),
        GapKind::Slides => error.remedy("Scroll the slide into view, then try again."),
        GapKind::Window => error.remedy("Use read_scene, or point with element: {text, ocr: true}."),
        GapKind::Pixels => error.remedy("Make the window smaller, or zoom in, so that it shows less."),
        GapKind::Nodes => error,
    }
}

fn missing(read: &ReadContext, view: &View, wanted: &Locator) -> Result<Error> {
    if let Some(reference) = wanted.reference {
        return stale_ref(read, view, wanted, reference);
    }
    if let Some(words) = wanted.ocr_words() {
        return missing_text(read, view, wanted, words);
    }
    if let Some(absence) = &view.absence {
        let error = no_match(&describe(wanted), &[]).also(absence);
        return Ok(error
            .remedy("Use read_scene, or point with element: {text, ocr: true}.")
            .detail("nearest", [(); 0]));
    }
    let scope = rows_below(read, view, wanted)?.unwrap_or_default();
    let nearest = view.numbered(read, nearest(&view.rows, scope, wanted, MAX_NEAREST), 0)?;
    let lines: Vec<_> = nearest.iter().map(outline::line).collect();
    let error = no_match(&describe(wanted), &lines).detail("nearest", nearest);
    let is_by_words = wanted.name.is_some() || wanted.text.is_some();
    Ok(if is_by_words && read.target() == Target::Desktop {
        error.remedy(
            "If the words show on the screen, the application draws them itself: use element: {text, ocr: true}.",
        )
    } else {
        error
    })
}

fn stale_ref(read: &ReadContext, view: &View, wanted: &Locator, reference: u64) -> Result<Error> {
    let stale = |cause: &str| Code::StaleRef.error(format!("[{reference}] is stale: {cause}."));
    if is_pixels(read, wanted) {
        let remedy = "Call read_scene again, or point with element: {text, ocr: true}.";
        return Ok(stale("its pixels have changed").remedy(remedy));
    }
    let identity = read.services.refs.meaning(reference)?.0;
    let Some(index) = view.rows.iter().position(|row| Identity::of(row).is_same_element(identity)) else {
        return Ok(stale("it is no longer there"));
    };
    let mut now = view.numbered(read, [index], usize::MAX)?.remove(0);
    now.details.context = list_row_around(&view.rows, index).and_then(|_| whereabouts(&view.rows, index));
    let line = outline::line(&now);
    Ok(stale(&format!("its role, its name or the list row around it has changed, and it is now {line}"))
        .remedy(format!("If that is still the one, use the ref {}.", now.reference))
        .detail("now", now))
}

fn missing_text(read: &ReadContext, view: &View, wanted: &Locator, words: &str) -> Result<Error> {
    let scope = rows_lying_within(read, view, wanted)?.unwrap_or_default();
    let texts = scope.into_iter().filter(|index| is_text(&view.rows[*index]));
    let ranked = ranked(words, texts.map(|index| (index, &view.rows[index].node.name)), |(_, name)| name, MAX_NEAREST);
    let nearest = view.numbered(read, ranked.into_iter().map(|(index, _)| index), 0)?;
    let lines: Vec<_> = nearest.iter().map(outline::line).collect();
    let error = if nearest.first().is_some_and(|first| first.scene.uncertain.is_some() && reads_as(&first.name, words))
    {
        no_match(&describe(wanted), &[])
            .also(format!("Some text may be {}, but OCR is too uncertain to act on it: {}.", quote(words), lines[0]))
            .remedy("Check it in a screenshot, and then use its ref.")
    } else {
        no_match(&describe(wanted), &lines)
    };
    Ok(error.detail("nearest", nearest))
}

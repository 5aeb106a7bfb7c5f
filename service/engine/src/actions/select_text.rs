//! Selecting words in an element, or putting the caret beside them.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use model::driver::Element;
use model::text::{places_of_words, quote, squeeze};
use model::{Code, Error, Reach, Result, State};
use protocol::args::{SelectText, Side};
use serde_json::json;
use tree::Row;

use crate::act::popups::close_popups_in_the_way;
use crate::act::ready::{self, FOR_KEYS};
use crate::act::{ActContext, Done, Recipient, Setup};
use crate::read::search::{MAX_CANDIDATES, ambiguous, incomplete};
use crate::read::view::{ViewOptions, patient_view};

/// Of the text on either side of a candidate.
const CONTEXT_CHARS: usize = 24;
/// For an application to show a selection that it has accepted.
const READ_BACK_LIMIT: Duration = Duration::from_millis(500);

pub(super) async fn select_text(act: &mut ActContext<'_>, wanted: &SelectText) -> Result<Done<String>> {
    let element = holder(act).await?;
    if let Some(native) = element.as_native() {
        let call = act.authorize_setup(Setup::Scroll(native)).await?;
        native.look_for_words(&call, &wanted.text, wanted.nth.map(|nth| nth as usize)).await?;
    }
    let (mut words, mut place) = await_words(act, &*element, wanted).await?;
    if let Some(native) = element.as_native()
        && let Some(paragraph) = native.paragraph_to_enter(&act.call, place.start).await?
    {
        super::click::click_on(act, &paragraph, &[], false).await?;
        act.settle().await;
        (words, place) = await_words(act, &*element, wanted).await?;
    }
    let characters = match wanted.caret {
        None => place,
        Some(Side::Before) => place.start..place.start,
        Some(Side::After) => place.end..place.end,
    };
    if let Some(native) = element.as_native() {
        close_popups_in_the_way(act).await?;
        if native.role() == "textbox" {
            super::focus::give_focus(act, &element, None, model::Caret::Keep).await?;
        }
    }
    let call = act.authorize(Recipient::Element(&*element, None)).await?;
    act.deliver(element.select(&call, characters.clone())).await?;
    act.settle().await;
    let mut waiter = act.waiter(READ_BACK_LIMIT).await?;
    while element.selection(&act.call).await?.as_ref() != Some(&characters) {
        if !waiter.again().await? {
            return Err(Code::NotActionable
                .error(format!("{element} did not keep the selection."))
                .remedy("Select with drag, or with shift and the arrow keys."));
        }
    }
    let words = quote(&words);
    Ok(Done::confirmed(match wanted.caret {
        None => format!("Selected {words} in {element}."),
        Some(Side::Before) => format!("Put the caret before {words} in {element}."),
        Some(Side::After) => format!("Put the caret after {words} in {element}."),
    }))
}

/// The request's element. Without one it is the document or its modal dialog, or else the field that has the focus.
async fn holder(act: &mut ActContext<'_>) -> Result<Arc<dyn Element>> {
    if act.request.aim.is_given() {
        return Ok(ready::aimed_element(act, FOR_KEYS).await?.0);
    }
    ready::surface_in_front(act).await?;
    let view = patient_view(act, &ViewOptions::reaching(Reach::InView)).await?;
    let is_document = |row: &Row| row.node.role == "document" && !row.is_blocked;
    let has_focus = |row: &Row| row.node.states.contains(&State::Focused) && row.node.value.is_some();
    let is_pages_modal = |row: &Row| row.node.states.contains(&State::Modal) && !row.is_blocked && row.node.depth > 0;
    let index = view.rows.iter().position(|row| is_document(row) || is_pages_modal(row));
    let index = index.or_else(|| view.rows.iter().rposition(has_focus));
    let index = index.ok_or_else(|| Error::invalid("element", "is required, since no text has the focus"))?;
    let element = view.element(index);
    if element.as_native().is_some() {
        // A dialog that is not modal may have the focus.
        ready::point_of(act, &element, FOR_KEYS).await?;
    }
    Ok(element)
}

/// The words as they are written, and their place.
async fn await_words(
    act: &mut ActContext<'_>,
    element: &dyn Element,
    wanted: &SelectText,
) -> Result<(String, Range<usize>)> {
    let wait_ms = act.request.aim.element.wait_ms;
    let limit = act.element_wait(wait_ms);
    let mut waiter = act.waiter(limit).await?;
    let sought = format!("{} in {element}", quote(&wanted.text));
    loop {
        let text = element.selectable_text(&act.call).await?;
        let letters: Vec<char> = text.value.chars().collect();
        let places = places_of_words(&text.value, &wanted.text);
        match (choose(&letters, &places, wanted, &sought)?, text.gap) {
            // The part that was not read may have an earlier occurrence, or a second one.
            (_, Some(gap)) => return Err(incomplete(&sought, &gap)),
            (Some(place), None) => return Ok((letters[place.clone()].iter().collect(), place)),
            (None, None) if waiter.again().await? => {}
            (None, None) => {
                let message = match wanted.nth.filter(|_| !places.is_empty()) {
                    Some(nth) => format!("There is no occurrence {nth} of {sought}, which has {}.", places.len()),
                    None => format!("There is no {sought} that can be selected."),
                };
                return Err(Code::NoMatch
                    .error(message)
                    .remedy("Read its text with read_text. For text in a frame, name an element in that frame."));
            }
        }
    }
}

fn choose(text: &[char], places: &[Range<usize>], wanted: &SelectText, sought: &str) -> Result<Option<Range<usize>>> {
    if let Some(nth) = wanted.nth {
        return Ok(places.get(nth as usize - 1).cloned());
    }
    let written = |place: Range<usize>| text[place].iter().collect::<String>();
    let has_its_case =
        |place: &&Range<usize>| written((*place).clone()).split_whitespace().eq(wanted.text.split_whitespace());
    let exact: Vec<_> = places.iter().filter(has_its_case).collect();
    match (places, &exact[..]) {
        ([], _) => Ok(None),
        ([only], _) | (_, &[only]) => Ok(Some(only.clone())),
        _ => {
            let candidate = |(nth, place): (usize, &Range<usize>)| {
                let before = written(place.start.saturating_sub(CONTEXT_CHARS)..place.start);
                let after = written(place.end..text.len().min(place.end + CONTEXT_CHARS));
                (nth, quote(&squeeze(&format!("{before}[{}]{after}", written(place.clone())))), json!({}))
            };
            let candidates = (1..).zip(places).take(MAX_CANDIDATES).map(candidate).collect();
            Err(ambiguous(sought, places.len(), candidates).remedy("Add nth, or give more of the words."))
        }
    }
}

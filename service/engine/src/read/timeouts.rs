//! How long a step may take.

use protocol::args::{Fill, FillValue, Wait};
use protocol::{Action, Limits, Request};

use crate::context::Context;

pub(crate) const DEFAULT_ELEMENT_WAIT_MS: u64 = 3000;
pub(crate) const DEFAULT_CLIP_MS: u64 = 5000;
pub(super) const DEFAULT_SETTLE_MS: u64 = 300;
const DEFAULT_TIMEOUT_MS: u64 = 10_000;
const LOAD_TIMEOUT_MS: u64 = 30_000;
const DEFAULT_WAIT_MS: u64 = 1000;
const DEFAULT_WAIT_FOR_A_PERSON_MS: u64 = 30_000;
/// Enough for text that is all borrowed keys, on a busy machine.
const TYPING_MS_PER_CHARACTER: u64 = 10;
/// What a named secret is allowed time for.
const SECRET_CHARS: usize = 300;
/// A long list may have to be scrolled through for each.
const OPTION_MS: u64 = 3000;
const DRAG_MS_PER_PLACE: u64 = 250;

pub(crate) fn default_wait_ms(wait: &Wait) -> u64 {
    let is_for_a_person = wait.until.as_ref().is_some_and(|until| until.is_of_a_person());
    if is_for_a_person { DEFAULT_WAIT_FOR_A_PERSON_MS } else { DEFAULT_WAIT_MS }
}

/// The cap on `durationMs`, `holdMs` and `waitMs`.
pub(super) fn max_duration_ms(context: &Context, limits: &Limits) -> u64 {
    limits.max_duration_ms.max(if context.is_vendor_call() { protocol::vendors::MAX_PAUSE_MS } else { 0 })
}

/// The default, plus all the time that the request or its session asks to spend.
pub(super) fn default_timeout_ms(context: &Context, request: &Request, limits: &Limits) -> u64 {
    let capped = |asked: Option<u64>| asked.unwrap_or(0).min(max_duration_ms(context, limits));
    let aims = request.aims();
    // `wait_for_selector` is bounded by its own fields alone.
    let of_session =
        context.session.defaults().wait_ms.filter(|_| !matches!(request.action, Action::WaitForSelector(_)));
    let waits = aims.iter().map(|(_, aim)| aim.element.wait_ms.or(of_session.filter(|_| aim.element.is_given())));
    let own = match &request.action {
        Action::Navigate(_) | Action::NewTab(_) | Action::LaunchApp(_) => LOAD_TIMEOUT_MS - DEFAULT_TIMEOUT_MS,
        Action::Wait(wait) => capped(wait.duration_ms.or(Some(default_wait_ms(wait)))),
        Action::Record(record) => record.duration_ms.unwrap_or(DEFAULT_CLIP_MS).min(limits.max_record_ms),
        Action::Move(glide) => capped(glide.duration_ms),
        Action::Drag(drag) => {
            2 * capped(drag.hold_ms) + capped(drag.duration_ms) + DRAG_MS_PER_PLACE * aims.len() as u64
        }
        Action::Key(press) => u64::from(press.repeat.unwrap_or(1)) * (capped(press.hold_ms) + TYPING_MS_PER_CHARACTER),
        Action::Type(typing) => {
            let length = typing.text.as_ref().map_or(SECRET_CHARS, |text| text.chars().count());
            length as u64 * (typing.delay_ms.unwrap_or(0) + TYPING_MS_PER_CHARACTER)
        }
        Action::Fill(Fill { value: Some(FillValue::Options(names)), .. }) => names.len() as u64 * OPTION_MS,
        _ => 0,
    };
    waits.map(capped).sum::<u64>() + (DEFAULT_TIMEOUT_MS + own).min(limits.max_timeout_ms)
}

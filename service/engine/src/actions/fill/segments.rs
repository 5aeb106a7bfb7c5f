//! Filling a date or a time that a page takes in parts, with a spin button for each.

use model::driver::PageElement;
use model::{Caret, Code, Error, Expected, Field, Keysym, Result};
use protocol::args::FillValue;
use protocol::report::Via;

use super::options::scalar;
use super::read_back::{Filled, Verdict, conclude};
use super::{Control, keys};
use crate::act::arrival::is_confirmed;
use crate::act::{ActContext, Recipient};
use crate::actions::focus::{chord, give_focus};

/// What to type into the segment for `part`, if `text` has that. It is such as `2026-12-31`, `23:59` or both.
fn text_for(part: &str, text: &str, has_period: bool) -> Option<String> {
    let piece = |separator: char, at: usize| -> Option<u32> {
        text.split(['T', ' ']).find(|half| half.contains(separator))?.split(separator).nth(at)?.parse().ok()
    };
    let number = match part {
        "year" => piece('-', 0).filter(|year| *year >= 1000)?,
        "month" => piece('-', 1)?,
        "day" => piece('-', 2)?,
        "hour" if has_period => (piece(':', 0)? + 11) % 12 + 1,
        "hour" => piece(':', 0)?,
        "minute" => piece(':', 1)?,
        "second" => piece(':', 2).unwrap_or(0),
        _ => return Some(if piece(':', 0)? < 12 { "a" } else { "p" }.into()),
    };
    Some(format!("{number:02}"))
}

fn shows(shown: &str, typed: &str) -> bool {
    match typed.parse::<u32>() {
        Ok(number) => shown.trim().parse() == Ok(number),
        Err(_) => shown.trim().to_lowercase().starts_with(typed),
    }
}

pub(super) async fn fill(act: &mut ActContext<'_>, control: &Control, value: &FillValue) -> Result<Filled> {
    let element = &control.element;
    if let Some(shown) = control.field.value.as_str().filter(|_| element.as_native().is_some()) {
        return super::date::fill(act, control, shown, value).await;
    }
    let mut segments = element.segments(&act.call).await?;
    let count = segments.len();
    // Which days there are depends on the year and the month.
    segments.sort_by_key(|(part, _)| {
        ["year", "month", "day", "hour", "minute", "second"].iter().position(|it| it == part).unwrap_or(count)
    });
    segments.dedup_by(|one, other| one.0 == other.0);
    if count < 2 || segments.len() < count {
        return Err(Code::NotActionable
            .error(format!("{element} holds no value that fill can set."))
            .remedy("Name the input field itself, or use click, type or upload."));
    }
    let takes = "a value such as 2026-12-31, 23:59 or 2026-12-31T23:59, with all of its parts";
    let text = scalar(value, &**element, takes)?;
    let has_period = segments.iter().any(|(part, _)| part == "period");
    let texts: Option<Vec<_>> = segments.iter().map(|(part, _)| text_for(part, &text, has_period)).collect();
    let texts = texts.ok_or_else(|| Error::invalid("value", format!("{element} takes {takes}")))?;

    act.attach(Via::Keyboard);
    for ((_, segment), typed) in segments.iter().zip(&texts) {
        let call = act.authorize(Recipient::Element(&**segment, None)).await?;
        let keys: Vec<char> = typed.chars().collect();
        give_focus(act, segment, None, Caret::All).await?;
        let check = segment.expect(&call, Expected::Keys { count: keys.len(), guarded: keys.len() }).await?;
        let surface = act.surface().await?;
        surface.type_text(&call, &keys, &()).await?;
        surface.catch_up(&call).await?;
        is_confirmed(check.finish(&call).await, || format!("The text for {segment}"))?;
    }
    if let Some(group) = element.as_page() {
        leave(act, group).await?;
    }
    act.settle().await;
    let mut wrong = Vec::new();
    let mut verdict = Verdict::Exact;
    for ((part, segment), typed) in segments.iter().zip(&texts) {
        let Field { value: now, is_invalid, .. } = segment.field(&act.call).await?;
        // A picker passes on no date that is outside its range.
        if is_invalid {
            verdict = Verdict::Refused("the page marks it as invalid");
        }
        let now = now.as_str().map_or(now.to_string(), String::from);
        wrong.extend((!shows(&now, typed)).then(|| format!("{part} {now}")));
    }
    if wrong.is_empty() {
        return conclude(act, control, text.into(), verdict);
    }
    conclude(act, control, wrong.join(", ").into(), Verdict::Refused("a part has another value"))
}

/// A picker stores its date when it is left, and closes its calendar on Escape.
async fn leave(act: &mut ActContext<'_>, group: &dyn PageElement) -> Result<()> {
    group.blur(&act.authorize(Recipient::Element(group, None)).await?).await?;
    act.settle().await;
    if group.has_calendar(&act.call).await? {
        keys::send(act, &chord(&[Keysym::Escape])).await?;
    }
    Ok(())
}

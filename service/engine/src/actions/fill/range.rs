//! Setting a slider or a spin button. A page's is moved by keys, since many store a value only when a key is let go.

use std::time::Duration;

use model::text::comparable;
use model::{Error, Field, Keysym, Result};
use protocol::args::FillValue;
use protocol::report::Via;

use super::Control;
use super::keys::{let_key_handlers_run, repeat_in};
use super::options::{no_such_option, scalar};
use super::read_back::{Filled, Verdict, conclude, is_same_number, read_back};
use super::spelling::is_same_value;
use crate::act::{ActContext, Recipient};
use crate::actions::background::Pattern;

const MOVE_LIMIT: Duration = Duration::from_millis(300);
/// Beyond so many steps, it pays to find out how far a page key goes.
const MAX_SMALL_STEPS: f64 = 20.0;
const MAX_BURST: usize = 300;
const MAX_ROUNDS: usize = 24;
const MAX_LABELS: f64 = 100.0;

/// Two keys that move a slider down and up.
struct KeyPair {
    keys: [Keysym; 2],
    /// `None` until one has been pressed, and 0 if that did nothing.
    step: Option<f64>,
}

/// Whether its number is only a place among the numbers that it shows, such as 0 to 3 for 10, 20, 50 and 100.
fn shows_another_number(field: &Field) -> bool {
    let shown = field.value_text.as_ref().and_then(|text| text.parse::<f64>().ok());
    shown.zip(field.value.as_f64()).is_some_and(|(shown, own)| (shown - own).abs() >= 1.0)
}

pub(super) async fn fill(act: &mut ActContext<'_>, control: &Control, value: &FillValue) -> Result<Filled> {
    let Control { element, field } = control;
    let (least, most) = field.range.unwrap_or((f64::MIN, f64::MAX));
    let takes = format!("a number from {least} to {most}");
    let text = scalar(value, &**element, &takes)?;
    let number = text.parse::<f64>().ok();
    let has_few_places = (most - least) / field.step.unwrap_or(1.0) <= MAX_LABELS;
    let shows_words = field.value_text.as_ref().is_some_and(|shown| shown.parse::<f64>().is_err());
    if has_few_places && (shows_another_number(field) || (shows_words && number.is_none())) {
        return step_to_label(act, control, &text).await;
    }
    let number = number.filter(|number| (least..=most).contains(number));
    let number = number.ok_or_else(|| Error::invalid("value", format!("{element} takes {takes}")))?;
    set(act, control, number).await?;
    // At its first place, the two numbers may have been the same by chance.
    if has_few_places && field.value_text.is_some() && shows_another_number(&element.field(&act.call).await?) {
        return step_to_label(act, control, &text).await;
    }
    read_back(act, control, number.into()).await
}

/// Tries each place from the first, and goes back if none shows `label`.
async fn step_to_label(act: &mut ActContext<'_>, control: &Control, label: &str) -> Result<Filled> {
    let Control { element, field: before } = control;
    let is_it = |shown: &str| comparable(shown) == comparable(label) || is_same_value(label, shown);
    let (least, most) = before.range.unwrap_or_default();
    let step = before.step.unwrap_or(1.0);
    act.attach(Via::Keyboard);
    let mut places = (0..).map(|index| least + f64::from(index) * step).take_while(|place| *place <= most);
    let mut seen = Vec::new();
    loop {
        let shown = element.field(&act.call).await?.value_text.unwrap_or_default();
        if is_it(&shown) {
            break;
        }
        seen.push(shown);
        let Some(place) = places.next() else {
            step_to(act, control, before.value.as_f64().unwrap_or(least)).await?;
            seen.sort();
            seen.dedup();
            return Err(no_such_option(label, seen.iter().map(String::as_str)));
        };
        step_to(act, control, place).await?;
    }
    act.settle().await;
    let shown = element.field(&act.call).await?.value_text.unwrap_or_default();
    let verdict = if is_it(&shown) { Verdict::Exact } else { Verdict::Refused("the control has another value") };
    conclude(act, control, shown.into(), verdict)
}

async fn set(act: &mut ActContext<'_>, control: &Control, wanted: f64) -> Result<()> {
    let Control { element, field } = control;
    let call = act.authorize(Recipient::Element(&**element, None)).await?;
    let (least, most) = field.range.unwrap_or((f64::MIN, f64::MAX));
    if element.as_native().is_some() {
        act.attach(Pattern("Value".into()));
        return act.deliver(element.set_value(&call, &wanted.to_string())).await.map(drop);
    }
    act.attach(Via::Keyboard);
    if field.value.as_f64().is_some_and(|now| is_same_number(now, wanted)) {
        return Ok(());
    }
    match field.step {
        Some(0.0) => {
            act.deliver(element.set_value(&call, &wanted.to_string())).await?;
            return let_key_handlers_run(act).await;
        }
        // It is put one step away, so that a single real key ends the change.
        Some(step) => {
            let neighbour = if wanted - step >= least { wanted - step } else { most.min(wanted + step) };
            element.set_value(&call, &neighbour.to_string()).await?;
        }
        None => {}
    }
    step_to(act, control, wanted).await
}

async fn number_of(act: &ActContext<'_>, control: &Control) -> Result<f64> {
    Ok(control.element.field(&act.call).await?.value.as_f64().unwrap_or_default())
}

/// Goes as near as the keys allow. The read-back judges the result.
async fn step_to(act: &mut ActContext<'_>, control: &Control, wanted: f64) -> Result<()> {
    let pair = |down, up| KeyPair { keys: [down, up], step: None };
    let mut arrows = vec![pair(Keysym::Left, Keysym::Right), pair(Keysym::Down, Keysym::Up)];
    let mut pages = pair(Keysym::Page_Down, Keysym::Page_Up);
    let mut now = number_of(act, control).await?;
    for _ in 0..MAX_ROUNDS {
        arrows.retain(|pair| pair.step != Some(0.0));
        let gap = (wanted - now).abs();
        let Some(arrows) = arrows.last_mut().filter(|_| !is_same_number(now, wanted)) else { break };
        let is_far = arrows.step.is_some_and(|small| gap / small > MAX_SMALL_STEPS);
        let pair =
            if is_far && pages.step.is_none_or(|large| large > 0.0 && large <= gap) { &mut pages } else { arrows };
        let times = pair.step.map_or(1, |step| ((gap / step + 1e-6) as usize).min(MAX_BURST));
        if times == 0 {
            break;
        }
        let is_last = pair.step.or(control.field.step).is_some_and(|step| is_same_number(step * times as f64, gap));
        repeat_in(act, &control.element, &[pair.keys[usize::from(wanted > now)]], times, is_last).await?;
        let before = now;
        let mut waiter = act.waiter(MOVE_LIMIT).await?;
        now = loop {
            let number = number_of(act, control).await?;
            let has_arrived = pair.step.is_none_or(|step| (number - before).abs() > step * (times as f64 - 0.5));
            if (number != before && has_arrived) || !waiter.again().await? {
                break number;
            }
        };
        pair.step = Some(if now == before { 0.0 } else { pair.step.unwrap_or((now - before).abs()) });
    }
    Ok(())
}

//! The members that both toolsets have. Success is confirmed in the words that the models were trained on.

use model::text::shorten;
use model::{Chord, Result};
use serde_json::{Value, json};

use super::{image, text};
use crate::fields::{Field, action, click, on_linux};
use crate::turn::Done;
use crate::view::View;

const MAX_PRESSES: u32 = 100;

#[derive(Default)]
pub(super) struct Plan {
    pub actions: Vec<Value>,
    /// Empty if the answer is what the action gives.
    pub confirmation: String,
}

impl Plan {
    pub fn new(action: Value, confirmation: impl Into<String>) -> Self {
        Self { actions: vec![action], confirmation: confirmation.into() }
    }
}

pub(super) fn is_click(member: &str) -> bool {
    matches!(member, "left_click" | "right_click" | "middle_click" | "double_click" | "triple_click")
}

pub(super) fn clicking(member: &str, place: Value, modifiers: Value) -> Plan {
    let confirmation = match member {
        "right_click" => "Right-clicked.",
        "middle_click" => "Middle-clicked.",
        "double_click" => "Double-clicked.",
        "triple_click" => "Triple-clicked.",
        _ => "Clicked.",
    };
    Plan::new(click(member, place, modifiers), confirmation)
}

pub(super) fn scrolling(input: &Field, place: Value, modifiers: Value) -> Result<Plan> {
    let direction = input.get("scroll_direction").direction()?;
    let amount = input.get("scroll_amount").optional(|it| it.count(0..=1000))?.unwrap_or(3);
    let scroll = action("scroll", [place, json!({"direction": direction, "amount": amount}), modifiers]);
    Ok(Plan { actions: Vec::from_iter((amount > 0).then_some(scroll)), confirmation: format!("Scrolled {direction}.") })
}

/// The members that need no place. `None` for any other.
pub(super) fn common(member: &str, input: &Field, view: &View, longest_ms: u64) -> Result<Option<Plan>> {
    let written = input.get("text");
    let duration = input.get("duration");
    Ok(Some(match member {
        "screenshot" => Plan::new(view.screenshot(), ""),
        "zoom" => Plan::new(view.zoom(&input.get("region"))?, ""),
        "type" => Plan::new(action("type", [json!({"text": written.text()?})]), "Typed."),
        "key" => pressing(&written, &input.get("repeat"))?,
        "hold_key" => {
            let hold = json!({"key": on_linux(written.text()?), "holdMs": duration.duration_ms(longest_ms)?});
            Plan::new(action("key", [hold]), format!("Held {} for {}s.", written.text()?, duration.number()?))
        }
        "wait" => {
            let wait = action("wait", [json!({"durationMs": duration.duration_ms(longest_ms)?})]);
            Plan::new(wait, format!("Waited {}s.", duration.number()?))
        }
        _ => return Ok(None),
    }))
}

/// A chord, or several with spaces between them.
fn pressing(keys: &Field, repeat: &Field) -> Result<Plan> {
    let written = keys.text()?;
    let times = repeat.optional(|it| it.count(1..=MAX_PRESSES))?;
    let chords: Vec<_> = written.split_whitespace().collect();
    let total = chords.len() * times.unwrap_or(1) as usize;
    if chords.len() > 1 && total > MAX_PRESSES as usize {
        return Err(keys.invalid(format!("makes {total} presses, and a sequence may have at most {MAX_PRESSES}")));
    }
    // "ctrl + a" and "Page Down" are one chord each.
    let is_sequence = chords.len() > 1 && !chords.contains(&"+") && chords.iter().all(|it| it.parse::<Chord>().is_ok());
    let press = |(number, chord): (_, &&str)| {
        action("key", [json!({"key": on_linux(chord), "settleMs": (number < total).then_some(0)})])
    };
    let actions = if is_sequence {
        (1..=total).zip(chords.iter().cycle()).map(press).collect()
    } else {
        vec![action("key", [json!({"key": on_linux(written), "repeat": times})])]
    };
    Ok(Plan { actions, confirmation: format!("Pressed {}.", shorten(written, 200)) })
}

/// The picture, or the confirmation and then whatever else is worth knowing.
pub(super) fn content(confirmation: &str, done: Done) -> Vec<Value> {
    match done.picture {
        Some(picture) => vec![image(picture)],
        None => [confirmation.into()].into_iter().chain(done.report.notes.into_iter().flatten()).map(text).collect(),
    }
}

//! Random actions and batches. Most are good, and some are bound to be refused.

use fastrand::Rng;
use serde_json::{Value, json};

use super::scene::{BANK, FORM_URL, NOTES};

const FIELDS: &[&str] = &["Name", "Password", "Password", "Stubborn"];
const CONTROLS: &[&str] = &["Send", "Send", "Agree", "Name", "Password", "Lost", "Off", "Missing"];
/// `alt+F4` is on the denylist.
const CHORDS: &[&str] = &["x", "x", "shift+y", "ctrl+a", "Tab", "Enter", "BackSpace", "alt+F4"];

/// Where an action takes place.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Page,
    Window(&'static str),
}

fn pick<'a>(rng: &mut Rng, names: &[&'a str]) -> &'a str {
    names[rng.usize(..names.len())]
}

fn one_in(rng: &mut Rng, count: u8) -> bool {
    rng.u8(..count) == 0
}

/// Like no other text of the sequence, and a whole word next to any other.
fn word(rng: &mut Rng) -> String {
    format!("<{:012x}>", rng.u64(..1 << 48))
}

fn text(rng: &mut Rng) -> String {
    match rng.u8(..12) {
        0 => format!("{}\n", word(rng).repeat(10)),
        1..=3 => format!("{}\t{}\n", word(rng), word(rng)),
        _ => word(rng),
    }
}

/// Inside the page's viewport, or anywhere on the screen.
fn pixel(rng: &mut Rng, place: Place) -> Value {
    let (width, height) = if place == Place::Page { (100, 100) } else { (300, 200) };
    json!({"x": rng.u32(1..width), "y": rng.u32(1..height), "frame": "screen"})
}

fn merged(mut body: Value, more: Value) -> Value {
    let Value::Object(more) = more else { unreachable!("all parts are objects") };
    body.as_object_mut().expect("an object").extend(more);
    body
}

fn element(rng: &mut Rng, place: Place, names: &[&str]) -> Value {
    let name = pick(rng, names);
    match place {
        Place::Page if rng.bool() => json!({"selector": format!("#{}", name.to_lowercase())}),
        Place::Page => json!({"element": {"name": name}}),
        Place::Window(window) => json!({"element": {"name": name}, "window": window}),
    }
}

/// The same, now and then in the background.
fn delivered_element(rng: &mut Rng, place: Place, names: &[&str]) -> Value {
    let mut aim = element(rng, place, names);
    if place != Place::Page && one_in(rng, 3) {
        aim["delivery"] = "background".into();
    }
    aim
}

fn pointer_action(rng: &mut Rng, place: Place) -> Value {
    let (body, aim) = match rng.u8(..10) {
        0..=2 => (json!({"action": "click"}), delivered_element(rng, place, CONTROLS)),
        3 | 4 => (json!({"action": "click", "count": rng.u8(1..=3), "modifiers": "shift"}), pixel(rng, place)),
        5 => (json!({"action": "scroll", "direction": "down", "amount": rng.u8(1..4)}), pixel(rng, place)),
        6 => (json!({"action": "move", "durationMs": 50}), pixel(rng, place)),
        // No other action uses this button. A click of a button that is being held sends no press.
        7 => (json!({"action": pick(rng, &["mouse_down", "mouse_up"]), "button": "middle"}), pixel(rng, place)),
        _ => (
            json!({"action": "drag", "modifiers": "ctrl"}),
            json!({"from": pixel(rng, place), "to": pixel(rng, place)}),
        ),
    };
    merged(body, aim)
}

fn keyboard_action(rng: &mut Rng, place: Place) -> Value {
    let mut body = match rng.u8(..10) {
        0..=3 => json!({"action": "type", "text": text(rng), "secret": one_in(rng, 8)}),
        4 => json!({"action": "type", "text": word(rng), "delayMs": 5}),
        5 => json!({"action": "key", "key": pick(rng, CHORDS), "repeat": rng.u8(1..=2), "holdMs": 50}),
        6 | 7 => json!({"action": "key", "key": pick(rng, CHORDS), "repeat": rng.u8(1..=5)}),
        _ => json!({"action": "fill", "value": word(rng), "secret": one_in(rng, 8)}),
    };
    if body["action"] == "fill" || rng.bool() {
        body = merged(body, delivered_element(rng, place, FIELDS));
    }
    body
}

fn other_action(rng: &mut Rng, place: Place) -> Value {
    match (place, rng.u8(..8)) {
        (Place::Page, 0) => {
            json!({"action": "navigate", "url": pick(rng, &[FORM_URL, FORM_URL, "http://nowhere.test/"])})
        }
        (Place::Page, 1) => json!({"action": "evaluate", "expression": pick(rng, &["1", "throw 1"])}),
        (Place::Page, 2 | 3) => json!({"action": "dialog"}),
        (Place::Page, 4) => json!({"action": "read_text"}),
        (Place::Page, 5) => json!({"action": "read_a11y"}),
        (Place::Window(_), 0) => json!({"action": "launch_app", "app": "editor"}),
        (Place::Window(_), 1) => json!({"action": "write_clipboard", "text": word(rng), "secret": rng.bool()}),
        (Place::Window(window), 2 | 3) => {
            json!({"action": pick(rng, &["focus_window", "minimize_window"]), "window": window})
        }
        (Place::Window(window), 4 | 5) => json!({"action": "read_a11y", "window": window}),
        (_, 6) => json!({"action": "wait", "durationMs": 50}),
        _ => json!({"action": "release_all"}),
    }
}

fn random_action(rng: &mut Rng, in_batch: bool) -> Value {
    let place =
        [Place::Page, Place::Page, Place::Window(NOTES), Place::Window(NOTES), Place::Window(BANK)][rng.usize(..5)];
    let mut body = match rng.u8(..if in_batch { 12 } else { 10 }) {
        0..=2 => pointer_action(rng, place),
        3..=7 => keyboard_action(rng, place),
        8 | 9 => other_action(rng, place),
        _ => json!({"action": pick(rng, &["key_down", "key_down", "key_up"]), "key": pick(rng, &["ctrl", "shift"])}),
    };
    body["target"] = if place == Place::Page { "chromium" } else { "desktop" }.into();
    if one_in(rng, 8) {
        body["timeoutMs"] = rng.u8(1..100).into();
    }
    body
}

pub fn random_call(rng: &mut Rng, has_alert: bool) -> Value {
    if has_alert && rng.bool() {
        return json!({"action": "dialog"});
    }
    if !one_in(rng, 6) {
        return random_action(rng, false);
    }
    let steps: Vec<_> = (0..rng.u8(2..=3)).map(|_| random_action(rng, true)).collect();
    json!({"action": "batch", "steps": steps})
}

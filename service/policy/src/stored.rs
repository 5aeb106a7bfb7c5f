//! What of a request and its result is stored.

use model::text::shorten;
use model::{Chord, address};
use serde_json::{Value, json};

/// JSON parsers give up at some depth, and one such step would make its whole page unreadable.
pub const MAX_DEPTH: usize = 32;
const MAX_TEXT_CHARS: usize = 32_000;
const MAX_RESULT_BYTES: usize = 256 * 1024;
/// What is safe to keep of a request that could not be understood.
const HARMLESS_FIELDS: [&str; 10] =
    ["action", "target", "secretName", "label", "role", "name", "selector", "window", "key", "path"];
const HARMLESS_NUMBERS: [&str; 9] = ["x", "y", "width", "height", "ref", "nth", "count", "scale", "limit"];

pub fn withheld(value: &Value) -> Value {
    json!({"withheld": value.as_str().map_or_else(|| value.to_string().len(), |text| text.chars().count())})
}

pub fn partly_withheld(text: &str, masked: String) -> Value {
    json!({"withheld": text.chars().count(), "masked": masked})
}

/// The field of an action that holds what it types.
pub fn typed_field(request: &Value) -> Option<&'static str> {
    match request["action"].as_str()? {
        _ if request["secretName"].is_string() => None,
        "type" => Some("text"),
        "fill" => Some("value").filter(|_| !request["value"].is_boolean() || request["secret"] == true),
        "write_clipboard" if request["secret"] == true && request["text"].is_string() => Some("text"),
        // It may be for a login prompt.
        "dialog" if request["text"].is_string() => Some("text"),
        "key" | "key_down" | "key_up" => Some("key").filter(|_| {
            request["key"]
                .as_str()
                .and_then(|key| key.parse().ok())
                .is_some_and(|chord: Chord| chord.types_a_character())
        }),
        _ => None,
    }
}

/// An action as it is first stored, before anyone knows where its text goes.
pub fn action(request: &Value) -> Value {
    let mut stored = request.clone();
    if let Some(field) = typed_field(request) {
        stored[field] = withheld(&request[field]);
    }
    // Only here can an address without a scheme be known for one.
    if let Some(url) = request["url"].as_str().filter(|url| address::password_in(url).is_some()) {
        stored["url"] = partly_withheld(url, address::without_password(url));
    }
    if let Some(steps) = request["steps"].as_array() {
        stored["steps"] = steps.iter().map(action).collect();
    }
    stored
}

pub fn command(request: &Value) -> Value {
    let mut stored = request.clone();
    for value in stored.get_mut("env").and_then(Value::as_object_mut).into_iter().flat_map(|env| env.values_mut()) {
        *value = withheld(value);
    }
    if let Some(stdin) = stored.get_mut("stdin").filter(|stdin| !stdin.is_null()) {
        *stdin = withheld(stdin);
    }
    stored
}

/// A misspelt field may hold a password, so only the shape is kept.
pub fn malformed(request: &Value) -> Value {
    let mut stored = shape_of(request, &mut Vec::new());
    cut_if_large(&mut stored);
    stored
}

/// What `malformed` leaves out, which the refusal may quote.
pub fn left_out_of(request: &Value) -> Value {
    let mut left_out = Vec::new();
    shape_of(request, &mut left_out);
    left_out.into()
}

fn shape_of(value: &Value, left_out: &mut Vec<Value>) -> Value {
    let withhold = |value: &Value, left_out: &mut Vec<Value>| {
        left_out.push(if value.is_number() { value.to_string().into() } else { value.clone() });
        withheld(value)
    };
    match value {
        Value::String(_) | Value::Number(_) => withhold(value, left_out),
        Value::Array(items) => items.iter().take(100).map(|item| shape_of(item, left_out)).collect(),
        Value::Object(fields) => {
            let each = fields.iter().take(100).map(|(name, value)| {
                let stored = match (name.as_str(), value) {
                    (name, Value::String(text)) if HARMLESS_FIELDS.contains(&name) => shorten(text, 200).into(),
                    (name, Value::Number(_)) if HARMLESS_NUMBERS.contains(&name) || name.ends_with("Ms") => {
                        value.clone()
                    }
                    ("text" | "value" | "env", _) => withhold(value, left_out),
                    _ => shape_of(value, left_out),
                };
                (shorten(name, 80), stored)
            });
            each.collect()
        }
        other => other.clone(),
    }
}

pub fn depth_of(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth_of).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth_of).max().unwrap_or(0),
        _ => 0,
    }
}

pub fn cut_if_deep(value: &mut Value) {
    if depth_of(value) > MAX_DEPTH {
        *value = withheld(value);
    }
}

fn cut_if_large(value: &mut Value) {
    cut_if_deep(value);
    if value.to_string().len() > MAX_RESULT_BYTES {
        *value = withheld(value);
    }
}

pub fn cut_text(text: &str) -> String {
    shorten(text, MAX_TEXT_CHARS)
}

/// Cutting a result that is not yet masked could leave half of a secret, which no mask would match.
pub fn cut_result(masked: &mut Value) {
    let Some(fields) = masked.as_object_mut() else { return };
    for value in fields.values_mut() {
        match value {
            Value::String(text) => *text = cut_text(text),
            Value::Array(_) | Value::Object(_) => cut_if_large(value),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_typed_is_in_a_first_copy() {
        let steps = json!([{"action": "type", "text": "hunter2"}, {"action": "fill", "value": 4711}, {"action": "navigate", "url": "http://a:hunter2@b/c"}]);
        for stored in [
            action(&json!({"action": "batch", "steps": steps})),
            malformed(&json!({"action": "batch", "stepz": steps, "txt": "hunter2", "pin": 4711})),
            malformed(&json!({"comand": "true", "env": {"name": "hunter2"}})),
            command(&json!({"command": "true", "env": {"A": "hunter2"}, "stdin": "4711"})),
        ] {
            assert!(!["hunter2", "4711"].iter().any(|secret| stored.to_string().contains(secret)), "{stored}");
        }
    }
}

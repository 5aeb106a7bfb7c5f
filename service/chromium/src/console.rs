//! Values and messages as the console would print them.

use serde_json::Value;

use crate::events::text;

pub(crate) fn show(object: &Value) -> String {
    match (&object["value"], object["preview"]["properties"].as_array()) {
        (Value::String(string), _) => string.clone(),
        (_, Some(items)) if object["subtype"] == "array" => {
            format!("[{}]", items.iter().map(|item| text(&item["value"])).collect::<Vec<_>>().join(", "))
        }
        (_, Some(fields)) if object["subtype"].is_null() => {
            let fields: Vec<_> =
                fields.iter().map(|field| format!("{}: {}", text(&field["name"]), text(&field["value"]))).collect();
            format!("{{{}}}", fields.join(", "))
        }
        _ if object.get("value").is_some() => object["value"].to_string(),
        _ => object["description"].as_str().unwrap_or(text(&object["type"])).into(),
    }
}

/// DevTools gives a call's arguments, and leaves the first one's `%s` and its like to us.
pub(crate) fn message(arguments: &[Value]) -> String {
    let mut shown = arguments.iter().map(show);
    let mut first = shown.next().unwrap_or_default();
    if arguments.len() > 1 && arguments[0]["type"] == "string" {
        first = filled(&first, &mut shown);
    }
    shown.fold(first, |line, word| line + " " + &word)
}

fn filled(format: &str, values: &mut impl Iterator<Item = String>) -> String {
    let mut line = String::new();
    let mut rest = format.chars().peekable();
    while let Some(character) = rest.next() {
        match rest.next_if(|kind| character == '%' && "%csdifoO".contains(*kind)) {
            None | Some('%') => line.push(character),
            Some(kind) => match values.next() {
                None => line.extend(['%', kind]),
                // A style.
                Some(_) if kind == 'c' => {}
                Some(value) => line += &value,
            },
        }
    }
    line
}

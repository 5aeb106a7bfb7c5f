//! Masking what is about to be stored.

use std::ops::Range;

use model::secrets::mask_spans;
use model::{Secrets, address};
use serde_json::Value;

/// Generated tokens and tickets are this and 40 hex digits.
const GENERATED_PREFIX: &str = "dh_";
const GENERATED_DIGITS: usize = 40;
/// Fields whose values are words of ours.
const OWN_WORDS: [&str; 10] =
    ["key", "field", "action", "target", "role", "via", "code", "delivery", "button", "direction"];

/// Masks these secrets, generated tokens, and the credentials in addresses.
pub struct Mask<'a>(pub &'a [&'a Secrets]);

impl Mask<'_> {
    pub fn text(&self, text: &str) -> String {
        let known = self.0.iter().flat_map(|secrets| secrets.places_in(text));
        mask_spans(text, known.chain(address::credentials_in(text)).chain(generated_tokens_in(text)).collect())
    }

    /// For what a script returned, where a number or a field's name can be the secret.
    pub fn whole(&self, value: &mut Value) {
        let json = value.to_string();
        let masked = self.text(&json);
        if masked != json && !value.is_string() {
            *value = serde_json::from_str(&masked).unwrap_or(masked.into());
        }
    }

    /// Calls `change` on each text in `value` that held a secret, with the masked text.
    pub fn each(&self, value: &mut Value, change: &impl Fn(&str, String) -> Value) {
        match value {
            Value::String(text) => {
                let masked = self.text(text);
                if masked != *text {
                    *value = change(text, masked);
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.each(item, change)),
            Value::Object(fields) => {
                for (name, field) in fields {
                    // A secret's name is no secret, even where it spells one, and a replay needs it.
                    let is_ours = name == "secretName"
                        || (OWN_WORDS.contains(&name.as_str()) && field.as_str().is_some_and(is_plain_word));
                    if name == "masked"
                        && let Value::String(text) = field
                    {
                        *text = self.text(text);
                    } else if !is_ours {
                        self.each(field, change);
                    }
                }
            }
            _ => {}
        }
    }

    /// The same, but for the labels of a request and of its steps.
    pub fn all_but_labels(&self, request: &mut Value, change: &impl Fn(&str, String) -> Value) {
        let label = request.get_mut("label").map(Value::take);
        let mut steps = request.get_mut("steps").filter(|steps| steps.is_array()).map(Value::take);
        self.each(request, change);
        steps.iter_mut().filter_map(Value::as_array_mut).flatten().for_each(|step| self.all_but_labels(step, change));
        for (name, value) in [("label", label), ("steps", steps)] {
            value.into_iter().for_each(|value| request[name] = value);
        }
    }
}

fn generated_tokens_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(GENERATED_PREFIX).filter_map(|(at, prefix)| {
        let digits = text.as_bytes()[at + prefix.len()..].get(..GENERATED_DIGITS)?;
        digits.iter().all(u8::is_ascii_hexdigit).then_some(at..at + prefix.len() + GENERATED_DIGITS)
    })
}

fn is_plain_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
}

#[cfg(test)]
mod tests {
    use model::MASK;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_generated_token_is_masked_without_being_known() {
        assert_eq!(Mask(&[]).text(&format!("dh_{} dh_12", "0f".repeat(20))), format!("{MASK} dh_12"));
    }

    #[test]
    fn labels_keep_their_words() {
        let mut secrets = Secrets::default();
        secrets.add("pass");
        let mut request = json!({"label": "pass", "steps": [{"label": "pass", "element": {"name": "pass"}}]});
        Mask(&[&secrets]).all_but_labels(&mut request, &|_, masked| masked.into());
        assert_eq!(request, json!({"label": "pass", "steps": [{"label": "pass", "element": {"name": MASK}}]}));
    }
}

//! Checks a request against its schema, so that each refusal names the field and, for a misspelling, the nearest name.

use model::text::{near, quote, shorten};
use model::{Error, Result};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::schema::{choices, forms, strings, types};

pub(crate) fn decode<T: DeserializeOwned>(body: &Value) -> Result<T> {
    serde_path_to_error::deserialize(body).map_err(|error| Error::invalid(&error.path().to_string(), error.inner()))
}

pub(crate) fn unknown<'a>(field: &str, what: &str, given: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let error = Error::invalid(field, format!("unknown {what} {}.", quote(given)));
    match near(given, known) {
        Some(name) => error.also(format!("The nearest is \"{name}\".")).detail("nearest", name),
        None => error,
    }
}

pub(crate) fn join(path: &str, field: &str) -> String {
    if path.is_empty() { field.into() } else { format!("{path}.{field}") }
}

/// Also drops fields that are null, and turns `3.0` into `3` where an integer is wanted.
pub(crate) fn validate(value: &mut Value, schema: &Value, path: &str) -> Result<()> {
    let forms = forms(schema);
    if forms.is_empty() {
        return Ok(());
    }
    let field = if path.is_empty() { "body" } else { path };
    let fitting: Vec<&Value> = forms.iter().copied().filter(|form| types(form).any(|kind| is_a(value, kind))).collect();
    let Some(form) = fitting.first() else {
        let mut wanted: Vec<_> = forms.iter().flat_map(|form| types(form)).filter(|kind| *kind != "null").collect();
        wanted.dedup();
        return Err(Error::invalid(field, format!("must be of type {}, not {}", wanted.join(" or "), type_of(value))));
    };
    match value {
        Value::Object(fields) => validate_fields(fields, form, path),
        Value::Array(items) => {
            within(items.len() as f64, form, ["minItems", "maxItems"], field, "have ", " items")?;
            (0..).zip(items).try_for_each(|(at, item)| validate(item, &form["items"], &format!("{path}[{at}]")))
        }
        Value::String(text) => {
            let choices: Vec<&str> = fitting.iter().flat_map(|form| choices(form)).collect();
            if !choices.is_empty() && !choices.contains(&text.as_str()) {
                let all = format!("It is one of {}.", choices.join(", "));
                return Err(unknown(field, "value", text, choices).also(all));
            }
            within(text.chars().count() as f64, form, ["minLength", "maxLength"], field, "have ", " characters")
        }
        Value::Number(number) => {
            let amount = number.as_f64().unwrap_or_default();
            if number.is_f64() && types(form).any(|kind| kind == "integer") {
                *number = (amount as i64).into();
            }
            within(amount, form, ["minimum", "maximum"], field, "be ", "")?;
            within(amount, &limits_of_format(form), ["minimum", "maximum"], field, "be ", "")
        }
        Value::Bool(_) | Value::Null => Ok(()),
    }
}

fn validate_fields(fields: &mut Map<String, Value>, form: &Value, path: &str) -> Result<()> {
    let Some(known) = form["properties"].as_object() else {
        let values = &form["additionalProperties"];
        return fields
            .iter_mut()
            .try_for_each(|(name, value)| validate(value, values, &join(path, &shorten(name, 80))));
    };
    fields.retain(|_, value| !value.is_null());
    for (name, value) in fields.iter_mut() {
        let path = join(path, &shorten(name, 80));
        let schema = known.get(name).ok_or_else(|| {
            let names: Vec<_> = known.keys().map(String::as_str).collect();
            unknown(&path, "field", name, names.clone()).remedy(format!("The fields are: {}.", names.join(", ")))
        })?;
        validate(value, schema, &path)?;
    }
    match strings(&form["required"]).find(|name| !fields.contains_key(*name)) {
        Some(missing) => Err(Error::invalid(&join(path, missing), "is required")),
        None => Ok(()),
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn is_a(value: &Value, kind: &str) -> bool {
    kind == type_of(value) || (kind == "integer" && value.as_f64().is_some_and(|number| number.fract() == 0.0))
}

/// A 32-bit integer's schema gives its range only as a format.
fn limits_of_format(form: &Value) -> Value {
    match form["format"].as_str() {
        Some("int32") => json!({"minimum": i32::MIN, "maximum": i32::MAX}),
        Some("uint32") => json!({"maximum": u32::MAX}),
        _ => Value::Null,
    }
}

fn within(amount: f64, form: &Value, [least, most]: [&str; 2], field: &str, verb: &str, unit: &str) -> Result<()> {
    match (form[least].as_f64(), form[most].as_f64()) {
        (Some(least), _) if amount < least => Err(Error::invalid(field, format!("must {verb}at least {least}{unit}"))),
        (_, Some(most)) if amount > most => Err(Error::invalid(field, format!("must {verb}at most {most}{unit}"))),
        _ => Ok(()),
    }
}

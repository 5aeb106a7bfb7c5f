//! Reading what a model wrote. Null counts as absent, and unknown fields pass, since vendors add them.

use std::ops::RangeInclusive;

use model::text::{offer_near, quote};
use model::{Error, Result};
use serde_json::{Value, json};

const DIRECTIONS: [&str; 4] = ["up", "down", "left", "right"];

/// A value, with the path that errors name it by.
pub(crate) struct Field<'a> {
    pub value: &'a Value,
    pub path: String,
}

impl<'a> Field<'a> {
    pub fn new(value: &'a Value, path: impl Into<String>) -> Self {
        Self { value, path: path.into() }
    }

    pub fn get(&self, name: &str) -> Self {
        Self::new(&self.value[name], format!("{}.{name}", self.path))
    }

    /// A field that has two spellings.
    pub fn either(&self, usual: &str, other: &str) -> Self {
        self.get(if self.value[usual].is_null() && !self.value[other].is_null() { other } else { usual })
    }

    pub fn is_given(&self) -> bool {
        !self.value.is_null()
    }

    pub fn optional<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        self.is_given().then(|| read(self)).transpose()
    }

    pub fn invalid(&self, problem: impl std::fmt::Display) -> Error {
        Error::invalid(&self.path, problem)
    }

    pub fn must_be(&self, what: impl std::fmt::Display) -> Error {
        self.invalid(if self.is_given() { format!("must be {what}") } else { format!("is required, as {what}") })
    }

    pub fn unknown(&self, what: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
        let Some(given) = self.value.as_str() else { return self.must_be("a string") };
        self.invalid(format!("unknown {what} {}.{}", quote(given), offer_near(given, known)))
    }

    /// An object of arguments, which may be left out if there are none.
    pub fn arguments(&self) -> Result<&Self> {
        if self.value.is_object() || !self.is_given() { Ok(self) } else { Err(self.must_be("an object")) }
    }

    pub fn text(&self) -> Result<&'a str> {
        self.value.as_str().ok_or_else(|| self.must_be("a string"))
    }

    pub fn flag(&self, usual: bool) -> Result<bool> {
        Ok(self.optional(|it| it.value.as_bool().ok_or_else(|| it.must_be("true or false")))?.unwrap_or(usual))
    }

    pub fn number(&self) -> Result<f64> {
        self.value.as_f64().ok_or_else(|| self.must_be("a number"))
    }

    pub fn within(&self, range: RangeInclusive<f64>) -> Result<f64> {
        let wrong = || self.must_be(format!("a number from {} to {}", range.start(), range.end()));
        self.value.as_f64().filter(|number| range.contains(number)).ok_or_else(wrong)
    }

    pub fn count(&self, range: RangeInclusive<u32>) -> Result<u32> {
        let fits = |number: &f64| number.fract() == 0.0 && *number >= 0.0 && range.contains(&(*number as u32));
        let wrong = || self.must_be(format!("a whole number from {} to {}", range.start(), range.end()));
        self.value.as_f64().filter(fits).map(|number| number as u32).ok_or_else(wrong)
    }

    /// Seconds, as milliseconds.
    pub fn duration_ms(&self, longest_ms: u64) -> Result<u64> {
        Ok((self.within(0.0..=longest_ms as f64 / 1000.0)? * 1000.0).round() as u64)
    }

    pub fn direction(&self) -> Result<&'a str> {
        self.value.as_str().filter(|it| DIRECTIONS.contains(it)).ok_or_else(|| self.must_be("up, down, left or right"))
    }

    pub fn items(&self) -> Result<Vec<Self>> {
        Ok(Self::list(self.value.as_array().ok_or_else(|| self.must_be("a list"))?, &self.path).collect())
    }

    pub fn list(items: &'a [Value], path: &str) -> impl Iterator<Item = Self> {
        items.iter().enumerate().map(move |(index, item)| Self::new(item, format!("{path}[{index}]")))
    }

    pub fn numbers<const N: usize>(&self) -> Result<[f64; N]> {
        let numbers = self.value.as_array().and_then(|items| items.iter().map(Value::as_f64).collect());
        numbers
            .and_then(|all: Vec<_>| all.try_into().ok())
            .ok_or_else(|| self.must_be(format!("a list of {N} numbers")))
    }

    /// Keys that go down together: `"ctrl+a"` or `["ctrl", "a"]`.
    pub fn chord(&self) -> Result<String> {
        match self.value {
            Value::String(chord) => Ok(on_linux(chord)),
            _ => Ok(on_linux(&self.items()?.iter().map(Self::text).collect::<Result<Vec<_>>>()?.join("+"))),
        }
    }

    /// As an action's `modifiers`.
    pub fn modifiers(&self) -> Result<Value> {
        Ok(json!({"modifiers": self.optional(Self::chord)?.filter(|chord| !chord.is_empty())}))
    }
}

/// Models write shortcuts as on a Mac, such as `cmd+a`. Here the same ones are made with Ctrl.
pub(crate) fn on_linux(chord: &str) -> String {
    let is_command = |name: &str| ["cmd", "command"].iter().any(|it| it.eq_ignore_ascii_case(name.trim()));
    chord.split('+').map(|name| if is_command(name) { "ctrl" } else { name }).collect::<Vec<_>>().join("+")
}

/// An action with the fields of several objects.
pub(crate) fn action<const N: usize>(name: &str, groups: [Value; N]) -> Value {
    groups.into_iter().fold(json!({"action": name}), with)
}

pub(crate) fn with(mut object: Value, more: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut object, more) {
        fields.extend(more.into_iter().filter(|(_, value)| !value.is_null()));
    }
    object
}

/// The click that a vendor's name such as `triple_click` stands for.
pub(crate) fn click(name: &str, place: Value, modifiers: Value) -> Value {
    let (name, how) = match name {
        "right_click" | "double_click" => (name, Value::Null),
        "middle_click" => ("click", json!({"button": "middle"})),
        "triple_click" => ("click", json!({"count": 3})),
        _ => ("click", Value::Null),
    };
    action(name, [place, how, modifiers])
}

/// Wheel clicks for a distance in a picture's pixels, as OpenAI's guide has it.
pub(crate) fn wheel_clicks(pixels: f64) -> u32 {
    (pixels.abs() / 100.0).round().max(1.0) as u32
}

//! `{env: NAME}`, which stands for the value of a variable of this process.

use anyhow::{Context, bail};
use model::secrets::mask_spans;
use serde_json::Value;

pub(crate) struct Secrets {
    entered: model::Secrets,
    of_commands: model::Secrets,
    /// A note about each value that went where the journal will keep it.
    pub exposed: Vec<String>,
}

impl Default for Secrets {
    fn default() -> Self {
        Self { entered: Default::default(), of_commands: model::Secrets::matching_inside_words(), exposed: Vec::new() }
    }
}

/// Where a variable's value goes.
#[derive(Clone, Copy)]
enum Use<'a> {
    Entered,
    Command,
    /// Into this field, which the journal keeps.
    Stored(&'a str),
}

pub(crate) fn read_variable(name: &str) -> anyhow::Result<String> {
    match std::env::var_os(name) {
        // CI gives a secret that it lacks as an empty variable.
        Some(value) if !value.is_empty() => value.into_string().ok().with_context(|| format!("{name} is not UTF-8")),
        _ => bail!("the variable {name} is not set, or is empty"),
    }
}

impl Secrets {
    /// Fills in an action or a command, and marks what is typed as `secret`.
    pub fn fill(&mut self, step: &mut Value) -> anyhow::Result<()> {
        let Some(fields) = step.as_object_mut() else { return Ok(()) };
        let action = fields.get("action").map(crate::output::as_text).unwrap_or_default();
        let mut is_secret = false;
        for (field, value) in fields.iter_mut() {
            match (action.as_str(), field.as_str(), value) {
                (_, "steps", Value::Array(steps)) => steps.iter_mut().try_for_each(|step| self.fill(step))?,
                ("exec", "env", Value::Object(env)) => {
                    env.values_mut().try_for_each(|value| self.substitute(value, Use::Command).map(drop))?;
                }
                ("type" | "write_clipboard" | "dialog", "text", value) | ("fill", "value", value) => {
                    is_secret = self.substitute(value, Use::Entered)?
                }
                ("exec", "stdin", value) => _ = self.substitute(value, Use::Command)?,
                (_, field, value) => _ = self.substitute(value, Use::Stored(field))?,
            }
        }
        if is_secret {
            fields.entry("secret").or_insert(true.into());
        }
        Ok(())
    }

    /// Whether there was anything to replace.
    fn substitute(&mut self, value: &mut Value, used_as: Use) -> anyhow::Result<bool> {
        if let Some(name) = value["env"].as_str().filter(|_| value.as_object().is_some_and(|it| it.len() == 1)) {
            let text = read_variable(name)?;
            match used_as {
                Use::Stored(field) => {
                    self.exposed.push(format!("note: the journal keeps {field}, so {name} is no secret"))
                }
                Use::Entered => self.entered.add(&text),
                Use::Command => self.of_commands.add(&text),
            }
            *value = text.into();
            return Ok(true);
        }
        children(value).into_iter().try_fold(false, |found, child| Ok(self.substitute(child, used_as)? || found))
    }

    pub fn masked(&self, text: &str) -> String {
        mask_spans(text, [self.entered.places_in(text), self.of_commands.places_in(text)].concat())
    }

    /// Masks an envelope, but for its pictures and the words that programs match on.
    pub fn mask(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.masked(text),
            Value::Object(fields) => fields
                .iter_mut()
                .filter(|(name, _)| !["data", "mimeType", "type", "code", "action"].contains(&name.as_str()))
                .for_each(|(_, field)| self.mask(field)),
            other => children(other).into_iter().for_each(|child| self.mask(child)),
        }
    }
}

fn children(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    }
}

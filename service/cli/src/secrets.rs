//! `{env: NAME}`, which stands for the value of a variable of this process.

use anyhow::{Context, bail};
use model::MASK;
use serde_json::Value;

/// Masking anything shorter would wreck the output.
const SHORTEST_CHARACTERS: usize = 3;

#[derive(Default)]
pub(crate) struct Secrets {
    values: Vec<String>,
    /// A note about each value that went where the journal will keep it.
    pub exposed: Vec<String>,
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
        let (action, mut is_secret) = (fields.get("action").map(crate::output::plain).unwrap_or_default(), false);
        for (field, value) in fields.iter_mut() {
            match (action.as_str(), field.as_str(), value) {
                (_, "steps", Value::Array(steps)) => steps.iter_mut().try_for_each(|step| self.fill(step))?,
                ("exec", "env", Value::Object(env)) => {
                    env.values_mut().try_for_each(|value| self.substitute(value, None).map(drop))?;
                }
                ("type", "text", value) | ("fill", "value", value) => is_secret = self.substitute(value, None)?,
                ("exec", "stdin", value) => _ = self.substitute(value, None)?,
                (_, field, value) => _ = self.substitute(value, Some(field))?,
            }
        }
        if is_secret {
            fields.entry("secret").or_insert(true.into());
        }
        Ok(())
    }

    /// Whether there was anything to replace. `stored_as` names the field, if the journal keeps it.
    fn substitute(&mut self, value: &mut Value, stored_as: Option<&str>) -> anyhow::Result<bool> {
        if let Some(name) = value["env"].as_str().filter(|_| value.as_object().is_some_and(|it| it.len() == 1)) {
            let text = read_variable(name)?;
            match stored_as {
                Some(field) => self.exposed.push(format!("note: the journal keeps {field}, so {name} is no secret")),
                None => self.values.push(text.clone()),
            }
            *value = text.into();
            return Ok(true);
        }
        children(value).into_iter().try_fold(false, |found, child| Ok(self.substitute(child, stored_as)? || found))
    }

    pub fn masked(&self, text: &str) -> String {
        let mut secrets: Vec<&str> = self.values.iter().flat_map(|value| value.split(['\n', '\r', '\t'])).collect();
        secrets.retain(|secret| secret.trim().chars().count() >= SHORTEST_CHARACTERS);
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets.into_iter().fold(text.into(), |text, secret| {
            let quoted = Value::from(secret).to_string();
            text.replace(&quoted[1..quoted.len() - 1], MASK).replace(secret, MASK)
        })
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

//! A JSON or YAML file of steps, checked whole before the first one runs.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use protocol::resources::{Exec, NewSession};
use protocol::{Request, parse_body};
use serde_json::{Map, Value, json};

use crate::document::Document;
use crate::secrets::Secrets;

const MAX_FILE_BYTES: u64 = 16 << 20;

pub(crate) struct StepFile {
    /// The body that starts its session.
    pub session: Value,
    pub steps: Vec<Step>,
}

pub(crate) struct Step {
    pub action: String,
    pub route: &'static str,
    pub body: Value,
    /// What fields of its result must be.
    expected: Map<String, Value>,
    /// The place among the open tabs, from 1, of the one that it is for.
    pub nth_tab: Option<usize>,
}

/// A file's bytes, or with `-` those of standard input.
pub(crate) fn read_bytes(path: &Path) -> anyhow::Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "it is larger than {} MiB", MAX_FILE_BYTES >> 20);
    Ok(bytes)
}

pub(crate) fn read_text(path: &Path) -> anyhow::Result<String> {
    String::from_utf8(read_bytes(path)?).context("it must be saved as UTF-8")
}

/// One step, or a file of them.
pub(crate) fn parse(text: &str, is_json: bool) -> anyhow::Result<Value> {
    Ok(Document::parse(text, is_json)?.into_steps())
}

impl StepFile {
    pub fn read(path: &Path, secrets: &mut Secrets) -> anyhow::Result<Self> {
        let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        Self::of(parse(&read_text(path)?, is_json)?, secrets)
    }

    fn of(file: Value, secrets: &mut Secrets) -> anyhow::Result<Self> {
        let (steps, session) = match file {
            Value::Object(fields) if fields.contains_key("action") => (json!([fields]), json!({})),
            Value::Object(mut fields) => (fields.remove("steps").unwrap_or_default(), fields.into()),
            list => (list, json!({})),
        };
        let Value::Array(steps) = steps else { bail!("it must be a list of steps, or have one under \"steps\"") };
        ensure!(!steps.is_empty(), "it has no steps");
        parse_body::<NewSession>(session.clone())?;
        let each = (1..).zip(steps).map(|(at, step)| Step::of(step, secrets).with_context(|| format!("step {at}")));
        Ok(Self { session, steps: each.collect::<anyhow::Result<_>>()? })
    }
}

impl Step {
    fn of(mut body: Value, secrets: &mut Secrets) -> anyhow::Result<Self> {
        ensure!(body.is_object(), "it must have fields, such as action: click");
        let expected = match body.as_object_mut().and_then(|fields| fields.shift_remove("expect")) {
            None => Map::new(),
            Some(Value::Object(expected)) => expected,
            Some(_) => bail!("expect: it must have fields of the result, such as text or stdout"),
        };
        let nth_tab = body["tab"]["nth"].as_u64().map(|nth| nth as usize);
        if nth_tab.is_some() {
            // Its id is known only when the step runs.
            body["tab"] = "t1".into();
        }
        secrets.fill(&mut body)?;
        let action = crate::output::as_text(&body["action"]);
        let (route, checked) = if action == "exec" {
            body.as_object_mut().map(|fields| fields.shift_remove("action"));
            ("exec", parse_body::<Exec>(body.clone()).map(drop))
        } else {
            ("actions", Request::parse(body.clone(), u64::MAX).map(drop))
        };
        checked.map_err(|error| anyhow!(secrets.masked(&error.message)))?;
        Ok(Self { action, route, body, expected, nth_tab })
    }

    /// A sentence on the first field of `result` that is not as expected.
    pub fn unmet_expectation(&self, result: &Value) -> Option<String> {
        // YAML reads a bare 10 as a number, where the result may have a text.
        let is_met =
            |expected: &Value, actual: &Value| expected == actual || actual.as_str() == Some(&expected.to_string());
        let (field, expected) = self.expected.iter().find(|(field, expected)| !is_met(expected, &result[field]))?;
        Some(format!("Expected {field} to be {expected}, but it is {}.", result[field]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_steps() {
        let expected = json!([{"action": "type", "text": "né 🙂\nb\n"}]);
        let json = "[\n\t{\"action\": \"type\", \"text\": \"né \\ud83d\\ude42\\nb\\n\"}\n]\n";
        let yaml = "---\n# Note\n- <<: {action: type}\n  text: |\n    né 🙂\n    b\n";
        for text in [json, yaml].into_iter().flat_map(|text| [text.into(), text.replace('\n', "\r\n")]) {
            for text in [format!("\u{feff}{text}"), text] {
                assert_eq!(parse(&text, false).unwrap(), expected);
            }
        }
    }

    #[test]
    fn fuzz_step_files() {
        let samples = [
            "label: A\nsteps:\n  - &first {action: type, text: né}\n  - <<: *first\n    delayMs: 2 # Slowly\n",
            "- action: exec\n  command: |\n    one\n    two\n- action: click\n  element: {name: 'a: b', nth: 2}\n",
            "[{\"action\": \"batch\", \"steps\": [\n\t{\"action\": \"wait\", \"label\": \"\\ud83d\\ude42 and more\"}]}]\n",
        ];
        let steps_of = |text: &str| -> Option<Vec<Value>> {
            let file = StepFile::of(parse(text, false).ok()?, &mut Secrets::default()).ok()?;
            Some(file.steps.into_iter().map(|step| json!([step.route, step.body])).collect())
        };
        crate::fuzzer::fuzz("step files", 2000, |fuzzer| {
            let text = fuzzer.text(&samples).replace('\r', "");
            let steps = steps_of(&text);
            assert_eq!(steps_of(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), steps);
            steps.is_some()
        });
    }
}

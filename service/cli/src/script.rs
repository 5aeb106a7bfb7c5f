//! `deskhand sessions script`.

use clap::{Args, ValueEnum};
use protocol::history::Script as Steps;
use reqwest::Method;
use serde_json::json;

use crate::client::Client;
use crate::exit_code::PASSED;
use crate::output::{print_json, print_raw, print_stderr};
use crate::python;

const EXAMPLES: &str = "\
Examples:
  deskhand sessions script $ID > checkout.yaml && deskhand run checkout.yaml
  deskhand sessions script $ID --format pytest > test_checkout.py && pytest test_checkout.py";

/// Print a session as a test that points by name, and that expects what the session read.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Script {
    id: String,
    /// A step file for `deskhand run`, or a test for pytest.
    #[arg(long, value_enum, default_value_t = Format::Steps)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Steps,
    Pytest,
}

impl Script {
    pub async fn run(&self, client: &Client, as_json: bool) -> anyhow::Result<u8> {
        let answer = client.json(client.request(Method::GET, &["v1", "sessions", &self.id, "script"])).await?;
        if as_json {
            print_json(&answer)?;
            return Ok(PASSED);
        }
        let script: Steps = serde_json::from_value(answer)?;
        remarks(&script).iter().for_each(|remark| print_stderr(remark));
        anyhow::ensure!(!script.steps.is_empty(), "the session has no step that can be run again");
        print_raw(&match self.format {
            Format::Steps => step_file(&script)?,
            Format::Pytest => python::test_of(&script),
        })?;
        Ok(PASSED)
    }
}

fn remarks(script: &Steps) -> Vec<String> {
    let skipped = script.skipped.iter().map(|it| format!("left out step {} ({}): {}", it.step, it.action, it.reason));
    let variables = script.variables.iter().map(|name| format!("set {name}: the journal never stored its value"));
    let has_pixels = |step: &serde_json::Value| step.to_string().contains(r#""frame":"screen""#);
    let by_pixels = (1..).zip(&script.steps).filter(|(_, step)| has_pixels(step));
    let by_pixels =
        by_pixels.map(|(number, _)| format!("step {number} of the script points at pixels, for lack of a name"));
    skipped.chain(variables).chain(by_pixels).collect()
}

fn step_file(script: &Steps) -> anyhow::Result<String> {
    let mut file = json!({"label": script.label});
    if let Some(defaults) = script.given_defaults() {
        file["defaults"] = defaults;
    }
    file["steps"] = script.steps.clone().into();
    Ok(serde_norway::to_string(&file)?)
}

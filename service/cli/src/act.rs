//! `deskhand do`.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use clap::{CommandFactory, Parser};
use serde_json::{Value, json};

use crate::client::{FindLocal, Refusal};
use crate::connection::Connection;
use crate::destination::{Destination, quality_for};
use crate::exit_code::{FAILED, PASSED};
use crate::output::{as_text, items, print, print_json, print_raw, print_stderr};
use crate::secrets::Secrets;
use crate::{fields, step_file};

const EXAMPLES: &str = "\
Examples:
  deskhand do navigate url=http://127.0.0.1:8722/docs
  deskhand do click element.role=button element.name=Save
  deskhand do fill selector='#password' value.env=PASSWORD
  deskhand do invoke_menu 'path=File,Save As' capture=true --output after.png
  deskhand do '{\"action\": \"key\", \"key\": \"ctrl+s\", \"target\": \"desktop\"}'
  deskhand do click --help

Exits 0 if the action was done, 1 if it failed, and 2 if it could not be run.";

/// Send one action, and print the reply.
#[derive(Parser)]
#[command(disable_help_flag = true, after_help = EXAMPLES)]
pub struct Do {
    /// An action's name, a whole action as JSON, or - to read that from standard input.
    #[arg(required_unless_present = "help")]
    action: Option<String>,
    /// Its fields. A dot goes into an object, a list is JSON, and FIELD.env=NAME reads a variable.
    #[arg(value_name = "FIELD=VALUE")]
    fields: Vec<String>,
    /// Save the reply's picture here; - is standard output.
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// List the actions, or the fields of the one named.
    #[arg(short, long)]
    help: bool,
    #[command(flatten)]
    pub(crate) connection: Connection,
}

impl Do {
    pub(crate) async fn run(&self, local: FindLocal) -> anyhow::Result<u8> {
        let Some(action) = self.action.as_deref().filter(|_| !self.help) else { return self.print_help() };
        let mut request = self.request(action)?;
        let mut secrets = Secrets::default();
        secrets.fill(&mut request)?;
        secrets.exposed.iter().for_each(|note| print_stderr(note));
        let destination = self.output.as_ref().map(|path| Destination::open(path, self.connection.json)).transpose()?;
        if let Some(path) = &self.output {
            ask_for_picture(&mut request, path)?;
        }

        let mut envelope = self.connection.open(local)?.envelope("actions", &request).await?;
        secrets.mask(&mut envelope);
        let text = text_of(&envelope);
        let code = exit_code_of(&envelope);
        if self.connection.json {
            print_json(&envelope)?;
        } else if code != PASSED || destination.as_ref().is_some_and(Destination::is_stdout) {
            print_stderr(&text);
        } else {
            print(&text)?;
        }
        match (items(&envelope["content"]).iter().rfind(|block| block["type"] == "image"), destination) {
            (Some(image), Some(destination)) => destination.save(&BASE64_STANDARD.decode(as_text(&image["data"]))?)?,
            (Some(_), None) if !self.connection.json => print_stderr("note: --output FILE saves the picture"),
            _ => {}
        }
        Ok(code)
    }

    fn request(&self, action: &str) -> anyhow::Result<Value> {
        let mut request = match action.trim_start() {
            "-" => step_file::read_text(Path::new("-"))
                .and_then(|text| step_file::parse(&text, false))
                .context("standard input")?,
            text if text.starts_with(['{', '[']) => step_file::parse(text, false).context("the action")?,
            name => json!({"action": name}),
        };
        ensure!(request.is_object(), "give one action; `deskhand run` takes a list");
        self.fields.iter().try_for_each(|word| fields::assign(&mut request, word))?;
        Ok(request)
    }

    fn print_help(&self) -> anyhow::Result<u8> {
        match &self.action {
            Some(action) => print(&fields::help_on(action)?)?,
            None => {
                let usage = Self::command().bin_name("deskhand do").render_help();
                print_raw(&format!("{usage}\nActions:\n{}\n", fields::list_of_actions()))?;
            }
        }
        Ok(PASSED)
    }
}

fn ask_for_picture(request: &mut Value, path: &Path) -> anyhow::Result<()> {
    let action = as_text(&request["action"]);
    ensure!(action == "screenshot" || fields::takes(&action, "capture"), "--output: {action} gives no picture");
    let options = if action == "screenshot" { request } else { &mut request["capture"] };
    if !options.is_object() {
        *options = json!({});
    }
    if let Some(quality) = quality_for(path).filter(|_| options["quality"].is_null()) {
        options["quality"] = quality.into();
    }
    Ok(())
}

pub(crate) fn text_of(envelope: &Value) -> String {
    as_text(&envelope["content"][0]["text"])
}

pub(crate) fn exit_code_of(envelope: &Value) -> u8 {
    match Refusal::of(envelope) {
        Some(refusal) => refusal.exit_code(),
        None if envelope["structuredContent"]["ok"] == true => PASSED,
        None => FAILED,
    }
}

//! `deskhand secrets`.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Context, ensure};
use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::{Value, json};

use crate::client::FindLocal;
use crate::connection::Connection;
use crate::exit_code::PASSED;
use crate::output::{as_text, items, joined, print_either, table_with_header};
use crate::secrets::read_variable;
use crate::{lists, step_file};

const EXAMPLES: &str = "\
Examples:
  deskhand secrets set shop-password --origin https://shop.example.com --env SHOP_PASSWORD
  deskhand secrets set shop-code --origin https://shop.example.com --totp < seed.txt

No option takes the value itself, since every user can read a command line.";

/// List, set and delete the passwords and one-time codes that agents enter by name.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Secrets {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    pub(crate) connection: Connection,
}

#[derive(Subcommand)]
enum Command {
    /// List secrets, without their values. This is the default.
    List,
    Set(Set),
    /// Delete a secret.
    Delete {
        name: String,
    },
}

/// Set or replace a secret. Without --env or --file, its value is standard input, less a final line break.
#[derive(Args)]
struct Set {
    name: String,
    /// Where pages may get it, such as https://shop.example.com. Repeat it for more.
    #[arg(long = "origin", value_name = "ORIGIN", required_unless_present = "apps")]
    origins: Vec<String>,
    /// An application that may get it, by window class. Repeat it for more.
    #[arg(long = "app", value_name = "CLASS")]
    apps: Vec<String>,
    /// The variable of this process that holds the value.
    #[arg(long, value_name = "VARIABLE")]
    env: Option<String>,
    /// The file that holds the value, in the machine's secrets folder.
    #[arg(long, value_name = "PATH", conflicts_with_all = ["env", "totp"])]
    file: Option<String>,
    /// The value is the seed of one-time codes.
    #[arg(long)]
    totp: bool,
    /// With it, the value also answers HTTP Basic.
    #[arg(long)]
    username: Option<String>,
}

impl Secrets {
    pub(crate) async fn run(&self, local: FindLocal) -> anyhow::Result<u8> {
        let client = &self.connection.open(local)?;
        let (answer, text) = match self.command.as_ref().unwrap_or(&Command::List) {
            Command::List => {
                let list = lists::whole(client, "secrets").await?;
                let row = |it: &Value| {
                    let [name, kind, source] = ["name", "kind", "source"].map(|field| as_text(&it[field]));
                    [name, kind, source, joined(&it["origins"]), joined(&it["apps"])]
                };
                let head = ["NAME", "KIND", "SOURCE", "ORIGINS", "APPS"];
                let text = table_with_header(head, items(&list["secrets"]).iter().map(row));
                (list, text)
            }
            Command::Set(set) => {
                let request = client.request(Method::PUT, &["v1", "secrets", &set.name]).json(&set.body()?);
                (client.json(request).await?, format!("Set {}.", set.name))
            }
            Command::Delete { name } => {
                let request = client.request(Method::DELETE, &["v1", "secrets", name]);
                (client.json(request).await?, format!("Deleted {name}."))
            }
        };
        print_either(self.connection.json, &answer, &text)?;
        Ok(PASSED)
    }
}

impl Set {
    fn body(&self) -> anyhow::Result<Value> {
        let field = if self.totp { "totp" } else { "value" };
        let (field, value) = match (&self.file, &self.env) {
            (Some(path), _) => ("file", path.clone()),
            (_, Some(variable)) => (field, read_variable(variable)?),
            _ => (field, read_input().context("standard input")?),
        };
        Ok(json!({field: value, "origins": self.origins, "apps": self.apps, "username": self.username}))
    }
}

fn read_input() -> anyhow::Result<String> {
    ensure!(!std::io::stdin().is_terminal(), "it is a terminal, which would show the value; pipe it in, or use --env");
    let text = String::from_utf8(step_file::read_bytes(Path::new("-"))?).ok().context("it is not UTF-8")?;
    let text = text.trim_start_matches('\u{feff}');
    let value = text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text);
    ensure!(!value.is_empty(), "it is empty; pipe the value in, or use --env");
    Ok(value.into())
}

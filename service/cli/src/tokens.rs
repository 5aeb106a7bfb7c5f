//! `deskhand tokens`.

use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::{Value, json};

use crate::client::FindLocal;
use crate::connection::Connection;
use crate::exit_code::PASSED;
use crate::lists;
use crate::output::{as_text, items, joined, print_either, short_time, table_with_header};

const EXAMPLES: &str = "\
Examples:
  agent_token=$(deskhand tokens create agent-1 --feature machine.drive --feature exec.machine --ttl 3600)
  deskhand tokens revoke agent-1";

/// List, create and revoke tokens that have only some features.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Tokens {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    pub(crate) connection: Connection,
}

#[derive(Subcommand)]
enum Command {
    /// List tokens, without those of the settings. This is the default.
    List,
    /// Make a token, and print it this once.
    Create {
        /// What the journal calls it.
        name: String,
        /// What it may do, such as machine.drive. Repeat it for more.
        #[arg(long = "feature", value_name = "FEATURE", required = true, value_delimiter = ',')]
        features: Vec<String>,
        /// How long it lasts [default: until it is revoked].
        #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
        ttl: Option<u32>,
    },
    /// Revoke a token, which ends its calls, commands and sessions.
    Revoke {
        /// Its name or id.
        name: String,
    },
}

impl Tokens {
    pub(crate) async fn run(&self, local: FindLocal) -> anyhow::Result<u8> {
        let client = &self.connection.open(local)?;
        let (answer, text) = match self.command.as_ref().unwrap_or(&Command::List) {
            Command::List => {
                let list = lists::whole(client, "tokens").await?;
                let row = |it: &Value| {
                    let [id, name, machine] = ["id", "name", "machine"].map(|field| as_text(&it[field]));
                    [id, name, joined(&it["features"]), short_time(&it["expiresAt"]), machine]
                };
                let head = ["ID", "NAME", "FEATURES", "EXPIRES (UTC)", "MACHINE"];
                let text = table_with_header(head, items(&list["tokens"]).iter().map(row));
                (list, text)
            }
            Command::Create { name, features, ttl } => {
                let body = json!({"name": name, "features": features, "ttlSeconds": ttl});
                let made = client.json(client.request(Method::POST, &["v1", "tokens"]).json(&body)).await?;
                let token = as_text(&made["token"]);
                (made, token)
            }
            Command::Revoke { name } => {
                let request = client.request(Method::DELETE, &["v1", "tokens", name]);
                (client.json(request).await?, format!("Revoked {name}."))
            }
        };
        print_either(self.connection.json, &answer, &text)?;
        Ok(PASSED)
    }
}

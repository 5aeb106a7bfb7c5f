//! `deskhand leases`.

use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::Value;

use crate::client::FindLocal;
use crate::connection::Connection;
use crate::exit_code::PASSED;
use crate::lists;
use crate::output::{as_text, items, print_either, short_time, table_with_header};

/// List and end leases.
#[derive(Args)]
#[command(after_help = "To take one, see `deskhand lease --help`.")]
pub struct Leases {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    pub(crate) connection: Connection,
}

#[derive(Subcommand)]
enum Command {
    /// List the token's leases. This is the default.
    List,
    /// End a lease, which wipes its machine.
    End { id: String },
}

impl Leases {
    pub(crate) async fn run(&self, local: FindLocal) -> anyhow::Result<u8> {
        let client = &self.connection.open(local)?;
        let (answer, text) = match self.command.as_ref().unwrap_or(&Command::List) {
            Command::List => {
                let list = lists::whole(client, "leases").await?;
                let row = |it: &Value| [as_text(&it["id"]), as_text(&it["machine"]), short_time(&it["expiresAt"])];
                let text =
                    table_with_header(["ID", "MACHINE", "EXPIRES (UTC)"], items(&list["leases"]).iter().map(row));
                (list, text)
            }
            Command::End { id } => {
                (client.json(client.request(Method::DELETE, &["v1", "leases", id])).await?, format!("Ended {id}."))
            }
        };
        print_either(self.connection.json, &answer, &text)?;
        Ok(PASSED)
    }
}

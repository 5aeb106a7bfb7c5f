//! `deskhand snapshots`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::{Value, json};

use crate::client::{FindLocal, TRANSFER_TIMEOUT};
use crate::connection::Connection;
use crate::destination::Destination;
use crate::exit_code::PASSED;
use crate::lists;
use crate::output::{as_text, items, print_either, short_time, table_with_header};

const EXAMPLES: &str = "\
Examples:
  deskhand snapshots save logged-in
  deskhand reset --snapshot logged-in
  deskhand snapshots export logged-in
  deskhand snapshots import logged-in logged-in.tar.gz --url http://other:8722";

/// List, save, export, import and delete snapshots of the desktop's home.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Snapshots {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    pub(crate) connection: Connection,
}

#[derive(Subcommand)]
enum Command {
    /// List snapshots. This is the default.
    List,
    /// Save the home, replacing any snapshot of that name. It closes the browser.
    Save { name: String },
    /// Download a snapshot as a gzipped tar. It holds the home's logins, so only you can read the file.
    Export {
        name: String,
        /// Where to save it; - is standard output [default: NAME.tar.gz].
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Store a gzipped tar as a snapshot, replacing any of that name.
    Import { name: String, file: PathBuf },
    /// Delete a snapshot.
    Delete { name: String },
}

impl Snapshots {
    pub(crate) async fn run(&self, local: FindLocal) -> anyhow::Result<u8> {
        let client = &self.connection.open(local)?;
        let as_json = self.connection.json;
        let request = |method, name: &str| client.request(method, &["v1", "snapshots", name]);
        let (answer, text) = match self.command.as_ref().unwrap_or(&Command::List) {
            Command::List => {
                let list = lists::whole(client, "snapshots").await?;
                let head = ["NAME", "SAVED (UTC)", "BYTES", "DIGEST", "MACHINE"];
                let text = table_with_header(head, items(&list["snapshots"]).iter().map(row));
                (list, text)
            }
            Command::Save { name } => {
                let request = client.request(Method::POST, &["v1", "snapshots"]).timeout(TRANSFER_TIMEOUT);
                (client.json(request.json(&json!({"name": name}))).await?, format!("Saved {name}."))
            }
            Command::Export { name, output } => {
                let path = output.clone().unwrap_or_else(|| format!("{}.tar.gz", name.replace('/', "_")).into());
                let destination = Destination::open_private(&path, as_json)?;
                let response = client.fetch(request(Method::GET, name).timeout(TRANSFER_TIMEOUT)).await?;
                destination.download(client, response).await?;
                if path.as_os_str() == "-" {
                    return Ok(PASSED);
                }
                (json!({"path": path.to_string_lossy()}), path.display().to_string())
            }
            Command::Import { name, file } => {
                (client.upload(request(Method::PUT, name), file, "application/gzip").await?, format!("Stored {name}."))
            }
            Command::Delete { name } => (client.json(request(Method::DELETE, name)).await?, format!("Deleted {name}.")),
        };
        print_either(as_json, &answer, &text)?;
        Ok(PASSED)
    }
}

fn row(snapshot: &Value) -> [String; 5] {
    let [name, bytes, digest, machine] = ["name", "bytes", "digest", "machine"].map(|field| as_text(&snapshot[field]));
    // Enough to see whether two machines have the same one.
    let digest = digest.trim_start_matches("sha256:").chars().take(12).collect();
    [name, short_time(&snapshot["savedAt"]), bytes, digest, machine]
}

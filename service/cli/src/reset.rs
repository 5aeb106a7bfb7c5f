//! `deskhand reset`.

use clap::Args;
use reqwest::Method;
use serde_json::json;

use crate::client::{FindLocal, TRANSFER_TIMEOUT};
use crate::connection::Connection;
use crate::exit_code::PASSED;
use crate::output::print_either;

/// End the desktop's programs, wipe its home, and start it again.
#[derive(Args)]
pub struct Reset {
    /// The home to restore [default: the template].
    #[arg(long, value_name = "NAME")]
    snapshot: Option<String>,
    #[command(flatten)]
    pub(crate) connection: Connection,
}

impl Reset {
    pub(crate) async fn run(&self, local: FindLocal) -> anyhow::Result<u8> {
        let client = self.connection.open(local)?;
        let request = client.request(Method::POST, &["v1", "reset"]).timeout(TRANSFER_TIMEOUT);
        let answer = client.json(request.json(&json!({"snapshot": self.snapshot}))).await?;
        print_either(self.connection.json, &answer, &format!("Reset in {} ms.", answer["durationMs"]))?;
        Ok(PASSED)
    }
}

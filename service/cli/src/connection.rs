//! The options that every command has.

use clap::Args;

use crate::client::{Client, FindLocal, variable};

#[derive(Args)]
#[command(
    next_help_heading = "Connection (the token comes from DESKHAND_TOKEN, DESKHAND_TOKEN_FILE or the local service)"
)]
pub(crate) struct Connection {
    /// The service's address [default: DESKHAND_URL, else the service on this machine].
    #[arg(long, global = true)]
    url: Option<String>,
    /// The session to work in [default: DESKHAND_SESSION, else the token's own, or a new one for run].
    #[arg(long, global = true, value_name = "ID")]
    session: Option<String>,
    /// The machine, behind a gateway [default: DESKHAND_MACHINE].
    #[arg(long, global = true, value_name = "NAME")]
    machine: Option<String>,
    /// Print one line of JSON, for a failure too.
    #[arg(long, global = true, help_heading = None)]
    pub json: bool,
}

impl Connection {
    pub fn session(&self) -> Option<String> {
        self.session.clone().or_else(|| variable("DESKHAND_SESSION"))
    }

    pub fn open(&self, local: FindLocal) -> anyhow::Result<Client> {
        let mut client = Client::at(self.url.clone().or_else(|| variable("DESKHAND_URL")), local)?;
        let machine = self.machine.clone().or_else(|| variable("DESKHAND_MACHINE"));
        for (name, value) in [("x-deskhand-session", self.session()), ("x-deskhand-machine", machine)] {
            if let Some(value) = value {
                client = client.with_header(name, &value)?;
            }
        }
        Ok(client)
    }
}

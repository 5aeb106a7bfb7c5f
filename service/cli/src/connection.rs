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
        self.open_in(self.session(), local)
    }

    /// For a lease, which would end the session, and which a gateway would send to the session's machine.
    pub fn open_outside_sessions(&self, local: FindLocal) -> anyhow::Result<Client> {
        anyhow::ensure!(self.session.is_none(), "--session: a lease has sessions of its own, which its command starts");
        self.open_in(None, local)
    }

    fn open_in(&self, session: Option<String>, local: FindLocal) -> anyhow::Result<Client> {
        let mut client = Client::at(self.url.clone().or_else(|| variable("DESKHAND_URL")), local)?;
        let machine = self.machine.clone().or_else(|| variable("DESKHAND_MACHINE"));
        for (name, value) in [("x-deskhand-session", session), ("x-deskhand-machine", machine)] {
            if let Some(value) = value {
                client = client.with_header(name, &value)?;
            }
        }
        Ok(client)
    }
}

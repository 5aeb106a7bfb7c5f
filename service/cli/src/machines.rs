//! `deskhand machines`.

use clap::Args;
use serde_json::Value;

use crate::client::FindLocal;
use crate::connection::Connection;
use crate::exit_code::PASSED;
use crate::lists;
use crate::output::{as_text, items, print_either, short_time, table_with_header};

/// List the machines, and whether each is free.
#[derive(Args)]
pub struct Machines {
    #[command(flatten)]
    pub(crate) connection: Connection,
}

impl Machines {
    pub(crate) async fn run(&self, local: FindLocal) -> anyhow::Result<u8> {
        let list = lists::whole(&self.connection.open(local)?, "machines").await?;
        let row = |it: &Value| {
            let labels = it["labels"].as_object().into_iter().flatten();
            let labels: Vec<_> = labels.map(|(name, value)| format!("{name}={}", as_text(value))).collect();
            let [name, version, problem] = ["name", "version", "problem"].map(|field| as_text(&it[field]));
            [name, state_of(it).into(), short_time(&it["leasedUntil"]), version, labels.join(","), problem]
        };
        let head = ["NAME", "STATE", "LEASED UNTIL (UTC)", "VERSION", "LABELS", "PROBLEM"];
        print_either(self.connection.json, &list, &table_with_header(head, items(&list["machines"]).iter().map(row)))?;
        Ok(PASSED)
    }
}

/// The first reason why it would give no lease at once.
fn state_of(machine: &Value) -> &'static str {
    let is = |field| machine[field] == true;
    let reasons = [
        (!machine["problem"].is_null(), "unreachable"),
        (is("draining"), "draining"),
        (is("cleaning"), "cleaning"),
        (is("leased"), "leased"),
        (!is("ok"), "unready"),
        (!is("canBeLeased"), "unleasable"),
        (is("inUse"), "in-use"),
    ];
    reasons.into_iter().find(|(applies, _)| *applies).map_or("free", |(_, state)| state)
}

//! The machine for a call that names none. It is always the first by name, so that such calls never change machines.

use std::sync::Arc;

use model::text::quote;
use model::{Code, Error, Result};

use crate::fleet::{Fleet, none_answers};
use crate::machine::{Machine, Status};

/// An error lists this many, and `details.machines` all.
const MAX_NAMES_IN_A_MESSAGE: usize = 10;

/// The first by name, whatever its state. Refused while it is lost, or can't be told.
pub(crate) fn first_by_name(fleet: &Fleet) -> Result<Arc<Machine>> {
    let machines = fleet.all();
    if let Some(silent) = machines.iter().find(|machine| fleet.may_be_the_first(machine)) {
        let cause = format!("The machine at {} has never answered, so its name is unknown.", silent.address);
        return Err(refuse_unnamed(fleet, Code::Unavailable, &cause).detail("component", "machine"));
    }
    let first = machines.into_iter().find(|machine| machine.status(Status::has_name));
    let is_before_it = |name: &String| {
        first.as_ref().is_none_or(|first| name.to_ascii_lowercase() < first.name().to_ascii_lowercase())
    };
    match (fleet.first_known_name().filter(is_before_it), first) {
        (None, None) => Err(none_answers()),
        (None, Some(first)) if !first.is_lost() => Ok(first),
        (departed, first) => Err(lost(fleet, departed.or(first.map(|first| first.name())).unwrap_or_default())),
    }
}

/// The same, if it says now that it is not leased.
pub(crate) async fn unleased_first_by_name(fleet: &Fleet) -> Result<Arc<Machine>> {
    let first = first_by_name(fleet)?;
    let status = first.confirm().await;
    if status.info.leased && status.answers() {
        let cause = format!("That is {}, which is leased.", quote(&status.info.name));
        return Err(refuse_unnamed(fleet, Code::Busy, &cause)
            .detail("machine", status.info.name)
            .detail("leased", true));
    }
    if status.answers() { Ok(first) } else { Err(lost(fleet, status.info.name)) }
}

fn lost(fleet: &Fleet, name: String) -> Error {
    let cause = format!("That is {}, which can't be reached.", quote(&name));
    refuse_unnamed(fleet, Code::Unavailable, &cause).detail("component", "machine").detail("machine", name)
}

fn refuse_unnamed(fleet: &Fleet, code: Code, cause: &str) -> Error {
    let names: Vec<_> = fleet.all().iter().filter(|it| it.status(Status::has_name)).map(|it| it.name()).collect();
    let listed: Vec<_> = names.iter().take(MAX_NAMES_IN_A_MESSAGE).map(|name| quote(name)).collect();
    let more = if listed.len() < names.len() { ", …" } else { "" };
    code.error(format!("A call that names no machine goes to the first by name. {cause} Nothing was sent."))
        .also(format!("The machines are: {}{more}.", listed.join(", ")))
        .remedy("Name a machine in X-Deskhand-Machine, or use a lease's token.")
        .detail("machines", names)
}

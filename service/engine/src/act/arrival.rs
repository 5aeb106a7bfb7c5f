//! Sending input to an element, and finding out whether it got there.

use model::driver::{ArrivalCheck, Authorized, Element};
use model::{Arrival, Code, Error, Expected, Input, Miss, Result};
use tokio::time::Instant;

use super::context::ActContext;

/// `what` is such as "The click on button "Save"".
pub(crate) fn missed(what: &str, Miss { received_by, was_stopped }: Miss) -> Error {
    let message = match &received_by {
        Some(other) if was_stopped => format!("{what} was stopped, because it would have gone to {other}."),
        Some(other) => format!("{what} went to {other}."),
        None => format!("{what} did not arrive."),
    };
    let remedy = match &received_by {
        Some(_) if was_stopped => "Close what is in the way, or wait for the page to stop changing, then try again.",
        Some(_) => "Check what the input did to that other element, and undo it if needed, before you try again.",
        None => Code::Missed.default_remedy(),
    };
    Code::Missed.error(message).remedy(remedy).detail("receivedBy", received_by)
}

/// Whether the input was seen to arrive. Fails if it was seen not to.
pub(crate) fn is_confirmed(arrival: Arrival, what: impl FnOnce() -> String) -> Result<bool> {
    match arrival {
        Arrival::Seen => Ok(true),
        Arrival::Unobserved => Ok(false),
        Arrival::Missed(miss) => Err(missed(&what(), miss)),
    }
}

/// Without an element there is nothing to expect.
pub(crate) async fn expect(
    call: &Authorized,
    element: Option<&dyn Element>,
    input: Expected,
) -> Result<Box<dyn ArrivalCheck>> {
    match element {
        Some(element) => element.expect(call, input).await,
        None => Ok(Box::new(())),
    }
}

/// Sends `inputs` under `check`. `is_last` if they complete the act.
pub(crate) async fn send_checked(
    act: &mut ActContext<'_>,
    call: &Authorized,
    check: Box<dyn ArrivalCheck>,
    inputs: &[Input],
    is_last: bool,
) -> Result<Arrival> {
    let surface = act.surface().await?;
    let sent = surface.send(call, inputs);
    if is_last { act.deliver(sent).await.map(drop) } else { sent.await }?;
    Ok(finish(act, check).await)
}

/// Gives a busy application as long to answer as the act would give it to settle.
pub(crate) async fn finish(act: &ActContext<'_>, check: Box<dyn ArrivalCheck>) -> Arrival {
    check.finish(&act.call.patient_until(Instant::now() + act.settle_limit())).await
}

//! What each command that keeps running needs: a log, and a way to be stopped.

use std::pin::Pin;

use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Resolves when a signal to stop comes.
pub(crate) type Stop = Pin<Box<dyn Future<Output = ()>>>;

pub(crate) fn start_log(level: tracing::Level, unknown_variables: &[String]) {
    let log =
        tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false).with_writer(std::io::stderr);
    // Libraries' own logs may quote what passes through them.
    tracing_subscriber::registry().with(log).with(Targets::new().with_target("deskhand", level)).init();
    for variable in unknown_variables {
        tracing::warn!(variable, "ignoring a variable that is no setting");
    }
}

/// Listens from this call on.
pub(crate) fn stop_signal() -> std::io::Result<Stop> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(Box::pin(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            _ = hangup.recv() => {}
        }
    }))
}

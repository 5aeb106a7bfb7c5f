//! What helps to explain a step that has failed.

use std::time::Duration;

use model::text::{quote, shorten};
use model::{Call, Code, Error, Reach, Target};
use protocol::Action;
use tokio::time::Instant;
use tree::outline;

use super::side_reads::view_in_front;
use crate::context::Context;
use crate::read::ReadContext;
use crate::services::Services;

const MAX_NAMED_ERRORS: usize = 3;
const MAX_ERROR_CHARS: usize = 300;
/// The reply of the failed step waits for it.
const TREE_LIMIT: Duration = Duration::from_millis(700);

/// Adds the errors of pages and applications since `moment` to a failure that one of them may have caused.
pub(super) fn with_errors_since(read: &ReadContext, moment: Instant, error: Error) -> Error {
    if !matches!(error.code, Code::Timeout | Code::NoMatch | Code::NotActionable) {
        return error;
    }
    let mut lines = Vec::new();
    for entry in read.services.journal.errors_since(read.context, moment) {
        let line = shorten(entry.text.lines().next().unwrap_or_default(), MAX_ERROR_CHARS);
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    if lines.is_empty() {
        return error;
    }
    let mut named: Vec<_> = lines.iter().take(MAX_NAMED_ERRORS).map(|line| quote(line)).collect();
    named.extend((lines.len() > named.len()).then(|| format!("and {} more", lines.len() - named.len())));
    let error = error.also(format!("Errors since the last act: {}.", named.join(", "))).detail("errors", lines);
    match read.request.action {
        Action::Wait(_) | Action::WaitForText(_) | Action::WaitForSelector(_) if error.code == Code::Timeout => {
            error.remedy("Look at those errors first. If one is the cause, a longer wait will not help.")
        }
        _ => error,
    }
}

pub(super) async fn note_failure(read: &mut ReadContext<'_>) {
    let ReadContext { services, context, .. } = *read;
    if let Ok(browser) = services.drivers.browser.running() {
        read.evidence().unanswered = browser.unanswered_requests();
    }
    if context.session.is_recorded() {
        read.evidence().tree = tree_now(services, context, Some(read.target())).await;
    }
}

/// The outline of the page or window in front, without refs.
pub(super) async fn tree_now(services: &Services, context: &Context, target: Option<Target>) -> Option<String> {
    let call = Call::new(TREE_LIMIT, services.lifecycle.cancellation());
    let rows = view_in_front(services, context, &call, target, Reach::Everything).await?.rows;
    let shown = rows.iter().filter(|row| row.node.presence != model::Presence::Hidden && !outline::is_blank(row));
    let nodes: Vec<_> = shown.map(|row| outline::info(row, 0, row.node.depth)).collect();
    Some(outline::lines(&nodes, outline::line_without_ref)).filter(|tree| !tree.is_empty())
}

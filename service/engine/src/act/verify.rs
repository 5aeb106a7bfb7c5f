//! `verify`: the tree before an act against the tree after it.

use model::{Code, GapKind, MASK, Reach, State};
use protocol::Action;
use protocol::report::{Change, NodeInfo, Verdict};
use tree::diff;
use tree::refs::Source;

use crate::read::view::{OUTLINE_VALUE_CHARS, ViewOptions, view};
use crate::read::{Output, ReadContext};
use crate::reply::Reply;

const MAX_LINES: usize = 40;

/// The rows in view at one moment.
pub(super) struct TreeSnapshot {
    /// `None` if the tree can't vouch for the window.
    nodes: Option<Vec<NodeInfo>>,
    /// The window that it is of, if that is not just the one in front.
    window: Option<u32>,
}

impl TreeSnapshot {
    pub async fn take(read: &ReadContext<'_>, window: Option<u32>) -> Self {
        let options =
            ViewOptions { window, max_value_chars: OUTLINE_VALUE_CHARS, ..ViewOptions::reaching(Reach::InView) };
        let view = match view(&mut read.aside(), &options).await {
            // The act closed the window.
            Err(error) if matches!(error.code, Code::NoMatch | Code::StaleRef) => {
                return Self { nodes: Some(Vec::new()), window };
            }
            Ok(view) if !view.is_empty() && view.gaps.iter().all(|gap| gap.kind != GapKind::Nodes) => view,
            _ => return Self { nodes: None, window },
        };
        let mut nodes =
            view.numbered(read, (0..view.rows.len()).filter(|index| view.rows[*index].is_noticed()), 0).ok();
        // Any click takes the focus, whether or not it does anything.
        if matches!(read.request.action, Action::Click(_) | Action::DoubleClick(_) | Action::RightClick(_)) {
            nodes.iter_mut().flatten().for_each(|node| node.states.retain(|state| *state != State::Focused));
        }
        // A title may change with the act, so a named window is followed by its id.
        let named = match view.source {
            Source::Window(xid) if read.request.window.is_some() => Some(xid),
            _ => None,
        };
        Self { nodes, window: window.or(named) }
    }

    /// `None` if the tree can't vouch for either moment.
    pub async fn changes_since(self, read: &ReadContext<'_>) -> Option<Vec<Change>> {
        let before = self.nodes?;
        Some(diff::diff(&before, &Self::take(read, self.window).await.nodes?))
    }
}

pub(super) struct Verification {
    pub changes: Option<Vec<Change>>,
    pub hides_values: bool,
    pub max_changes: usize,
}

impl Output for Verification {
    fn write(self, reply: &mut Reply) {
        let (verdict, summary) = match &self.changes {
            None => (Verdict::Unknown, "Not verified: the tree is empty or could not be read."),
            Some(changes) if changes.is_empty() => (Verdict::Unchanged, "Verified: the tree is unchanged."),
            Some(_) => (Verdict::Changed, "Verified: the tree changed."),
        };
        reply.say(summary);
        let mut changes = self.changes.unwrap_or_default();
        if self.hides_values {
            for Change { node, .. } in &mut changes {
                node.value.iter_mut().chain(&mut node.details.selection).for_each(|value| *value = MASK.into());
                // The one option that is masked would give the choice away.
                node.details.options = None;
            }
        }
        diff::print(&changes).into_iter().take(MAX_LINES).for_each(|line| reply.say(line));
        if changes.len() > MAX_LINES {
            reply.say(format!("… and {} more.", changes.len() - MAX_LINES));
        }
        changes.truncate(self.max_changes);
        reply.report.verdict = Some(verdict);
        reply.report.changes = Some(changes);
    }
}

//! `verify`: the tree before an act against the tree after it.

use model::{Code, MASK, Reach, State};
use protocol::Action;
use protocol::report::{Change, NodeInfo, Verdict};

use crate::step::Step;
use crate::tree::diff;
use crate::tree::refs::Source;
use crate::view::{Look, is_noticed};

const MOST_LINES: usize = 40;

impl Step<'_> {
    /// `None` if the tree can't vouch for the window.
    pub(crate) async fn snapshot(&mut self) -> Option<Vec<NodeInfo>> {
        let view = match self
            .view(&Look { window: self.compared, longest_value: 4000, ..Look::reaching(Reach::InView) })
            .await
        {
            // The act closed the window.
            Err(error) if matches!(error.code, Code::NoMatch | Code::StaleRef) => return Some(Vec::new()),
            view => view.ok().filter(|view| view.gap.is_none() && !view.is_empty())?,
        };
        // A title may change with the act, so a named window is followed by its id.
        if let (Source::Window(xid), true) = (&view.source, self.request.window.is_some()) {
            self.compared.get_or_insert(*xid);
        }
        let mut nodes =
            self.numbered(&view, (0..view.rows.len()).filter(|index| is_noticed(&view.rows[*index])), 0).ok()?;
        // Any click takes the focus, whether or not it does anything.
        if matches!(self.request.action, Action::Click(_) | Action::DoubleClick(_) | Action::RightClick(_)) {
            nodes.iter_mut().for_each(|node| node.states.retain(|state| *state != State::Focused));
        }
        Some(nodes)
    }

    /// Returns whether the tree is known to have changed.
    pub(crate) async fn verify(&mut self) -> bool {
        let changes = match self.before.take().flatten() {
            Some(before) => self.snapshot().await.map(|after| diff::diff(&before, &after)),
            None => None,
        };
        let has_changed = changes.as_ref().is_some_and(|changes| !changes.is_empty());
        if self.request.effect.verify == Some(true) {
            self.report_verdict(changes);
        }
        has_changed
    }

    fn report_verdict(&mut self, changes: Option<Vec<Change>>) {
        let (verdict, summary) = match &changes {
            None => (Verdict::Unknown, "Not verified: the tree is empty or could not be read."),
            Some(changes) if changes.is_empty() => (Verdict::Unchanged, "Verified: the tree is unchanged."),
            Some(_) => (Verdict::Changed, "Verified: the tree changed."),
        };
        self.reply.say(summary);
        let mut changes = changes.unwrap_or_default();
        if self.request.secret().is_some() {
            changes.iter_mut().filter_map(|change| change.node.value.as_mut()).for_each(|value| *value = MASK.into());
        }
        diff::print(&changes).into_iter().take(MOST_LINES).for_each(|line| self.reply.say(line));
        if changes.len() > MOST_LINES {
            self.reply.say(format!("… and {} more.", changes.len() - MOST_LINES));
        }
        changes.truncate(self.limits().max_tree_rows as usize);
        (self.reply.report.verdict, self.reply.report.changes) = (Some(verdict), Some(changes));
    }
}

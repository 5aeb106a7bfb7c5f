//! Reading the tree: as an outline, as the rows that match, or as text.

use model::text::counted;
use model::{Presence, Reach, Result, Target};
use protocol::args::{Find, Locator, ReadTree, Scope};
use protocol::report::NodeInfo;

use crate::step::Step;
use crate::tree::{descendants, diff, outline};
use crate::view::{Look, View, is_noticed};

const USUAL_DEPTH: u64 = 12;
const USUAL_ROWS: u64 = 400;

impl Step<'_> {
    pub(super) fn row_limit(&mut self, asked: Option<u64>) -> usize {
        let cap = self.limits().max_tree_rows;
        self.reply.clamp("limit", asked.unwrap_or(USUAL_ROWS.min(cap)), cap) as usize
    }

    /// The tree, and in it `root` with what is below it, or else everything.
    async fn view_from(&mut self, root: Option<&Locator>, look: Look) -> Result<(View, std::ops::Range<usize>)> {
        let view = self.patient_view(&self.look_for(root, look.clone())?).await?;
        let (view, index) = match root.map(|root| self.pick(&view, root)).transpose()? {
            None => {
                let all = 0..view.rows.len();
                return Ok((view, all));
            }
            Some(Ok(index)) => (view, index),
            Some(Err(_)) => {
                self.search(root.expect("it was picked by"), &Look { reach: Reach::Everything, ..look }).await??
            }
        };
        let scope = index..descendants(&view.rows, index).end;
        Ok((view, scope))
    }

    pub(crate) async fn read_tree(&mut self, read: &ReadTree) -> Result<()> {
        let (cap, all) = (self.limits().max_tree_depth, read.all == Some(true));
        let (depth, limit) = (
            self.reply.clamp("depth", read.depth.unwrap_or(USUAL_DEPTH.min(cap)), cap) as usize,
            self.row_limit(read.limit),
        );
        let look = Look {
            whole_app: read.scope == Some(Scope::App),
            thorough: true,
            longest_value: 4000,
            ..Look::reaching(if all { Reach::Everything } else { Reach::InView })
        };
        let (view, scope) = self.view_from(read.root.as_ref(), look).await?;

        // A root that is itself out of view is read as far as it shows once it is scrolled to.
        let (top, least) =
            view.rows.get(scope.start).map_or((0, Presence::InView), |root| (root.node.depth, root.node.presence));
        let is_listed = |index: &usize| {
            let row = &view.rows[*index];
            all || *index == scope.start || is_noticed(row) || (least < Presence::InView && row.node.presence >= least)
        };
        let noticed: Vec<usize> = scope.clone().filter(is_listed).collect();
        let shallow: Vec<usize> =
            noticed.iter().copied().filter(|index| view.rows[*index].node.depth < top + depth).collect();
        let nodes = self.numbered(&view, shallow.iter().copied().take(limit), top)?;

        let key = format!("{:?} {:?} {all} {depth} {limit}", view.source, read.root);
        match (self.context.session.swap_last_read(key, nodes.clone()), read.diff == Some(true)) {
            (Some(earlier), true) => self.say_diff(&earlier, &nodes),
            (_, wants_diff) => {
                if wants_diff {
                    self.reply
                        .note("This session has no earlier read of the same thing, so this is the whole outline.");
                }
                self.say_rows(nodes, read.points == Some(true));
            }
        }
        let (cut, unseen) = (
            noticed.len() - shallow.len().min(limit),
            scope.len() - noticed.len() + if read.root.is_none() { view.unread } else { 0 },
        );
        if cut > 0 {
            self.reply.say(format!(
                "{} past the limit or the depth. Narrow the read with root, or use find.",
                counted(cut, "more row")
            ));
        }
        if unseen > 0 {
            self.reply.say(format!(
                "{unseen} more hidden, scrolled away or blank{}.",
                if all { "" } else { "; all lists them" }
            ));
        }
        *self.reply.report.truncated.get_or_insert(false) |= cut > 0;
        self.explain_gaps(&view);
        Ok(())
    }

    fn say_diff(&mut self, earlier: &[NodeInfo], nodes: &[NodeInfo]) {
        let changes = diff::diff(earlier, nodes);
        let text = if changes.is_empty() {
            "Nothing changed since the last read.".into()
        } else {
            self.page_of(&diff::print(&changes).join("\n"))
        };
        self.reply.say(text);
        let still_there = changes.iter().filter(|change| change.change != protocol::report::ChangeKind::Removed);
        self.reply.report.nodes = Some(still_there.map(|change| change.node.clone()).collect());
        self.reply.report.changes = Some(changes);
    }

    fn say_rows(&mut self, nodes: Vec<NodeInfo>, with_points: bool) {
        let frame = self.context.session.current_frame(self.target);
        if with_points && frame.is_none() {
            self.reply
                .note("This session has no picture yet, so the points are unscaled: use them with frame: \"screen\".");
        }
        let lines = nodes.iter().map(|node| {
            let centre =
                frame.as_ref().map_or(node.bounds.centre(), |frame| frame.point_in_picture(node.bounds.centre()));
            let point = if with_points && node.bounds.width > 0 {
                format!(" @{},{}", centre.x, centre.y)
            } else {
                String::new()
            };
            format!("{}{}{point}", "  ".repeat(node.depth), outline::line(node))
        });
        let text = self.page_of(&lines.collect::<Vec<_>>().join("\n"));
        if !text.is_empty() {
            self.reply.say(text);
        }
        self.reply.report.nodes = Some(nodes);
    }

    fn explain_gaps(&mut self, view: &View) {
        if let Some(gap) = &view.gap {
            self.reply.note(format!("The tree is incomplete. {gap}"));
            self.reply.report.truncated = Some(true);
        }
        match (&view.absence, self.target) {
            _ if view.is_by_sight => {}
            (Some(absence), _) => self.reply.note(format!(
                "{absence} It may draw everything itself, as Tk programs, games and remote desktops do, or still be starting. Use read_scene, which reads the pixels, or take a screenshot."
            )),
            (None, Target::Chromium) if view.is_empty() && view.unread == 0 => {
                self.reply.note("The page shows no text and no controls. It may still be loading, or draw on a canvas. Use read_scene, which reads the pixels, or take a screenshot.");
            }
            (None, Target::Desktop) if view.seems_unfinished() => {
                self.reply.note("The application's controls may still be coming, or it draws them itself. Read again, or use read_scene, which reads the pixels.");
            }
            _ => {}
        }
    }

    pub(crate) async fn find(&mut self, find: &Find) -> Result<()> {
        let (at, limit) = (&self.request.aim.element, self.row_limit(find.limit));
        let (locator, mut look) = (at.locator(), Look { thorough: true, ..Look::reaching(Reach::Everything) });
        if let Some(selector) = &at.selector {
            look.wanted =
                self.tab()?.query(&self.call, selector, true).await?.into_iter().map(|(element, _)| element).collect();
        }
        let view = self.patient_view(&self.look_for(locator.as_ref(), look.clone())?).await?;
        let found = match &locator {
            Some(locator) => {
                let found = self.all_matches(&view, locator)?.unwrap_or_default();
                locator.nth.map_or(found.clone(), |nth| found.into_iter().skip(nth as usize - 1).take(1).collect())
            }
            None => {
                let keys: std::collections::HashSet<_> = look.wanted.iter().map(chromium::Element::key).collect();
                (0..view.rows.len()).filter(|index| keys.contains(&view.rows[*index].node.key)).collect()
            }
        };
        self.reply.say(format!("{} found.", counted(found.len(), "row")));
        let nodes = self.numbered(&view, found.iter().copied().take(limit), usize::MAX)?;
        self.say_rows(nodes, false);
        *self.reply.report.truncated.get_or_insert(false) |= found.len() > limit;
        self.explain_gaps(&view);
        Ok(())
    }

    pub(crate) async fn read_window_text(&mut self) -> Result<()> {
        let (at, longest_value) = (&self.request.aim.element, self.limits().max_text_chars as usize * 10);
        if at.is_given() {
            self.element(at).await?;
        }
        let (view, scope) =
            self.view_from(at.locator().as_ref(), Look { longest_value, ..Look::reaching(Reach::Rendered) }).await?;
        let text = self.page_of(&outline::prose(&view.rows[scope]));
        self.reply.say(if text.is_empty() { "(There is no text.)" } else { &text });
        self.reply.report.text = Some(text);
        self.explain_gaps(&view);
        Ok(())
    }
}

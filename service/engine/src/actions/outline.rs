//! Reading the tree: as an outline, or as text.

use std::ops::Range;
use std::time::Duration;

use model::text::counted;
use model::{Gap, GapKind, Presence, Reach, Result, Target};
use protocol::args::{Locator, ReadTree, Scope};
use protocol::report::{Change, ChangeKind, NodeInfo};
use tree::{descendants, diff, outline};

use super::paging::{Text, excerpt, row_limit};
use crate::read::lookup::await_element;
use crate::read::search::{options_for, pick, search};
use crate::read::view::{OUTLINE_VALUE_CHARS, View, ViewOptions, patient_view};
use crate::read::{Output, ReadContext, Truncated};
use crate::reply::Reply;
use crate::surface::AnySurface;

const PROMPT_LIMIT: Duration = Duration::from_millis(500);
const DEFAULT_DEPTH: u64 = 12;

#[derive(Default)]
pub(super) struct Outline {
    pub lines: Vec<String>,
    pub nodes: Vec<NodeInfo>,
    /// Only in answer to `diff`.
    pub changes: Option<Vec<Change>>,
    pub is_cut: bool,
}

impl Output for Outline {
    fn write(self, reply: &mut Reply) {
        self.lines.into_iter().filter(|line| !line.is_empty()).for_each(|line| reply.say(line));
        reply.report.nodes = Some(self.nodes);
        reply.report.changes = self.changes;
        Truncated(self.is_cut).write(reply);
    }
}

/// The tree, and in it `root` with what is below it, or else everything.
async fn view_from(
    read: &mut ReadContext<'_>,
    root: Option<&Locator>,
    options: ViewOptions,
) -> Result<(View, Range<usize>)> {
    let view = patient_view(read, &options_for(read, root, options.clone())?).await?;
    let Some(root) = root else {
        let all = 0..view.rows.len();
        return Ok((view, all));
    };
    let (view, index) = match pick(read, &view, root)? {
        Ok(index) if !root.counts_all() => (view, index),
        _ => search(read, root, &ViewOptions { reach: Reach::Everything, ..options }).await??,
    };
    let scope = index..descendants(&view.rows, index).end;
    Ok((view, scope))
}

/// The browser's own prompts are no part of the page's tree.
async fn mention_prompt(read: &mut ReadContext<'_>) {
    if let Some(AnySurface::Page(tab)) = read.chosen_surface()
        && let Ok(Some(prompt)) = tab.prompt(&read.call.within(PROMPT_LIMIT)).await
    {
        read.note(format!("The browser shows the {prompt}. {}", prompt.how_to_answer()));
    }
}

pub(super) async fn read_tree(read: &mut ReadContext<'_>, wanted: &ReadTree) -> Result<Outline> {
    let all = wanted.all == Some(true);
    let depth = read.clamp("depth", wanted.depth, DEFAULT_DEPTH, read.limits().max_tree_depth) as usize;
    let limit = row_limit(read, wanted.limit);
    let options = ViewOptions {
        whole_app: wanted.scope == Some(Scope::App),
        thorough: true,
        max_value_chars: OUTLINE_VALUE_CHARS,
        ..ViewOptions::reaching(if all { Reach::Everything } else { Reach::InView })
    };
    let (view, scope) = view_from(read, wanted.root.as_ref(), options).await?;
    mention_prompt(read).await;

    // A root that is itself out of view is read as far as it shows once it is scrolled to.
    let root = view.rows.get(scope.start).map(|root| &root.node);
    let top = root.map_or(0, |root| root.depth);
    let least = root.map_or(Presence::InView, |root| root.presence);
    let is_listed = |index: &usize| {
        let row = &view.rows[*index];
        all || *index == scope.start || row.is_noticed() || (least < Presence::InView && row.node.presence >= least)
    };
    // Whoever names a window, a root or the whole application gets it, blocked or not.
    let is_of_the_front =
        !all && wanted.root.is_none() && wanted.scope != Some(Scope::App) && read.request.window.is_none();
    let is_behind = |index: &usize| is_of_the_front && view.rows[*index].node.is_behind_modal;
    let (behind, noticed): (Vec<usize>, Vec<usize>) = scope.clone().filter(is_listed).partition(is_behind);
    let shallow = noticed.iter().copied().filter(|index| view.rows[*index].node.depth < top + depth);
    let nodes = view.numbered(read, shallow.take(limit), top)?;
    let cut = noticed.len() - nodes.len();
    let unseen = scope.len() - noticed.len() - behind.len() + if wanted.root.is_none() { view.unread } else { 0 };

    // With the token, since a diff would show an agent what its lease's set-up has read.
    let subject = format!("{} {:?} {:?} {all} {depth} {limit}", read.context.caller.id, view.source, wanted.root);
    let earlier = read.context.session.swap_last_read(subject, nodes.clone());
    let wants_diff = wanted.diff == Some(true);
    if wants_diff && earlier.is_none() {
        read.note("This session has no earlier read of the same thing, so this is the whole outline.");
    }
    let mut outline = match earlier.filter(|_| wants_diff) {
        Some(earlier) => outline_of_changes(read, diff::diff(&earlier, &nodes)),
        None => outline_of(read, nodes, wanted.points == Some(true)),
    };
    if cut > 0 {
        let rows = counted(cut, "more row");
        outline.lines.push(format!("{rows} past the limit or the depth. Narrow the read with root, or use find."));
        outline.is_cut = true;
    }
    if !behind.is_empty() {
        outline.lines.push(format!("{} more behind the modal dialog; all lists them.", behind.len()));
    }
    if unseen > 0 {
        let hint = if all { "" } else { "; all lists them" };
        outline.lines.push(format!("{unseen} more hidden, scrolled away or blank{hint}."));
    }
    explain_gaps(read, &view, None);
    Ok(outline)
}

fn outline_of_changes(read: &mut ReadContext, changes: Vec<Change>) -> Outline {
    let text = if changes.is_empty() {
        "Nothing changed since the last read.".into()
    } else {
        excerpt(read, &diff::print(&changes).join("\n"))
    };
    let still_there = changes.iter().filter(|change| change.change != ChangeKind::Removed);
    let nodes = still_there.map(|change| change.node.clone()).collect();
    Outline { lines: vec![text], nodes, changes: Some(changes), is_cut: false }
}

pub(super) fn outline_of(read: &mut ReadContext, nodes: Vec<NodeInfo>, with_points: bool) -> Outline {
    let frame = read.context.session.current_frame(read.target());
    if with_points && frame.is_none() {
        read.note("This session has no picture yet, so the points are unscaled: use them with frame: \"screen\".");
    }
    let is_silent = |node: &NodeInfo| {
        node.role == "combobox" && node.value.is_none() && node.scene.source.is_none() && node.bounds.width > 0
    };
    if read.target() == Target::Desktop && nodes.iter().any(is_silent) {
        read.note("The application does not tell what some combo boxes hold. read_scene reads that from the pixels.");
    }
    let line = |node: &NodeInfo| {
        let mut line = outline::line(node);
        if with_points && node.bounds.width > 0 {
            let centre =
                frame.as_ref().map_or(node.bounds.centre(), |frame| frame.point_in_picture(node.bounds.centre()));
            line += &format!(" @{},{}", centre.x, centre.y);
        }
        line
    };
    let text = excerpt(read, &outline::lines(&nodes, line));
    Outline { lines: vec![text], nodes, ..Outline::default() }
}

/// Notes what the view lacks: of all that it could have, or of what could match `wanted`.
pub(super) fn explain_gaps(read: &mut ReadContext, view: &View, wanted: Option<&Locator>) {
    // A sheet always has more cells, so saying so would tell nothing.
    let any_gap = || view.gaps.iter().find(|gap| gap.kind != GapKind::SheetCells);
    if let Some(Gap { reason, .. }) =
        wanted.map_or_else(any_gap, |wanted| tree::gaps::hiding_a_match(&view.gaps, wanted))
    {
        read.note(format!("The tree is incomplete. {reason}"));
        read.attach(Truncated(true));
    }
    match (&view.absence, read.target()) {
        _ if view.has_pixels => {}
        (Some(absence), _) => read.note(format!(
            "{absence} It may draw everything itself, as Tk programs, games and remote desktops do, or still be starting. Use read_scene, which reads the pixels, or take a screenshot."
        )),
        (None, Target::Chromium) if view.is_empty() && view.unread == 0 => read.note(
            "The page shows no text and no controls. It may still be loading, or draw on a canvas. Use read_scene, which reads the pixels, or take a screenshot.",
        ),
        (None, Target::Desktop) if view.seems_unfinished() => read.note(
            "The application's controls may still be coming, or it draws them itself. Read again, or use read_scene, which reads the pixels.",
        ),
        _ => {}
    }
}

/// On the desktop.
pub(super) async fn read_text(read: &mut ReadContext<'_>) -> Result<Text> {
    let at = &read.request.aim.element;
    if at.is_given() {
        await_element(read, at).await?;
    }
    let (view, scope) = view_from(read, at.locator().as_ref(), ViewOptions::for_text(read)).await?;
    let text = excerpt(read, &outline::prose(&view.rows[scope]));
    explain_gaps(read, &view, None);
    Ok(Text { text, if_empty: "(There is no text.)" })
}

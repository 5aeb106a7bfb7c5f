//! Observing an act: from before its first input until things have settled, and the account of what changed.

use std::time::Duration;

use model::driver::{SettleLimits, Settled, Tab, Watch};
use model::text::quote;
use model::{Call, PageEffects, PageMark, Point, Result, TabInfo, Target};
use protocol::Action;
use protocol::report::After;
use tokio::time::Instant;
use tree::label;

use super::verify::{TreeSnapshot, Verification};
use crate::gate::captcha;
use crate::read::evidence::note_start;
use crate::read::windows::front_tab_url;
use crate::read::{Output, ReadContext};
use crate::reply::{Reply, milliseconds};
use crate::surface::AnySurface;

/// How long a page that an act asked for is awaited, unless the request has its own `settleMs`.
const NEXT_PAGE_LIMIT: Duration = Duration::from_secs(5);
const FOCUS_LIMIT: Duration = Duration::from_millis(50);
const LOOK_LIMIT: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Observation {
    watch: Option<Box<dyn Watch>>,
    mark: Option<PageMark>,
    tree: Option<TreeSnapshot>,
    /// The window that a background act goes to.
    background_window: Option<u32>,
    has_unobserved_change: bool,
}

impl Observation {
    pub fn follow_window(&mut self, xid: u32) {
        self.background_window = Some(xid);
    }

    pub fn background_window(&self) -> Option<u32> {
        self.background_window
    }

    pub fn note_change(&mut self) {
        self.has_unobserved_change = true;
    }

    /// For input that goes to `near`, or else to the focus. What has been started already goes on.
    pub async fn start(&mut self, read: &mut ReadContext<'_>, near: Option<Point>) -> Result<()> {
        let surface = read.surface().await?;
        let settles = !read.settle_limit().is_zero();
        note_start(read, self.background_window, near).await;
        // A window that is covered changes no pixels, so only its tree can tell.
        let needs_tree = read.request.effect.verify == Some(true) || (settles && self.background_window.is_some());
        if needs_tree && self.tree.is_none() {
            self.tree = Some(TreeSnapshot::take(read, self.background_window).await);
        }
        if settles && self.watch.is_none() {
            self.watch = Some(match (&surface, self.background_window) {
                (AnySurface::Desktop(screen), Some(xid)) => screen.watch_window(&read.call, xid).await?,
                _ => surface.watch(&read.call, near).await?,
            });
        }
        if let AnySurface::Page(tab) = &surface {
            self.mark.get_or_insert_with(|| tab.mark());
        }
        Ok(())
    }

    /// The act is done, so nothing here can fail it: a client might then send it again.
    pub async fn report(mut self, read: &mut ReadContext<'_>) {
        let settled = match self.watch.take() {
            Some(watch) => Some(settle(read, watch).await),
            None => None,
        };
        if let (Some(AnySurface::Page(tab)), Some(mark)) = (read.chosen_surface().cloned(), &self.mark) {
            report_page(read, &*tab, mark).await;
        }
        let changes = match self.tree {
            Some(tree) => tree.changes_since(read).await,
            None => None,
        };
        let tree_has_changed = changes.as_ref().is_some_and(|changes| !changes.is_empty());
        if read.request.effect.verify == Some(true) {
            let hides_values = read.request.secret().is_some();
            read.attach(Verification { changes, hides_values, max_changes: read.limits().max_tree_rows as usize });
        }
        if let Some((Settled { changed, settled }, took)) = settled {
            let changed = changed || self.has_unobserved_change || tree_has_changed;
            let mut after = After { changed, settled, ..After::default() };
            look_around(read, self.background_window, &mut after).await.ok();
            read.attach(Afterwards { after, target: read.target(), took });
        }
    }
}

async fn settle(read: &ReadContext<'_>, watch: Box<dyn Watch>) -> (Settled, Duration) {
    let started = Instant::now();
    let has_loaded = matches!(read.request.action, Action::Navigate(_) | Action::NewTab(_));
    let for_a_page =
        if read.request.effect.settle_ms.is_some() || has_loaded { Duration::ZERO } else { NEXT_PAGE_LIMIT };
    (watch.settle(&read.call, SettleLimits { limit: read.settle_limit(), for_a_page }).await, started.elapsed())
}

async fn report_page(read: &mut ReadContext<'_>, tab: &dyn Tab, mark: &PageMark) {
    let drivers = &read.services.drivers;
    let call = Call::detached(LOOK_LIMIT);
    let effects = tab.effects_since(mark);
    let has_navigated = effects.navigated;
    let info = if has_navigated || read.reply().report.href.is_some() { tab.info(&call).await.ok() } else { None };
    let opened = match effects.new_tab.as_ref().and_then(|id| drivers.browser.running().ok()?.tab(Some(id)).ok()) {
        Some(opened) => opened.info(&call).await.ok(),
        None => None,
    };
    read.attach(PageChanges { tab: tab.id().into(), effects, info, opened });
    // What follows is about the tab that is now in front.
    if !tab.is_in_front() && tab.dialog().is_none() {
        read.move_to(drivers.front_tab());
    }
    if has_navigated && let Some(name) = captcha::in_front(drivers).await {
        read.note(format!("{name} shows on the page."));
    }
}

/// Fills in what is in front, as far as it can be seen.
async fn look_around(read: &ReadContext<'_>, background_window: Option<u32>, after: &mut After) -> Result<()> {
    let call = Call::detached(LOOK_LIMIT);
    match read.chosen_surface() {
        Some(AnySurface::Desktop(screen)) => {
            let stack = screen.stack(&call).await?;
            let front = stack.front();
            let own_dialog = background_window.and_then(|xid| stack.modal_over(xid));
            after.window = front.map(|window| window.title.clone());
            after.dialog = own_dialog.or(front.filter(|window| window.is_dialog)).map(|dialog| dialog.title.clone());
            after.url = front_tab_url(read, &call).await;
            // An application that is still busy would only keep the reply waiting.
            if let Some(front) = front.filter(|_| after.settled)
                && read.gate().check_window(&stack, front).await.is_ok()
            {
                let focused = read.services.drivers.desktop.focused(&call.within(FOCUS_LIMIT), front).await?;
                after.focus = focused.map(|focus| label(focus.role(), focus.name()));
            }
        }
        Some(AnySurface::Page(tab)) => {
            let info = tab.info(&call).await?;
            after.window = Some(info.title);
            after.url = Some(info.url);
            after.dialog = tab.dialog().map(|dialog| dialog.message);
            if after.settled
                && let Some(focused) = tab.focused(&call).await?
                && let Some(element) = focused.as_page()
            {
                let (role, name) = element.role_and_name(&call).await?;
                after.focus = Some(label(&role, &name));
            }
        }
        None => {}
    }
    Ok(())
}

struct PageChanges {
    tab: String,
    effects: PageEffects,
    /// Only if it has navigated, or a link was clicked.
    info: Option<TabInfo>,
    opened: Option<TabInfo>,
}

impl Output for PageChanges {
    fn write(self, reply: &mut Reply) {
        let effects = self.effects;
        if let Some(info) = self.info {
            if effects.navigated {
                let status = effects.http_status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
                reply.say(format!("Now at {} {}{status}.", quote(&info.url), quote(&info.title)));
            }
            reply.report.url = Some(info.url);
            reply.report.title = Some(info.title);
            reply.report.navigated = Some(effects.navigated);
            reply.report.http_status = effects.http_status;
        }
        if let Some(cause) = effects.failure {
            reply.note(format!("The page could not be loaded: {cause}."));
        }
        if effects.is_loading {
            reply.note("The tab is still waiting for its next page.");
        }
        if effects.closed {
            reply.say(format!("The tab {} closed.", self.tab));
            reply.report.closed = Some(true);
        }
        if let Some(opened) = self.opened {
            reply.say(format!("It opened the tab {}: {}.", opened.id, quote(&opened.url)));
            reply.report.new_tab = Some(opened);
        }
        if let Some(download) = effects.download {
            let name = quote(&download.name);
            reply.say(format!("It started a download of {name}; downloads says when and where it is saved."));
            reply.report.download = Some(download);
        }
        if let Some(dialog) = effects.dialog {
            reply.say(format!("It opened the {dialog}. Answer it with the dialog action."));
            reply.report.dialog = Some(dialog);
        }
    }
}

struct Afterwards {
    after: After,
    target: Target,
    /// How long settling took.
    took: Duration,
}

impl Output for Afterwards {
    fn write(self, reply: &mut Reply) {
        let after = self.after;
        let kind = if self.target == Target::Chromium { "page" } else { "window" };
        let window = after.window.as_ref().filter(|_| after.dialog != after.window);
        let lead = if window.is_some() { "" } else { "now: " };
        let mut parts = vec![String::from(if after.changed { "changed" } else { "unchanged" })];
        parts.extend((!after.settled).then(|| "not settled".into()));
        parts.extend(window.map(|title| format!("now: {kind} {}", quote(title))));
        parts.extend(after.dialog.as_ref().map(|dialog| format!("{lead}dialog {}", quote(dialog))));
        parts.extend(after.focus.as_ref().map(|focus| format!("focus {focus}")));
        reply.last_line = Some(parts.join(" · "));
        reply.report.after = Some(after);
        reply.report.timings.settle_ms = Some(milliseconds(self.took));
    }
}

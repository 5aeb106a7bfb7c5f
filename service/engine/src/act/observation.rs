//! Observing an act: from before its first input until things have settled, and the account of what changed.

use std::time::Duration;

use model::driver::{SettleLimits, Settled, Watch};
use model::text::quote;
use model::{Call, Notice, PageMark, Point, Receiver, Result, Target};
use protocol::Action;
use protocol::report::After;
use tokio::time::Instant;

use super::front::{Front, LOOK_LIMIT};
use super::notices;
use super::page_changes::report_page;
use super::verify::{TreeSnapshot, Verification};
use crate::read::evidence::note_start;
use crate::read::windows::front_tab_url;
use crate::read::{Output, ReadContext};
use crate::reply::{Reply, milliseconds};
use crate::surface::AnySurface;

/// How long a page that an act asked for is awaited, unless the request has its own `settleMs`.
const NEXT_PAGE_LIMIT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Observation {
    watch: Option<Box<dyn Watch>>,
    /// What the watches that have ended saw, and how long they took.
    settled: Option<Settled>,
    settling: Duration,
    started: Option<Instant>,
    /// Before the act.
    front: Option<Front>,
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
        self.started.get_or_insert_with(Instant::now);
        note_start(read, self.background_window, near).await;
        // A window that is covered changes no pixels, so only its tree can tell.
        let needs_tree = read.request.effect.verify == Some(true) || (settles && self.background_window.is_some());
        if needs_tree && self.tree.is_none() {
            self.tree = Some(TreeSnapshot::take(read, self.background_window).await);
        }
        if settles && self.watch.is_none() {
            // A hover, or a click on a pixel, may change nothing but pixels. An earlier act's must not pass for its own.
            let is_on_an_element = read.request.aim.element.is_given()
                && matches!(read.request.action, Action::Click(_) | Action::Fill(_) | Action::Type(_) | Action::Key(_));
            if near.is_some() && !is_on_an_element {
                read.services.await_paint(&read.call).await;
            }
            let watch = match (&surface, self.background_window) {
                (AnySurface::Desktop(screen), Some(xid)) => screen.watch_window(&read.call, xid),
                _ => surface.watch(&read.call, near),
            };
            // A tab that the act has brought to the front is news.
            let is_due = self.front.is_none() && !self.has_unobserved_change;
            let front = async { if is_due { Some(Front::of(read, self.background_window, true).await) } else { None } };
            let (watch, front) = tokio::join!(watch, front);
            self.watch = Some(watch?);
            self.front = self.front.take().or(front);
        }
        if let AnySurface::Page(tab) = &surface {
            self.mark.get_or_insert_with(|| tab.mark());
        }
        Ok(())
    }

    /// Ends the watch. Input that follows starts another.
    pub async fn settle(&mut self, read: &ReadContext<'_>) {
        let Some(watch) = self.watch.take() else { return };
        let started = Instant::now();
        let action = &read.request.action;
        let has_loaded = matches!(action, Action::Navigate(_) | Action::NewTab(_));
        let for_a_page =
            if read.request.effect.settle_ms.is_some() || has_loaded { Duration::ZERO } else { NEXT_PAGE_LIMIT };
        let awaits_timers = matches!(action, Action::Fill(_)) && self.settled.is_none();
        let limits = SettleLimits { limit: read.settle_limit(), for_a_page, awaits_timers };
        let mut now = watch.settle(&read.call, limits).await;
        if let Some(earlier) = self.settled.take() {
            now.changed |= earlier.changed;
            now.notices.extend(earlier.notices);
        }
        self.settled = Some(now);
        self.settling += started.elapsed();
    }

    /// For an act that failed on reading its result. The application may have said why.
    pub async fn report_reason(self, read: &mut ReadContext<'_>) {
        if self.settled.is_some() {
            self.report(read).await;
            read.attach(NoLastLine);
        }
    }

    /// The act is done, so nothing here can fail it: a client might then send it again.
    pub async fn report(mut self, read: &mut ReadContext<'_>) {
        self.settle(read).await;
        let mut faults = Vec::new();
        let mut prompt = None;
        let mut front_page = None;
        if let (Some(AnySurface::Page(tab)), Some(mark)) = (read.chosen_surface().cloned(), &self.mark) {
            let mut effects = tab.effects_since(mark);
            faults = std::mem::take(&mut effects.faults);
            if let Some(settled) = self.settled.as_ref().filter(|_| !effects.is_loading && tab.check().is_ok()) {
                let call = Call::detached(LOOK_LIMIT);
                let (asked, front) = tokio::join!(tab.prompt(&call), Front::of(read, None, settled.settled));
                prompt = asked.unwrap_or_default();
                front_page = Some(front).filter(|_| tab.is_in_front());
            }
            report_page(read, &*tab, effects, prompt.clone().filter(|_| prompt != mark.prompt)).await;
        }
        let changes = match self.tree {
            Some(tree) => tree.changes_since(read).await,
            None => None,
        };
        let tree_has_changed = changes.as_ref().is_some_and(|changes| !changes.is_empty());
        if read.request.effect.verify == Some(true) {
            let hides_values = read.request.enters_a_secret();
            read.attach(Verification { changes, hides_values, max_changes: read.limits().max_tree_rows as usize });
        }
        let Some(Settled { changed, settled, mut notices }) = self.settled else { return };
        let mut before = self.front.unwrap_or_default();
        before.dialog = before.dialog.or(self.mark.and_then(|mark| mark.prompt).map(|prompt| prompt.message));
        let now = match front_page {
            Some(front) => front,
            None => Front::of(read, self.background_window, settled).await,
        };
        let mut opened = None;
        let mut url = now.url;
        if let (Some(earlier), Some(stack), Some(moment)) = (&before.stack, &now.stack, self.started) {
            opened = notices::opened_on_desktop(read, earlier, stack).await;
            if opened.is_none() && settled {
                notices = notices::in_window(read, earlier, stack, moment).await;
            }
            url = front_tab_url(read, &Call::detached(LOOK_LIMIT)).await;
        }
        // An application may echo what was typed in pieces, which no mask would find.
        let may_echo = read.call.typed() > 0 || matches!(read.request.action, Action::Fill(_));
        let receiver = read.evidence().receiver;
        if receiver == Receiver::Password || read.request.enters_a_secret() || (may_echo && receiver != Receiver::Plain)
        {
            notices.retain(|notice| !matches!(notice, Notice::Text(_)));
        }
        let has_typed_a_password =
            read.evidence().receiver == Receiver::Password || !read.evidence().secrets.is_empty();
        if read.request.enters_a_secret() || has_typed_a_password {
            // The address may have a part of the secret, which no mask would match.
            faults.retain(|fault| !matches!(fault, Notice::FailedRequest { method, .. } if method == "GET"));
        }
        notices.extend(faults);
        let noticed: Vec<_> = opened.into_iter().chain(notices::sentences(read, notices).await).collect();
        let after = After {
            changed: changed || self.has_unobserved_change || tree_has_changed || read.reply().report.dialog.is_some(),
            settled,
            window: now.title,
            dialog: now.dialog.or(prompt.map(|prompt| prompt.message)),
            focus: now.focus,
            noticed: Some(noticed).filter(|noticed| !noticed.is_empty()),
            url,
        };
        read.attach(Afterwards { after, before, target: read.target(), took: self.settling });
    }
}

/// A failure's text ends with its error.
struct NoLastLine;

impl Output for NoLastLine {
    fn write(self, reply: &mut Reply) {
        reply.last_line = None;
    }
}

struct Afterwards {
    after: After,
    before: Front,
    target: Target,
    /// How long settling took.
    took: Duration,
}

impl Output for Afterwards {
    fn write(self, reply: &mut Reply) {
        let Self { after, before, .. } = self;
        after.noticed.iter().flatten().for_each(|sentence| reply.say(sentence));
        let kind = if self.target == Target::Chromium { "page" } else { "window" };
        let is_told =
            reply.report.navigated == Some(true) || after.window == before.title || after.dialog == after.window;
        let window = after.window.as_ref().filter(|_| !is_told);
        let lead = if window.is_some() { "" } else { "now: " };
        let mut parts = vec![String::from(if after.changed { "changed" } else { "unchanged" })];
        parts.extend((!after.settled).then(|| "not settled".into()));
        parts.extend(window.map(|title| format!("now: {kind} {}", quote(title))));
        let dialog = after.dialog.as_ref().filter(|_| after.dialog != before.dialog && reply.report.dialog.is_none());
        parts.extend(dialog.map(|dialog| format!("{lead}dialog {}", quote(dialog))));
        parts
            .extend(after.focus.as_ref().filter(|_| after.focus != before.focus).map(|focus| format!("focus {focus}")));
        reply.last_line = Some(parts.join(" · "));
        reply.report.after = Some(after);
        reply.report.timings.settle_ms = Some(milliseconds(self.took));
    }
}

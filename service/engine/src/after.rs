//! What follows an act's input: settling, the account of what changed, and the picture.

use std::time::Duration;

use chromium::Tab;
use model::text::quote;
use model::{Call, Patience, Result, Settled, Target};
use protocol::Action;
use protocol::report::After;
use tokio::time::Instant;

use crate::people::App;
use crate::reply::milliseconds;
use crate::step::{Stage, Step};
use crate::tree::label;

/// How long a page that an act asked for is awaited, unless the request has its own `settleMs`.
const FOR_A_PAGE: Duration = Duration::from_secs(5);
const FOCUS_LIMIT: Duration = Duration::from_millis(50);
const LAST_LOOK: Duration = Duration::from_millis(500);

impl Step<'_> {
    /// The act is done, so nothing here can fail it: a client might then send it again.
    pub(crate) async fn conclude(&mut self) {
        let settled = self.settle().await;
        let look = Call::detached(LAST_LOOK);
        if let (Some(Stage::Page(tab)), Some(mark)) = (self.stage.clone(), self.mark.take()) {
            self.report_effects(&look, &tab, tab.effects_since(&mark)).await;
            // What follows is about the tab that is now in front.
            if !tab.is_in_front() && tab.dialog().is_none() {
                self.stage = self.engine.chromium.running().and_then(|browser| browser.tab(None)).ok().map(Stage::Page);
            }
        }
        if self.reply.report.navigated == Some(true) {
            self.note_captcha().await;
        }
        let tree_changed = self.verify().await;
        let look = Call::detached(LAST_LOOK);
        if let Some(Settled { changed, settled }) = settled {
            let mut after = After { changed: changed || tree_changed, settled, ..After::default() };
            self.look_around(&look, &mut after).await.ok();
            self.reply.last_line = Some(summary(&after, self.target));
            self.reply.report.after = Some(after);
        }
        self.capture_if_asked().await;
    }

    async fn settle(&mut self) -> Option<Settled> {
        let (watch, started) = (self.watch.take()?, Instant::now());
        let has_loaded = matches!(self.request.action, Action::Navigate(_) | Action::NewTab(_));
        let for_a_page =
            if self.request.effect.settle_ms.is_some() || has_loaded { Duration::ZERO } else { FOR_A_PAGE };
        let settled = watch.settle(&self.call, Patience { limit: self.settle_limit, for_a_page }).await;
        self.reply.report.timings.settle_ms = Some(milliseconds(started.elapsed()));
        Some(Settled { changed: settled.changed || self.has_changed_things, ..settled })
    }

    pub(crate) async fn capture_if_asked(&mut self) {
        let Some(shot) = self.request.effect.shot() else { return };
        if let Err(error) = self.screenshot(&shot, "capture.").await {
            self.reply.note(format!("There is no picture. {error}"));
        }
    }

    async fn report_effects(&mut self, call: &Call, tab: &Tab, effects: chromium::Effects) {
        let (is_link, reply) = (self.reply.report.href.is_some(), &mut self.reply);
        if (effects.navigated || is_link)
            && let Ok(info) = tab.info(call).await
        {
            if effects.navigated {
                let status = effects.http_status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
                reply.say(format!("Now at {} {}{status}.", quote(&info.url), quote(&info.title)));
            }
            (reply.report.url, reply.report.title) = (Some(info.url), Some(info.title));
            (reply.report.navigated, reply.report.http_status) = (Some(effects.navigated), effects.http_status);
        }
        if let Some(cause) = effects.failure {
            reply.note(format!("The page could not be loaded: {cause}."));
        }
        if effects.is_loading {
            reply.note("The tab is still waiting for its next page.");
        }
        if effects.closed {
            reply.say(format!("The tab {} closed.", tab.id));
            reply.report.closed = Some(true);
        }
        let opened = effects.new_tab.and_then(|id| self.engine.chromium.running().ok()?.tab(Some(&id)).ok());
        if let Some(opened) = opened
            && let Ok(info) = opened.info(call).await
        {
            reply.say(format!("It opened the tab {}: {}.", info.id, quote(&info.url)));
            reply.report.new_tab = Some(info);
        }
        if let Some(download) = effects.download {
            reply.say(format!(
                "It started a download of {}; downloads says when and where it is saved.",
                quote(&download.name)
            ));
            reply.report.download = Some(download);
        }
        if let Some(dialog) = effects.dialog {
            reply.say(format!("It opened the {dialog}. Answer it with the dialog action."));
            reply.report.dialog = Some(dialog);
        }
    }

    /// The address that Chromium shows, if its window is in front.
    pub(crate) async fn front_tab_url(&self, call: &Call) -> Option<String> {
        let (browser, screen) = (self.engine.chromium.running().ok()?, self.engine.desktop.current()?);
        screen.stack(call).await.ok()?.front().filter(|window| window.pid == Some(browser.pid()))?;
        self.gate_app(App::browser(), None).await.ok()?;
        Some(browser.tab(None).ok()?.info(call).await.ok()?.url)
    }

    async fn look_around(&self, call: &Call, after: &mut After) -> Result<()> {
        match &self.stage {
            Some(Stage::Desktop(screen)) => {
                let stack = screen.stack(call).await?;
                let front = stack.front();
                after.window = front.map(|window| window.title.clone());
                let own_dialog = self.acted_on.and_then(|xid| stack.modal_over(xid));
                after.dialog =
                    own_dialog.or(front.filter(|window| window.is_dialog)).map(|dialog| dialog.title.clone());
                after.url = self.front_tab_url(call).await;
                // An application that is still busy would only keep the reply waiting.
                if let Some(front) = front.filter(|_| after.settled)
                    && self.gate_window(&stack, front).await.is_ok()
                {
                    let focused = self.engine.desktop.accessibles.focused(&call.within(FOCUS_LIMIT), front).await?;
                    after.focus = focused.map(|focus| label(&focus.role, &focus.name));
                }
            }
            Some(Stage::Page(tab)) => {
                let info = tab.info(call).await?;
                (after.window, after.url) = (Some(info.title), Some(info.url));
                after.dialog = tab.dialog().map(|dialog| dialog.message);
                if after.settled
                    && let Some(element) = tab.focused(call).await?
                {
                    after.focus = Some(element.role_and_name(call).await.map(|(role, name)| label(&role, &name))?);
                }
            }
            None => {}
        }
        Ok(())
    }
}

fn summary(after: &After, target: Target) -> String {
    let mut parts = vec![String::from(if after.changed { "changed" } else { "unchanged" })];
    parts.extend((!after.settled).then(|| "not settled".into()));
    let kind = if target == Target::Chromium { "page" } else { "window" };
    parts.extend(
        after
            .window
            .as_ref()
            .filter(|_| after.dialog != after.window)
            .map(|title| format!("now: {kind} {}", quote(title))),
    );
    let lead = if after.window.is_some() && after.dialog != after.window { "" } else { "now: " };
    parts.extend(after.dialog.as_ref().map(|dialog| format!("{lead}dialog {}", quote(dialog))));
    parts.extend(after.focus.as_ref().map(|focus| format!("focus {focus}")));
    parts.join(" · ")
}

//! What an act did to its tab: where it went, and what it opened.

use model::driver::Tab;
use model::text::quote;
use model::{Call, Dialog, PageEffects, TabInfo};

use super::front::LOOK_LIMIT;
use crate::gate::captcha;
use crate::read::{Output, ReadContext};
use crate::reply::Reply;

/// `prompt` is the browser's own, if that is new.
pub(super) async fn report_page(
    read: &mut ReadContext<'_>,
    tab: &dyn Tab,
    mut effects: PageEffects,
    prompt: Option<Dialog>,
) {
    let drivers = &read.services.drivers;
    let call = Call::detached(LOOK_LIMIT);
    effects.dialog = effects.dialog.or(prompt);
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
            reply.say(format!(
                "{} the {dialog}. {}",
                if dialog.kind == Dialog::BLOCKED_POPUP { "It asked for" } else { "It opened" },
                dialog.how_to_answer()
            ));
            reply.report.dialog = Some(dialog);
        }
    }
}

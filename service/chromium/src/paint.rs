//! Letting a page finish painting after its act has answered. Only those who look at pixels wait for that.

use std::time::Duration;

use model::Call;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::settle::STILL_FRAMES;
use crate::{Browser, Tab};

/// Follows the watch's transitions to their end, and then the last change to the screen, for at most `limit`.
pub(crate) fn follow(tab: &Tab, limit: Duration) {
    let Some(frame) = tab.frames().into_iter().next() else { return };
    // The frame that paints the change comes before the still ones.
    let finishing = frame.by_value("finishPainting", json!([1 + STILL_FRAMES]));
    let finished = tab.browser.0.connection.ask::<IgnoredAny>(Some(&frame.world.session), finishing);
    let changed = tab.read(|state| state.unpainted_since).flatten();
    tab.update(|state| state.paints_awaited += 1);
    let tab = tab.clone();
    tokio::spawn(async move {
        let is_painted = matches!(tab.guard(&Call::detached(limit), finished).await, Ok(Ok(_)));
        tab.update(|state| {
            state.paints_awaited -= 1;
            if is_painted && state.unpainted_since == changed {
                state.unpainted_since = None;
            }
        });
    });
}

pub(crate) fn is_awaited(tab: &Tab) -> bool {
    tab.read(|state| state.paints_awaited > 0) == Some(true)
}

/// Waits until the screen shows what earlier acts did to their pages.
pub(crate) async fn wait(browser: &Browser, call: &Call) {
    let is_painted = |state: &crate::state::State| state.tabs.iter().all(|tab| tab.paints_awaited == 0).then_some(());
    browser.wait_for(call, "the page to paint", is_painted).await.ok();
}

//! Waiting for an application or a page to answer, and the errors for when it doesn't.

use std::time::Duration;

use model::text::quote;
use model::{Call, Code, Error, Result};

use crate::state::State;
use crate::world::World;

/// An application that is silent for this long is taken to be frozen.
const ANSWER_LIMIT: Duration = Duration::from_secs(2);

pub(super) fn busy_app(name: &str) -> Error {
    Code::Timeout
        .error(format!("{} does not answer accessibility calls. It is busy or frozen.", quote(name)))
        .remedy("Wait and try again. Screenshots and input by pixels still work.")
        .detail("app", name)
}

pub(super) fn browser_exited() -> Error {
    Code::NoPage.error("Chromium was closed or has crashed.").remedy("Use navigate to start it again.")
}

/// A window that has closed has no input left to read.
pub(super) fn is_window_frozen(state: &State, xid: u32) -> bool {
    state.windows.get(xid).is_some_and(|window| state.frozen.contains(&window.pid))
}

/// An accessibility call to the application of the window `xid`.
pub(super) async fn ask_app(world: &World, call: &Call, xid: u32) -> Result<()> {
    const AWAITED: &str = "the application's tree";
    call.check(AWAITED)?;
    let Some(class) =
        world.read(|state| Some(state.windows.get(xid).filter(|_| is_window_frozen(state, xid))?.class.clone()))
    else {
        return Ok(());
    };
    let answer = world.wait_until(|state| !is_window_frozen(state, xid));
    let answered = call.within(call.patience(ANSWER_LIMIT)).bound(AWAITED, answer).await;
    answered.map_err(|error| if error.code == Code::Timeout { busy_app(&class) } else { error })
}

/// Fails if the page of the tab with this form can't take a call now.
pub(super) fn check_page(state: &State, form: u32) -> Result<()> {
    let Some(tab) = state.tab(form) else {
        let closed = Code::NoPage.error("The tab was closed.").remedy("List the open tabs with the tabs action.");
        return Err(if state.browser.is_some() { closed } else { browser_exited() });
    };
    match &tab.dialog {
        Some(dialog) => {
            Err(Code::DialogOpen.error(format!("The page is blocked by its {dialog}.")).detail("dialog", dialog))
        }
        None => Ok(()),
    }
}

/// A round trip to a page. It also ends when a dialog opens or the tab closes.
pub(super) async fn ask_page(world: &World, call: &Call, form: u32) -> Result<()> {
    let is_over = |state: &State| !state.frozen.contains(&form) || check_page(state, form).is_err();
    if !world.read(is_over) {
        call.bound("the page to answer", world.wait_until(is_over)).await?;
    }
    world.read(|state| check_page(state, form))
}

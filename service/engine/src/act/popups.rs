//! An application's open menu or list holds the keyboard, and swallows the first click outside it.

use std::time::Duration;

use model::{Code, Input, Key, Keysym, Result, Stack};

use super::context::{ActContext, Recipient};
use crate::waiter::await_windows;

/// Escape closes one level of a menu at a time.
const MAX_LEVELS: usize = 6;
const CLOSE_LIMIT: Duration = Duration::from_millis(700);
const CLOSED_FIRST: &str = "An open menu or list would have taken the input, so it was closed first.";

/// Closes them as a person would, with Escape. Returns whether one was open.
pub(crate) async fn close_popups(act: &mut ActContext<'_>) -> Result<bool> {
    close_while(act, |stack| stack.has_grabbing_popup).await
}

async fn close_while(act: &mut ActContext<'_>, is_open: fn(&Stack) -> bool) -> Result<bool> {
    let screen = act.screen().await?;
    for level in 0..MAX_LEVELS {
        let open = screen.stack(&act.call).await?;
        if !is_open(&open) {
            return Ok(level > 0);
        }
        let call = act.authorize(Recipient::Focus).await?;
        screen.send(&call, &Input::holding(&[Key(Keysym::Escape)], [])).await?;
        let has_closed = |now: &Stack| (now.menu_makers != open.menu_makers).then_some(());
        if await_windows(&call, &screen, CLOSE_LIMIT, has_closed).await?.is_none() {
            break;
        }
        screen.catch_up(&call).await?;
    }
    Err(Code::NotActionable
        .error("An open menu or list would take the input, and Escape did not close it.")
        .remedy("Choose one of its items or click outside it, then try again.")
        .detail("waitingFor", "covered"))
}

/// The same for one that was open before the act, which the reply then mentions.
pub(crate) async fn close_popups_in_the_way(act: &mut ActContext<'_>) -> Result<()> {
    if close_popups(act).await? {
        act.note(CLOSED_FIRST);
    }
    Ok(())
}

/// This also closes a list that leaves the keys to its field.
pub(crate) async fn close_popups_before_a_click(act: &mut ActContext<'_>) -> Result<()> {
    if close_while(act, |stack| stack.has_popup_with_pointer).await? {
        act.note(CLOSED_FIRST);
    }
    Ok(())
}

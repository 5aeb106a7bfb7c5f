//! Putting the pointer, the focus and the stacking back after a background act that needed real input.

use std::time::Duration;

use model::driver::Authorized;
use model::{Call, Input, Point, Result, Window};

use crate::config::Drivers;
use crate::read::ReadContext;

const RESTORE_LIMIT: Duration = Duration::from_secs(3);

pub(super) struct SavedLayout {
    pointer: Point,
    /// Front first.
    windows: Vec<Window>,
}

impl SavedLayout {
    pub async fn of(read: &ReadContext<'_>) -> Result<Self> {
        let screen = read.screen().await?;
        let windows = screen.stack(&read.call).await?.windows().filter(|window| !window.minimized).cloned().collect();
        Ok(Self { pointer: screen.pointer(&read.call).await?, windows })
    }

    pub async fn restore(self, drivers: &Drivers) -> Result<()> {
        #[expect(clippy::disallowed_methods, reason = "it only undoes what an authorized act did")]
        let call = Authorized::assume(Call::detached(RESTORE_LIMIT));
        let screen = drivers.desktop.clone().screen(&call).await?;
        screen.catch_up(&call).await.ok();
        if screen.pointer(&call).await? != self.pointer {
            screen.send(&call, &[Input::Move(self.pointer)]).await?;
        }
        let stack = screen.stack(&call).await?;
        let before: Vec<_> = self.windows.iter().filter(|window| stack.window(window.xid).is_some()).collect();
        let now: Vec<_> = stack.windows().filter(|window| !window.minimized).collect();
        // Raising, back to front, all that lay above the deepest misplaced window puts everything back.
        let in_place = before.iter().rev().zip(now.iter().rev()).take_while(|(then, now)| then.xid == now.xid).count();
        let is_covered = now.first().map(|window| window.xid) != before.first().map(|window| window.xid);
        for window in before.iter().take((before.len() - in_place).max(is_covered.into())).rev() {
            screen.activate(&call, window).await?;
        }
        match before.iter().find(|window| window.focused) {
            Some(focused) => {
                screen.focus_without_raising(&call, stack.modal_over(focused.xid).unwrap_or(focused)).await
            }
            None => Ok(()),
        }
    }
}

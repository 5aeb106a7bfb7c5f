//! Typing Tabs in Java, which gives the keys that it reads together with a Tab to the field that the Tab leaves.

use std::time::Duration;

use model::driver::Checkpoint;
use model::{Call, Result};
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _};

use crate::Screen;
use crate::a11y::Focus;
use crate::connection::{X, XResult};

/// For Java to name its focus, and again to move it.
const FOCUS_LIMIT: Duration = Duration::from_secs(2);
const RECHECK: Duration = Duration::from_millis(2);
/// All that can be done where no move will be announced. It is enough on an idle machine.
const BLIND_PAUSE: Duration = Duration::from_millis(10);

/// Java keeps the keyboard's focus in a hidden window of its own, whether or not it has a tree.
fn java_has_the_focus(x: &mut X) -> XResult<bool> {
    let focus = x.conn.get_input_focus()?.reply()?.focus;
    Ok(x.property(focus, AtomEnum::WM_CLASS)?.text().is_some_and(|class| class.contains("FocusProxy")))
}

impl Screen {
    /// In Java, what follows a Tab waits until the focus has moved.
    pub(crate) async fn type_fields(&self, call: &Call, text: &[char], between_bursts: &dyn Checkpoint) -> Result<()> {
        let mut rest = text;
        if text.contains(&'\t') && self.0.queries.run(call, java_has_the_focus).await? {
            while let Some(tab) = rest.iter().position(|character| *character == '\t') {
                let field = self.control_that_a_tab_leaves(&call.within(FOCUS_LIMIT)).await;
                self.type_in_bursts(call, &rest[..=tab], between_bursts).await?;
                self.await_tab(call, field).await?;
                rest = &rest[tab + 1..];
                if !rest.is_empty() {
                    between_bursts.check().await?;
                }
            }
        }
        self.type_in_bursts(call, rest, between_bursts).await
    }

    async fn control_that_a_tab_leaves(&self, call: &Call) -> Option<Focus> {
        let stack = self.stack(call).await.ok()?;
        let focus = self.0.accessibles.focused(call, stack.focused()?).await.ok()??;
        (!focus.keeps_tabs && *self.0.kept_a_tab.lock() != Some(focus.key())).then_some(focus)
    }

    async fn await_tab(&self, call: &Call, field: Option<Focus>) -> Result<()> {
        let Some(field) = field else { return call.pause(BLIND_PAUSE).await };
        let patience = call.within(FOCUS_LIMIT);
        while self.0.accessibles.is_last_announced(&field) {
            if patience.remaining().is_zero() {
                *self.0.kept_a_tab.lock() = Some(field.key());
                break;
            }
            call.pause(RECHECK).await?;
        }
        Ok(())
    }
}

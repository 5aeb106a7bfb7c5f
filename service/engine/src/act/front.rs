//! What is in front: the window or page, its dialog, and what has the focus.

use std::time::Duration;

use model::{Call, Result, Stack};
use tree::label;

use crate::read::ReadContext;
use crate::surface::AnySurface;

pub(super) const LOOK_LIMIT: Duration = Duration::from_millis(500);
const FOCUS_LIMIT: Duration = Duration::from_millis(50);

/// Each is known only as far as it could be seen.
#[derive(Default)]
pub(super) struct Front {
    pub title: Option<String>,
    pub dialog: Option<String>,
    pub focus: Option<String>,
    pub url: Option<String>,
    /// Only on the desktop.
    pub stack: Option<Stack>,
}

impl Front {
    /// An application that is still busy would only keep the reply waiting, so the focus is for one that `is_still`.
    pub async fn of(read: &ReadContext<'_>, background_window: Option<u32>, is_still: bool) -> Self {
        let mut front = Self::default();
        front.look(read, background_window, is_still).await.ok();
        front
    }

    async fn look(&mut self, read: &ReadContext<'_>, background_window: Option<u32>, is_still: bool) -> Result<()> {
        let call = Call::detached(LOOK_LIMIT);
        match read.chosen_surface() {
            Some(AnySurface::Desktop(screen)) => {
                let stack = self.stack.insert(screen.stack(&call).await?);
                let front = stack.front();
                let own_dialog = background_window.and_then(|xid| stack.modal_over(xid));
                self.title = front.map(|window| window.title.clone());
                self.dialog = own_dialog.or(front.filter(|window| window.is_dialog)).map(|dialog| dialog.title.clone());
                if let Some(front) = front.filter(|_| is_still)
                    && read.aside().gate().check_window(stack, front).await.is_ok()
                {
                    let focused = read.services.drivers.desktop.focused(&call.within(FOCUS_LIMIT), front).await?;
                    self.focus = focused.map(|focus| label(focus.role(), focus.name()));
                }
            }
            Some(AnySurface::Page(tab)) => {
                let focus = async {
                    if !is_still {
                        return None;
                    }
                    let focused = tab.focused(&call.within(FOCUS_LIMIT)).await.ok()??;
                    focused.as_page()?.role_and_name(&call).await.ok()
                };
                let (info, focus) = tokio::join!(tab.info(&call), focus);
                let info = info?;
                self.focus = focus.map(|(role, name)| label(&role, &name));
                self.title = Some(info.title);
                self.url = Some(info.url);
                self.dialog = tab.dialog().map(|dialog| dialog.message);
            }
            None => {}
        }
        Ok(())
    }
}

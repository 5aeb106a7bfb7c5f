//! Closing every application's windows, whether it agrees or not.

use std::time::Duration;

use model::driver::{self, Authorized, Surface, WindowChange};
use model::{Result, Window};
use tokio::time::Instant;

/// An application that is cut off may offer to recover its documents at its next start, so it is asked first.
const GRACE: Duration = Duration::from_millis(500);
const RECHECK: Duration = Duration::from_millis(20);

/// Returns them. The process `spared` keeps its windows.
pub(super) async fn close_windows(
    call: &Authorized,
    screen: &desktop::Screen,
    spared: Option<u32>,
) -> Result<Vec<Window>> {
    let leftovers = async || -> Result<Vec<Window>> {
        let stack = screen.stack(call).await?;
        Ok(stack.windows().filter(|window| spared.is_none() || window.pid != spared).cloned().collect())
    };
    let asked = leftovers().await?;
    for window in &asked {
        driver::Screen::change_window(screen, call, window, WindowChange::Close).await?;
    }
    let started = Instant::now();
    while let left @ [_, ..] = &leftovers().await?[..] {
        call.check("the windows to close")?;
        // A new window asks whether to save, and nobody will answer.
        let is_new = |window: &Window| asked.iter().all(|earlier| earlier.xid != window.xid);
        for window in left.iter().filter(|window| is_new(window) || started.elapsed() > GRACE) {
            screen.disconnect(call, window).await?;
        }
        screen.next_change(RECHECK).await;
    }
    Ok(asked)
}

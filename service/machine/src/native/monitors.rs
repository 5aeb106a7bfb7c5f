//! Tasks that follow the desktop for as long as the service runs.

use std::sync::Arc;
use std::time::Duration;

use desktop::{Desktop, PersonDid};
use engine::Services;
use host::{Display, Host};
use model::{Call, Result};
use tokio::sync::watch;
use tokio::time::sleep;

use crate::takeover::Takeover;

const BUS_LIMIT: Duration = Duration::from_secs(2);
const BUS_RETRY: Duration = Duration::from_millis(200);
/// An attached desktop may have no bus at all.
const ATTACHED_BUS_RETRY: Duration = Duration::from_secs(2);
/// Most of what is blocked belongs to a call that ends within this time, and is then in that call's own step.
const BLOCKED_DELAY: Duration = Duration::from_secs(2);
const DESK_LIMIT: Duration = Duration::from_secs(5);
const DESK_RETRY: Duration = Duration::from_secs(2);

/// So that a session's journal has its loss even if the session never calls again.
pub(super) async fn journal_restarts(
    services: Arc<Services>,
    mut display: watch::Receiver<Option<Display>>,
    mut browser_ends: watch::Receiver<()>,
) {
    loop {
        tokio::select! {
            Ok(()) = display.changed() => {}
            Ok(()) = browser_ends.changed() => {}
            else => return,
        }
        services.restarts.check_all_sessions().await;
    }
}

pub(super) async fn journal_blocked_requests(services: Arc<Services>, host: Arc<Host>) {
    loop {
        host.network().next_blocked().await;
        sleep(BLOCKED_DELAY).await;
        services.journal_blocked().await;
    }
}

/// Joins the bus when it starts or restarts, since the focus is known only from its announcements.
pub(super) async fn stay_on_the_accessibility_bus(desktop: Arc<Desktop>, is_attached: bool) {
    let retry = if is_attached { ATTACHED_BUS_RETRY } else { BUS_RETRY };
    loop {
        match desktop.accessibles.connect(&Call::detached(BUS_LIMIT)).await {
            Some(closed) => closed.await,
            None => sleep(retry).await,
        }
    }
}

/// Follows the keyboard and pointer of an attached display.
pub(super) async fn watch_the_desk(desktop: Arc<Desktop>, services: Arc<Services>, takeover: Arc<Takeover>) {
    loop {
        if let Err(error) = follow_person(&desktop, &services, &takeover).await {
            tracing::warn!(%error, "can't see a person's input");
        }
        sleep(DESK_RETRY).await;
    }
}

/// Returns when the connection to the X server ends.
async fn follow_person(desktop: &Arc<Desktop>, services: &Services, takeover: &Arc<Takeover>) -> Result<()> {
    let call = Call::detached(DESK_LIMIT);
    let mut events = desktop.screen(&call).await?.person(&call).await?;
    while let Some(event) = events.recv().await {
        match event {
            PersonDid::Press => services.control.note_typing(),
            PersonDid::Move { from, to } => services.control.note_move(from, to),
            PersonDid::Stop => {
                takeover.take_control(&takeover.person_at_the_desk()).await.ok();
            }
        }
    }
    Ok(())
}

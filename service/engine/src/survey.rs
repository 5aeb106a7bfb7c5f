//! The tree behind a recorded session's last picture. It is read while the agent thinks, so that a click on those pixels
//! can be named without being delayed.

use std::sync::Arc;
use std::time::Duration;

use model::{Call, Point, Presence, Reach, Target};
use protocol::Request;
use serde_json::json;
use tokio::time::Instant;

use crate::step::Step;
use crate::tree::Row;
use crate::view::Look;
use crate::{Context, Engine};

const LIMIT: Duration = Duration::from_secs(2);

pub(crate) struct Survey {
    pub at: Instant,
    pub rows: Vec<Row>,
    /// Where the rows' top left corner is on the screen.
    pub origin: Point,
    pub window: u32,
}

impl Engine {
    pub(crate) async fn survey(self: Arc<Self>, context: Context) {
        let Ok(_only_one) = context.session.surveying.try_lock() else { return };
        *context.session.survey.lock() = self.read_survey(&context).await.map(Arc::new);
    }

    async fn read_survey(&self, context: &Context) -> Option<Survey> {
        let (at, call) = (Instant::now(), Call::new(LIMIT, self.stopping.child_token()));
        let stack = self.desktop.current()?.stack(&call).await.ok()?;
        let window = stack.owner_of(stack.front()?);
        // Asking for the browser's tree on the desktop would slow all its pages.
        let is_browser = self.chromium.running().is_ok_and(|browser| window.pid == Some(browser.pid()));
        let target = if is_browser { Target::Chromium } else { Target::Desktop };
        let request = Request::parse(json!({"action": "read_a11y", "target": target}), 0).ok()?;
        let mut step = Step::new(self, context, &request, &call);
        step.only_looks = true;
        step.gate_window(&stack, window).await.ok()?;
        let mut rows = step.view(&Look::reaching(Reach::InView)).await.ok()?.rows;
        for row in &mut rows {
            row.is_blocked |= row.node.presence != Presence::InView;
            row.node.value = None;
        }
        Some(Survey { at, rows, origin: step.origin().await?, window: window.xid })
    }
}

//! Dropping files on a page, as from a file manager.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::input::{DispatchDragEventParams, DispatchDragEventType, DragData};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{CallFunctionOnParams, RemoteObjectId};
use model::{Call, Point, Result};

use crate::events::text;
use crate::input::DragEvent;
use crate::script::Frame;
use crate::{Element, prompts};

const COPY_OPERATION: i64 = 1;
/// Many zones appear only once a drag is over the page.
const MAX_HOVERS: usize = 10;
const HOVER_INTERVAL: Duration = Duration::from_millis(50);

/// What `drop-watch.js` returns. The page is as it was once this is dropped.
struct DropWatch<'a> {
    frame: &'a Frame,
    object: RemoteObjectId,
}

impl<'a> DropWatch<'a> {
    async fn start(element: &'a Element, call: &Call) -> Result<Self> {
        let frame = &element.frame;
        let node = element.in_main_world(call).await?;
        let start = CallFunctionOnParams::new(include_str!("../page/drop-watch.js"));
        let watch = frame.invoke(call, CallFunctionOnParams { object_id: Some(node.clone()), ..start }).await;
        frame.release(node);
        Ok(Self { frame, object: RemoteObjectId::new(text(&watch?["objectId"])) })
    }

    fn invocation(&self, method: &str) -> CallFunctionOnParams {
        let function = CallFunctionOnParams::new(format!("function () {{ return this.{method}(); }}"));
        CallFunctionOnParams { object_id: Some(self.object.clone()), ..function }
    }

    async fn says(&self, call: &Call, question: &str) -> Result<bool> {
        Ok(self.frame.invoke(call, self.invocation(question)).await?["value"] == true)
    }
}

impl Drop for DropWatch<'_> {
    fn drop(&mut self) {
        self.frame.tab.browser.0.connection.tell(Some(&self.frame.world.session), self.invocation("end"));
        self.frame.release(self.object.clone());
    }
}

/// Returns whether the page has read the files. They are dropped only where it takes files, or Chromium would open them.
pub(crate) async fn drop_files(element: &Element, call: &Call, files: &[String], point: Point) -> Result<bool> {
    let tab = &element.frame.tab;
    prompts::refuse_if_blocked(tab, call).await?;
    let watch = DropWatch::start(element, call).await?;
    let data = DragData { files: Some(files.into()), ..DragData::new(Vec::new(), COPY_OPERATION) };
    let send =
        |kind| tab.ask(call, DragEvent::from(DispatchDragEventParams::new(kind, point.x, point.y, data.clone())));
    tab.touch();
    send(DispatchDragEventType::DragEnter).await?;
    for hovers in 1..=MAX_HOVERS {
        send(DispatchDragEventType::DragOver).await?;
        if hovers > 1 && watch.says(call, "isAccepted").await? {
            call.note_sent();
            send(DispatchDragEventType::Drop).await?;
            return await_reading(&watch, call).await;
        }
        call.pause(HOVER_INTERVAL).await?;
    }
    send(DispatchDragEventType::DragCancel).await.map(|_| false)
}

/// A frame in another process gets the drop a moment after DevTools has answered.
async fn await_reading(watch: &DropWatch<'_>, call: &Call) -> Result<bool> {
    for _ in 0..MAX_HOVERS {
        if watch.says(call, "isRead").await? {
            return Ok(true);
        }
        call.pause(HOVER_INTERVAL).await?;
    }
    Ok(false)
}

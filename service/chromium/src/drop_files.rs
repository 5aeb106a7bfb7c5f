//! Dropping files on a page, as from a file manager.

use std::time::Duration;

use model::{Call, Point, Result};
use serde_json::json;

use crate::command::{Command, ObjectId};
use crate::input::drag_event;
use crate::script::Frame;
use crate::{Element, prompts};

const COPY_OPERATION: i64 = 1;
/// Many zones appear only once a drag is over the page.
const MAX_HOVERS: usize = 10;
const HOVER_INTERVAL: Duration = Duration::from_millis(50);

/// What `drop-watch.js` returns. The page is as it was once this is dropped.
struct DropWatch<'a> {
    frame: &'a Frame,
    object: ObjectId,
}

impl<'a> DropWatch<'a> {
    async fn start(element: &'a Element, call: &Call) -> Result<Self> {
        let frame = &element.frame;
        let node = element.in_main_world(call).await?;

        let watch = frame.invoke(call, node.call(include_str!("../page/drop-watch.js"))).await;
        frame.release(node);
        Ok(Self { frame, object: ObjectId::of(&watch?) })
    }

    fn invocation(&self, method: &str) -> Command {
        self.object.call(&format!("function () {{ return this.{method}(); }}"))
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
    let data = json!({"items": [], "files": files, "dragOperationsMask": COPY_OPERATION});
    let send = |kind| tab.ask(call, drag_event(kind, point, &data));
    tab.touch();
    send("dragEnter").await?;
    for hovers in 1..=MAX_HOVERS {
        send("dragOver").await?;
        if hovers > 1 && watch.says(call, "isAccepted").await? {
            call.note_sent();
            send("drop").await?;
            return await_reading(&watch, call).await;
        }
        call.pause(HOVER_INTERVAL).await?;
    }
    send("dragCancel").await.map(|_| false)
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

//! Finding the page's main scroller, which may be in a frame.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use model::driver::Scroller;
use model::{Call, Direction, Need, Point, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::script::Frame;
use crate::tree::Extent;
use crate::{Element, Tab};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidate {
    id: u64,
    description: String,
    is_frame: bool,
    point: Point,
}

pub(crate) async fn main_scroller(tab: &Tab, call: &Call, direction: Direction) -> Result<Option<Scroller>> {
    let is_vertical = matches!(direction, Direction::Up | Direction::Down);
    tab.on_main_frame(call, |frame| search(call.clone(), frame, is_vertical)).await
}

/// Its point is in `frame`'s viewport.
fn search(call: Call, frame: Frame, is_vertical: bool) -> BoxFuture<'static, Result<Option<Scroller>>> {
    async move {
        frame.open_closed_roots(&call, None, Some(&Extent::IN_VIEW)).await?;
        for candidate in frame.run::<Vec<Candidate>>(&call, "scrollers", json!([is_vertical])).await? {
            let element = Element::new(frame.clone(), candidate.id, candidate.description);
            if !candidate.is_frame {
                return Ok(Some(Scroller { element: Arc::new(element), point: candidate.point }));
            }
            let inside = frame.read_child(&call, candidate.id, |call, child| search(call, child, is_vertical)).await?;
            let Some(inner) = inside.flatten() else { continue };
            let need = Need { pointer: true, enabled: false };
            let mut seen: Value = element.run(&call, "inspectThrough", &[json!(inner.point), json!(need)]).await?;
            if let Ok(point) = serde_json::from_value(seen["point"].take()) {
                return Ok(Some(Scroller { point, ..inner }));
            }
        }
        Ok(None)
    }
    .boxed()
}

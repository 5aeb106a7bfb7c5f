//! The page as text or HTML, with each frame's contents in its place.

use futures::FutureExt;
use futures::future::{BoxFuture, try_join_all};
use model::{Call, Reach, Result};
use serde::Deserialize;
use serde_json::json;

use crate::script::{Frame, in_subframe};
use crate::{Element, Tab};

const UNREAD_FRAME: &str = "[a frame that did not answer]";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Text,
    Html,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Piece {
    Text(String),
    Frame(u64),
}

impl Tab {
    /// Reads `element` or the whole page, and may stop once it has `enough` characters.
    pub async fn contents(
        &self,
        call: &Call,
        element: Option<&Element>,
        reading: Reading,
        enough: usize,
    ) -> Result<String> {
        // The scripts count UTF-16 units.
        let units = enough.saturating_mul(2);
        match element {
            Some(element) => read(call.clone(), element.frame.clone(), Some(element.id), reading, units).await,
            None => self.on_main_frame(call, |frame| read(call.clone(), frame, None, reading, units)).await,
        }
    }
}

fn read(
    call: Call,
    frame: Frame,
    id: Option<u64>,
    reading: Reading,
    units: usize,
) -> BoxFuture<'static, Result<String>> {
    async move {
        frame.open_closed_roots(&call, Some(Reach::Everything)).await?;
        let name = if reading == Reading::Text { "text" } else { "html" };
        let pieces: Vec<Piece> = frame.run(&call, name, json!([id, units])).await?;
        let (call, frame) = (&call, &frame);
        let expand = |piece| async move {
            let id = match piece {
                Piece::Text(text) => return Ok::<_, model::Error>(text),
                Piece::Frame(id) => id,
            };
            let inside = in_subframe(call, |call| async move {
                match frame.child(&call, id).await? {
                    Some(child) => read(call, child, None, reading, units).await.map(Some),
                    None => Ok(Some(String::new())),
                }
            });
            Ok(inside.await?.unwrap_or_else(|| UNREAD_FRAME.into()))
        };
        let mut texts: Vec<String> = try_join_all(pieces.into_iter().map(expand)).await?;
        texts.retain(|text| !text.is_empty());
        Ok(texts.join(if reading == Reading::Text { "\n" } else { "" }))
    }
    .boxed()
}

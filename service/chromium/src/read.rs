//! The page as text or HTML, with each frame's contents in its place.

use futures::FutureExt;
use futures::future::{BoxFuture, try_join_all};
use model::{Call, Observed, Reach, Reading, Result};
use serde::Deserialize;
use serde_json::json;

use crate::script::{Frame, silent_frame};
use crate::{Element, Tab};

const UNREAD_FRAME: &str = "[a frame that did not answer]";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Contents {
    pieces: Vec<Piece>,
    is_cut: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Piece {
    Text(String),
    Frame(u64),
}

pub(crate) async fn page_contents(tab: &Tab, call: &Call, reading: Reading, enough: usize) -> Result<Observed<String>> {
    tab.on_main_frame(call, |frame| read(call.clone(), frame, None, reading, enough)).await
}

pub async fn element_contents(
    element: &Element,
    call: &Call,
    reading: Reading,
    enough: usize,
) -> Result<Observed<String>> {
    read(call.clone(), element.frame.clone(), Some(element.id), reading, enough).await
}

/// Reads the element `id` or the whole document, and may stop once it has `enough` characters.
fn read(
    call: Call,
    frame: Frame,
    id: Option<u64>,
    reading: Reading,
    enough: usize,
) -> BoxFuture<'static, Result<Observed<String>>> {
    async move {
        frame.open_closed_roots(&call, Some(Reach::Everything), None).await?;
        let (script, separator) = match reading {
            Reading::Text => ("text", "\n"),
            Reading::PlainText => ("plainText", "\n"),
            Reading::Html => ("html", ""),
        };
        // The scripts count UTF-16 units.
        let units = enough.saturating_mul(2);
        let own: Contents = frame.run(&call, script, json!([id, units])).await?;
        let expanded = own.pieces.into_iter().map(|piece| expand(&call, &frame, piece, reading, enough));
        let parts = try_join_all(expanded).await?;

        let texts: Vec<&str> = parts.iter().map(|part| part.value.as_str()).filter(|text| !text.is_empty()).collect();
        let inner_gap = parts.iter().find_map(|part| part.gap.clone());
        let own_gap = own.is_cut.then(|| format!("The page has more than the {enough} characters that are read."));
        Ok(Observed { value: texts.join(separator), gap: inner_gap.or(own_gap) })
    }
    .boxed()
}

async fn expand(call: &Call, frame: &Frame, piece: Piece, reading: Reading, enough: usize) -> Result<Observed<String>> {
    match piece {
        Piece::Text(text) => Ok(Observed::complete(text)),
        Piece::Frame(id) => {
            let inside = frame.read_child(call, id, |call, child| read(call, child, None, reading, enough)).await?;
            Ok(inside.unwrap_or_else(|| silent_frame(UNREAD_FRAME.into())))
        }
    }
}

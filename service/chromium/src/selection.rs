//! Selecting text in a page.

use std::ops::Range;

use model::{Call, Code, Observed, Reach, Result};
use serde_json::{Value, json};

use crate::script::Frame;
use crate::{Element, prompts};

/// The document that has the element's text, and the element's id there. A frame's text is all of its document's.
async fn root_of(element: &Element, call: &Call) -> Result<(Frame, Option<u64>)> {
    Ok(match element.frame.child(call, element.id).await? {
        Some(inside) if inside.world.unique_id != element.frame.world.unique_id => (inside, None),
        _ => (element.frame.clone(), Some(element.id)),
    })
}

pub(crate) async fn selectable_text(element: &Element, call: &Call) -> Result<Observed<String>> {
    let (frame, id) = root_of(element, call).await?;
    frame.open_closed_roots(call, Some(Reach::Everything), None).await?;
    let Some((text, is_cut)) = frame.run::<Option<(String, bool)>>(call, "selectableText", json!([id])).await? else {
        let error =
            Code::Unsupported.error(format!("{element} is a code editor, whose selection can't be set from outside."));
        return Err(error.remedy("Use its own search, or click and then select with shift and the arrow keys."));
    };
    Ok(Observed { value: text, gap: is_cut.then(|| "It has more text than is read.".into()) })
}

pub(crate) async fn select(element: &Element, call: &Call, characters: Range<usize>) -> Result<()> {
    prompts::refuse_if_blocked(&element.frame.tab, call).await?;
    let (frame, id) = root_of(element, call).await?;
    frame.tab.touch();
    call.note_sent();
    frame.run::<Value>(call, "select", json!([id, characters])).await.map(drop)
}

pub(crate) async fn selection(element: &Element, call: &Call) -> Result<Option<Range<usize>>> {
    let (frame, id) = root_of(element, call).await?;
    frame.run(call, "selection", json!([id])).await
}

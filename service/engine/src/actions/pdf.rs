//! Reading a PDF's text.

use model::Result;

use super::paging::{Text, excerpt};
use crate::read::ReadContext;

pub(super) async fn read_pdf(read: &mut ReadContext<'_>, path: &str) -> Result<Text> {
    let whole = read.services.drivers.system.pdf_text(&read.call, path).await?;
    let if_empty = "(The PDF has no text. If its pages are pictures, open it and use read_scene.)";
    Ok(Text { text: excerpt(read, whole.trim_end()), if_empty })
}

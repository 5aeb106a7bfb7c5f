//! The desktop's clipboard.

use model::Result;
use model::text::counted;
use protocol::args::WriteClipboard;

use super::paging::{Text, excerpt};
use crate::act::{ActContext, Done, Recipient, Setup};

pub(super) async fn read_clipboard(act: &mut ActContext<'_>) -> Result<Done<Text>> {
    let call = act.authorize_setup(Setup::Clipboard).await?;
    let text = act.screen().await?.read_clipboard(&call).await?;
    Ok(Done::confirmed(Text { text: excerpt(act, &text), if_empty: "(The clipboard has no text.)" }))
}

pub(super) async fn write_clipboard(act: &mut ActContext<'_>, write: &WriteClipboard) -> Result<Done<String>> {
    let call = act.authorize(Recipient::Clipboard).await?;
    act.screen().await?.write_clipboard(&call, &write.text).await?;
    Ok(Done::confirmed(format!("Put {} on the clipboard.", counted(write.text.chars().count(), "character"))))
}

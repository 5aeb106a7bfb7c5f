//! Giving files to a page: to its input, through its picker, or by a drop.

use model::text::counted;
use model::{Button, Code, Dialog, Error, Input, Result};
use protocol::args::Upload;
use protocol::report::Via;

use crate::act::ready::{self, FOR_POINTER};
use crate::act::{ActContext, Done, Recipient, Setup};

pub(super) async fn upload(act: &mut ActContext<'_>, upload: &Upload) -> Result<Done<(Via, String)>> {
    let mut files = Vec::new();
    for path in upload.paths.as_slice() {
        files.push(act.services.drivers.system.granted_file("paths", path).await?);
    }
    if files.is_empty() {
        return Err(Error::invalid("paths", "must name at least one file"));
    }
    let aim = &act.request.aim;
    ready::surface_in_front(act).await?;
    let tab = act.tab()?;
    let has_picker = tab.prompt(&act.call).await?.is_some_and(|prompt| prompt.kind == Dialog::FILE_PICKER);
    if !aim.is_given() {
        if !has_picker {
            return Err(Error::invalid(
                "element",
                "is required (or ref, selector, or x and y), unless a file picker is open",
            ));
        }
        let call = act.authorize(Recipient::Page).await?;
        act.deliver(tab.answer_picker(&call, &files)).await?;
        return Ok(Done::confirmed((Via::Dom, format!("Gave {} to the file picker.", counted(files.len(), "file")))));
    } else if has_picker {
        tab.answer_dialog(&act.authorize_setup(Setup::Browser).await?, false, None).await?;
    }
    // A file input is often hidden behind a button, so it needn't be ready.
    let element = if aim.element.is_given() {
        ready::element(act, &aim.element).await?
    } else {
        ready::aimed_element(act, FOR_POINTER).await?.0
    };
    let element = element.as_page().ok_or_else(|| Error::internal("Not an element of a page."))?;
    let call = act.authorize(Recipient::Page).await?;
    let summary = format!("Gave {} to {element}.", counted(files.len(), "file"));
    if act.deliver(element.give_files(&call, &files)).await? != Some(false) {
        return Ok(Done::confirmed((Via::Dom, summary)));
    }
    let invites_click = element.invites_click(&act.call).await?;
    if invites_click {
        let click = Input::clicking(ready::spot(act, aim, FOR_POINTER, "").await?.point, Button::Left, 1, &[]);
        let given = async {
            // A dialog in place of the picker is no upload.
            element.give_files_by_click(&call, &files, &click).await.map_err(|error| match error.code {
                Code::DialogOpen => Code::NotActionable
                    .error(error.message)
                    .remedy("Answer the dialog with the dialog action, then check whether to upload again."),
                _ => error,
            })
        };
        if act.deliver(given).await? != Some(false) {
            return Ok(Done::confirmed((Via::Pointer, summary)));
        }
    }
    let clicked = if invites_click { " clicking it opened no file picker," } else { "" };
    let refusal = Code::NotActionable
        .error(format!("{element} is not a file input,{clicked} and it did not accept dropped files."))
        .remedy("Name the file input, the button that opens the file picker, or the drop zone.");
    // The click may have taken it away.
    let Ok(Ok(spot)) = ready::try_spot(act, aim, FOR_POINTER, "").await else { return Err(refusal) };
    let zone = spot.element.as_ref().and_then(|zone| zone.as_page()).unwrap_or(element);
    match act.deliver(zone.drop_files(&call, &files, spot.point)).await? {
        Some(false) => Err(refusal),
        is_read => {
            let summary = format!("Dropped {} on {element}.", counted(files.len(), "file"));
            Ok(Done::arrived(is_read.is_some(), (Via::Pointer, summary)))
        }
    }
}

//! Filling a spreadsheet's cell, which shows a result or a rounded number in place of what it was given.

use std::sync::Arc;
use std::time::Duration;

use model::driver::{Element, NativeElement};
use model::text::{nearest, similarity};
use model::{Code, Keysym, Node, Reach, Receiver, Result, State, keystrokes};
use protocol::report::Via;
use serde_json::Value;

use super::Control;
use super::keys::Typist;
use super::read_back::{Filled, Verdict, conclude, judge};
use super::spelling::is_same_value;
use super::text::would_leave;
use crate::act::{ActContext, Recipient};
use crate::actions::focus::{chord, click_cell};
use crate::pixels::rows_of;
use crate::read::ReadContext;
use crate::read::layers::start_ocr;
use crate::read::view::{ViewOptions, view};

/// For a cell's editor to show in the tree.
const EDITOR_LIMIT: Duration = Duration::from_secs(5);
const CANCEL_LIMIT: Duration = Duration::from_millis(500);
const READ_BACK_LIMIT: Duration = Duration::from_millis(400);
const ERRORS: [&str; 7] = ["#DIV/0!", "#NAME?", "#VALUE!", "#REF!", "#NUM!", "#NULL!", "#N/A"];
const MIN_LIKENESS: f64 = 0.8;

pub(super) async fn fill(
    act: &mut ActContext<'_>,
    control: &Control,
    cell: &dyn NativeElement,
    text: &str,
) -> Result<Filled> {
    let keys = keystrokes(text)?;
    let has_lines = keys.contains(&'\n');
    // LibreOffice would turn a tab into a space.
    if keys.contains(&'\t') || (has_lines && !cell.has_cell_editor()) {
        return Err(would_leave(cell));
    }
    act.attach(Via::Keyboard);
    // Until it is read back, the text may have gone to a password field.
    act.evidence().receiver = Receiver::Unknown;
    enter(act, control, cell, &keys, has_lines).await?;
    let (mut shown, mut verdict) = read_back(act, control, cell, text).await?;
    let is_corrected =
        verdict != Verdict::Exact && shown != control.field.value && !has_lines && !text.starts_with('=');
    let is_words = shown.as_str().is_some_and(|shown| shown.contains(|it: char| !it.is_ascii() || it.is_alphabetic()));
    if is_corrected && is_words && cell.has_cell_editor() {
        enter(act, control, cell, &keys, true).await?;
        (shown, verdict) = read_back(act, control, cell, text).await?;
    }
    if verdict == Verdict::Exact && text.starts_with('=') && shown == "" {
        shown = error_in(act, cell).await.unwrap_or_default().into();
    }
    conclude(act, control, shown, verdict)
}

/// Through its editor, text is not corrected as typed text is.
async fn enter(
    act: &mut ActContext<'_>,
    control: &Control,
    cell: &dyn NativeElement,
    keys: &[char],
    is_by_editor: bool,
) -> Result<()> {
    click_cell(act, &control.element, cell).await?;
    let call = act.authorize(Recipient::Focus).await?;
    let surface = act.surface().await?;
    let typist = Typist::for_control(act, &call, cell).await?;
    if is_by_editor {
        // LibreOffice stores only an entry that a key has begun, and autocorrects it unless that began a formula.
        typist.send(&[], &['=']).await?;
        let set = async { cell_editor(act, cell).await?.set_text(&call, &String::from_iter(keys)).await };
        if let Err(error) = set.await {
            surface.send(&call.for_cleanup(CANCEL_LIMIT), &chord(&[Keysym::Escape])).await.ok();
            return Err(error);
        }
    } else if keys.is_empty() {
        // An empty entry. LibreOffice puts a bare Delete off until after the Enter, and then clears the cell below.
        typist.send(&[], &['=']).await?;
        surface.send(&call, &chord(&[Keysym::BackSpace])).await?;
    } else {
        typist.send(&[], keys).await?;
        // It drops what the application offers to complete the text with.
        surface.send(&call, &chord(&[Keysym::Delete])).await?;
    }
    act.deliver(surface.send(&call, &chord(&[Keysym::Return]))).await?;
    surface.catch_up(&call).await
}

/// A formula comes back in capitals, with its own separators and escapes, and with its brackets closed. Of some,
/// only the start comes back.
fn is_same_formula(wanted: &str, stored: &str) -> bool {
    let bare = |formula: &str| {
        formula.to_uppercase().replace([' ', '\\'], "").replace(';', ",").trim_end_matches(')').to_owned()
    };
    match stored.strip_suffix('…') {
        Some(start) => bare(wanted).starts_with(&bare(start)),
        None => bare(wanted) == bare(stored),
    }
}

async fn read_back(
    act: &mut ActContext<'_>,
    control: &Control,
    cell: &dyn NativeElement,
    text: &str,
) -> Result<(Value, Verdict)> {
    act.settle().await;
    let mut waiter = act.waiter(READ_BACK_LIMIT).await?;
    loop {
        let mut shown = cell.field(&act.call).await?.value;
        // Once a cell is blank or has an error, LibreOffice's object for it goes on giving the last text that it had.
        if shown == control.field.value
            && shown != text
            && let Some(node) = read_anew(act, cell).await?
        {
            shown = node.value.unwrap_or_default().into();
        }
        let verdict = match (judge(&text.into(), &control.field.value, &shown, true), cell.cell_input(&act.call).await?)
        {
            (_, Some(stored)) if stored.starts_with('=') && is_same_formula(text, &stored) => Verdict::Exact,
            (_, Some(stored)) if stored.starts_with('=') && text.is_empty() => Verdict::Refused("it kept its formula"),
            // A leading apostrophe makes the rest text, and is not shown.
            _ if text.strip_prefix('\'').is_some_and(|rest| shown == rest) => Verdict::Exact,
            (Verdict::Refused(_), Some(stored)) if shown != "" && is_same_value(text, &stored) => Verdict::Reformatted,
            (verdict, _) => verdict,
        };
        if !matches!(verdict, Verdict::Refused(_)) || !waiter.again().await? {
            return Ok((shown, verdict));
        }
    }
}

async fn read_anew(read: &mut ReadContext<'_>, cell: &dyn NativeElement) -> Result<Option<Node>> {
    let tree = view(read, &ViewOptions { window: Some(cell.window()), ..ViewOptions::reaching(Reach::InView) }).await?;
    let name = cell.to_string();
    Ok(tree.rows.iter().find(|row| row.description() == name).map(|row| row.node.clone()))
}

/// LibreOffice tells accessibility that a cell with an error is blank, so only its pixels say which error it is.
async fn error_in(read: &mut ReadContext<'_>, cell: &dyn NativeElement) -> Option<String> {
    let area = read_anew(read, cell).await.ok()??.bounds;
    let (layers, reading) = start_ocr(read, Some(cell.window()), Some(area)).await.ok()?;
    let seen = rows_of(&layers, &reading.await.ok()?, &[]);
    let text = seen.into_iter().map(|seen| seen.node.name).find(|name| !name.is_empty())?;
    let known = nearest(&text, ERRORS).filter(|error| similarity(error, &text) >= MIN_LIKENESS);
    read.note("The formula gives an error, which was read from the cell's pixels.");
    Some(known.map_or(text, String::from))
}

/// A cell that is being edited has a text field, which takes any text through accessibility.
async fn cell_editor(act: &mut ActContext<'_>, cell: &dyn NativeElement) -> Result<Arc<dyn Element>> {
    let mut waiter = act.waiter(EDITOR_LIMIT).await?;
    loop {
        let view =
            view(act, &ViewOptions { window: Some(cell.window()), ..ViewOptions::reaching(Reach::InView) }).await?;
        let mut nodes = view.rows.iter().map(|row| &row.node);
        if let Some(editor) = nodes.position(|node| node.role == "textbox" && node.states.contains(&State::Focused)) {
            return Ok(view.element(editor));
        } else if !waiter.again().await? {
            return Err(Code::NotActionable
                .error(format!("{cell} did not open for editing."))
                .remedy("It may be read-only. If not, double_click it and use type."));
        }
    }
}

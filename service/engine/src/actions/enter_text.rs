//! Replacing a field's text, by typing it where accessibility can't set it.

use std::sync::Arc;
use std::time::Duration;

use model::driver::{Authorized, Checkpoint, Element, NativeElement};
use model::{Code, Error, Input, Keysym, Reach, Result, State, keystrokes};
use protocol::report::Via;

use super::background::Pattern;
use super::focus::{FocusGuard, chord, click_cell};
use super::pointer::click_on;
use crate::act::{ActContext, Recipient};
use crate::read::view::{ViewOptions, view};

/// For a cell's editor to show in the tree.
const EDITOR_LIMIT: Duration = Duration::from_secs(5);
const CANCEL_LIMIT: Duration = Duration::from_millis(500);

fn would_leave(control: &dyn Element) -> Error {
    Code::NotActionable
        .error(format!(
            "{control} can only be typed into, and a tab or a line break would send the rest to another control."
        ))
        .remedy("Send the value without them, or put it on the clipboard and paste it while editing.")
}

/// Replaces a field's text, which completes the act.
pub(super) async fn enter_text(act: &mut ActContext<'_>, control: &Arc<dyn Element>, text: &str) -> Result<()> {
    act.attach(Via::Keyboard);
    let last = act.begin_last_input(None);
    let entered = match control.as_native() {
        Some(cell) if cell.is_grid_cell() => enter_in_cell(act, control, cell, text).await,
        _ => enter_in_field(act, control, text).await,
    };
    act.end_last_input(last, entered).map(drop)
}

async fn enter_in_field(act: &mut ActContext<'_>, control: &Arc<dyn Element>, text: &str) -> Result<()> {
    let set = control.set_text(&act.authorize(Recipient::Element(&**control, None)).await?, text).await;
    let Some(native) = control.as_native() else { return set };
    if !set.as_ref().is_err_and(|error| error.code == Code::Unsupported) {
        return set.map(|()| act.attach(Pattern("EditableText".into())));
    }
    let keys = keystrokes(text)?;
    if keys.contains(&'\t') || (keys.contains(&'\n') && !native.has_several_lines(&act.call).await?) {
        return Err(would_leave(native));
    }
    click_on(act, control, &[], false).await?;
    let call = act.authorize(Recipient::Focus).await?;
    let surface = act.surface().await?;
    let erase = if keys.is_empty() { chord(&[Keysym::Delete]) } else { Vec::new() };
    type_into(act, &call, native, &[chord(&[Keysym::Control_L, Keysym::a]), erase].concat(), &keys).await?;
    surface.catch_up(&call).await
}

/// Sends `first`, and then types `text`. Keys follow the focus, so it stops if another application takes that.
async fn type_into(
    act: &mut ActContext<'_>,
    call: &Authorized,
    control: &dyn NativeElement,
    first: &[Input],
    text: &[char],
) -> Result<()> {
    let surface = act.surface().await?;
    let stack = act.screen().await?.stack(call).await?;
    let guard = FocusGuard { call, surface: &surface, window: stack.window(control.window()) };
    guard.check().await?;
    surface.send(call, first).await?;
    guard.check().await?;
    surface.type_text(call, text, &guard).await?;
    guard.check().await
}

async fn enter_in_cell(
    act: &mut ActContext<'_>,
    control: &Arc<dyn Element>,
    cell: &dyn NativeElement,
    text: &str,
) -> Result<()> {
    let keys = keystrokes(text)?;
    let has_lines = keys.contains(&'\n');
    // LibreOffice would turn a tab into a space.
    if keys.contains(&'\t') || (has_lines && !cell.has_cell_editor()) {
        return Err(would_leave(cell));
    }
    click_cell(act, control, cell).await?;
    let call = act.authorize(Recipient::Focus).await?;
    let surface = act.surface().await?;
    if has_lines {
        // LibreOffice stores only an entry that a key has begun, and autocorrects it unless that began a formula.
        type_into(act, &call, cell, &[], &['=']).await?;
        let set = async { cell_editor(act, cell).await?.set_text(&call, &String::from_iter(keys)).await };
        if let Err(error) = set.await {
            surface.send(&call.for_cleanup(CANCEL_LIMIT), &chord(&[Keysym::Escape])).await.ok();
            return Err(error);
        }
    } else {
        type_into(act, &call, cell, &[], &keys).await?;
        // It drops the old value if nothing was typed, and else what the application offers to complete it with.
        surface.send(&call, &chord(&[Keysym::Delete])).await?;
    }
    surface.send(&call, &chord(&[Keysym::Return])).await?;
    surface.catch_up(&call).await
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
            return Err(Code::NotActionable.error(format!("{cell} did not let itself be edited.")));
        }
    }
}

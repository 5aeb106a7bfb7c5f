//! Replacing a field's text, by typing it where accessibility can't set it.

use std::time::Duration;

use desktop::Native;
use model::{Call, Code, Error, Input, Key, Keysym, Reach, Result, State};
use protocol::report::Via;
use tokio::time::Instant;

use super::keyboard::characters;
use crate::handle::Handle;
use crate::step::Step;
use crate::view::Look;

/// For a cell's editor to show in the tree.
const EDITOR_LIMIT: Duration = Duration::from_secs(5);
/// For the cursor to follow a click.
const CURSOR_LIMIT: Duration = Duration::from_millis(1500);
const MAX_CLICKS: usize = 3;
const CANCEL_LIMIT: Duration = Duration::from_millis(500);

fn chord(keys: &[Keysym]) -> Vec<Input> {
    Input::holding(&keys.iter().copied().map(Key).collect::<Vec<_>>(), [])
}

fn would_leave(control: &Handle) -> Error {
    Code::NotActionable
        .error(format!(
            "{control} can only be typed into, and a tab or a line break would send the rest to another control."
        ))
        .remedy("Send the value without them, or put it on the clipboard and paste it while editing.")
}

impl Step<'_> {
    /// Replaces a field's text. One that accessibility can't set, such as a spreadsheet's cell, is typed into.
    pub(crate) async fn enter_text(&mut self, control: &Handle, text: &str) -> Result<()> {
        self.reply.report.via = Some(Via::Keyboard);
        if let Some(cell) = control.native().filter(|native| native.role() == "gridcell") {
            return self.enter_in_cell(control, cell, text).await;
        }
        let set = control.set_text(&self.call, text).await;
        let Some(native) = control.native() else { return set };
        if !set.as_ref().is_err_and(|error| error.code == Code::Unsupported) {
            return set.inspect(|()| self.note_pattern("EditableText"));
        }
        let keys = characters(text)?;
        if keys.contains(&'\t') || (keys.contains(&'\n') && !native.has_several_lines(&self.call).await?) {
            return Err(would_leave(control));
        }
        self.click_on(control, &[]).await?;
        let (stage, erase) = (self.stage().await?, if keys.is_empty() { chord(&[Keysym::Delete]) } else { Vec::new() });
        stage.surface().send(&self.call, &[chord(&[Keysym::Control_L, Keysym::a]), erase].concat()).await?;
        stage.surface().type_text(&self.call, &keys).await?;
        stage.surface().catch_up(&self.call).await
    }

    async fn enter_in_cell(&mut self, control: &Handle, cell: &Native, text: &str) -> Result<()> {
        let (keys, stage) = (characters(text)?, self.stage().await?);
        let has_lines = keys.contains(&'\n');
        // LibreOffice would turn a tab into a space.
        if keys.contains(&'\t') || (has_lines && !cell.is_of_libreoffice()) {
            return Err(would_leave(control));
        }
        self.click_cell(control, cell).await?;
        let surface = stage.surface();
        if has_lines {
            // LibreOffice stores only an entry that a key has begun, and autocorrects it unless that began a formula.
            surface.type_text(&self.call, &['=']).await?;
            if let Err(error) = self.set_cell_editor(cell, &String::from_iter(keys)).await {
                surface.send(&Call::detached(CANCEL_LIMIT), &chord(&[Keysym::Escape])).await.ok();
                return Err(error);
            }
        } else {
            surface.type_text(&self.call, &keys).await?;
            // It drops the old value if nothing was typed, and else what the application offers to complete it with.
            surface.send(&self.call, &chord(&[Keysym::Delete])).await?;
        }
        surface.send(&self.call, &chord(&[Keysym::Return])).await?;
        surface.catch_up(&self.call).await
    }

    /// Moves a grid's cursor to `cell`. If a click misses or is dropped, keys would overwrite another cell.
    pub(super) async fn click_cell(&mut self, control: &Handle, cell: &Native) -> Result<()> {
        for _ in 0..MAX_CLICKS {
            self.click_on(control, &[]).await?;
            let (stage, until) = (self.stage().await?, self.give_up_at(CURSOR_LIMIT));
            loop {
                let change = stage.next_change();
                if cell.is_current_cell(&self.call).await? {
                    return Ok(());
                } else if Instant::now() >= until {
                    break;
                }
                self.await_change(change, until).await?;
            }
        }
        Err(Code::NotActionable
            .error(format!("The cursor did not move to {cell} when it was clicked, so nothing was typed."))
            .remedy("Close any dialog or unfinished entry, and try again."))
    }

    /// A cell that is being edited has a text field, which takes any text through accessibility.
    async fn set_cell_editor(&mut self, cell: &Native, text: &str) -> Result<()> {
        let (stage, until) = (self.stage().await?, self.give_up_at(EDITOR_LIMIT));
        loop {
            let change = stage.next_change();
            let view = self.view(&Look { window: Some(cell.window()), ..Look::reaching(Reach::InView) }).await?;
            let mut nodes = view.rows.iter().map(|row| &row.node);
            if let Some(editor) = nodes.position(|it| it.role == "textbox" && it.states.contains(&State::Focused)) {
                return view.handle(editor).set_text(&self.call, text).await;
            } else if Instant::now() >= until {
                return Err(Code::NotActionable.error(format!("{cell} did not let itself be edited.")));
            }
            self.await_change(change, until).await?;
        }
    }
}

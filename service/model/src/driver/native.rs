//! A control of a desktop application.

use std::sync::Arc;

use async_trait::async_trait;

use super::{Authorized, Element};
use crate::{Call, Rect, Result};

#[async_trait]
pub trait NativeElement: Element {
    /// The id of the window that it is in.
    fn window(&self) -> u32;

    fn role(&self) -> &str;

    /// Whether it is a spreadsheet's cell, which is edited by moving the grid's cursor to it and typing.
    fn is_grid_cell(&self) -> bool {
        self.role() == "gridcell"
    }

    /// Whether typing into this cell opens an editor that takes several lines through accessibility.
    fn has_cell_editor(&self) -> bool;

    /// Whether it is a combo box that, outside a dialog, applies typed text only on Enter.
    fn needs_enter(&self) -> bool {
        false
    }

    /// In screen pixels. `None` if it has no place.
    async fn bounds(&self, call: &Call) -> Result<Option<Rect>>;

    async fn is_disabled(&self, call: &Call) -> Result<bool>;

    async fn has_focus(&self, call: &Call) -> Result<bool>;

    /// Whether it is in a menu or another pop-up.
    fn is_in_popup(&self) -> bool;

    /// Whether it is inside something that scrolls.
    fn is_in_scroller(&self) -> bool;

    /// Whether it is in a browser's page. A browser accepts changes through accessibility, and does not pass them on.
    fn is_in_web_page(&self) -> bool;

    /// A spreadsheet cell's formula or unrounded number, which it does not show. A formula that is cut ends in `…`.
    async fn cell_input(&self, call: &Call) -> Result<Option<String>>;

    /// Whether it is the cell that a grid's keys go to.
    async fn is_current_cell(&self, call: &Call) -> Result<bool>;

    /// For a document that offers only the text in view: scrolls through it, so that `selectable_text` has all of it, or
    /// enough for the `nth` occurrence of `words`. Without `nth`, the view will do if it has them just once.
    async fn look_for_words(&self, _call: &Authorized, _words: &str, _nth: Option<usize>) -> Result<()> {
        Ok(())
    }

    /// The paragraph that has the character at `place` of `selectable_text`, if only a click gives it the keys.
    async fn paragraph_to_enter(&self, _call: &Call, _place: usize) -> Result<Option<Arc<dyn Element>>> {
        Ok(None)
    }

    /// Whether it has to be clicked before a drag can move it.
    async fn needs_a_click_to_drag(&self, _call: &Call) -> Result<bool> {
        Ok(false)
    }

    /// Does what a click would. Returns the accessibility call that it sent, or `None` if the control refuses.
    async fn press(&self, call: &Authorized) -> Result<Option<String>>;
}

//! An element of a page or of an application.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;

use super::Authorized;
use crate::{Call, Caret, ElementBounds, Field, Input, Link, Need, Observed, Obstacle, Point, Reading, Result};

/// A call on one that is no longer there fails with `stale_ref`. It displays as replies and errors call it.
#[async_trait]
pub trait Element: fmt::Display + Send + Sync {
    /// Its node's key.
    fn key(&self) -> String;

    /// The same element, which now displays as `description`.
    fn described_as(&self, description: String) -> Arc<dyn Element>;

    fn as_native(&self) -> Option<&dyn NativeElement> {
        None
    }

    fn as_page(&self) -> Option<&dyn PageElement> {
        None
    }

    /// Where input would reach it now.
    async fn inspect(&self, call: &Call, need: Need) -> Result<Result<Point, Obstacle>>;

    /// Each `attempt` puts it somewhere else in the view, in case a fixed bar is in the way.
    async fn scroll_into_view(&self, call: &Authorized, attempt: usize) -> Result<()>;

    /// Waits for as long as it would take to move visibly, if it were moving.
    async fn let_it_move(&self, call: &Call) -> Result<()>;

    async fn field(&self, call: &Call) -> Result<Field>;

    /// Returns whether it took the focus.
    async fn focus(&self, call: &Authorized, caret: Caret) -> Result<bool>;

    /// Fails with `unsupported`, and nothing changed, if only keys can set it.
    async fn set_text(&self, call: &Authorized, text: &str) -> Result<()>;

    /// Sets a number, date, time or colour. False, with nothing changed, if it can't hold that.
    async fn set_value(&self, call: &Authorized, value: &str) -> Result<bool>;

    /// Selects these of the field's options, and no others.
    async fn choose(&self, call: &Authorized, options: &[usize]) -> Result<()>;
}

/// A control of a desktop application.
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

    async fn is_disabled(&self, call: &Call) -> Result<bool>;

    async fn has_several_lines(&self, call: &Call) -> Result<bool>;

    /// Whether it is the cell that a grid's keys go to.
    async fn is_current_cell(&self, call: &Call) -> Result<bool>;

    /// Does what a click would. Returns the accessibility call that it sent, or `None` if the control refuses.
    async fn press(&self, call: &Authorized) -> Result<Option<String>>;
}

/// An element of a page.
#[async_trait]
pub trait PageElement: Element {
    async fn role_and_name(&self, call: &Call) -> Result<(String, String)>;

    async fn bounds(&self, call: &Call) -> Result<ElementBounds>;

    /// Its text or HTML. The read may stop once it has `enough` characters.
    async fn contents(&self, call: &Call, reading: Reading, enough: usize) -> Result<Observed<String>>;

    /// The control that it labels or holds, or else itself.
    async fn control(&self, call: &Call) -> Result<Arc<dyn Element>>;

    /// The link that it is, or is in.
    async fn link(&self, call: &Call) -> Result<Option<Link>>;

    async fn follow_link(&self, call: &Authorized) -> Result<()>;

    /// False, with nothing done, if this is neither a file input nor its label.
    async fn give_files(&self, call: &Authorized, files: &[String]) -> Result<bool>;

    /// Sends `click`, and gives the files to the picker that it opens.
    async fn give_files_by_click(&self, call: &Authorized, files: &[String], click: &[Input]) -> Result<()>;
}
